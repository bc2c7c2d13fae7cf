package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func sumKernels() {
	prefixSum(4)
	prefixSum(8)
}

// prefixSum sums within each lane, and then adds the low lane's total to the high
// one. Only one addition for each vector waits for the vector before.
func prefixSum(size int) {
	kernel(fmt.Sprintf("prefixSum%dAVX2", 8*size), "(values []byte, step, last uint64)", "takes 32 bytes at a time.")
	values, add := base("values"), opsFor[size].add
	step, last := splat(number("step"), size), splat(number("last"), size)
	lastOfLane := map[int]U8{4: 0b11_11_11_11, 8: 0b11_10_11_10}[size]
	repeat(count("values", 5), func(LabelRef) {
		v := apply3(add, at(values, 0), step)
		for shift := size; shift < laneBytes; shift *= 2 {
			add(apply3(VPSLLDQ, U8(shift), v), v, v)
		}
		totals := apply(VPSHUFD, lastOfLane, v)
		swapped, carried := joinLanes(0x01, totals, totals), YMM()
		VPBLENDD(U8(0x0f), zeros(), swapped, carried)
		VMOVDQU(apply3(add, last, apply3(add, carried, v)), at(values, 0))
		add(apply3(add, totals, swapped), last, last)
		advance(values, vectorBytes)
	})
	finish()
}
