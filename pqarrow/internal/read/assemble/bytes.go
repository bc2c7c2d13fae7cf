package assemble

import (
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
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

	indices  indexSource
	encoding format.Encoding
	decoder  encoding.BytesDecoder
}

func newBytesSource(leaf *schema.Node) bytesSource {
	return bytesSource{layout: leaf.Layout.(arrow.BinaryDataType), width: schema.SlotBytes(leaf.Layout)}
}

func (s *bytesSource) start(page valuePage) (err error) {
	if page.dictionary != nil {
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

// spans returns the place in src of each slot's value. A null's is empty.
func (s *bytesSource) spans(d *draft, w window) (spans []vector.Span, src []byte, err error) {
	if dictionary := s.indices.dictionary; dictionary != nil {
		spans, src = d.spans[:w.values], dictionary.text().Bytes()
		err = s.indices.gather(cast.Bytes(spans), cast.Bytes(dictionary.spans), spanWidth, d, w)
	} else {
		spans, src, err = s.decode(d, w)
	}
	if err != nil || !w.hasNulls() {
		return spans, src, err
	}
	vector.Spread(cast.Bytes(d.slotSpans[:w.slots]), cast.Bytes(spans), w.valid, w.from, spanWidth)
	return d.slotSpans[:w.slots], src, nil
}

func (s *bytesSource) decode(d *draft, w window) (spans []vector.Span, src []byte, err error) {
	if !w.isPicked() {
		spans = d.spans[:w.span]
		src, err = s.decoder.Decode(spans)
	} else if src, err = s.decoder.Decode(d.slotSpans[:w.span]); err == nil {
		spans = pick(d.spans[:], d.slotSpans[:w.span], w.picks)
	}
	if err == nil && s.layout.IsUtf8() && (w.isPicked() || !allText(src, spans)) {
		err = checkEachText(src, spans)
	}
	return spans, src, err
}

// allText checks neighbouring values in one pass, with what lies between them.
// It may fail good values, as a length between them need not be text.
func allText(src []byte, spans []vector.Span) bool {
	if len(spans) == 0 {
		return true
	}
	last := spans[len(spans)-1]
	src = src[:last.Start+last.Len]
	if !vector.ValidUTF8(src[spans[0].Start:]) {
		return false
	}
	// No value may begin or end in the middle of a character.
	for _, span := range spans {
		if end := int(span.Start + span.Len); end < len(src) && !utf8.RuneStart(src[end]) ||
			span.Len > 0 && !utf8.RuneStart(src[span.Start]) {
			return false
		}
	}
	return true
}

func checkEachText(src []byte, spans []vector.Span) error {
	for _, span := range spans {
		if value := src[span.Start:][:span.Len]; !vector.ValidUTF8(value) {
			return fault.Format("the text %.40q is not UTF-8: read it as binary, with %v", value, fault.Option("OpenOptions.TextAsBinary"))
		}
	}
	return nil
}

// offsetValues reads strings and binaries, with offsets of 32 or 64 bits.
type offsetValues struct{ bytesSource }

func (v *offsetValues) read(d *draft, w window) error {
	spans, src, err := v.spans(d, w)
	if err != nil {
		return err
	}
	base, size := d.data.Len(), vector.SpanBytes(spans)
	if size > math.MaxInt32 || v.width == 4 && size > math.MaxInt32-base {
		return fault.Limit("a row has over 2 GiB of bytes: give its column a large type in %v", fault.Option("ReadOptions.Target"))
	}
	v.begin(d)
	d.extend(d.data, size)
	// All of the capacity is offered, so that short values move as whole words.
	data, offsets := d.data.Buf()[base:], d.extend(d.values, w.slots*v.width)
	if v.width == 4 {
		vector.CopySpans(data, cast.Slice[int32](offsets), int32(base), src, spans)
		return nil
	}
	ends := d.positions[:w.slots]
	vector.CopySpans(data, ends, 0, src, spans)
	for i, wide := 0, cast.Slice[int64](offsets); i < len(ends); i++ {
		wide[i] = int64(base) + int64(ends[i])
	}
	return nil
}

// begin writes the first offset.
func (v *offsetValues) begin(d *draft) {
	if d.values.Len() == 0 {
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
