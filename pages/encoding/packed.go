package encoding

import (
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitpack"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// unsigned lists what bits are unpacked into.
type unsigned interface{ uint8 | uint32 | uint64 }

// unpack fills dst with packed values. Only one arm is compiled for each T.
func unpack[T unsigned](dst []T, src []byte, width int) {
	switch raw := cast.Bytes(dst); cast.Size[T]() {
	case 1:
		bitpack.Unpack8(raw, src, width)
	case 4:
		bitpack.Unpack32(cast.Slice[uint32](raw), src, width)
	default:
		bitpack.Unpack64(cast.Slice[uint64](raw), src, width)
	}
}

// expandRuns lets a kernel decode what it can of the hybrid's next runs.
func expandRuns[T uint8 | uint32](dst []T, src []byte, width int) (written, read int) {
	if cast.Size[T]() == 1 {
		return bitpack.ExpandRuns8(cast.Bytes(dst), src, width)
	}
	return bitpack.ExpandRuns32(cast.Slice[uint32](cast.Bytes(dst)), src, width)
}

// unpackAt is unpack from any bit position. The kernels start on a byte, which
// is at most seven values away.
func unpackAt[T unsigned](dst []T, data []byte, bit, width int) {
	for ; bit&7 != 0 && len(dst) > 0; bit += width {
		dst[0] = T(bitsAt(data, bit, width))
		dst = dst[1:]
	}
	unpack(dst, data[bit>>3:], width)
}

// appendPacked appends values, and zeros up to a multiple of group values.
func appendPacked[T uint32 | uint64](dst []byte, values []T, width, group int) []byte {
	size := len(dst) + (len(values)+group-1)/group*(group/8)*width
	switch raw := cast.Bytes(values); {
	case width == 0:
	case cast.Size[T]() == 4:
		dst = bitpack.Append32(dst, cast.Slice[uint32](raw), width)
	default:
		dst = bitpack.Append64(dst, cast.Slice[uint64](raw), width)
	}
	return padTo(dst, size)
}

// mostPackedBytes is the most bytes whose bits an int can count, with some to spare.
const mostPackedBytes = math.MaxInt/8 - 64

func errTooManyBits() error {
	return fault.Unsupported("a page with 256 MiB of packed bits needs a 64-bit platform")
}
