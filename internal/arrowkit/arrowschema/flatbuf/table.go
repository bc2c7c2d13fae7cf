// Package flatbuf reads flatbuffers that may be hostile, and holds the numbering
// of Arrow's IPC messages. It imports nothing of Chevron's but its errors.
//
// A table starts with the distance back to its vtable, which says where in the
// table each slot lies. Strings, vectors and other tables lie behind an offset:
//
//	vtable  [u16 size of vtable][u16 size of table][u16 position of slot 0]…
//	table   [i32 table - vtable][scalar or u32 offset]…
//	vector  [u32 count][element]…
//
// Start with [Root].
package flatbuf

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/fault"
)

// A Table is one table of a flatbuffer, or an absent one, whose slots are all
// absent. After the first fault anywhere in the buffer, every table and vector
// that is reached is absent, and Err says why.
type Table struct {
	buffer *buffer
	at     int
	slots  []byte
}

type buffer struct {
	bytes []byte
	text  string // one copy of bytes, of which every string is a slice
	// Tables and vectors may be shared, so that a small buffer stands for a huge
	// tree. Each vector is paid for whenever it is reached.
	budget int
	err    error
}

// Root returns the root table. Callers may read each vector once.
func Root(bytes []byte) Table {
	b := &buffer{bytes: bytes, budget: 2 * len(bytes)}
	return b.table(b.follow(0))
}

// Err returns the first fault met in the table's buffer.
func (t Table) Err() error { return t.buffer.err }

// Present reports whether the table is there.
func (t Table) Present() bool { return t.at != 0 }

func (b *buffer) fail(cause string) {
	if b.err == nil {
		b.err = fault.Format("damaged flatbuffer: %s", cause)
	}
}

func (b *buffer) holds(at, size int) bool {
	if at < 0 || size < 0 || size > len(b.bytes)-at {
		b.fail("an offset or a length reaches past its end")
	}
	return b.err == nil
}

// follow returns where the offset at a position leads, or 0.
func (b *buffer) follow(at int) int {
	if !b.holds(at, 4) {
		return 0
	}
	distance := int(binary.LittleEndian.Uint32(b.bytes[at:]))
	if distance < 4 {
		b.fail("an offset leads to itself")
	}
	if !b.holds(at+distance, 4) {
		return 0
	}
	return at + distance
}

func (b *buffer) table(at int) Table {
	if at == 0 {
		return Table{buffer: b}
	}
	vtable := at - int(int32(binary.LittleEndian.Uint32(b.bytes[at:])))
	if !b.holds(vtable, 4) {
		return Table{buffer: b}
	}
	size := int(binary.LittleEndian.Uint16(b.bytes[vtable:]))
	if !b.holds(vtable+4, size-4) {
		return Table{buffer: b}
	}
	return Table{b, at, b.bytes[vtable+4 : vtable+size]}
}

// find returns where a slot of the given size lies, or 0.
func (t Table) find(slot, size int) int {
	if 2*slot+2 > len(t.slots) {
		return 0
	}
	position := int(binary.LittleEndian.Uint16(t.slots[2*slot:]))
	if position == 0 || !t.buffer.holds(t.at+position, size) {
		return 0
	}
	return t.at + position
}

// target returns where the offset in a slot leads, or 0.
func (t Table) target(slot int) int {
	if at := t.find(slot, 4); at != 0 {
		return t.buffer.follow(at)
	}
	return 0
}

// Byte reads a slot whose default is 0.
func (t Table) Byte(slot int) byte {
	if at := t.find(slot, 1); at != 0 {
		return t.buffer.bytes[at]
	}
	return 0
}

// Bool reads a slot whose default is false.
func (t Table) Bool(slot int) bool { return t.Byte(slot) != 0 }

// Int16 reads a slot with the given default.
func (t Table) Int16(slot int, absent int16) int16 {
	if at := t.find(slot, 2); at != 0 {
		return int16(binary.LittleEndian.Uint16(t.buffer.bytes[at:]))
	}
	return absent
}

// Int32 reads a slot with the given default.
func (t Table) Int32(slot int, absent int32) int32 {
	if at := t.find(slot, 4); at != 0 {
		return int32(binary.LittleEndian.Uint32(t.buffer.bytes[at:]))
	}
	return absent
}

// Int64 reads a slot whose default is 0.
func (t Table) Int64(slot int) int64 {
	if at := t.find(slot, 8); at != 0 {
		return int64(binary.LittleEndian.Uint64(t.buffer.bytes[at:]))
	}
	return 0
}

// Table reads a slot that holds a table.
func (t Table) Table(slot int) Table { return t.buffer.table(t.target(slot)) }

// vector returns the range of the elements of a string or a vector.
func (t Table) vector(slot, width int) (from, to int) {
	at := t.target(slot)
	if at == 0 {
		return 0, 0
	}
	size := int(min(int64(width)*int64(binary.LittleEndian.Uint32(t.buffer.bytes[at:])), math.MaxInt))
	if !t.buffer.holds(at+4, size) {
		return 0, 0
	}
	return at + 4, at + 4 + size
}

// Spend charges the buffer for work of the given size on something in it that
// may be shared, and reports whether the work may go ahead.
func (t Table) Spend(size int) bool {
	t.buffer.budget -= size
	if t.buffer.budget < 0 {
		t.buffer.fail("its parts are shared too often")
	}
	return t.buffer.err == nil
}

// String reads a slot that holds a string. It takes constant time.
func (t Table) String(slot int) string {
	from, to := t.vector(slot, 1)
	if from < to && t.buffer.text == "" {
		t.buffer.text = string(t.buffer.bytes)
	}
	if from == to {
		return ""
	}
	return t.buffer.text[from:to]
}

// Structs returns the bytes of a vector of structs or scalars of the given width.
func (t Table) Structs(slot, width int) []byte {
	from, to := t.vector(slot, width)
	if !t.Spend(to - from) {
		return nil
	}
	return t.buffer.bytes[from:to]
}

// Tables is a vector of tables.
type Tables struct {
	buffer   *buffer
	from, to int
}

// Tables reads a slot that holds a vector of tables.
func (t Table) Tables(slot int) Tables {
	from, to := t.vector(slot, 4)
	// An element that is not shared takes an offset and a table: 8 bytes at least.
	if !t.Spend(2 * (to - from)) {
		return Tables{}
	}
	return Tables{t.buffer, from, to}
}

// Len returns the number of tables.
func (v Tables) Len() int { return (v.to - v.from) / 4 }

// At returns table i.
func (v Tables) At(i int) Table { return v.buffer.table(v.buffer.follow(v.from + 4*i)) }
