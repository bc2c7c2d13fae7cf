package shred

import (
	"fmt"
	"math"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// followIndices replaces the selected rows of a dictionary array by their entries.
func (s *Shredder) followIndices(data arrow.ArrayData, dt *arrow.DictionaryType) error {
	indices, err := s.selectedIndices(data, dt)
	if err == nil {
		vector.Convert(s.rows.setList(len(indices)), indices)
	}
	return err
}

// keepIndices ends the piece in indices.
func (s *Shredder) keepIndices(data arrow.ArrayData, dt *arrow.DictionaryType, c *Column) error {
	indices, err := s.selectedIndices(data, dt)
	if err != nil {
		return err
	}
	entries := data.Dictionary()
	if validity(entries) != nil {
		vector.Convert(s.rows.setList(len(indices)), indices)
		s.rows.shift(entries.Offset())
		err = s.dropNulls(entries, c.Leaf)
		s.rows.shift(-entries.Offset())
		indices = vector.Convert(sized(&s.indices, s.rows.n), s.rows.rows())
	}
	size := int64(len(indices)) * int64(c.Leaf.Width())
	switch {
	case c.Declared != nil:
		size = 4 * int64(len(indices))
	case c.Leaf.Type.Value == format.ByteArray:
		size = prefix*int64(len(indices)) + arrays.EntryBytes(entries, indices)
	}
	s.piece.Size = int(min(size, math.MaxInt))
	if s.fits(s.piece.Size) {
		s.piece.Values, s.piece.Dictionary, s.piece.Indices = len(indices), entries, indices
	}
	return err
}

// selectedIndices returns the indices of the selected rows, checked.
func (s *Shredder) selectedIndices(data arrow.ArrayData, dt *arrow.DictionaryType) ([]uint32, error) {
	var (
		width   = dt.BitWidth() / 8
		raw     = s.rows.slots(&s.gathered, arrays.Buffer(data, 1), width)
		indices []uint32
		highest uint64
	)
	switch width {
	case 1:
		indices = vector.Convert(sized(&s.indices, s.rows.n), raw)
	case 2:
		indices = vector.Convert(sized(&s.indices, s.rows.n), cast.Slice[uint16](raw))
	case 4:
		indices = cast.Slice[uint32](raw)
	default:
		_, highest = vector.MinMax(cast.Slice[uint64](raw))
		indices = vector.Convert(sized(&s.indices, s.rows.n), cast.Slice[uint64](raw))
	}
	count := 0
	if entries := arrays.Entries(data); entries != nil {
		count = entries.Len()
	}
	// A negative index, read without its sign, is past what its type can address.
	_, narrow := vector.MinMax(indices)
	if highest = max(highest, uint64(narrow)); highest >= uint64(min(count, arrays.MaxEntries(dt.IndexType))) {
		return nil, fmt.Errorf("dictionary index %d is past its %d entries", highest, count)
	}
	return indices, nil
}

// Entries returns entries of a dictionary as PLAIN values: those that indices
// name, none of which may be null. They are valid until the next call.
func (s *Shredder) Entries(c *Column, dictionary arrow.ArrayData, indices []uint32) ([]byte, error) {
	if len(indices) == 0 {
		return nil, nil
	}
	s.piece.Rows, s.excess, s.allowsSpans = 1, 0, false // no budget applies
	vector.Convert(s.rows.setList(len(indices)), indices)
	s.rows.shift(dictionary.Offset())
	return s.values(c, dictionary)
}

// AppendEntries appends the indices of a dictionary's entries that are not null.
func AppendEntries(dst []uint32, dictionary arrow.ArrayData) []uint32 {
	valid := validity(dictionary)
	for i := range dictionary.Len() {
		if valid == nil || bit(valid, dictionary.Offset()+i) != 0 {
			dst = append(dst, uint32(i))
		}
	}
	return dst
}

// followRuns replaces the selected rows of a run-end encoded array by their runs.
func (s *Shredder) followRuns(data arrow.ArrayData) {
	switch ends := data.Children()[0]; ends.DataType().ID() {
	case arrow.INT16:
		findRuns[int16](s.rows.rows(), ends)
	case arrow.INT32:
		findRuns[int32](s.rows.rows(), ends)
	default:
		findRuns[int64](s.rows.rows(), ends)
	}
}

func findRuns[T int16 | int32 | int64](rows []int, runEnds arrow.ArrayData) {
	ends := cast.Slice[T](arrays.Buffer(runEnds, 1))[runEnds.Offset():][:runEnds.Len()]
	run, from, to := -1, 0, 0
	for i, row := range rows {
		if row == to {
			run, from, to = run+1, to, int(ends[run+1])
		} else if row < from || row > to {
			run = sort.Search(len(ends), func(run int) bool { return int(ends[run]) > row })
			from, to = row, int(ends[run])
		}
		rows[i] = run
	}
}
