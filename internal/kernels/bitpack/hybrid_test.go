package bitpack

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

func TestRunsAreExpandedWithinTheirSlices(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for range 20 {
			for width := 1; width <= 25; width++ {
				checkRuns(t, a, min(width, 8), ExpandRuns8)
				checkRuns(t, a, width, ExpandRuns32)
			}
		}
	})
}

func checkRuns[T uint8 | uint32](t *testing.T, a *guard.Arena, width int, expand func([]T, []byte, int) (int, int)) {
	t.Helper()
	var values []T
	var data []byte
	ends := map[int]int{0: 0} // values by the bytes that they take
	for range a.IntN(40) {
		n, value := a.IntN(1<<a.IntN(8)), a.IntN(1<<width)
		if a.IntN(2) == 0 {
			values = append(values, slices.Repeat([]T{T(value)}, n)...)
			data = append(binary.AppendUvarint(data, uint64(2*n)), packBitByBit([]T{T(value)}, width)...)
		} else {
			for range 8 * n {
				values = append(values, T(a.IntN(1<<width)))
			}
			data = append(binary.AppendUvarint(data, uint64(2*n+1)), packBitByBit(values[len(values)-8*n:], width)...)
		}
		ends[len(data)] = len(values)
	}
	src, dst := guard.Garbage[byte](a, a.IntN(len(data)+1)), guard.Garbage[T](a, a.IntN(len(values)+1))
	copy(src, data)
	written, read := expand(dst, src, width)
	if count, ok := ends[read]; !ok || count != written {
		t.Fatalf("width %d: %d bytes are not whole runs of %d values", width, read, written)
	}
	guard.Same(t, values[:written], dst[:written], "expand", width)
}
