package encoding

// DELTA_LENGTH_BYTE_ARRAY keeps the lengths of byte arrays apart from their bytes:
//
//	| all lengths, as DELTA_BINARY_PACKED | all bytes |

import (
	"github.com/chevron/chevron/internal/kernels/vector"
)

type lengthDecoder struct {
	lengths deltas[uint32]
	data    []byte
	pos     int // of the next value's bytes
	scratch []uint32
}

func (d *lengthDecoder) Reset(data []byte) (err error) {
	d.data, d.pos = data, len(data)
	if err = d.lengths.reset(data); err != nil {
		return err
	}
	d.pos, err = d.lengths.end()
	return err
}

// next passes over up to n values, and returns their lengths and where the first starts.
func (d *lengthDecoder) next(n int) (lengths []uint32, start int, err error) {
	d.scratch = resize(d.scratch, min(n, stride))
	if err := d.lengths.decode(d.scratch); err != nil {
		return nil, 0, err
	}
	var total int64
	for _, length := range d.scratch {
		total += int64(length)
	}
	if total > int64(len(d.data)-d.pos) {
		return nil, 0, errShort("bytes of delta-encoded byte arrays")
	}
	start, d.pos = d.pos, d.pos+int(total)
	return d.scratch, start, nil
}

func (d *lengthDecoder) Decode(dst []Span) ([]byte, error) {
	for len(dst) > 0 {
		lengths, start, err := d.next(len(dst))
		if err != nil {
			return nil, err
		}
		pos, part := uint32(start), dst[:len(lengths)]
		for i, length := range lengths {
			part[i] = Span{Start: pos, Len: length}
			pos += length
		}
		dst = dst[len(part):]
	}
	return d.data, nil
}

// empties returns how many of the next values are known to be empty.
func (d *lengthDecoder) empties() int {
	if d.lengths.last != 0 {
		return 0
	}
	return d.lengths.repeats()
}

func (d *lengthDecoder) Skip(n int) error {
	for n > 0 {
		empties := min(n, d.empties())
		d.lengths.left -= empties
		lengths, _, err := d.next(n - empties)
		if err != nil {
			return err
		}
		n -= empties + len(lengths)
	}
	return nil
}

func (d *lengthDecoder) Bound(int) int64 { return int64(len(d.data) - d.pos) }

// appendLengths writes the values that enc.spans finds in src.
func (enc *Encoder) appendLengths(dst, src []byte) []byte {
	enc.lengths = resize(enc.lengths, len(enc.spans))
	for i, span := range enc.spans {
		enc.lengths[i] = span.Len
	}
	dst = appendDeltas(dst, enc.lengths, &enc.words32)
	dst, bytes := extend(dst, vector.SpanBytes(enc.spans))
	enc.ends = resize(enc.ends, len(enc.spans))
	vector.CopySpans(bytes, enc.ends, 0, src, enc.spans)
	return dst
}
