package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func unpackKernels() {
	unpack8()
	unpack32("unpack32AVX2", "up to 25", false)
	unpack32("unpack32WideAVX2", "up to 32", true)
	unpack64()
}

// fieldBytes makes the shuffle that gives each of a vector's values, of size
// bytes, the bytes in which its bits lie. The values are those from first on. Each
// lane is loaded from the byte in which its own first value starts.
func fieldBytes(width, size, first int) []byte {
	perLane := laneBytes / size
	return elements(vectorBytes, 1, func(i int) int {
		value := first + i/size
		return min(value*width/8-value/perLane*perLane*width/8+i%size, laneBytes-1)
	})
}

// fieldShifts makes the shifts that then bring each value down to bit 0.
func fieldShifts(width, size, first int) []byte {
	return elements(vectorBytes/size, size, func(i int) int { return (first + i) * width % 8 })
}

// byteOf returns a new register with the byte in which a value starts.
func byteOf(value int, width Register) GPVirtual {
	r := GP64()
	IMUL3Q(U32(value), width, r)
	SHRQ(U8(3), r)
	return r
}

func unpack8() {
	kernel("unpack8AVX2", "(dst []uint8, src []byte, width int)",
		"unpacks 32 values at a time, and loads up to 16 bytes past them.")
	unpackSteps(5, stepper8(number("width")))
}

func unpack32(name, widths string, wide bool) {
	kernel(name, "(dst []uint32, src []byte, width int)",
		"unpacks groups of a width "+widths+", and loads up to 16 bytes past them.")
	unpackSteps(3, stepper32(number("width"), wide))
}

// unpackSteps fills dst, 1<<shift values at a time.
func unpackSteps(shift int, step stepper) {
	dst, src := base("dst"), base("src")
	repeat(count("dst", shift), func(LabelRef) {
		VMOVDQU(step(src), at(dst, 0))
		advance(dst, vectorBytes)
	})
	finish()
}

// stepper8 has no shift by a count for each 16-bit value, so it multiplies each up
// to bit 8 instead. A lane holds two groups, which take a shuffle each.
func stepper8(width GPVirtual) stepper {
	plan := row("unpack8Plans", 9, width, func(width int) []byte {
		shuffle := bothLanes(func(i int) int { return i/2*width/8 + i%2 })
		return append(shuffle, elements(16, 2, func(i int) int { return 256 >> (i * width % 8) })...)
	})
	first, factors := load(at(plan, 0)), load(at(plan, vectorBytes))
	second, mask := apply(VPADDB, splat(width, 1), first), splat(lowBits(width), 1)
	return func(src Register) VecVirtual {
		packed := loadLanes(at(src, 0), indexed(src, width, 2))
		group := func(shuffle Op) Op {
			return apply(VPSRLW, U8(8), apply(VPMULLW, factors, apply(VPSHUFB, shuffle, packed)))
		}
		LEAQ(indexed(src, width, 4), src)
		return apply3(VPAND, mask, apply(VPACKUSWB, group(second), group(first)))
	}
}

// stepper32 takes a second shuffle if values are wide: they then reach into a fifth byte.
func stepper32(width GPVirtual, wide bool) stepper {
	plan := row("unpack32Plans", 33, width, func(width int) []byte {
		return append(fieldBytes(width, 4, 0), fieldShifts(width, 4, 0)...)
	})
	shuffle, shifts := load(at(plan, 0)), load(at(plan, vectorBytes))
	half, mask := byteOf(4, width), splat(lowBits(width), 4)
	var nextBytes, nextShifts Op
	if wide {
		nextBytes = apply(VPADDB, splatConstant(1, 1), shuffle)
		nextShifts = apply(VPSUBD, shifts, splatConstant(8, 4))
	}
	return func(src Register) VecVirtual {
		packed := loadLanes(at(src, 0), indexed(src, half, 1))
		values := apply(VPSRLVD, shifts, apply(VPSHUFB, shuffle, packed))
		if wide {
			VPOR(apply(VPSLLVD, nextShifts, apply(VPSHUFB, nextBytes, packed)), values, values)
		}
		ADDQ(width, src)
		return apply3(VPAND, mask, values)
	}
}

func unpack64() {
	kernel("unpack64AVX2", "(dst []uint64, src []byte, width int)",
		"unpacks groups of a width up to 57, and loads up to 16 bytes past them.")
	dst, src, width := base("dst"), base("src"), number("width")
	plan := row("unpack64Plans", 58, width, func(width int) (plan []byte) {
		for _, first := range []int{0, 4} {
			plan = append(append(plan, fieldBytes(width, 8, first)...), fieldShifts(width, 8, first)...)
		}
		return plan
	})
	var shuffles, shifts [2]Op
	for half := range 2 {
		shuffles[half], shifts[half] = load(at(plan, 64*half)), load(at(plan, 64*half+vectorBytes))
	}
	lanes := []Mem{at(src, 0)}
	for value := 2; value < 8; value += 2 {
		lanes = append(lanes, indexed(src, byteOf(value, width), 1))
	}
	mask := splat(lowBits(width), 8)
	repeat(count("dst", 3), func(LabelRef) {
		for half := range 2 {
			fields := apply(VPSHUFB, shuffles[half], loadLanes(lanes[2*half], lanes[2*half+1]))
			VMOVDQU(apply3(VPAND, mask, apply(VPSRLVQ, shifts[half], fields)), at(dst, half*vectorBytes))
		}
		ADDQ(width, src)
		advance(dst, 2*vectorBytes)
	})
	finish()
}

func packKernels() {
	pack("pack8AVX2", "uint8", 1, func(src Register, mask Op) VecVirtual {
		return apply3(VPAND, mask, apply(VPMOVZXBW, at(src, 0)))
	})
	pack("pack32AVX2", "uint32", 4, func(src Register, mask Op) VecVirtual {
		low := apply3(VPAND, at(src, 0), mask)
		high := apply3(VPAND, at(src, vectorBytes), mask)
		return apply(VPERMQ, U8(0b11_01_10_00), apply(VPACKUSDW, high, low))
	})
}

// pack gets 16 values as 16-bit words, a group to a lane. It closes the gap within
// each pair, then within each pair of pairs, and then between the lane's halves.
func pack(name, element string, size int, words func(src Register, mask Op) VecVirtual) {
	kernel(name, "(dst []byte, src []"+element+", width int)",
		"packs 16 values of a width up to 16 at a time, and stores up to 16 bytes past them.")
	dst, src, width := base("dst"), base("src"), number("width")
	mask, empty := splat(lowBits(width), max(size, 2)), zeros()
	plan := row("packPlans", 17, width, func(width int) (plan []byte) {
		plan = append(elements(8, 4, func(int) int { return width }), elements(4, 8, func(int) int { return 2 * width })...)
		plan = append(plan, elements(4, 8, func(i int) int { return []int{4 * width, 64}[i%2] })...)
		return append(plan, elements(4, 8, func(i int) int { return []int{64, 64 - 4*width}[i%2] })...)
	})
	one, two, up, down := load(at(plan, 0)), load(at(plan, 32)), load(at(plan, 64)), load(at(plan, 96))
	repeat(count("src", 4), func(LabelRef) {
		v := words(src, mask)
		even := YMM()
		VPBLENDW(U8(0b10101010), empty, v, even)
		VPOR(even, apply(VPSLLVD, one, apply(VPSRLD, U8(16), v)), v)
		VPBLENDD(U8(0b10101010), empty, v, even)
		VPOR(even, apply(VPSLLVQ, two, apply(VPSRLQ, U8(32), v)), v)
		VPBLENDD(U8(0b11001100), empty, v, even)
		odd := apply(VPUNPCKHQDQ, v, v)
		VPOR(even, apply3(VPOR, apply(VPSLLVQ, up, odd), apply(VPSRLVQ, down, odd)), v)
		storeLanes(v, at(dst, 0), indexed(dst, width, 1))
		LEAQ(indexed(dst, width, 2), dst)
		advance(src, 16*size)
	})
	finish()
}
