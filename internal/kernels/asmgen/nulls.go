package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func nullKernels() {
	for _, width := range []int{4, 8} {
		spread(width)
		compact(width)
	}
}

// permutations has, for each validity of a vector's values, a byte for each of its
// eight 32-bit parts: the part to take, or a negative number for none.
func permutations(name string, width int, source func(valid uint8, value int) int) GPVirtual {
	parts := width / 4
	return table(fmt.Sprint(name, width), elements(8<<(8/parts), 1, func(i int) int {
		return source(uint8(i/8), i%8/parts)*parts + i%parts
	}))
}

// eachVector calls body for each vector of slots, with the place of its dense
// values and its validity. It stops when fewer than 8 dense values remain.
func eachVector(width int, slotsName, denseName string, body func(slots, dense Mem, valid Register)) {
	slots, dense, valid := base(slotsName), base(denseName), base("valid")
	room := count(denseName, map[int]int{4: 2, 8: 3}[width])
	SUBQ(U8(8), room)
	read, values := zero(), zero()
	upTo(read, lastStart("valid", 1), 1, func(done LabelRef) {
		CMPQ(values, room)
		JG(done)
		bits := []GPVirtual{loadByte(indexed(valid, read, 1))}
		if width == 8 {
			bits = append(bits, GP64())
			MOVQ(bits[0], bits[1])
			ANDQ(U8(0x0f), bits[0])
			SHRQ(U8(4), bits[1])
		}
		for i, part := range bits {
			body(at(slots, i*vectorBytes), indexed(dense, values, width), part)
			addSetBits(part, values)
		}
		warm(at(slots, 0), 8*width)
		advance(slots, 8*width)
	})
	finish(read, values)
}

const nullSignature = "(dst, src, valid []byte) (read, values int)"

func spread(width int) {
	kernel(fmt.Sprintf("spread%dAVX2", width), nullSignature, "takes a byte of valid at a time, while src holds 8 values.")
	sources := permutations("spread", width, func(valid uint8, slot int) int {
		if valid>>slot&1 == 0 {
			return -1
		}
		return setBitsBelow(valid, slot)
	})
	eachVector(width, "dst", "src", func(slots, dense Mem, valid Register) {
		source := apply(VPMOVSXBD, indexed(sources, valid, 8))
		VMOVDQU(apply3(VPANDN, apply(VPERMD, dense, source), apply(VPSRAD, U8(31), source)), slots)
	})
}

func compact(width int) {
	kernel(fmt.Sprintf("compact%dAVX2", width), nullSignature, "takes a byte of valid at a time, while dst has room for 8.")
	sources := permutations("compact", width, nthSetBit)
	eachVector(width, "src", "dst", func(slots, dense Mem, valid Register) {
		VMOVDQU(apply(VPERMD, slots, apply(VPMOVZXBD, indexed(sources, valid, 8))), dense)
	})
}
