package vector

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/testkit/guard"
)

var widths = []int{1, 2, 3, 4, 8, 12, 16, 32}

func eachLength(t *testing.T, test func(t *testing.T, a *guard.Arena, n int)) {
	t.Helper()
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for _, n := range guard.Lengths() {
			test(t, a, n)
		}
	})
}

func TestFill(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, width := range widths {
			dst, value := guard.Garbage[byte](a, n*width), guard.Random[byte](a, width)
			Fill(dst, value)
			guard.Same(t, bytes.Repeat(value, n), dst, width, n)
		}
	})
}

func TestGather(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, width := range widths {
			for _, entries := range []uint32{1, 5, 8, 9, 70} {
				table, indices := guard.Random[byte](a, int(entries)*width), guard.Garbage[uint32](a, n)
				var want []byte
				for i := range indices {
					indices[i] = a.Uint32N(entries)
					want = append(want, table[int(indices[i])*width:][:width]...)
				}
				dst := guard.Garbage[byte](a, n*width)
				if !Gather(dst, table, indices, width) {
					t.Fatalf("refused %d good indices into %d entries of width %d", n, entries, width)
				}
				guard.Same(t, want, dst, width, entries, n)
				if n == 0 {
					continue
				}
				indices[a.IntN(n)] = []uint32{entries, 1 << 31, math.MaxUint32}[n%3]
				if Gather(dst, table, indices, width) || Gather(dst, nil, make([]uint32, n), width) {
					t.Fatalf("took a bad index among %d, into %d entries of width %d", n, entries, width)
				}
			}
		}
	})
}

func TestSpreadAndCompact(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, width := range widths {
			for from := range 9 {
				valid, slots := guard.Random[byte](a, bitmap.Size(from+n)), guard.Random[byte](a, n*width)
				percent := []int{0, 5, 50, 95, 100}[a.IntN(5)]
				var dense []byte
				zeroed := make([]byte, len(slots))
				for i := range n {
					set := a.IntN(100) < percent
					bitmap.Set(valid, from+i, set)
					if set {
						dense = append(dense, slots[i*width:][:width]...)
						copy(zeroed[i*width:], slots[i*width:][:width])
					}
				}
				dst := guard.Garbage[byte](a, len(slots))
				Spread(dst, guard.Copy(a, dense), valid, from, width)
				guard.Same(t, zeroed, dst, "Spread", width, n, from)

				dst = guard.Garbage[byte](a, len(dense))
				guard.Same(t, dense, dst[:width*Compact(dst, slots, valid, from, width)], "Compact", width, n, from)
				guard.Same(t, dense, slots[:width*Compact(slots, slots, valid, from, width)], "in place", width, n, from)
			}
		}
	})
}

func TestStreams(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, width := range widths {
			values, want := guard.Random[byte](a, n*width), make([]byte, n*width)
			for i, b := range values {
				want[i%width*n+i/width] = b
			}
			streams := guard.Garbage[byte](a, n*width)
			Deinterleave(streams, values, width)
			guard.Same(t, want, streams, "Deinterleave", width, n)

			for _, skipped := range []int{0, n / 3} {
				dst := guard.Garbage[byte](a, (n-skipped)*width)
				Interleave(dst, streams[skipped:], n, width)
				guard.Same(t, values[skipped*width:], dst, "Interleave", width, n, skipped)
			}
		}
	})
}

// appendSigned appends v in two's complement, in both byte orders.
func appendSigned(bigEndian, littleEndian []byte, v *big.Int, width int) (b, l []byte) {
	wrapped := new(big.Int).Mod(v, powerOfTwo(8*width)).FillBytes(make([]byte, width))
	bigEndian = append(bigEndian, wrapped...)
	slices.Reverse(wrapped)
	return bigEndian, append(littleEndian, wrapped...)
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func TestEndianConversions(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for _, littleWidth := range []int{4, 8, 16, 32} {
			for bigWidth := 1; bigWidth <= 33; bigWidth++ {
				for n := range 24 {
					checkEndian(t, a, n, bigWidth, littleWidth, false)
					checkEndian(t, a, n, bigWidth, littleWidth, n > 0 && bigWidth != littleWidth)
				}
			}
		}
	})
}

// checkEndian tries values that fit both widths, but for one just outside if overflow is set.
func checkEndian(t *testing.T, a *guard.Arena, n, bigWidth, littleWidth int, overflow bool) {
	t.Helper()
	shared := min(bigWidth, littleWidth)
	limit, outside := powerOfTwo(8*shared-1), a.IntN(n+1)%max(n, 1)
	var bigEndian, littleEndian []byte
	for i := range n {
		v := new(big.Int).SetBytes(guard.Random[byte](a, shared))
		v.Sub(v, limit)
		if overflow && i == outside {
			v = []*big.Int{limit, new(big.Int).Not(limit), powerOfTwo(8*max(bigWidth, littleWidth) - 2)}[a.IntN(3)]
		}
		bigEndian, _ = appendSigned(bigEndian, nil, v, bigWidth)
		_, littleEndian = appendSigned(nil, littleEndian, v, littleWidth)
	}
	gotLittle, gotBig := guard.Garbage[byte](a, len(littleEndian)), guard.Garbage[byte](a, len(bigEndian))
	fits := []bool{
		FromBigEndian(gotLittle, guard.Copy(a, bigEndian), littleWidth, bigWidth),
		ToBigEndian(gotBig, guard.Copy(a, littleEndian), bigWidth, littleWidth),
	}
	guard.Same(t, []bool{!overflow || bigWidth < littleWidth, !overflow || bigWidth > littleWidth}, fits, bigWidth, littleWidth, n)
	if !overflow {
		guard.Same(t, littleEndian, gotLittle, "FromBigEndian", bigWidth, littleWidth, n)
		guard.Same(t, bigEndian, gotBig, "ToBigEndian", bigWidth, littleWidth, n)
	}
}

func TestMark(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		indices, want, got := make([]uint32, n), make([]byte, 4*n), make([]byte, 4*n)
		for i := range indices {
			indices[i] = uint32(a.IntN(len(want)))
			want[indices[i]] = 1
		}
		Mark(got, indices)
		guard.Same(t, want, got, n)
	})
}
