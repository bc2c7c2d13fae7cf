package bitmap

import (
	"math/rand/v2"
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

func BenchmarkKernels(b *testing.B) {
	const n = 1 << 15
	random := rand.New(rand.NewPCG(1, 2))
	few, most, dst := make([]byte, n/8), make([]byte, n/8), make([]byte, n/8+1)
	for i := range n {
		Set(few, i, random.IntN(4) == 0)
		Set(most, i, random.IntN(10) != 0)
	}
	levels, numbers, indices := make([]uint8, n), make([]int32, n), make([]uint32, n)
	run := func(name string, work func()) { guard.Benchmark(b, &useAVX2, name, n, work) }
	run("AtLeast", func() { AtLeast(dst, levels, 1) })
	run("Levels", func() { Levels(levels, most, 0, 1) })
	run("Extract", func() { Extract(dst, 3, few, 0, most, 0, n) })
	run("Deposit", func() { Deposit(dst, 3, few, most, 0, n) })
	run("Ranks", func() { Ranks(numbers, few, most, n, 0) })
	run("Positions", func() { Positions(numbers[:0], few, 0, n) })
	run("Lookup", func() { Lookup(dst, 3, levels, indices) })
}
