package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func gatherKernels() {
	for _, width := range []int{1, 2, 4, 8, 16} {
		gather(width)
	}
	gatherTiny4()
	gatherTiny8()
}

const gatherSignature = "(dst, table []byte, indices []uint32, last uint64) (done int)"

// eachEightIndices calls body with the position of eight indices and the vector
// of them, and stops before eight of which one is past last.
func eachEightIndices(width int, body func(dst Register, indices Mem, vector VecVirtual)) {
	dst, indices, last := base("dst"), base("indices"), splat(number("last"), 4)
	i := zero()
	upTo(i, lastStart("indices", 8), 8, func(done LabelRef) {
		vector := load(indexed(indices, i, 4))
		excess := apply3(VPXOR, last, apply(VPMAXUD, last, vector))
		VPTEST(excess, excess)
		JNZ(done)
		body(dst, indexed(indices, i, 4), vector)
		warm(at(dst, 0), 8*width)
		advance(dst, 8*width)
	})
	finish(i)
}

// gather uses plain loads. The gather instruction measured no faster than Go, and
// its speed varies widely between processors.
func gather(width int) {
	kernel(fmt.Sprintf("gather%dAVX2", width), gatherSignature, "takes 8 indices at a time, while none is past last.")
	entries := base("table")
	eachEightIndices(width, func(dst Register, indices Mem, _ VecVirtual) {
		entry := func(i int) Mem {
			index := GP64()
			MOVL(indices.Offset(4*i), index.As32())
			if width == 16 {
				ADDQ(index, index)
			}
			return indexed(entries, index, min(width, 8))
		}
		for i := 0; i < 8; i += laneBytes / width {
			lane := XMM()
			switch width {
			case 1, 2, 4:
				insert := map[int]func(i, value, a, dst Op){1: VPINSRB, 2: VPINSRW, 4: VPINSRD}[width]
				VPXOR(lane, lane, lane)
				for k := range min(laneBytes/width, 8) {
					insert(U8(k), entry(i+k), lane, lane)
				}
			case 8:
				VMOVQ(entry(i), lane)
				VPINSRQ(U8(1), entry(i+1), lane, lane)
			default:
				VMOVDQU(entry(i), lane)
			}
			if width == 1 {
				VMOVQ(lane, at(dst, 0))
			} else {
				VMOVDQU(lane, at(dst, i*width))
			}
		}
	})
}

func gatherTiny4() {
	kernel("gatherTiny4AVX2", gatherSignature, "is gather4AVX2 for a table padded to exactly 8 entries.")
	entries := load(at(base("table"), 0))
	eachEightIndices(4, func(dst Register, _ Mem, indices VecVirtual) {
		VMOVDQU(apply(VPERMD, entries, indices), at(dst, 0))
	})
}

// gatherTiny8 looks up the low and the high halves of the entries apart.
func gatherTiny8() {
	kernel("gatherTiny8AVX2", gatherSignature, "is gather8AVX2 for a table padded to exactly 8 entries.")
	entries := base("table")
	first, second := load(at(entries, 0)), load(at(entries, vectorBytes))
	lows := apply(VPERMQ, swapMiddle, apply(VSHUFPS, U8(0b10_00_10_00), second, first))
	highs := apply(VPERMQ, swapMiddle, apply(VSHUFPS, U8(0b11_01_11_01), second, first))
	eachEightIndices(8, func(dst Register, _ Mem, indices VecVirtual) {
		VPERMQ(swapMiddle, indices, indices)
		low, high := apply(VPERMD, lows, indices), apply(VPERMD, highs, indices)
		VMOVDQU(apply(VPUNPCKLDQ, high, low), at(dst, 0))
		VMOVDQU(apply(VPUNPCKHDQ, high, low), at(dst, vectorBytes))
	})
}
