package main

import (
	"bytes"
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// vectorBytes is the size of an AVX2 register, which is two lanes.
const (
	vectorBytes = 32
	laneBytes   = 16
)

// zeroByte, as an index in a byte shuffle, gives zero.
const zeroByte = 0x80

// swapMiddle orders a vector's quarters for the instructions that unpack within each lane.
const swapMiddle = U8(0b11_01_10_00)

// Instructions whose choice depends on the width of the values.
type (
	op2 = func(a, dst Op)
	op3 = func(b, a, dst Op)
)

// fixed gives a three-operand type to an instruction that avo declares variadic.
func fixed(instruction func(...Op)) op3 {
	return func(b, a, dst Op) { instruction(b, a, dst) }
}

// A laneOps holds the instructions for values of one size in bytes.
type laneOps struct {
	add, sub op3
	signs    op2
}

var opsFor = map[int]laneOps{
	4: {fixed(VPADDD), fixed(VPSUBD), VMOVMSKPS},
	8: {fixed(VPADDQ), fixed(VPSUBQ), VMOVMSKPD},
}

// base, length and number load a parameter into a new register.
func base(name string) GPVirtual   { return Load(Param(name).Base(), GP64()).(GPVirtual) }
func length(name string) GPVirtual { return Load(Param(name).Len(), GP64()).(GPVirtual) }
func number(name string) GPVirtual { return Load(Param(name), GP64()).(GPVirtual) }

// count is the number of whole steps in a slice, where a step is 1<<shift elements.
func count(name string, shift int) GPVirtual {
	n := length(name)
	SHRQ(U8(shift), n)
	return n
}

// lastStart is the last index of a slice at which size elements still fit. It is
// negative if there is none.
func lastStart(name string, size int) GPVirtual {
	last := length(name)
	SUBQ(U32(size), last)
	return last
}

func zero() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func at(pointer Register, offset int) Mem { return Mem{Base: pointer, Disp: offset} }

func indexed(pointer, index Register, scale int) Mem {
	return Mem{Base: pointer, Index: index, Scale: uint8(scale)}
}

// address returns a new register that holds m's address, which also serves for sums.
func address(m Mem) GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

func loadByte(m Mem) GPVirtual {
	r := GP64()
	MOVBQZX(m, r)
	return r
}

func load(m Mem) VecVirtual {
	v := YMM()
	VMOVDQU(m, v)
	return v
}

func loadLanes(low, high Mem) VecVirtual {
	v := YMM()
	VMOVDQU(low, v.AsX())
	VINSERTI128(U8(1), high, v, v)
	return v
}

// storeLanes stores the low lane first, so the high one may overlap it.
func storeLanes(v VecVirtual, low, high Mem) {
	VMOVDQU(v.AsX(), low)
	VEXTRACTI128(U8(1), v, high)
}

// apply runs an instruction into a new vector register.
func apply(instruction func(...Op), operands ...Op) VecVirtual {
	v := YMM()
	instruction(append(operands, v)...)
	return v
}

// apply3 is apply for the instructions that avo declares with three operands.
func apply3(instruction op3, b, a Op) VecVirtual {
	v := YMM()
	instruction(b, a, v)
	return v
}

func zeros() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// splat repeats the low size bytes of r over a vector.
func splat(r GPVirtual, size int) VecVirtual {
	v := YMM()
	VMOVQ(r, v.AsX())
	map[int]func(...Op){1: VPBROADCASTB, 2: VPBROADCASTW, 4: VPBROADCASTD, 8: VPBROADCASTQ}[size](v.AsX(), v)
	return v
}

func splatConstant(value uint64, size int) VecVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return splat(r, size)
}

// lowBits returns a new register whose n low bits are set.
func lowBits(n Register) GPVirtual {
	r := GP64()
	MOVQ(I32(-1), r)
	BZHIQ(n, r, r)
	return r
}

var tables = map[string]Mem{}

// table returns the address of read-only data, which is emitted once for each name.
func table(name string, data []byte) GPVirtual {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i := 0; i < len(data); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(data[i:])))
		}
	}
	return address(tables[name])
}

// row returns the address of row i of a table, whose rows row makes.
func row(name string, rows int, i Register, row func(i int) []byte) GPVirtual {
	var data []byte
	for i := range rows {
		data = append(data, row(i)...)
	}
	offset := GP64()
	IMUL3Q(U32(len(data)/rows), i, offset)
	ADDQ(table(name, data), offset)
	return offset
}

// elements makes n little-endian values of a size in bytes.
func elements(n, size int, value func(i int) int) (data []byte) {
	for i := range n {
		data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(value(i)))[:size]...)
	}
	return data
}

// bothLanes makes a vector whose lanes are the same.
func bothLanes(value func(i int) int) []byte { return bytes.Repeat(elements(laneBytes, 1, value), 2) }

var labels int

func newLabel(role string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(role, labels))
}

func mark(label LabelRef) { Label(string(label)) }

// repeat runs body n times, counting n down. body may leave by jumping to done.
func repeat(n Register, body func(done LabelRef)) {
	top, done := newLabel("loop"), newLabel("done")
	TESTQ(n, n)
	JLE(done)
	mark(top)
	body(done)
	DECQ(n)
	JNZ(top)
	mark(done)
}

// upTo runs body while i <= last, adding step to i after each turn.
func upTo(i, last Register, step int, body func(done LabelRef)) {
	top, done := newLabel("loop"), newLabel("done")
	CMPQ(i, last)
	JG(done)
	mark(top)
	body(done)
	advance(i, step)
	CMPQ(i, last)
	JLE(top)
	mark(done)
}

// warm asks for the output that lies some way past size bytes at m. It is new
// memory, and the processor's own prefetching stops at each page's end.
func warm(m Mem, size int) {
	const ahead, line = 2048, 64
	for i := 0; i < size; i += line {
		PREFETCHT0(m.Offset(ahead + i))
	}
}

func advance(r Register, by int) { ADDQ(U32(by), r) }

// finish returns from a kernel that has used vector registers.
func finish(results ...Register) {
	for i, r := range results {
		Store(r, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}
