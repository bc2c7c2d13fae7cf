package assemble

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// A view holds a short value, or points to a long one:
//
//	length │ up to 12 bytes, then zeros
//	length │ first 4 bytes │ buffer │ offset
type view [2]uint64

const inlineBytes = 12

// viewValues reads strings and binaries as views into their page or dictionary.
type viewValues struct{ bytesSource }

func (v *viewValues) fit(n, bytes int) int {
	if v.indices.dictionary != nil {
		return min(n, bytes/v.width)
	}
	return v.bytesSource.fit(n, bytes)
}

func (v *viewValues) read(d *draft, w window) error {
	spans, src, err := v.spans(d, w)
	if err == nil && v.hasUncheckedText() {
		err = checkTextInPlace(src, spans)
	}
	if err != nil {
		return err
	}
	spans = spread(d, w, spans)
	views := cast.Slice[view](d.extend(d.values, w.slots*v.width))
	buffer := 0
	if slices.ContainsFunc(spans, func(span vector.Span) bool { return span.Len > inlineBytes }) {
		buffer = v.borrow(d, src)
	}
	for i, span := range spans {
		value := src[span.Start:]
		if span.Len > inlineBytes {
			views[i] = view{uint64(span.Len) | uint64(binary.LittleEndian.Uint32(value))<<32, uint64(buffer) | uint64(span.Start)<<32}
		} else {
			views[i] = inline(value, span.Len)
		}
	}
	return nil
}

// inline returns the view of the first n bytes of src.
func inline(src []byte, n uint32) view {
	if len(src) < inlineBytes {
		var padded [inlineBytes]byte
		copy(padded[:], src)
		src = padded[:]
	}
	head := uint64(binary.LittleEndian.Uint32(src)) & (1<<(8*n) - 1)
	tail := binary.LittleEndian.Uint64(src[4:]) & (1<<(8*(max(n, 4)-4)) - 1)
	return view{uint64(n) | head<<32, tail}
}

// borrow makes src one of the draft's buffers, and returns its number.
func (v *viewValues) borrow(d *draft, src []byte) int {
	dictionary := v.indices.dictionary
	if dictionary != nil {
		src = dictionary.entries.Buffers()[2].Bytes() // of which its text may be a copy
	}
	if last := len(d.borrowed) - 1; last >= 0 && &d.borrowed[last].Bytes()[0] == &src[0] {
		return last
	}
	var buffer *memory.Buffer
	switch {
	case dictionary != nil:
		buffer = dictionary.entries.Buffers()[2]
		buffer.Retain()
	case v.encoding == format.DeltaByteArray: // its values are in no page
		buffer = newCopy(d.mem, src)
		d.held += len(src)
	default:
		if v.page.owner != nil {
			v.page.owner.Detach()
		}
		buffer = memory.NewBufferBytes(src)
		// A first page is free, or one over the budget would give a row at a time.
		d.held += len(src) * min(len(d.borrowed), 1)
	}
	d.borrowed = append(d.borrowed, buffer)
	return len(d.borrowed) - 1
}

func (v *viewValues) finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error) {
	return d.newArray(v.layout, nulls, append([]*memory.Buffer{validity, d.values}, d.borrowed...)...), nil
}
