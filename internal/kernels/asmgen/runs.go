package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func runKernels() {
	skipToRun("uint8", 1, VPCMPEQB)
	skipToRun("uint32", 4, VPCMPEQD)
	samePrefix()
}

// skipToRun has a bit for each of 32 values that equals the next. Seven such bits
// in a row are a run, so each turn settles the first 26 starts.
func skipToRun(element string, size int, equal func(...Op)) {
	kernel(fmt.Sprintf("skipToRun%dAVX2", 8*size), "(values []"+element+") int",
		"returns a position before which no run of 8 starts: that of the first, or one near the end.")
	values, i, found := base("values"), zero(), newLabel("found")
	var starts GPVirtual
	upTo(i, lastStart("values", 33), 26, func(LabelRef) {
		starts = signsOf(32, size, func(offset int) Op {
			here := indexed(values, i, size).Offset(offset)
			return apply(equal, here.Offset(size), load(here))
		})
		for _, shift := range []U8{1, 2, 3} {
			shifted := GP64()
			MOVQ(starts, shifted)
			SHRQ(shift, shifted)
			ANDQ(shifted, starts)
		}
		JNZ(found)
	})
	finishAtFirstBit(i, starts, found)
}

func samePrefix() {
	kernel("samePrefixAVX2", "(a, b []byte) int",
		"counts the leading bytes of a that equal b's, but for up to 31 at the end of a.")
	a, b, i, found := base("a"), base("b"), zero(), newLabel("found")
	differing := GP64()
	upTo(i, lastStart("a", vectorBytes), vectorBytes, func(LabelRef) {
		VPMOVMSKB(apply(VPCMPEQB, indexed(b, i, 1), load(indexed(a, i, 1))), differing.As32())
		XORL(U32(0xffffffff), differing.As32())
		JNZ(found)
	})
	finishAtFirstBit(i, differing, found)
}

// finishAtFirstBit returns i, plus the position of the first of bits if found is jumped to.
func finishAtFirstBit(i, bits Register, found LabelRef) {
	finish(i)
	mark(found)
	TZCNTQ(bits, bits)
	ADDQ(bits, i)
	finish(i)
}
