package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// values decodes the values of a chunk's pages into one Arrow layout.
type values interface {
	// start moves to the next page.
	start(page valuePage) error
	// fit returns about how many of the page's next n values have room in so many bytes.
	fit(n, bytes int) int
	// skip passes over n values.
	skip(n int) error
	// read adds a window to the draft's output.
	read(d *draft, w window) error
	// finish returns the draft's output as an array.
	finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error)
}

type valuePage struct {
	encoding   format.Encoding
	data       []byte
	count      int         // at least the number of values
	dictionary *dictionary // nil unless the page holds indices
	continues  bool        // values may share a prefix with the last of the page before
	owner      pageOwner   // nil if data is never reused
	isShared   bool        // other readers see data too
}

// A pageOwner can be told never to reuse the bytes of its page.
type pageOwner interface{ Detach() }

// resetDecoder starts a decoder on a page. It forgets the page before, as that
// depends on which were skipped.
func resetDecoder(decoder interface{ Reset([]byte) error }, page valuePage) error {
	if page.encoding == format.DeltaByteArray && !page.continues {
		if err := decoder.Reset(nil); err != nil {
			return err
		}
	}
	return decoder.Reset(page.data)
}

// A window takes span values from the page and keeps some or all of them. Those
// go to the valid ones among some new slots.
type window struct {
	span   int
	values int
	picks  []uint32 // which values are kept, if not all
	slots  int
	valid  []byte // from the bit from, if any slot is null
	from   int
}

func (w *window) isPicked() bool { return w.values != w.span }
func (w *window) hasNulls() bool { return w.values != w.slots }

func newValues(leaf *schema.Node) values {
	_, isView := leaf.Layout.(arrow.BinaryViewDataType)
	_, isBytes := leaf.Layout.(arrow.BinaryDataType)
	switch {
	case leaf.Stored.ID() == arrow.NULL:
		return nullValues{leaf.Layout}
	case leaf.Layout.ID() == arrow.BOOL:
		return new(boolValues)
	case isView:
		return &viewValues{newBytesSource(leaf)}
	case isBytes:
		return &offsetValues{newBytesSource(leaf)}
	default:
		return newFixedValues(leaf)
	}
}

// indexSource reads the indices of a dictionary-encoded page.
type indexSource struct {
	dictionary *dictionary // nil on other pages
	decoder    encoding.IndexDecoder
}

func (s *indexSource) start(page valuePage) error {
	s.dictionary = page.dictionary
	if s.dictionary == nil {
		return nil
	}
	return s.decoder.Reset(page.data, s.dictionary.count)
}

// kept returns the indices that a window keeps, in the draft's scratch.
func (s *indexSource) kept(d *draft, w window) ([]uint32, error) {
	indices := d.indices[:w.span]
	if err := s.decoder.Decode(indices); err != nil {
		return nil, err
	}
	if w.isPicked() {
		indices = pick(d.picked[:], indices, w.picks)
	}
	if refusals := s.dictionary.refusals; refusals != nil {
		return indices, refusals.renumber(indices)
	}
	return indices, nil
}

// keepsAsStored reports whether kept would return just the page's indices.
func (s *indexSource) keepsAsStored(w window) bool {
	return !w.isPicked() && s.dictionary.refusals == nil
}

// gather fills dst with the entries of table, of width bytes, that a window keeps.
func (s *indexSource) gather(dst, table []byte, width int, d *draft, w window) error {
	if s.keepsAsStored(w) {
		return s.decoder.Gather(dst, table, width)
	}
	indices, err := s.kept(d, w)
	if err == nil {
		vector.Gather(dst, table, indices, width)
	}
	return err
}

// pick copies the values at picks to the front of dst, and returns them.
func pick[T any](dst, values []T, picks []uint32) []T {
	dst = dst[:len(picks)]
	vector.Gather(cast.Bytes(dst), cast.Bytes(values), picks, cast.Size[T]())
	return dst
}

// nullValues reads a column that is annotated as always null.
type nullValues struct{ layout arrow.DataType }

func (nullValues) start(valuePage) error  { return nil }
func (v nullValues) fit(n, bytes int) int { return min(n, bytes/schema.SlotBytes(v.layout)) }
func (nullValues) skip(int) error         { return nil }

func (nullValues) read(_ *draft, w window) error {
	if w.values > 0 {
		return fault.Format("the column is annotated as always null, but has a value")
	}
	return nil
}

func (v nullValues) finish(d *draft, _ *memory.Buffer, _ int) (arrow.ArrayData, error) {
	if d.slots > arrays.MaxRows(v.layout) {
		return nil, arrays.ErrOverflow
	}
	return arrays.Nulls(d.mem, v.layout, d.slots), nil
}
