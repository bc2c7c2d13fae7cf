package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func streamKernels() {
	for _, width := range []int{2, 4, 8} {
		interleave(width)
		deinterleave(width)
	}
}

// riffle shuffles the bytes of the vectors like a deck of cards, lane by lane. Each
// round rotates the bits of every byte's position left by one. So as many rounds as
// a stream's number has bits turn streams into values, and four turn them back.
func riffle(deck []VecVirtual, rounds int) []VecVirtual {
	for range rounds {
		var next []VecVirtual
		for i, top := range deck[:len(deck)/2] {
			bottom := deck[len(deck)/2+i]
			next = append(next, apply(VPUNPCKLBW, bottom, top), bottom)
			VPUNPCKHBW(bottom, top, bottom)
		}
		deck = next
	}
	return deck
}

// eachBlock calls body for each 32 values, with their place in each stream. The
// low lanes take the first 16 values, and the high lanes the others.
func eachBlock(width int, valuesName, streamsName string, body func(streams, low, high []Mem)) {
	values, first, stride := base(valuesName), base(streamsName), number("stride")
	streams, low, high := make([]Mem, width), make([]Mem, width), make([]Mem, width)
	offset := zero()
	for k := range width {
		streams[k] = indexed(first, offset, 1)
		offset = address(indexed(offset, stride, 1))
		low[k], high[k] = at(values, k*laneBytes), at(values, (width+k)*laneBytes)
	}
	repeat(count(valuesName, 5+bits.TrailingZeros(uint(width))), func(LabelRef) {
		body(streams, low, high)
		advance(first, vectorBytes)
		advance(values, width*vectorBytes)
	})
	finish()
}

func interleave(width int) {
	kernel(fmt.Sprintf("interleave%dAVX2", width), "(dst, src []byte, stride int)", "takes 32 values at a time.")
	eachBlock(width, "dst", "src", func(streams, low, high []Mem) {
		var deck []VecVirtual
		for _, stream := range streams {
			deck = append(deck, load(stream))
		}
		deck = riffle(deck, bits.TrailingZeros(uint(width)))
		for k := 0; k < width; k += 2 {
			VMOVDQU(joinLanes(0x20, deck[k], deck[k+1]), low[k])
		}
		for k := 0; k < width; k += 2 {
			VMOVDQU(joinLanes(0x31, deck[k], deck[k+1]), high[k])
		}
	})
}

// joinLanes takes the low lanes of a and b for 0x20, and the high ones for 0x31.
func joinLanes(which U8, a, b Op) VecVirtual {
	v := YMM()
	VPERM2I128(which, b, a, v)
	return v
}

func deinterleave(width int) {
	kernel(fmt.Sprintf("deinterleave%dAVX2", width), "(dst, src []byte, stride int)", "takes 32 values at a time.")
	eachBlock(width, "src", "dst", func(streams, low, high []Mem) {
		var deck []VecVirtual
		for k := range width {
			deck = append(deck, loadLanes(low[k], high[k]))
		}
		for k, v := range riffle(deck, 4) {
			VMOVDQU(v, streams[k])
		}
	})
}
