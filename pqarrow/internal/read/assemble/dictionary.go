package assemble

import (
	"errors"
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A dictionary is a chunk's dictionary page, converted and checked once, so
// that its entries need only be copied.
type dictionary struct {
	entries arrow.ArrayData // nil if they are left as their page has them
	count   int             // that the pages' indices count in
	bytes   int64
	// refusals is nil unless some of the page's entries are left out.
	refusals *refusals

	// For byte arrays that are not indexed: their places in text, found when first needed.
	text     []byte
	spans    []vector.Span
	longest  int
	findOnce sync.Once
	reader   *pages.Reader // that holds text, if that is the page
	scratch  []byte        // that holds spans, and text if that is a copy of the page
	// isClosedUp says that the entries are back to back in text, which arrays may keep.
	isClosedUp bool
}

func newDictionary(c *SharedChunk, page *pages.Page) (_ *dictionary, err error) {
	if page.Encoding != format.Plain && page.Encoding != format.PlainDictionary {
		return nil, fault.Unsupported("a dictionary in the encoding %s is not supported", page.Encoding)
	}
	d := &dictionary{count: page.NumValues, bytes: int64(len(page.Values))}
	leaf, mem := c.Column.Leaf(), c.Mem
	bytesType, isBytes := leaf.Layout.(arrow.BinaryDataType)
	switch _, isView := leaf.Layout.(arrow.BinaryViewDataType); {
	case c.Cache != nil:
		mem = recycle.Heap{}
	case c.Column.Indexed || isView: // the entries are part of the output
	case isBytes && holdsPlain(leaf.Source, page.Values, page.NumValues):
		if err := d.leaveAsPlain(page.Values, bytesType.IsUtf8()); err != nil {
			return nil, err
		}
		return d, nil
	default:
		mem = recycle.Scratch
	}
	if layout := c.Column.dictionaryLayout(); layout != leaf.Layout {
		leaf = new(*leaf)
		leaf.Layout = layout
	}
	d.entries, err = decodePlain(mem, leaf, page.Values, page.NumValues, nil)
	if errors.Is(err, fault.ErrUnsupported) && mayLeaveOut(c.Column.Leaf()) {
		var others []byte
		d.refusals, others = findRefusals(leaf, page.Values, page.NumValues)
		d.entries, err = decodePlain(mem, leaf, others, len(others)/leaf.Source.Width(), nil)
	}
	if err != nil {
		return nil, err
	}
	if isBytes {
		d.bytes += int64(d.count) * int64(schema.SlotBytes(leaf.Layout)+spanWidth)
	} else {
		d.bytes = int64(d.count) * int64(schema.SlotBytes(leaf.Layout))
	}
	return d, nil
}

// leaveAsPlain finds byte arrays in a copy of their page, or in the page if it is huge.
func (d *dictionary) leaveAsPlain(plain []byte, isText bool) error {
	spanBytes, size := d.count*spanWidth, len(plain)
	if size > hugePage {
		d.scratch, d.text = recycle.Scratch.Allocate(spanBytes), plain
	} else {
		d.scratch = recycle.Scratch.Allocate(spanBytes + size + vector.Slack)
		d.text = d.scratch[spanBytes:]
		clear(d.text[copy(d.text, plain):]) // the slack is copied too, into an array's padding
	}
	d.spans, d.bytes = cast.Slice[vector.Span](d.scratch[:spanBytes]), int64(size+spanBytes)
	decoder, err := encoding.NewBytesDecoder(format.Plain)
	if err == nil {
		err = decoder.Reset(plain)
	}
	if err == nil {
		_, err = decoder.Decode(d.spans)
	}
	if err == nil && isText {
		err = checkTextInPlace(plain, d.spans)
	}
	return err
}

// isInPage reports whether the entries are in the page that was loaded.
func (d *dictionary) isInPage() bool { return d.entries == nil && len(d.scratch) == d.count*spanWidth }

// findSpans sets text, spans and longest.
func (d *dictionary) findSpans() {
	d.findOnce.Do(func() {
		if d.entries != nil {
			d.text, d.spans = withSlack(d.entries.Buffers()[2]), spansOf(d.table(), schema.SlotBytes(d.entries.DataType()))
		}
		for _, span := range d.spans {
			d.longest = max(d.longest, int(span.Len))
		}
	})
}

// withSlack lets the last entries be copied as fast as the others. Of a small dictionary
// those are a large part.
func withSlack(text *memory.Buffer) []byte {
	const small = 4 << 10
	if text.Len() > small || text.Cap()-text.Len() >= vector.Slack/2 {
		return text.Buf()
	}
	return append(make([]byte, 0, text.Len()+vector.Slack), text.Bytes()...)[:text.Len()+vector.Slack]
}

// spansOf takes offsets of a width. A dictionary's fit their low 32 bits.
func spansOf(offsets []byte, width int) []vector.Span {
	words, step := cast.Slice[uint32](offsets), width/4
	spans := make([]vector.Span, len(words)/step-1)
	for i := range spans {
		spans[i] = vector.Span{Start: words[i*step], Len: words[(i+1)*step] - words[i*step]}
	}
	return spans
}

// table returns entries of a fixed width, bits, or offsets.
func (d *dictionary) table() []byte { return d.entries.Buffers()[1].Bytes() }

func (d *dictionary) copyTo(mem memory.Allocator) (_ *dictionary, err error) {
	copied := &dictionary{count: d.count, bytes: d.bytes, refusals: d.refusals}
	copied.entries, err = arrays.Concat(mem, []arrow.ArrayData{d.entries})
	if err != nil {
		return nil, err
	}
	return copied, nil
}

func (d *dictionary) release() {
	if d.entries != nil {
		d.entries.Release()
	}
	if d.reader != nil {
		dictionaryReaders.put(d.reader)
	}
	recycle.Scratch.Free(d.scratch)
}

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
	if err := values.start(valuePage{encoding: format.Plain, data: plain, count: n, isShared: true}); err != nil {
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
