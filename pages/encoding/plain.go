package encoding

// PLAIN stores values back to back, numbers in little-endian order:
//
//	fixed width: | value | value | …
//	BYTE_ARRAY:  | length, 4 bytes | bytes | length, 4 bytes | bytes | …

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/kernels/vector"
)

// A PlainDecoder is the [FixedDecoder] for PLAIN, which can also lend values
// where they lie. [NewFixedDecoder] makes one.
type PlainDecoder struct {
	data  []byte
	width int
}

// Reset starts on a page's values.
func (d *PlainDecoder) Reset(data []byte) error {
	d.data = data
	return nil
}

// View passes over n values, and returns them as a part of the page.
func (d *PlainDecoder) View(n int) ([]byte, error) {
	if d.width > 0 && n > len(d.data)/d.width {
		return nil, errShort("PLAIN values")
	}
	return d.take(n * d.width)
}

func (d *PlainDecoder) take(size int) (values []byte, err error) {
	if size > len(d.data) {
		return nil, errShort("PLAIN values")
	}
	values, d.data = d.data[:size:size], d.data[size:]
	return values, nil
}

// Decode fills dst with values.
func (d *PlainDecoder) Decode(dst []byte) error {
	values, err := d.take(len(dst))
	copy(dst, values)
	return err
}

// Skip passes over n values.
func (d *PlainDecoder) Skip(n int) error {
	_, err := d.View(n)
	return err
}

type plainBytesDecoder struct {
	data []byte
	pos  int
}

func (d *plainBytesDecoder) Reset(data []byte) error {
	d.data, d.pos = data, 0
	return nil
}

func (d *plainBytesDecoder) Decode(dst []Span) ([]byte, error) {
	next, ok := vector.ScanPlain(dst, d.data, d.pos)
	if !ok {
		return nil, errShort("PLAIN byte arrays")
	}
	d.pos = next
	return d.data, nil
}

func (d *plainBytesDecoder) Skip(n int) error {
	data, pos := d.data, d.pos
	for range n {
		if pos = plainEnd(data, pos); pos < 0 {
			return errShort("PLAIN byte arrays")
		}
	}
	d.pos = pos
	return nil
}

func (d *plainBytesDecoder) Bound(n int) int64 {
	return max(0, int64(len(d.data)-d.pos)-4*int64(min(n, len(d.data))))
}

// plainEnd returns where the byte array at pos ends, or -1 if that is past the data.
func plainEnd(data []byte, pos int) int {
	if pos+4 > len(data) {
		return -1
	}
	end := int64(pos) + 4 + int64(binary.LittleEndian.Uint32(data[pos:pos+4]))
	if end > int64(len(data)) {
		return -1
	}
	return int(end)
}

// plainSpans appends the places of all the byte arrays in plain.
func plainSpans(spans []Span, plain []byte) ([]Span, error) {
	for pos := 0; pos < len(plain); {
		end := plainEnd(plain, pos)
		if end < 0 {
			return spans, errShort("PLAIN byte arrays")
		}
		spans = append(spans, Span{Start: uint32(pos + 4), Len: uint32(end - pos - 4)})
		pos = end
	}
	return spans, nil
}

// fixedSpans returns the places of n values of one width.
func fixedSpans(scratch []Span, n, width int) []Span {
	spans := resize(scratch, n)
	for i := range spans {
		spans[i] = Span{Start: uint32(i * width), Len: uint32(width)}
	}
	return spans
}
