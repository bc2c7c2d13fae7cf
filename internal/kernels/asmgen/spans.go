package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func spanKernels() {
	spanBytes()
	copySpans(8)
	for _, reach := range []int{16, 32, 64} {
		copySpans(reach)
		appendPlain(reach)
	}
}

// A copier moves values from src to dst, which are slice parameters. One of up to
// reach bytes takes a single copy of that size, if both slices have the room.
type copier struct {
	reach            int
	dst, src         GPVirtual
	dstLast, srcLast GPVirtual // the last positions with reach bytes after them
}

func newCopier(reach int) copier {
	return copier{reach, base("dst"), base("src"), lastStart("dst", reach), lastStart("src", reach)}
}

// moveReach moves reach bytes from src[from] to dst[to], unchecked.
func (c copier) moveReach(to, from GPVirtual) {
	for i := 0; i < c.reach; i += vectorBytes {
		move(min(c.reach, vectorBytes), indexed(c.src, from, 1).Offset(i), indexed(c.dst, to, 1).Offset(i))
	}
}

// copy moves size bytes from src[from] to dst[to]. It returns the function that
// emits the rare cases, which belong after the kernel's return. They jump to
// outside, without copying, if the bytes do not lie within the slices.
func (c copier) copy(to, from, size GPVirtual, outside LabelRef) (rare func()) {
	exact, copied := newLabel("exact"), newLabel("copied")
	CMPQ(size, U32(c.reach))
	JA(exact)
	CMPQ(from, c.srcLast)
	JG(exact)
	CMPQ(to, c.dstLast)
	JG(exact)
	c.moveReach(to, from)
	mark(copied)
	return func() {
		mark(exact)
		CMPQ(address(indexed(from, size, 1).Offset(-c.reach)), c.srcLast)
		JG(outside)
		CMPQ(address(indexed(to, size, 1).Offset(-c.reach)), c.dstLast)
		JG(outside)
		copyExactly(address(indexed(c.dst, to, 1)), address(indexed(c.src, from, 1)), size, copied)
	}
}

// copyExactly moves the largest unit that fits from each end, overlapping in the
// middle, and jumps to copied.
func copyExactly(dst, src, size GPVirtual, copied LabelRef) {
	for unit := vectorBytes; unit > 0; unit /= 2 {
		smaller := newLabel("smaller")
		CMPQ(size, U8(unit))
		JB(smaller)
		move(unit, indexed(src, size, 1).Offset(-unit), indexed(dst, size, 1).Offset(-unit))
		if unit == vectorBytes {
			moveVectors(dst, src, size)
		} else if unit > 1 {
			move(unit, at(src, 0), at(dst, 0))
		}
		JMP(copied)
		mark(smaller)
	}
	JMP(copied)
}

// moveVectors moves the whole vectors among size bytes, and overwrites dst and src.
func moveVectors(dst, src, size GPVirtual) {
	top, last := newLabel("vectors"), address(indexed(src, size, 1).Offset(-vectorBytes))
	mark(top)
	move(vectorBytes, at(src, 0), at(dst, 0))
	advance(src, vectorBytes)
	advance(dst, vectorBytes)
	CMPQ(src, last)
	JB(top)
}

// hold loads 8, 16, 32 or 64 bytes into vector registers, and returns what stores them.
func hold(size int, from Mem) (store func(to Mem)) {
	if size > vectorBytes {
		first, second := hold(size/2, from), hold(size/2, from.Offset(size/2))
		return func(to Mem) {
			first(to)
			second(to.Offset(size / 2))
		}
	}
	register, instruction := XMM(), VMOVDQU
	if size == vectorBytes {
		register = YMM()
	} else if size < laneBytes {
		instruction = VMOVQ
	}
	instruction(from, register)
	return func(to Mem) { instruction(register, to) }
}

func move(size int, from, to Mem) {
	via := func(r Register, instruction op2) {
		instruction(from, r)
		instruction(r, to)
	}
	switch size {
	case 32:
		via(YMM(), VMOVDQU)
	case 16:
		via(XMM(), VMOVDQU)
	case 8:
		via(GP64(), MOVQ)
	case 4:
		via(GP32(), MOVL)
	case 2:
		via(GP16(), MOVW)
	case 1:
		via(GP8L(), MOVB)
	}
}

func spanBytes() {
	kernel("spanBytesAVX2", "(sums, spans []byte)", "adds up the lengths of 8 spans at a time, into 4 sums.")
	spans, sums := base("spans"), zeros()
	repeat(count("spans", 6), func(LabelRef) {
		lengths := func(offset int) VecVirtual { return apply(VPSRLQ, U8(32), load(at(spans, offset))) }
		VPADDQ(apply(VPADDQ, lengths(0), lengths(vectorBytes)), sums, sums)
		advance(spans, 2*vectorBytes)
	})
	VMOVDQU(sums, at(base("sums"), 0))
	finish()
}

func copySpans(reach int) {
	kernel(fmt.Sprintf("copySpans%dAVX2", reach),
		"(dst []byte, ends []int32, base int, src, spans []byte) (ok bool)",
		"is CopySpans, and reports false at a span that is out of range.")
	c, ends, spans, left, to := newCopier(reach), base("ends"), base("spans"), count("spans", 3), zero()
	first, limits := number("base"), GP64()
	MOVL(c.srcLast.As32(), limits.As32())
	BTSQ(U8(32+bits.TrailingZeros(uint(reach))), limits)
	startAndLenLimits := splat(limits, 8)
	span := func(i int) (from, size GPVirtual) {
		from, size = GP64(), GP64()
		MOVL(at(spans, 8*i), from.As32())
		MOVL(at(spans, 8*i+4), size.As32())
		return from, size
	}
	setEnd := func(i int, size GPVirtual) {
		ADDQ(size, to)
		MOVL(address(indexed(first, to, 1)).As32(), at(ends, 4*i))
	}
	pass := func(n int) {
		warm(indexed(c.dst, to, 1), n*reach/2)
		advance(spans, 8*n)
		advance(ends, 4*n)
	}

	// One check serves a vector of spans. Where it fails, those are taken one by one.
	const step = vectorBytes / 8
	top, singly, outside := newLabel("step"), newLabel("singly"), newLabel("outside")
	mark(top)
	SUBQ(U8(step), left)
	JL(singly)
	CMPQ(address(at(to, (step-1)*reach)), c.dstLast)
	JG(singly)
	some := load(at(spans, 0))
	excess := apply3(VPOR, some, apply(VPCMPGTD, startAndLenLimits, some))
	VTESTPS(excess, excess)
	JNZ(singly)
	var sizes [step]GPVirtual
	var stores [step]func(to Mem)
	for i := range step {
		var from GPVirtual
		from, sizes[i] = span(i)
		stores[i] = hold(reach, indexed(c.src, from, 1))
	}
	for i, store := range stores {
		store(indexed(c.dst, to, 1))
		setEnd(i, sizes[i])
	}
	pass(step)
	JMP(top)

	mark(singly)
	n := zero()
	TESTQ(left, left)
	CMOVQLT(left, n)
	advance(n, step)
	var rare func()
	repeat(n, func(LabelRef) {
		from, size := span(0)
		rare = c.copy(to, from, size, outside)
		setEnd(0, size)
		pass(1)
	})
	TESTQ(left, left)
	JG(top)
	finishCopying(rare, outside)
}

func appendPlain(reach int) {
	kernel(fmt.Sprintf("writePlain%dAVX2", reach), "(dst, src, offsets []byte, n, width int) (ok bool)",
		"fills dst as AppendPlain does, by the low 32 bits of each offset. It reports false at\n// a value that is out of range.")
	c, offsets, width, to := newCopier(reach), base("offsets"), number("width"), zero()
	outside := newLabel("outside")
	var rare func()
	repeat(number("n"), func(LabelRef) {
		from, size := GP64(), GP64()
		MOVL(at(offsets, 0), from.As32())
		MOVL(indexed(offsets, width, 1), size.As32())
		SUBL(from.As32(), size.As32())
		advance(to, 4)
		rare = c.copy(to, from, size, outside)
		MOVL(size.As32(), indexed(c.dst, to, 1).Offset(-4))
		ADDQ(size, to)
		ADDQ(width, offsets)
	})
	finishCopying(rare, outside)
}

func finishCopying(rare func(), outside LabelRef) {
	finishWith(true)
	rare()
	mark(outside)
	finishWith(false)
}

func finishWith(ok bool) {
	r := zero()
	if ok {
		INCL(r.As32())
	}
	finish(r.As8())
}
