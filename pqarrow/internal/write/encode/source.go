package encode

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

// A held is a retained Arrow dictionary, so that no other can take its address.
type held struct{ data arrow.ArrayData }

// set holds another dictionary, or none, and reports whether it is another.
func (h *held) set(data arrow.ArrayData) bool {
	old := h.data
	if old == data || old != nil && data != nil && old.Len() == data.Len() && old.Offset() == data.Offset() &&
		slices.Equal(old.Buffers(), data.Buffers()) {
		return false
	}
	h.data = data
	if data != nil {
		data.Retain()
	}
	if old != nil {
		old.Release()
	}
	return true
}

// An arrowDictionary maps an Arrow dictionary's entries to the chunk's.
type arrowDictionary struct {
	held
	entries []uint32
}

const unmapped = math.MaxUint32

// adopt notes the Arrow dictionary of the next values, which may be nil. All of
// a declared one is entered at once, which keeps its order and unused entries.
func (x *indexer) adopt(w *worker, dictionary arrow.ArrayData) error {
	s := &x.source
	if !s.set(dictionary) || dictionary == nil {
		return nil
	}
	s.entries, _ = extend(s.entries[:0], dictionary.Len())
	vector.Fill(cast.Bytes(s.entries), cast.Bytes([]uint32{unmapped}))
	if x.column.Declared == nil {
		return nil
	}
	w.missing = shred.AppendEntries(w.missing[:0], dictionary)
	return x.enterMissing(w)
}

// translate appends the chunk's indices for those of the source.
func (x *indexer) translate(w *worker, dst, indices []uint32) ([]uint32, error) {
	s := &x.source
	dst, translated := extend(dst, len(indices))
	vector.Gather(cast.Bytes(translated), cast.Bytes(s.entries), indices, 4)
	if _, highest := vector.MinMax(translated); highest != unmapped {
		return dst, nil
	}
	w.missing = w.missing[:0]
	for _, index := range indices {
		if s.entries[index] == unmapped {
			s.entries[index], w.missing = 0, append(w.missing, index)
		}
	}
	err := x.enterMissing(w)
	vector.Gather(cast.Bytes(translated), cast.Bytes(s.entries), indices, 4)
	return dst, err
}

func (x *indexer) enterMissing(w *worker) error {
	s := &x.source
	plain, err := w.entries.Entries(x.column.Column, s.data, w.missing)
	if err != nil {
		return err
	}
	w.found = x.dictionary.appendIndices(w.found[:0], plain, len(w.missing))
	for i, index := range w.missing {
		s.entries[index] = w.found[i]
	}
	return nil
}
