package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A stepper unpacks a vector of values from src, and moves src past them.
type stepper func(src Register) VecVirtual

func hybridKernels() {
	expandRuns("expandRuns8AVX2", "uint8", 1, 2, stepper8)
	expandRuns("expandRuns32AVX2", "uint32", 4, 4, func(width GPVirtual) stepper { return stepper32(width, false) })
}

// expandRuns writes whole vectors, so most runs take one turn of their loop and
// the next run overwrites the excess. A turn of a repeated run fills so many vectors.
func expandRuns(name, element string, size, vectors int, prepare func(width GPVirtual) stepper) {
	kernel(name, "(dst []"+element+", src []byte, width int) (written, read int)",
		"expands whole runs of a width up to 25, and stays within dst and src.")
	dst, src, width := base("dst"), base("src"), number("width")
	dstLast := address(indexed(dst, lastStart("dst", vectors*vectorBytes/size), size))
	srcLast := address(indexed(src, lastStart("src", vectorBytes), 1))
	step := prepare(width)
	valueBits, valueBytes := address(at(width, 7)), address(at(width, 7))
	ANDQ(I8(-8), valueBits)
	SHRQ(U8(3), valueBytes)
	valueMask := splat(lowBits(valueBits), size)

	top, repeated, done := newLabel("run"), newLabel("repeated"), newLabel("done")
	within := func(pointer, last Register) {
		CMPQ(pointer, last)
		JG(done)
	}
	// fill runs body until dst reaches stop, and goes on with the run at next.
	fill := func(stop, next Register, body func()) {
		loop := newLabel("loop")
		mark(loop)
		body()
		CMPQ(dst, stop)
		JL(loop)
		MOVQ(stop, dst)
		MOVQ(next, src)
		JMP(top)
	}

	mark(top)
	within(src, srcLast)
	count, body := runHeader(src, done)
	SHRL(U8(1), count.As32())
	JCC(repeated)

	stop, next := GP64(), GP64()
	IMUL3Q(U32(8*size), count, stop)
	ADDQ(dst, stop)
	within(stop, dstLast)
	MOVQ(count, next)
	IMULQ(width, next)
	ADDQ(body, next)
	within(next, srcLast)
	fill(stop, next, func() {
		VMOVDQU(step(body), at(dst, 0))
		advance(dst, vectorBytes)
	})

	mark(repeated)
	stop = address(indexed(dst, count, size))
	within(stop, dstLast)
	value := apply3(VPAND, valueMask, apply(map[int]func(...Op){1: VPBROADCASTB, 4: VPBROADCASTD}[size], at(body, 0)))
	fill(stop, address(indexed(body, valueBytes, 1)), func() {
		for i := range vectors {
			VMOVDQU(value, at(dst, i*vectorBytes))
		}
		advance(dst, vectors*vectorBytes)
	})

	mark(done)
	SUBQ(base("dst"), dst)
	SHRQ(U8(size/2), dst)
	SUBQ(base("src"), src)
	finish(dst, src)
}

// runHeader reads a varint of one or two bytes, and leaves for longer otherwise.
func runHeader(src Register, longer LabelRef) (header, body GPVirtual) {
	header, body = loadByte(at(src, 0)), address(at(src, 1))
	short := newLabel("short")
	BTRL(U8(7), header.As32())
	JCC(short)
	high := loadByte(at(body, 0))
	BTL(U8(7), high.As32())
	JCS(longer)
	SHLL(U8(7), high.As32())
	ORL(high.As32(), header.As32())
	INCQ(body)
	mark(short)
	return header, body
}
