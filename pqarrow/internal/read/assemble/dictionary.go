package assemble

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A dictionary is a chunk's dictionary page, converted and checked once, so
// that its entries need only be copied.
type dictionary struct {
	entries arrow.ArrayData
	// spans place byte arrays in their data buffer, for columns that are not indexed.
	spans   []vector.Span
	longest int
	// refusals is nil unless some of the page's entries are left out.
	refusals *refusals
}

func newDictionary(c *SharedChunk, page *pages.Page) (_ *dictionary, err error) {
	if page.Encoding != format.Plain && page.Encoding != format.PlainDictionary {
		return nil, fault.Unsupported("a dictionary in the encoding %s is not supported", page.Encoding)
	}
	leaf, mem := *c.Column.Leaf(), c.Mem
	_, isView := leaf.Layout.(arrow.BinaryViewDataType)
	if !c.Column.Indexed && !isView {
		mem = recycle.Scratch
	}
	bytesType, isBytes := leaf.Layout.(arrow.BinaryDataType)
	if isBytes && !c.Column.Indexed {
		leaf.Layout = arrow.BinaryTypes.Binary
		if bytesType.IsUtf8() {
			leaf.Layout = arrow.BinaryTypes.String
		}
	}
	d := new(dictionary)
	d.entries, err = decodePlain(mem, &leaf, page.Values, page.NumValues, nil)
	if errors.Is(err, fault.ErrUnsupported) && mayLeaveOut(c.Column.Leaf()) {
		var others []byte
		d.refusals, others = findRefusals(&leaf, page.Values, page.NumValues)
		d.entries, err = decodePlain(mem, &leaf, others, len(others)/leaf.Source.Width(), nil)
	}
	if err != nil {
		return nil, err
	}
	if isBytes && !c.Column.Indexed {
		d.findSpans()
	}
	return d, nil
}

// pageEntries returns the number of entries that the pages' indices count in.
func (d *dictionary) pageEntries() int {
	if d.refusals != nil {
		return len(d.refusals.places)
	}
	return d.entries.Len()
}

func (d *dictionary) findSpans() {
	offsets := cast.Slice[uint32](d.entries.Buffers()[1].Bytes())
	d.spans = make([]vector.Span, d.entries.Len())
	for i := range d.spans {
		d.spans[i] = vector.Span{Start: offsets[i], Len: offsets[i+1] - offsets[i]}
		d.longest = max(d.longest, int(d.spans[i].Len))
	}
}

// table returns entries of a fixed width, or bits.
func (d *dictionary) table() []byte { return d.entries.Buffers()[1].Bytes() }

// text returns the buffer that spans point into.
func (d *dictionary) text() *memory.Buffer { return d.entries.Buffers()[2] }

// decodePlain makes an array of n slots from PLAIN values, which it borrows.
// The values go to the set bits of valid, or to every slot if that is nil.
func decodePlain(mem memory.Allocator, leaf *schema.Node, plain []byte, n int, valid []byte) (arrow.ArrayData, error) {
	if valid == nil && !holdsPlain(leaf.Source, plain, n) {
		return nil, fault.Format("%d bytes are too few for %d values", len(plain), n)
	}
	if _, isView := leaf.Layout.(arrow.BinaryViewDataType); isView {
		plain = append([]byte(nil), plain...) // views keep what they point into
	}
	out := newDraft(mem, n, math.MaxInt)
	defer out.release()
	values := newValues(leaf)
	if err := values.start(valuePage{encoding: format.Plain, data: plain, count: n, keep: func() {}}); err != nil {
		return nil, err
	}
	for out.slots < n {
		w := window{slots: min(n-out.slots, windowSize), valid: valid, from: out.slots}
		w.values = w.slots
		if valid != nil {
			w.values = bitmap.Count(valid, w.from, w.slots)
		}
		w.span, out.rows = w.values, out.slots+w.slots
		if err := out.read(values, w); err != nil {
			return nil, err
		}
	}
	return out.finishLeaf(values, valid)
}

func holdsPlain(leaf *format.Node, plain []byte, n int) bool {
	switch leaf.Type.Value {
	case format.Boolean:
		return bitmap.Size(n) <= len(plain)
	case format.ByteArray:
		return n <= len(plain)/4
	default:
		return n <= len(plain)/max(leaf.Width(), 1)
	}
}

// Dictionary returns a chunk's dictionary page as an array of the leaf's layout,
// or nil if it has none, or if the layout cannot hold all its entries.
func Dictionary(mem memory.Allocator, leaf *schema.Node, chunk *pages.Chunk, src io.ReaderAt) (arrow.ArrayData, error) {
	c := &SharedChunk{Chunk: chunk, Column: &Column{Path: []*schema.Node{leaf}, Indexed: true}, Source: src, Mem: mem}
	r := dictionaryReaders.take(c)
	defer dictionaryReaders.put(r)
	page, err := r.Next()
	if err == io.EOF || err == nil && !page.IsDictionary() { //nolint:errorlint // a wrapped EOF is a failed read
		return nil, nil
	}
	if err == nil {
		err = c.loadDictionary(r, page)
	}
	if err != nil {
		return nil, err
	}
	if c.dictionary.refusals != nil {
		c.Release()
		return nil, nil
	}
	return c.dictionary.entries, nil
}

// Values returns bare PLAIN values, as statistics hold them, as an array of the
// leaf's layout. A nil value is a null.
func Values(mem memory.Allocator, leaf *schema.Node, values [][]byte) (arrow.ArrayData, error) {
	var plain []byte
	valid, count := make([]byte, bitmap.Size(len(values))+1), 0
	for i, value := range values {
		if value == nil {
			continue
		}
		switch physical := leaf.Source.Type.Value; {
		case physical == format.ByteArray:
			plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(value))), value...)
		case len(value) != max(leaf.Source.Width(), 1):
			return nil, fault.Format("%d bytes are no value of the type %s", len(value), physical)
		case physical == format.Boolean:
			plain = append(plain, 0)
			bitmap.Set(plain, count, value[0] != 0)
		default:
			plain = append(plain, value...)
		}
		bitmap.Set(valid, i, true)
		count++
	}
	return decodePlain(mem, leaf, plain, len(values), valid)
}
