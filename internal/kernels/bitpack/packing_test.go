package bitpack

import (
	"testing"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/testkit/guard"
)

// The example is from the format's Encodings.md.
func TestZeroToSevenAtWidthThree(t *testing.T) {
	values, packed := []uint32{0, 1, 2, 3, 4, 5, 6, 7}, []byte{0b10001000, 0b11000110, 0b11111010}
	guard.Same(t, append([]byte{9}, packed...), Append32([]byte{9}, values, 3), "Append32")
	got := make([]uint32, 8)
	Unpack32(got, packed, 3)
	guard.Same(t, values, got, "Unpack32")
}

func TestEveryWidthAndLength(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		checkWidths(t, a, Append8, Unpack8)
		checkWidths(t, a, Append32, Unpack32)
		checkWidths(t, a, Append64, Unpack64)
	})
}

func checkWidths[T unsigned](t *testing.T, a *guard.Arena, pack func([]byte, []T, int) []byte, unpack func([]T, []byte, int)) {
	t.Helper()
	bits := 8 * cast.Size[T]()
	for width := range bits + 1 {
		for _, n := range guard.Lengths() {
			if n > 40 && n < 140 && (n+width)%4 != 0 {
				continue // to keep the test quick
			}
			values := guard.Random[T](a, n)
			packed := packBitByBit(values, width)
			guard.Same(t, packed, pack(guard.Garbage[byte](a, len(packed))[:0], values, width), "append", bits, width, n)

			for i := range values {
				values[i] &= 1<<width - 1
			}
			for _, slack := range []int{0, a.IntN(40)} {
				src, got := guard.Random[byte](a, len(packed)+slack), guard.Garbage[T](a, n)
				copy(src, packed)
				unpack(got, src, width)
				guard.Same(t, values, got, "unpack", bits, width, n, slack)
			}
		}
	}
}

func packBitByBit[T unsigned](values []T, width int) []byte {
	packed := make([]byte, (len(values)*width+7)/8)
	for i, value := range values {
		for k := range width {
			at := i*width + k
			packed[at/8] |= byte(value>>k&1) << (at % 8)
		}
	}
	return packed
}
