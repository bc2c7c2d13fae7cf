package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func levelKernels() {
	atLeast()
	levels()
}

func atLeast() {
	kernel("atLeastAVX2", "(dst []byte, levels []uint8, least uint64)", "takes 32 levels at a time.")
	dst, levels, least := base("dst"), base("levels"), splat(number("least"), 1)
	repeat(count("levels", 5), func(LabelRef) {
		passing := GP32()
		VPMOVMSKB(apply(VPCMPEQB, least, apply(VPMINUB, at(levels, 0), least)), passing)
		MOVL(passing, at(dst, 0))
		advance(levels, vectorBytes)
		advance(dst, 4)
	})
	finish()
}

func levels() {
	kernel("levelsAVX2", "(dst []uint8, b []byte, base uint64)", "makes 32 levels at a time.")
	dst, b, bases := base("dst"), base("b"), splat(number("base"), 1)
	ownByte := load(at(table("ownByte", elements(vectorBytes, 1, func(i int) int { return i / 8 })), 0))
	ownBit := splatConstant(0x8040201008040201, 8)
	repeat(count("dst", 5), func(LabelRef) {
		bits := apply3(VPAND, ownBit, apply(VPSHUFB, ownByte, apply(VPBROADCASTD, at(b, 0))))
		VMOVDQU(apply(VPSUBB, apply(VPCMPEQB, ownBit, bits), bases), at(dst, 0))
		advance(b, 4)
		advance(dst, vectorBytes)
	})
	finish()
}

func maskKernels() {
	oneInstruction := func(name, doc string, instruction op3) {
		kernel(name, "(word, mask uint64) uint64", doc)
		word := number("word")
		instruction(number("mask"), word, word)
		Store(word, ReturnIndex(0))
		RET()
	}
	oneInstruction("extractBMI2", "is PEXT.", PEXTQ)
	oneInstruction("depositBMI2", "is PDEP.", PDEPQ)
}

// byteTable has eight bytes for each value of a byte.
func byteTable(name string, entry func(b uint8, i int) int) GPVirtual {
	return table(name, elements(256*8, 1, func(i int) int { return entry(uint8(i/8), i%8) }))
}

// nthSetBit is the position of b's set bit number n, or 8 if there is none.
func nthSetBit(b uint8, n int) int {
	for range n {
		b &= b - 1
	}
	return bits.TrailingZeros8(b)
}

func setBitsBelow(b uint8, i int) int { return bits.OnesCount8(b & (1<<i - 1)) }

// addSetBits adds the number of set bits in b to total, and overwrites b.
func addSetBits(b, total Register) {
	POPCNTQ(b, b)
	ADDQ(b, total)
}

func countKernel() {
	kernel("countPOPCNT", "(b []byte) int", "counts the set bits of 32 bytes at a time.")
	b, total := base("b"), zero()
	repeat(count("b", 5), func(LabelRef) {
		for offset := 0; offset < vectorBytes; offset += 8 {
			word := GP64()
			MOVQ(at(b, offset), word)
			addSetBits(word, total)
		}
		advance(b, vectorBytes)
	})
	Store(total, ReturnIndex(0))
	RET()
}

func positionKernels() {
	positions()
	ranks()
}

func positions() {
	kernel("positionsAVX2", "(dst []int32, b []byte, first int) (read, written int)",
		"takes a byte at a time, while dst has room for 8. first is the position of bit 0.")
	dst, b, room := base("dst"), base("b"), lastStart("dst", 8)
	setBits := byteTable("setBits", nthSetBit)
	first, eight := splat(number("first"), 4), splatConstant(8, 4)
	read, written := zero(), zero()
	upTo(read, lastStart("b", 1), 1, func(done LabelRef) {
		CMPQ(written, room)
		JG(done)
		set := loadByte(indexed(b, read, 1))
		VMOVDQU(apply(VPADDD, first, apply(VPMOVZXBD, indexed(setBits, set, 8))), indexed(dst, written, 4))
		VPADDD(eight, first, first)
		addSetBits(set, written)
	})
	finish(read, written)
}

// ranks looks up the rank of each of a byte's eight places, and keeps those at starts.
func ranks() {
	kernel("ranksAVX2", "(dst []int32, starts, items []byte, base int) (read, written, next int)",
		"takes a byte at a time, while dst has room for 8. next is the new base.")
	dst, starts, items, room := base("dst"), base("starts"), base("items"), lastStart("dst", 8)
	setBits, below := byteTable("setBits", nthSetBit), byteTable("setBitsBelow", setBitsBelow)
	read, written, next := zero(), zero(), number("base")
	upTo(read, lastStart("starts", 1), 1, func(done LabelRef) {
		CMPQ(written, room)
		JG(done)
		start, item := loadByte(indexed(starts, read, 1)), loadByte(indexed(items, read, 1))
		kept, ranks := XMM(), XMM()
		VMOVQ(indexed(setBits, start, 8), kept)
		VMOVQ(indexed(below, item, 8), ranks)
		VPSHUFB(kept, ranks, ranks)
		VMOVDQU(apply(VPADDD, splat(next, 4), apply(VPMOVZXBD, ranks)), indexed(dst, written, 4))
		addSetBits(start, written)
		addSetBits(item, next)
	})
	finish(read, written, next)
}
