package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func searchKernels() {
	skipASCII()
	skipToPair()
}

func skipASCII() {
	const step = 4 * vectorBytes
	kernel("skipASCIIAVX2", "(b []byte) (end int)", "passes over blocks of 128 bytes that are all ASCII.")
	b, i, highBit := base("b"), zero(), splatConstant(0x80, 1)
	upTo(i, lastStart("b", step), step, func(done LabelRef) {
		here := indexed(b, i, 1)
		all := load(here)
		for offset := vectorBytes; offset < step; offset += vectorBytes {
			VPOR(here.Offset(offset), all, all)
		}
		VPTEST(highBit, all)
		JNZ(done)
	})
	finish(i)
}

// skipToPair looks for two bytes of a word at once, as most text has either one often.
func skipToPair() {
	kernel("skipToPairAVX2", "(heads, tails []byte, head, tail uint64) (at int, found uint64)",
		"finds the first 32 places among which heads has head where tails has tail, and a bit for each.")
	heads, tails, i, found := base("heads"), base("tails"), zero(), zero()
	head, tail := splat(number("head"), 1), splat(number("tail"), 1)
	upTo(i, lastStart("tails", vectorBytes), vectorBytes, func(done LabelRef) {
		both := apply3(VPAND, apply(VPCMPEQB, indexed(heads, i, 1), head), apply(VPCMPEQB, indexed(tails, i, 1), tail))
		VPMOVMSKB(both, found.As32())
		TESTQ(found, found)
		JNZ(done)
	})
	finish(i, found)
}
