package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The check follows Keiser and Lemire, "Validating UTF-8 in less than one
// instruction per byte". Nearly every fault shows in three nibbles of two
// neighbouring bytes. Each kind of fault has a bit, each nibble looks up the faults
// that it could be part of, and the three answers are intersected.

// A nibbles is a set of the values 0 to 15.
type nibbles uint16

func between(lo, hi int) nibbles { return nibbles(1<<(hi+1) - 1<<lo) }
func only(n int) nibbles         { return between(n, n) }

var (
	anything     = between(0x0, 0xf)
	ascii        = between(0x0, 0x7)
	continuation = between(0x8, 0xb)
)

// faults lists, for each, the first byte's high and low nibble and the second's high.
var faults = [8][3]nibbles{
	{between(0xc, 0xf), anything, ^continuation},      // a sequence that is cut short
	{ascii, anything, continuation},                   // a continuation of nothing
	{only(0xc), between(0, 1), continuation},          // two bytes where one would do
	{only(0xe), only(0), between(0x8, 0x9)},           // three where two would do
	{only(0xe), only(0xd), between(0xa, 0xb)},         // a surrogate
	{only(0xf), between(4, 0xf), between(0x9, 0xb)},   // past U+10FFFF
	{only(0xf), only(0) | between(5, 0xf), only(0x8)}, // four where three would do, or past U+10FFFF
	// Two continuations are right exactly as the end of a longer sequence.
	{continuation, anything, continuation},
}

func faultTable(nibble int) []byte {
	return bothLanes(func(value int) (set int) {
		for bit, fault := range faults {
			set |= int(fault[nibble]>>value&1) << bit
		}
		return set
	})
}

func textKernel() {
	const context, step = 3, 2 * vectorBytes
	kernel("validUTF8AVX2", "(b []byte) (end int, ok bool)",
		"checks each byte of b[3:end] against the three before it, 64 at a time.")
	lookups := table("faults", append(append(faultTable(0), faultTable(1)...), faultTable(2)...))
	firstHigh, firstLow, secondHigh := load(at(lookups, 0)), load(at(lookups, 32)), load(at(lookups, 64))
	lowNibble, highBit := splatConstant(0x0f, 1), splatConstant(0x80, 1)
	// Subtracting these leaves the high bit in the leads of three and of four bytes.
	leadOfThree, leadOfFour := splatConstant(0xe0-0x80, 1), splatConstant(0xf0-0x80, 1)
	lookUp := func(lookup, v Op) Op { return apply(VPSHUFB, apply3(VPAND, lowNibble, v), lookup) }

	b, i, wrong := base("b"), zero(), zeros()
	advance(i, context)
	upTo(i, lastStart("b", step), step, func(LabelRef) {
		here, next := indexed(b, i, 1), newLabel("next")
		VPTEST(highBit, apply3(VPOR, here.Offset(-context), apply3(VPOR, here.Offset(vectorBytes), load(here))))
		JZ(next)
		for _, m := range []Mem{here, here.Offset(vectorBytes)} {
			first := load(m.Offset(-1))
			found := apply3(VPAND, lookUp(firstHigh, apply(VPSRLW, U8(4), first)), lookUp(firstLow, first))
			VPAND(lookUp(secondHigh, apply(VPSRLW, U8(4), load(m))), found, found)
			third := apply(VPSUBUSB, leadOfThree, load(m.Offset(-2)))
			fourth := apply(VPSUBUSB, leadOfFour, load(m.Offset(-3)))
			VPXOR(apply3(VPAND, highBit, apply3(VPOR, third, fourth)), found, found)
			VPOR(found, wrong, wrong)
		}
		mark(next)
	})
	ok := GP8()
	VPTEST(wrong, wrong)
	SETEQ(ok)
	finish(i, ok)
}
