package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func hashKernels() {
	findWords(4, MOVL, CMPL)
	findWords(8, MOVQ, CMPQ)
	findBytes()
}

const slotParameters = "entries []uint32, multiplier, shift uint64) (found int)"

// A finder looks keys up in vector.Slots.
type finder struct{ dst, keys, entries, multiplier, shift, i GPVirtual }

func newFinder() finder {
	return finder{base("dst"), base("keys"), base("entries"), number("multiplier"), number("shift"), zero()}
}

// mixHalves folds a word's high half into its low one.
func mixHalves(word GPVirtual) GPVirtual {
	mixed := GP64()
	MOVQ(word, mixed)
	SHRQ(U8(32), mixed)
	XORQ(word, mixed)
	return mixed
}

// find stores the number of the key that has a mixed word. compare sets the zero flag for the
// right entry. It returns the function that emits the later slots, which belongs after the
// kernel's return.
func (f finder) find(mixed GPVirtual, compare func(entry GPVirtual), absent LabelRef) (rare func()) {
	slot, entry, try, other := GP64(), GP64(), newLabel("try"), newLabel("other")
	MOVQ(mixed, slot)
	IMULQ(f.multiplier, slot)
	SHRXQ(f.shift, slot, slot)
	mark(try)
	MOVL(indexed(f.entries, slot, 4), entry.As32())
	compare(entry)
	JNE(other)
	MOVL(entry.As32(), indexed(f.dst, f.i, 4))
	return func() {
		mark(other)
		TESTL(entry.As32(), entry.As32())
		JZ(absent)
		INCQ(slot)
		ANDQ(lastStart("entries", 1), slot)
		JMP(try)
	}
}

func findWords(size int, load, compare op2) {
	kernel(fmt.Sprintf("findWords%dAVX2", 8*size), "(dst []uint32, values, keys []byte, "+slotParameters, "stops at a value that is no key.")
	f, values := newFinder(), base("values")
	var rare func()
	upTo(f.i, lastStart("dst", 1), 1, func(done LabelRef) {
		word := GP64()
		key, mixed := word.As32(), word
		if size == 8 {
			key = word
		}
		load(indexed(values, f.i, size), key)
		warm(indexed(values, f.i, size), 1)
		if size == 8 {
			mixed = mixHalves(word)
		}
		rare = f.find(mixed, func(entry GPVirtual) { compare(key, indexed(f.keys, entry, size)) }, done)
	})
	finish(f.i)
	rare()
}

func findBytes() {
	kernel("findBytesAVX2", "(dst []uint32, src, spans, keys []byte, "+slotParameters, "stops at a value that is no key, is long, or is near the end of src.")
	f, src, spans := newFinder(), base("src"), base("spans")
	// For each length, a mask of so many bytes and then the length in the last byte.
	var rows []byte
	for n := range laneBytes {
		mask, tag := make([]byte, laneBytes), make([]byte, laneBytes)
		copy(mask, slices.Repeat([]byte{0xff}, n))
		tag[laneBytes-1] = byte(n)
		rows = slices.Concat(rows, mask, tag)
	}
	masks, last := table("keyMasks", rows), AllocLocal(8)
	MOVQ(lastStart("src", laneBytes), last)
	var rare func()
	upTo(f.i, lastStart("dst", 1), 1, func(done LabelRef) {
		start, size, key := GP64(), GP64(), XMM()
		MOVL(indexed(spans, f.i, 8), start.As32())
		MOVL(indexed(spans, f.i, 8).Offset(4), size.As32())
		CMPQ(start, last)
		JG(done)
		CMPL(size.As32(), U8(laneBytes))
		JAE(done)
		SHLL(U8(5), size.As32())
		VMOVDQU(indexed(src, start, 1), key)
		VPAND(indexed(masks, size, 1), key, key)
		VPOR(indexed(masks, size, 1).Offset(laneBytes), key, key)
		low, high := GP64(), GP64()
		VPEXTRQ(U8(1), key, high)
		word := mixHalves(high)
		IMULQ(f.multiplier, word)
		VMOVQ(key, low)
		ADDQ(low, word)
		rare = f.find(mixHalves(word), func(entry GPVirtual) {
			differ := XMM()
			VPXOR(indexed(f.keys, address(indexed(entry, entry, 1)), 8), key, differ)
			VPTEST(differ, differ)
		}, done)
	})
	finish(f.i)
	rare()
}
