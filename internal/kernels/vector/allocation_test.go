package vector

import "testing"

func TestNothingIsAllocated(t *testing.T) {
	const n = 512
	dst, src, indices, floats := make([]byte, 16*n), make([]byte, 16*n), make([]uint32, n), make([]float64, n)
	spans, ends := make([]Span, n), make([]int32, n)
	allocations := testing.AllocsPerRun(10, func() {
		Gather(dst, src[:16], indices, 4)
		Spread(dst, src, src, 3, 8)
		Compact(dst, src, src, 3, 8)
		MinMax(indices)
		MinMaxFloat(floats)
		CopySpans(dst, ends, 0, src, spans)
		AppendPlain(dst[:0], src, ends)
		ValidUTF8(src)
		Convert(ends, src[:n])
	})
	if allocations != 0 {
		t.Errorf("got %v allocations a run", allocations)
	}
}
