package vector

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/testkit/guard"
)

const benchValues = 2048

// below returns random numbers under limit.
func below(limit uint32) []uint32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]uint32, benchValues)
	for i := range values {
		values[i] = random.Uint32N(limit)
	}
	return values
}

func runner(b *testing.B) func(work func(), name ...any) {
	b.Helper()
	return func(work func(), name ...any) { guard.Benchmark(b, &useAVX2, fmt.Sprint(name...), benchValues, work) }
}

func BenchmarkMoving(b *testing.B) {
	const n = benchValues
	run, dst, src, valid := runner(b), make([]byte, 16*n), make([]byte, 16*n), make([]byte, n/8)
	for i, v := range below(10) {
		valid[i/8] |= byte(bit(v != 0)) << (i % 8)
	}
	for _, width := range []int{4, 8, 16} {
		for _, entries := range []int{6, 500} {
			indices := below(uint32(entries))
			run(func() { Gather(dst, src[:entries*width], indices, width) }, "Gather", width, "of", entries)
		}
	}
	for _, width := range []int{4, 8} {
		run(func() { Spread(dst[:n*width], src, valid, 0, width) }, "Spread", width)
		run(func() { Compact(dst, src[:n*width], valid, 0, width) }, "Compact", width)
		run(func() { Interleave(dst[:n*width], src, n, width) }, "Interleave", width)
		run(func() { Deinterleave(dst, src[:n*width], width) }, "Deinterleave", width)
	}
	run(func() { FromBigEndian(dst, src[:6*n], 16, 6) }, "FromBigEndian")
	run(func() { ToBigEndian(dst[:6*n], src, 6, 16) }, "ToBigEndian")
}

func BenchmarkNumbers(b *testing.B) {
	run, dst, narrow := runner(b), make([]byte, benchValues), below(1<<30)
	wide, floats := make([]uint64, benchValues), make([]float64, benchValues)
	for i, v := range narrow {
		wide[i], floats[i] = uint64(v), float64(v)
	}
	run(func() { MinMax(narrow) }, "MinMax32")
	run(func() { MinMax(cast.Slice[int64](cast.Bytes(wide))) }, "MinMax64")
	run(func() { MinMaxFloat(floats) }, "MinMaxFloat64")
	run(func() { Between(dst, narrow, 5, 1<<29) }, "Between32")
	run(func() { Between(dst, wide, 5, 1<<29) }, "Between64")
	run(func() { PrefixSum(narrow, 1, 2) }, "PrefixSum32")
	run(func() { PrefixSum(wide, 1, 2) }, "PrefixSum64")
}

func BenchmarkStrings(b *testing.B) {
	run := runner(b)
	for _, longest := range []uint32{0, 16, 60, 300} {
		offsets, spans := []int32{0}, make([]Span, benchValues)
		for i, size := range below(longest + 1) {
			offsets = append(offsets, offsets[i]+int32(size))
		}
		data, ends := make([]byte, offsets[benchValues]+64), make([]int32, benchValues)
		plain := AppendPlain(nil, data, offsets)
		ScanPlain(spans, plain, 0)
		run(func() { ScanPlain(spans, plain, 0) }, "ScanPlain", longest)
		run(func() { CopySpans(data, ends, 0, plain, spans) }, "CopySpans", longest)
		run(func() { AppendPlain(plain[:0], data, offsets) }, "AppendPlain", longest)
	}
	ascii, mixed := bytes.Repeat([]byte("sixteen  letters"), benchValues), bytes.Repeat([]byte("a naïve letters"), benchValues)
	run(func() { ValidUTF8(ascii) }, "ValidASCII16")
	run(func() { ValidUTF8(mixed) }, "ValidMixed16")
}
