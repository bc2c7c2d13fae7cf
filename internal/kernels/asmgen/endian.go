package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func endianKernels() {
	widen()
	narrow()
}

// endianPlan loads the three shuffles for a width: one that reverses a value, and
// two that fill the bytes above it with its first and with its last byte.
func endianPlan(width Register) (reverse, first, last VecVirtual) {
	plan := row("endianPlans", laneBytes+1, width, func(width int) []byte {
		split := func(within func(i int) int, above int) []byte {
			return bothLanes(func(i int) int {
				if i < width {
					return within(i)
				}
				return above
			})
		}
		nothing := func(int) int { return zeroByte }
		return slices.Concat(split(func(i int) int { return width - 1 - i }, zeroByte), split(nothing, 0), split(nothing, width-1))
	})
	return load(at(plan, 0)), load(at(plan, vectorBytes)), load(at(plan, 2*vectorBytes))
}

func widen() {
	kernel("widenAVX2", "(dst, src []byte, width int)",
		"fills dst with pairs of 16-byte values, and loads 16 bytes for each value.")
	dst, src, width, empty := base("dst"), base("src"), number("width"), zeros()
	reverse, top, _ := endianPlan(width)
	repeat(count("dst", 5), func(LabelRef) {
		v := loadLanes(at(src, 0), indexed(src, width, 1))
		signs := apply(VPCMPGTB, apply(VPSHUFB, top, v), empty)
		VMOVDQU(apply3(VPOR, signs, apply(VPSHUFB, reverse, v)), at(dst, 0))
		LEAQ(indexed(src, width, 2), src)
		warm(at(dst, 0), vectorBytes)
		advance(dst, vectorBytes)
	})
	finish()
}

func narrow() {
	kernel("narrowAVX2", "(dst, src []byte, width int) (ok bool)",
		"takes pairs of 16-byte values, stores 16 bytes for each, and reports whether all fit.")
	dst, src, width, empty, wrong := base("dst"), base("src"), number("width"), zeros(), zeros()
	reverse, _, top := endianPlan(width)
	repeat(count("src", 5), func(LabelRef) {
		v := load(at(src, 0))
		signs := apply(VPCMPGTB, apply(VPSHUFB, top, v), empty)
		VPOR(apply3(VPXOR, signs, v), wrong, wrong)
		storeLanes(apply(VPSHUFB, reverse, v), at(dst, 0), indexed(dst, width, 1))
		LEAQ(indexed(dst, width, 2), dst)
		advance(src, vectorBytes)
	})
	dropped, ok := apply(VPCMPGTB, reverse, empty), GP8()
	VPTEST(dropped, wrong)
	SETEQ(ok)
	finish(ok)
}
