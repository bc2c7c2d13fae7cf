package bitpack

import (
	"fmt"
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

func BenchmarkKernels(b *testing.B) {
	const n = 1024
	packed, narrow, middle, wide := make([]byte, 9*n), make([]uint8, n), make([]uint32, n), make([]uint64, n)
	run := func(name string, width int, work func(width int)) {
		guard.Benchmark(b, &useAVX2, fmt.Sprint(name, "_", width), n, func() { work(width) })
	}
	run("Unpack8", 2, func(width int) { Unpack8(narrow, packed, width) })
	run("Append8", 2, func(width int) { Append8(packed[:0], narrow, width) })
	for _, width := range []int{11, 27} {
		run("Unpack32", width, func(width int) { Unpack32(middle, packed, width) })
		run("Append32", width, func(width int) { Append32(packed[:0], middle, width) })
	}
	for _, width := range []int{20, 41} {
		run("Unpack64", width, func(width int) { Unpack64(wide, packed, width) })
		run("Append64", width, func(width int) { Append64(packed[:0], wide, width) })
	}
}
