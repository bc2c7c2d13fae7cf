package assemble

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

const spanWidth = 8

// bytesSource finds byte arrays in their page or dictionary, without copying.
type bytesSource struct {
	layout  arrow.BinaryDataType
	width   int // of an offset or a view
	average int

	page     valuePage
	indices  indexSource
	encoding format.Encoding
	decoder  encoding.BytesDecoder
}

func newBytesSource(leaf *schema.Node) bytesSource {
	return bytesSource{layout: leaf.Layout.(arrow.BinaryDataType), width: schema.SlotBytes(leaf.Layout)}
}

func (s *bytesSource) start(page valuePage) (err error) {
	s.page = page
	if page.dictionary != nil {
		page.dictionary.findSpans()
		s.average = page.dictionary.longest
	}
	if err = s.indices.start(page); err != nil || page.dictionary != nil {
		return err
	}
	if s.decoder == nil || s.encoding != page.encoding {
		s.decoder, err = encoding.NewBytesDecoder(page.encoding)
		if err != nil {
			return err
		}
		s.encoding = page.encoding
	}
	s.average = len(page.data) / max(page.count, 1)
	return resetDecoder(s.decoder, page)
}

func (s *bytesSource) fit(n, bytes int) int {
	n = min(n, bytes/(s.width+s.average))
	// Only shared prefixes let values be larger than their page.
	if s.indices.dictionary == nil && s.encoding == format.DeltaByteArray {
		for n > 1 && s.decoder.Bound(n) > int64(bytes) {
			n /= 4
		}
	}
	return n
}

func (s *bytesSource) skip(n int) error {
	if s.indices.dictionary != nil {
		return s.indices.decoder.Skip(n)
	}
	return s.decoder.Skip(n)
}

// spans returns the place in src of each value that a window keeps.
func (s *bytesSource) spans(d *draft, w window) (spans []vector.Span, src []byte, err error) {
	if dictionary := s.indices.dictionary; dictionary != nil {
		spans, src = d.spans[:w.values], dictionary.text
		err = s.indices.gather(cast.Bytes(spans), cast.Bytes(dictionary.spans), spanWidth, d, w)
	} else {
		spans, src, err = s.decode(d, w)
	}
	return spans, src, err
}

// spread returns a span for each slot. A null's is empty.
func spread(d *draft, w window, spans []vector.Span) []vector.Span {
	if !w.hasNulls() {
		return spans
	}
	vector.Spread(cast.Bytes(d.slotSpans[:w.slots]), cast.Bytes(spans), w.valid, w.from, spanWidth)
	return d.slotSpans[:w.slots]
}

func (s *bytesSource) decode(d *draft, w window) (spans []vector.Span, src []byte, err error) {
	if !w.isPicked() {
		spans = d.spans[:w.span]
		src, err = s.decoder.Decode(spans)
	} else if src, err = s.decoder.Decode(d.slotSpans[:w.span]); err == nil {
		spans = pick(d.spans[:], d.slotSpans[:w.span], w.picks)
	}
	return spans, src, err
}

// hasUncheckedText is false on a page of indices, as a dictionary is checked once.
func (s *bytesSource) hasUncheckedText() bool {
	return s.indices.dictionary == nil && s.layout.IsUtf8()
}

// offsetValues reads strings and binaries, with offsets of 32 or 64 bits.
type offsetValues struct{ bytesSource }

func (v *offsetValues) read(d *draft, w window) error {
	spans, src, err := v.spans(d, w)
	if err != nil {
		return err
	}
	v.begin(d)
	base, size := d.data.Len(), vector.SpanBytes(spans)
	if size > math.MaxInt32 || v.width == 4 && size > math.MaxInt32-base {
		return fault.Limit("a row has over 2 GiB of bytes: give its column a large type in %v", fault.Option("ReadOptions.Target"))
	}
	adopted, err := v.adopt(d, src, spans, size)
	if err != nil {
		return err
	}
	d.extend(d.data, base+size-d.data.Len())
	offsets := d.extend(d.values, w.slots*v.width)
	ends := d.positions[:w.slots]
	if v.width == 4 {
		ends = cast.Slice[int32](offsets)
	}
	// All of the capacity is offered, so that short values move as whole words.
	data, first := d.data.Buf()[base:], int32(base)
	if size > math.MaxInt32-base {
		first = 0
	}
	switch {
	case adopted:
		setEnds(ends, spread(d, w, spans))
	case w.values > w.slots/sparseShare:
		err = v.copySpans(data, ends, first, src, spread(d, w, spans), size)
	default:
		few := cast.Slice[int32](cast.Bytes(d.indices[:w.values]))
		err = v.copySpans(data, few, first, src, spans, size)
		spreadEnds(ends, few, first, w)
	}
	if v.width == 8 {
		widenEnds(cast.Slice[int64](offsets), ends, int64(base)-int64(first))
	}
	return err
}

// widenEnds adds what 32 bits could not hold.
func widenEnds(wide []int64, ends []int32, added int64) {
	vector.Convert(wide, ends)
	for i := 0; added != 0 && i < len(ends); i++ {
		wide[i] += added
	}
}

// With values in fewer than one of sparseShare slots, it pays not to copy the nulls.
const sparseShare = 16

// spreadEnds gives each slot the end of the last value at or before it.
func spreadEnds(ends, values []int32, last int32, w window) {
	at := 0
	for _, end := range values {
		next := bitmap.Next(w.valid, w.from+at, w.from+w.slots, true) - w.from
		fill(ends[at:next], last)
		ends[next], at, last = end, next+1, end
	}
	fill(ends[at:], last)
}

func fill(dst []int32, value int32) {
	one := [1]int32{value}
	vector.Fill(cast.Bytes(dst), cast.Bytes(one[:]))
}

// copySpans copies values of so many bytes in all, and checks text while it is in cache.
func (v *offsetValues) copySpans(data []byte, ends []int32, first int32, src []byte, spans []vector.Span, size int) error {
	if !v.hasUncheckedText() {
		vector.CopySpans(data, ends, first, src, spans)
		return nil
	}
	const cachedBytes = 128 << 10
	for step := len(spans)/(size/cachedBytes+1) + 1; len(spans) > 0; {
		n := min(step, len(spans))
		vector.CopySpans(data, ends, first, src, spans[:n])
		copied := ends[n-1] - first
		if !isText(data[:copied], spans[:n]) {
			return checkEachText(src, spans[:n])
		}
		data, ends, first, spans = data[copied:], ends[n:], ends[n-1], spans[n:]
	}
	return nil
}

// begin writes the first offset, and makes the buffer for the bytes.
func (v *offsetValues) begin(d *draft) {
	if d.data == nil {
		d.data = memory.NewResizableBuffer(d.mem)
		if d.isFlat() {
			d.values.Reserve(min(d.wanted+1, max(d.budget/v.width, 1)) * v.width)
		}
		d.values.ResizeNoShrink(v.width)
		clear(d.values.Bytes())
	}
}

func (v *offsetValues) finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error) {
	v.begin(d)
	return d.newArray(v.layout, nulls, validity, d.values, d.data), nil
}
