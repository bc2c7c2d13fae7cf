package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func boundKernels() {
	minMax("Uint8", fixed(VPMINUB), fixed(VPMAXUB), 0)
	minMax("Int32", fixed(VPMINSD), fixed(VPMAXSD), 0)
	minMax("Uint32", fixed(VPMINUD), fixed(VPMAXUD), 0)
	minMax("Int64", min64, max64, 0)
	minMax("Uint64", min64, max64, 1<<63)
	minMaxFloat(4, uint64(math.Float32bits(float32(math.Inf(1)))), VMINPS, VMAXPS, VCMPPS)
	minMaxFloat(8, math.Float64bits(math.Inf(1)), VMINPD, VMAXPD, VCMPPD)
}

// AVX2 has only a signed comparison for 64 bits.
func min64(b, a, dst Op) { VBLENDVPD(apply(VPCMPGTQ, b, a), b, a, dst) }
func max64(b, a, dst Op) { VBLENDVPD(apply(VPCMPGTQ, b, a), a, b, dst) }

// minMax flips the bits of bias in each value while it compares them.
func minMax(element string, lesser, greater op3, bias uint64) {
	const vectors = 4
	kernel("minMax"+element+"AVX2", "(bounds, values []byte)",
		"puts 32 bytes of minima and 32 of maxima in bounds. It takes 128 bytes at a time, at least once.")
	flip := func(v VecVirtual) VecVirtual { return v }
	if bias != 0 {
		biases := splatConstant(bias, 8)
		flip = func(v VecVirtual) VecVirtual { return apply3(VPXOR, biases, v) }
	}
	values := base("values")
	var lo, hi [vectors]VecVirtual
	for i := range vectors {
		lo[i], hi[i] = flip(load(at(values, 0))), flip(load(at(values, 0)))
	}
	repeat(count("values", 7), func(LabelRef) {
		for i := range vectors {
			v := flip(load(at(values, i*vectorBytes)))
			lesser(v, lo[i], lo[i])
			greater(v, hi[i], hi[i])
		}
		advance(values, vectors*vectorBytes)
	})
	for i := 1; i < vectors; i++ {
		lesser(lo[i], lo[0], lo[0])
		greater(hi[i], hi[0], hi[0])
	}
	storeBounds(flip(lo[0]), flip(hi[0]))
	finish()
}

func storeBounds(lo, hi Op) {
	bounds := base("bounds")
	VMOVDQU(lo, at(bounds, 0))
	VMOVDQU(hi, at(bounds, vectorBytes))
}

// minMaxFloat relies on the instructions keeping their first operand when they
// meet a NaN. They do not order the zeros, so it tracks the signs apart: a minimum
// is negative if any value is, and a maximum is positive if any value is.
func minMaxFloat(size int, infinity uint64, lesser, greater, compare func(...Op)) {
	const unordered = U8(3)
	kernel(fmt.Sprintf("minMaxFloat%dAVX2", 8*size), "(bounds, values []byte) (nans int)",
		"puts 32 bytes of minima and 32 of maxima in bounds. It takes 32 bytes at a time.")
	values, nans, sign := base("values"), zero(), splatConstant(1<<(8*size-1), size)
	lo := splatConstant(infinity, size)
	hi, anyNegative, allNegative := apply3(VPOR, sign, lo), zeros(), apply3(VPOR, sign, sign)
	repeat(count("values", 5), func(LabelRef) {
		v, found := load(at(values, 0)), GP64()
		lesser(lo, v, lo)
		greater(hi, v, hi)
		isNaN := apply(compare, unordered, v, v)
		VPOR(apply3(VPANDN, v, isNaN), anyNegative, anyNegative)
		VPAND(apply3(VPOR, v, isNaN), allNegative, allNegative)
		opsFor[size].signs(isNaN, found.As32())
		addSetBits(found, nans)
		advance(values, vectorBytes)
	})
	VPOR(apply3(VPAND, sign, anyNegative), lo, lo)
	VPOR(allNegative, apply3(VPANDN, hi, sign), hi)
	storeBounds(lo, hi)
	finish(nans)
}

func betweenKernels() {
	inRange(4, VPCMPGTD)
	inRange(8, VPCMPGTQ)
}

// inRange flips the sign bits of lo and span, so that a signed comparison serves.
func inRange(size int, greater func(...Op)) {
	kernel(fmt.Sprintf("between%dAVX2", 8*size), "(dst, values []byte, lo, span uint64)",
		"fills dst, from 8 values a byte.")
	dst, values, ops := base("dst"), base("values"), opsFor[size]
	sign := splatConstant(1<<(8*size-1), size)
	lo, span := apply3(VPXOR, sign, splat(number("lo"), size)), apply3(VPXOR, sign, splat(number("span"), size))
	repeat(length("dst"), func(LabelRef) {
		outside := signsOf(8, size, func(offset int) Op {
			return apply(greater, span, apply3(ops.sub, lo, load(at(values, offset))))
		})
		NOTL(outside.As32())
		MOVB(outside.As8(), at(dst, 0))
		advance(values, 8*size)
		advance(dst, 1)
	})
	finish()
}

// signsOf collects the sign bits of n values, from the vector at each byte offset.
func signsOf(n, size int, vector func(offset int) Op) GPVirtual {
	signs := VPMOVMSKB
	if size > 1 {
		signs = opsFor[size].signs
	}
	all := GP64()
	signs(vector(0), all.As32())
	for offset := vectorBytes; offset < n*size; offset += vectorBytes {
		part := GP32()
		signs(vector(offset), part)
		SHLL(U8(offset/size), part)
		ORL(part, all.As32())
	}
	return all
}
