package encoding

// BYTE_STREAM_SPLIT stores the first byte of every value, then the second of
// every value, and so on. The page's size gives the length of the streams.
//
//	| a0 b0 c0 | a1 b1 c1 | a2 b2 c2 | a3 b3 c3 |    three values of width 4

import "github.com/chevron/chevron/internal/kernels/vector"

type splitDecoder struct {
	data       []byte
	width      int
	count, pos int // in values
}

func (d *splitDecoder) Reset(data []byte) error {
	d.data, d.count, d.pos = data, 0, 0
	if len(data)%d.width != 0 {
		return errRagged(len(data), d.width)
	}
	d.count = len(data) / d.width
	return nil
}

func (d *splitDecoder) Decode(dst []byte) error {
	from := d.pos
	if err := d.Skip(len(dst) / d.width); err != nil || len(dst) == 0 {
		return err
	}
	vector.Interleave(dst, d.data[from:], d.count, d.width)
	return nil
}

func (d *splitDecoder) Skip(n int) error {
	if n > d.count-d.pos {
		return errShort("BYTE_STREAM_SPLIT values")
	}
	d.pos += n
	return nil
}

func appendSplit(dst, plain []byte, width int) []byte {
	dst, streams := extend(dst, len(plain))
	vector.Deinterleave(streams, plain, width)
	return dst
}
