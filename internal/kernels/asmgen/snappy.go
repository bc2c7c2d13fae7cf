package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	// One move takes an element of up to shortElement bytes.
	shortElement = laneBytes
	longElement  = 64
	longestInTag = 60
	// stretch is how many bytes are parsed at a time.
	stretch = 512
	// unusualBit, in a size, marks a copy that overlaps itself. With an offset of 0 it marks
	// a long literal, a copy with an offset of four bytes, or a wrong one.
	unusualBit = 7
)

// parsed says, for each byte of a stretch, what its element would be if it were a tag. Which
// of them are tags is found one load after another, and that wait sets the decoder's speed. So
// it is halved by a table that passes two elements.
type parsed struct {
	sizes   Mem
	offsets Mem // of two bytes each; a literal's is 0
	steps   Mem // to the next tag
	leaps   Mem // to the tag after that, if the element is short
}

func snappyKernel() {
	kernel("decodeAVX2", "(dst, src []byte, to, from int) (toEnd, fromEnd int)",
		"decodes elements until one is rare, wrong, or near the end of either slice.")
	Attributes(0) // the tables are too large to go without a check of the stack
	dst, src := base("dst"), base("src")
	out, in := address(indexed(dst, number("to"), 1)), address(indexed(src, number("from"), 1))
	outLast := address(indexed(dst, lastStart("dst", shortElement+longElement+laneBytes), 1))
	inLast := address(indexed(src, lastStart("src", 1+longElement), 1))
	const places = stretch + 3*vectorBytes // the second of a pair is loaded before it is known to be inside
	tables := parsed{AllocLocal(places), AllocLocal(2 * places), AllocLocal(stretch), AllocLocal(stretch)}
	start, top, long, done := newLabel("stretch"), newLabel("pair"), newLabel("long"), newLabel("done")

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
	tables.parse(in, last)

	size, offset, source := GP64(), GP64(), GP64()
	moveIfShort := func() {
		MOVQ(out, source)
		SUBQ(offset, source)
		CMPQ(source, dst)
		JL(done)
		literal := address(indexed(in, i, 1).Offset(1))
		TESTQ(offset, offset)
		CMOVQEQ(literal, source)
		CMPQ(size, U8(shortElement))
		JA(long)
		move(shortElement, at(source, 0), at(out, 0))
		ADDQ(size, out)
	}
	moveLong := func() {
		for k := 0; k < longElement; k += laneBytes {
			move(laneBytes, at(source, k), at(out, k))
		}
		ADDQ(size, out)
	}
	step := func() { ADDQ(loadByte(tables.steps.Idx(i, 1)), i) }
	goOn := func() {
		CMPQ(i, last)
		JLE(top)
		JMP(start)
	}

	mark(top)
	CMPQ(out, outLast)
	JG(done)
	afterPair := loadByte(tables.leaps.Idx(i, 1))
	second, secondSize, secondOffset := loadByte(tables.steps.Idx(i, 1)), GP64(), GP64()
	ADDQ(i, afterPair)
	ADDQ(i, second)
	tables.load(i, size, offset)
	tables.load(second, secondSize, secondOffset)
	moveIfShort()
	MOVQ(second, i)
	CMPQ(i, last)
	JG(start)
	MOVQ(secondSize, size)
	MOVQ(secondOffset, offset)
	moveIfShort()
	MOVQ(afterPair, i)
	goOn()

	wide, pattern, literal := newLabel("wide"), newLabel("pattern"), newLabel("literal")
	mark(long)
	BTRL(U8(unusualBit), size.As32())
	JCC(wide)
	TESTQ(offset, offset)
	JZ(literal)
	CMPQ(offset, U8(laneBytes))
	JB(pattern)
	mark(wide)
	moveLong()
	step()
	goOn()

	mark(pattern)
	repeatPattern(out, source, offset, size, GP64())
	ADDQ(size, out)
	step()
	goOn()

	mark(literal)
	distant := newLabel("distant")
	TESTB(U8(3), indexed(in, i, 1))
	JNZ(distant)
	longLiteral(source, size, indexed(in, i, 1), done)
	CMPQ(address(indexed(source, size, 1)), inLast)
	JG(done)
	CMPQ(address(indexed(out, size, 1)), outLast)
	JG(done)
	LEAQ(indexed(source, size, 1), i)
	ADDQ(size, out)
	NEGQ(size)
	moves := newLabel("moves")
	mark(moves)
	move(vectorBytes, indexed(i, size, 1), indexed(out, size, 1))
	advance(size, vectorBytes)
	JL(moves)
	SUBQ(in, i)
	goOn()

	// klauspost's encoder often reaches back over 64 KiB in text.
	mark(distant)
	TESTB(U8(1), indexed(in, i, 1))
	JZ(done)
	TESTB(U8(2), indexed(in, i, 1))
	JZ(done)
	MOVL(indexed(in, i, 1).Offset(1), offset.As32())
	CMPQ(offset, U8(laneBytes))
	JB(done)
	MOVQ(out, source)
	SUBQ(offset, source)
	CMPQ(source, dst)
	JL(done)
	moveLong()
	ADDQ(U8(5), i)
	goOn()

	mark(done)
	SUBQ(dst, out)
	ADDQ(i, in)
	SUBQ(base("src"), in)
	finish(out, in)
}

// longLiteral finds the bytes of a literal whose size follows its tag. It jumps to other
// where Go's copy is the faster.
func longLiteral(source, size GPVirtual, element Mem, other LabelRef) {
	const longest = 2 << 10
	fieldBytes := loadByte(element)
	SHRL(U8(2), fieldBytes.As32())
	SUBL(U8(longestInTag-1), fieldBytes.As32())
	LEAQ(element.Offset(1), source)
	MOVL(at(source, 0), size.As32())
	ADDQ(fieldBytes, source)
	SHLL(U8(3), fieldBytes.As32())
	BZHIQ(fieldBytes, size, size)
	INCQ(size)
	CMPQ(size, U32(longest))
	JA(other)
}

func (p parsed) load(i, size, offset GPVirtual) {
	MOVBQZX(p.sizes.Idx(i, 1), size)
	MOVWQZX(p.offsets.Idx(i, 2), offset)
}

// parse fills the tables for the bytes from in[0] to in[last].
func (p parsed) parse(in, last GPVirtual) {
	all := byteVectors("snappyBytes", 0, 1, 2, 3, 4, 7, laneBytes, longestInTag, 0x3f, 0x70, 0x80)
	places := load(at(table("lanePlaces", bothLanes(func(i int) int { return i })), 0))
	and := func(b, a Op) VecVirtual { return apply3(VPAND, b, a) }
	or := func(b, a Op) VecVirtual { return apply3(VPOR, b, a) }
	plus := func(b, a Op) VecVirtual { return apply(VPADDB, b, a) }
	is := func(value byte, a Op) VecVirtual { return apply(VPCMPEQB, all(value), a) }
	// split returns the kinds and sizes in tags, and how many bytes follow each.
	split := func(tags VecVirtual) (kinds, sizes, payloads VecVirtual) {
		kinds, sizes = and(all(3), tags), plus(all(1), and(all(0x3f), apply(VPSRLW, U8(2), tags)))
		return kinds, sizes, or(kinds, and(sizes, is(0, kinds)))
	}
	i := zero()
	upTo(i, last, vectorBytes, func(LabelRef) {
		ahead := func(by int) VecVirtual { return load(indexed(in, i, 1).Offset(by)) }
		tags, after := ahead(0), ahead(1)
		kinds, sizes, payloads := split(tags)
		VMOVDQU(plus(all(1), payloads), p.steps.Idx(i, 1))

		// The next tag is in one of two lanes. A shuffle's index gives zero from 0x80 on.
		place := plus(places, payloads)
		_, _, nextPayloads := split(or(
			apply(VPSHUFB, plus(all(0x70), place), after),
			apply(VPSHUFB, apply(VPSUBB, all(laneBytes), place), ahead(1+laneBytes))))
		VMOVDQU(plus(all(2), plus(payloads, nextPayloads)), p.leaps.Idx(i, 1))

		isNear, isFar := is(1, kinds), is(2, kinds)
		low := and(after, or(isNear, isFar))
		high := or(and(ahead(2), isFar), and(isNear, and(all(7), apply(VPSRLW, U8(5), tags))))
		first, second := apply(VPUNPCKLBW, high, low), apply(VPUNPCKHBW, high, low)
		offsets := p.offsets.Idx(i, 2)
		storeLanes(first, offsets, offsets.Offset(vectorBytes))
		storeLanes(second, offsets.Offset(laneBytes), offsets.Offset(vectorBytes+laneBytes))

		VPBLENDVB(isNear, plus(all(4), and(all(7), apply(VPSRLW, U8(2), tags))), sizes, sizes)
		longestUsual := or(or(low, apply3(VPANDN, all(0x80), is(0, high))), and(all(longestInTag), is(0, kinds)))
		isUsual := is(0, apply(VPSUBUSB, longestUsual, sizes))
		VMOVDQU(or(sizes, apply3(VPANDN, all(1<<unusualBit), isUsual)), p.sizes.Idx(i, 1))
	})
}

// byteVectors returns where to find a vector of each of some bytes, if they are too many for registers.
func byteVectors(name string, values ...byte) func(value byte) Mem {
	vectors := table(name, elements(len(values)*vectorBytes, 1, func(i int) int { return int(values[i/vectorBytes]) }))
	return func(value byte) Mem { return at(vectors, vectorBytes*slices.Index(values, value)) }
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
