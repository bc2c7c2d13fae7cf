package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	// One move takes an element of up to shortElement bytes.
	shortElement = 32
	longElement  = 64
	// leftToGo, as a size, ends the kernel.
	leftToGo = 255
	tags     = 256
	// stretch is how many bytes have their steps worked out at a time.
	stretch = 512
)

// snappyTag returns an element's size, and its offset as the two bytes after the
// tag, masked, plus high. A literal's offset is its size, which no check refuses.
func snappyTag(tag int) (size, mask, high int) {
	switch kind, size := tag&3, tag>>2+1; {
	case kind == 0 && size <= 60:
		return size, 0, size
	case kind == 1:
		return tag>>2&7 + 4, 0xff, tag >> 5 << 8
	case kind == 2:
		return size, 0xffff, 0
	default:
		return leftToGo, 0, 0
	}
}

func snappyTags() []byte {
	return slices.Concat(
		elements(tags, 4, func(tag int) int { size, _, _ := snappyTag(tag); return size }),
		elements(tags, 4, func(tag int) int { _, mask, _ := snappyTag(tag); return mask }),
		elements(tags, 4, func(tag int) int { _, _, high := snappyTag(tag); return high }))
}

func snappyKernel() {
	kernel("decodeAVX2", "(dst, src []byte, to, from int) (toEnd, fromEnd int)",
		"decodes elements until one is rare, wrong, or near the end of either slice.")
	dst, src := base("dst"), base("src")
	out, in := address(indexed(dst, number("to"), 1)), address(indexed(src, number("from"), 1))
	outLast := address(indexed(dst, lastStart("dst", longElement+laneBytes), 1))
	inLast := address(indexed(src, lastStart("src", 1+longElement), 1))
	lookup := table("snappyTags", snappyTags())
	steps := address(AllocLocal(stretch))
	start, top, long, done := newLabel("stretch"), newLabel("element"), newLabel("long"), newLabel("done")

	i, last := zero(), GP64()
	mark(start)
	ADDQ(i, in)
	XORL(i.As32(), i.As32())
	MOVQ(inLast, last)
	SUBQ(in, last)
	JL(done)
	most := GP64()
	MOVQ(U32(stretch-1), most)
	CMPQ(last, most)
	CMOVQGT(most, last)
	findSteps(steps, in, last)

	mark(top)
	CMPQ(out, outLast)
	JG(done)
	tag, size, offset, source := loadByte(indexed(in, i, 1)), GP64(), GP64(), GP64()
	MOVL(indexed(lookup, tag, 4), size.As32())
	MOVWQZX(indexed(in, i, 1).Offset(1), offset)
	ANDL(indexed(lookup, tag, 4).Offset(4*tags), offset.As32())
	ORL(indexed(lookup, tag, 4).Offset(8*tags), offset.As32())
	MOVQ(out, source)
	SUBQ(offset, source)
	CMPQ(source, dst)
	JL(done)
	literal := address(indexed(in, i, 1).Offset(1))
	TESTB(U8(3), tag.As8())
	CMOVQEQ(literal, source)
	CMPQ(size, U8(shortElement))
	JA(long)
	CMPQ(offset, size)
	JB(long)
	move(shortElement, at(source, 0), at(out, 0))
	next := func() {
		ADDQ(size, out)
		ADDQ(loadByte(indexed(steps, i, 1)), i)
		CMPQ(i, last)
		JLE(top)
		JMP(start)
	}
	next()

	mark(long)
	pattern := newLabel("pattern")
	TESTQ(offset, offset) // also that of an element left to Go
	JZ(done)
	CMPQ(offset, U8(laneBytes))
	JB(pattern)
	for k := 0; k < longElement; k += laneBytes {
		move(laneBytes, at(source, k), at(out, k))
	}
	next()

	mark(pattern)
	repeatPattern(out, source, offset, size, tag)
	next()

	mark(done)
	SUBQ(dst, out)
	ADDQ(i, in)
	SUBQ(base("src"), in)
	finish(out, in)
}

// findSteps works out, for each byte up to last, how far the next tag would be if it were
// a tag. Going from one element to the next then waits for a load and an addition alone.
func findSteps(steps, in, last GPVirtual) {
	one, three, sizeBits, none := splatConstant(1, 1), splatConstant(3, 1), splatConstant(0x3f, 1), zeros()
	i := zero()
	upTo(i, last, vectorBytes, func(LabelRef) {
		tags := load(indexed(in, i, 1))
		kinds := apply3(VPAND, three, tags)
		sizes := apply(VPADDB, one, apply3(VPAND, sizeBits, apply(VPSRLW, U8(2), tags)))
		payloads := apply3(VPOR, kinds, apply3(VPAND, sizes, apply(VPCMPEQB, none, kinds)))
		VMOVDQU(apply(VPADDB, one, payloads), indexed(steps, i, 1))
	})
}

// repeatPattern fills size bytes with the period bytes at source, fewer than a
// lane's. It overwrites source, period and spare.
func repeatPattern(out, source, period, size, spare GPVirtual) {
	var rows []byte // a shuffle that repeats the period, then how far a lane of it reaches
	for period := range laneBytes {
		period = max(period, 1)
		rows = append(rows, elements(laneBytes, 1, func(i int) int { return i % period })...)
		rows = append(rows, elements(2, 8, func(int) int { return laneBytes - laneBytes%period })...)
	}
	lane, top := XMM(), newLabel("repeat")
	SHLQ(U8(5), period)
	ADDQ(table("snappyPatterns", rows), period)
	VMOVDQU(at(source, 0), lane)
	VPSHUFB(at(period, 0), lane, lane)
	XORL(spare.As32(), spare.As32())
	mark(top)
	VMOVDQU(lane, indexed(out, spare, 1))
	ADDQ(at(period, laneBytes), spare)
	CMPQ(spare, size)
	JB(top)
}
