package encoding

// Booleans are stored in one of two ways:
//
//	PLAIN: | a bitmap, LSB first |
//	RLE:   | length of the rest, 4 bytes | the hybrid at width 1 |

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// A BooleanDecoder reads BOOLEAN values into bitmaps. The zero value is ready for Reset.
type BooleanDecoder struct{ runs runs }

// Reset starts on a page's values, stored as PLAIN or RLE. Empty data holds no values.
func (d *BooleanDecoder) Reset(data []byte, e format.Encoding) error {
	d.runs = runs{width: 1}
	switch err := Check(e, format.Boolean); {
	case err != nil || len(data) == 0:
		return err
	case len(data) > mostPackedBytes:
		return errTooManyBits()
	case e == format.Plain:
		d.runs = runs{data: data, width: 1, pos: len(data), packed: true, left: len(data) * 8}
	case len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4):
		return fault.Format("RLE booleans claim more than the page's %d bytes", len(data))
	default:
		d.runs.data = data[4:][:binary.LittleEndian.Uint32(data)]
	}
	return nil
}

// Decode writes n values to the bitmap dst from the bit at. Bits before at are
// kept, and the rest of the last byte may be cleared.
func (d *BooleanDecoder) Decode(dst []byte, at, n int) error {
	return fault.At(d.runs.decodeBits(dst, at, n), "booleans")
}

// Skip passes over n values.
func (d *BooleanDecoder) Skip(n int) error { return fault.At(d.runs.skip(n), "booleans") }

// AppendBooleans appends the first n bits of the bitmap values: as RLE if e says
// so, and otherwise as PLAIN.
func AppendBooleans(dst []byte, e format.Encoding, values []byte, n int) []byte {
	if e != format.RLE {
		return appendBits(dst, values, 0, n)
	}
	start := len(dst)
	dst = AppendLevelBits(append(dst, 0, 0, 0, 0), values, 0, n)
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}
