package shred

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// prefix is the size of the length before each PLAIN byte array.
const prefix = 4

// values returns the selected values as PLAIN, or sets excess.
func (s *Shredder) values(c *Column, data arrow.ArrayData) ([]byte, error) {
	switch dt := arrays.Storage(data.DataType()).(type) {
	case *arrow.BooleanType:
		return s.rows.bits(&s.plain, arrays.Buffer(data, 1)), nil
	case *arrow.BinaryViewType, *arrow.StringViewType:
		return s.viewValues(data)
	case *arrow.BinaryType, *arrow.StringType:
		return binaryValues[int32](s, data)
	case *arrow.LargeBinaryType, *arrow.LargeStringType:
		return binaryValues[int64](s, data)
	default:
		size := s.rows.n * c.Leaf.Width()
		if ok, err := s.admit(size); !ok {
			return nil, err
		}
		slots := s.rows.slots(&s.gathered, arrays.Buffer(data, 1), dt.(arrow.FixedWidthDataType).BitWidth()/8)
		if c.convert == nil {
			s.piece.IsInArray = s.rows.isRange()
			return slots, nil
		}
		return sized(&s.plain, size), c.convert(s.plain, slots)
	}
}

// admit is fits for values, which must also fit in a page.
func (s *Shredder) admit(size int) (bool, error) {
	if s.fits(size) && size > math.MaxInt32 {
		return false, fault.Limit("a row or a dictionary takes %d bytes, and no page can hold more than 2 GiB", size)
	}
	return s.excess == 0, nil
}

func binaryValues[O int32 | int64](s *Shredder, data arrow.ArrayData) ([]byte, error) {
	offsets, src := cast.Slice[O](arrays.Buffer(data, 1)), arrays.Buffer(data, 2)
	if s.allowsSpans && len(src) <= math.MaxInt32 {
		return nil, findSpans(s, offsets, src)
	}
	if s.rows.isRange() {
		offsets = offsets[s.rows.from : s.rows.to+1]
		if ok, err := s.admit(int(offsets[s.rows.n]-offsets[0]) + prefix*s.rows.n); !ok {
			return nil, err
		}
		s.plain = vector.AppendPlain(s.plain[:0], src, offsets)
		return s.plain, nil
	}

	rows, size := s.rows.rows(), prefix*s.rows.n
	for _, row := range rows {
		size += int(offsets[row+1] - offsets[row])
	}
	if ok, err := s.admit(size); !ok {
		return nil, err
	}
	dst, at := sized(&s.plain, size+shortValue), 0
	for _, row := range rows {
		at = putValue(dst, at, src[offsets[row]:], int(offsets[row+1]-offsets[row]))
	}
	return dst[:size], nil
}

// findSpans ends the piece in the places of the selected byte arrays.
func findSpans[O int32 | int64](s *Shredder, offsets []O, src []byte) error {
	spans := sized(&s.spans, s.rows.n)
	if s.rows.isRange() {
		start := offsets[s.rows.from]
		for i, end := range offsets[s.rows.from+1:][:len(spans)] {
			spans[i], start = vector.Span{Start: uint32(start), Len: uint32(end - start)}, end
		}
	} else {
		for i, row := range s.rows.rows() {
			spans[i] = vector.Span{Start: uint32(offsets[row]), Len: uint32(offsets[row+1] - offsets[row])}
		}
	}
	s.piece.Spans, s.piece.Data, s.piece.Size = spans, src, prefix*len(spans)+vector.SpanBytes(spans)
	_, err := s.admit(s.piece.Size)
	return err
}

func (s *Shredder) viewValues(data arrow.ArrayData) ([]byte, error) {
	const inlineBytes = 12
	type view struct {
		length uint32
		_      uint32 // the first four bytes
		buffer uint32
		offset uint32
	}
	raw := s.rows.slots(&s.gathered, arrays.Buffer(data, 1), arrow.ViewHeaderSizeBytes)
	views, size := cast.Slice[view](raw), prefix*s.rows.n
	for i := range views {
		size += int(views[i].length)
	}
	if ok, err := s.admit(size); !ok {
		return nil, err
	}
	dst, at, buffers := sized(&s.plain, size+shortValue), 0, data.Buffers()[2:]
	for i := range views {
		if v := &views[i]; v.length <= inlineBytes {
			// An inline view is a PLAIN value already, with padding.
			*(*[16]byte)(dst[at:]) = [16]byte(raw[16*i:])
			at += prefix + int(v.length)
		} else {
			at = putValue(dst, at, buffers[v.buffer].Bytes()[v.offset:], int(v.length))
		}
	}
	return dst[:size], nil
}

// shortValue is the length up to which a fixed copy beats a call.
const shortValue = 16

// putValue writes the first n bytes of src at dst[at:], and returns the place
// after them. It may write up to shortValue bytes more.
func putValue(dst []byte, at int, src []byte, n int) int {
	binary.LittleEndian.PutUint32(dst[at:], uint32(n))
	if n <= shortValue && len(src) >= shortValue {
		*(*[shortValue]byte)(dst[at+prefix:]) = [shortValue]byte(src)
	} else {
		copy(dst[at+prefix:], src[:n])
	}
	return at + prefix + n
}
