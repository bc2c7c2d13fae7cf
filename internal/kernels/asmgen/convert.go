package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func convertKernels() {
	extend("Int8", 4, VPMOVSXBD)
	extend("Uint8", 4, VPMOVZXBD)
	extend("Int16", 2, VPMOVSXWD)
	extend("Uint16", 2, VPMOVZXWD)
	extend("Int32", 2, VPMOVSXDQ)
	toInt128("int32", 4, VPMOVSXDQ)
	toInt128("int64", 8, func(operands ...Op) { VMOVDQU(operands[0], operands[1]) })
}

// extend makes values some times as wide.
func extend(name string, times int, instruction func(...Op)) {
	kernel("extend"+name+"AVX2", "(dst, src []byte)", "fills the whole vectors of dst.")
	dst, src := base("dst"), base("src")
	repeat(count("dst", 5), func(LabelRef) {
		VMOVDQU(apply(instruction, at(src, 0)), at(dst, 0))
		warm(at(dst, 0), vectorBytes)
		advance(src, vectorBytes/times)
		advance(dst, vectorBytes)
	})
	finish()
}

func toInt128(name string, size int, loadFour func(...Op)) {
	kernel(name+"ToInt128AVX2", "(dst, src []byte)", "fills dst with 4 values at a time.")
	dst, src, none := base("dst"), base("src"), zeros()
	repeat(count("dst", 6), func(LabelRef) {
		values := apply(VPERMQ, swapMiddle, apply(loadFour, at(src, 0)))
		signs := apply(VPCMPGTQ, values, none)
		VMOVDQU(apply(VPUNPCKLQDQ, signs, values), at(dst, 0))
		VMOVDQU(apply(VPUNPCKHQDQ, signs, values), at(dst, vectorBytes))
		warm(at(dst, 0), 2*vectorBytes)
		advance(src, 4*size)
		advance(dst, 2*vectorBytes)
	})
	finish()
}
