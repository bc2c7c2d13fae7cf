package thriftlite

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/fault"
)

// Fields steps through one struct. A field that the caller does not read, or
// reads as the wrong type, is skipped and counts as absent.
type Fields struct {
	r      *Reader
	id     int16
	kind   Type
	unread bool
	taken  uint64 // a bit for each id below 64
}

// Struct starts on a struct. Call [Fields.Next] until it returns false.
func (r *Reader) Struct() Fields { return Fields{r: r} }

// Next moves to the next field, and reports whether there is one.
func (f *Fields) Next() bool {
	if f.unread {
		f.r.skipField(f.kind, 0)
	}
	head := f.r.byte()
	f.kind = Type(head & 15)
	if f.kind == stop {
		f.unread = false
		return false
	}
	if delta := int16(head >> 4); delta != 0 {
		f.id += delta
	} else {
		f.id = int16(f.r.within(math.MaxInt16))
	}
	f.unread = true
	f.taken &^= f.bit() // of a field that occurs twice, the last counts
	return true
}

// ID returns the current field's id.
func (f *Fields) ID() int16 { return f.id }

// Taken reports whether the current field has been read as its own type.
func (f *Fields) Taken() bool { return !f.unread }

func (f *Fields) bit() uint64 { return 1 << uint16(f.id) }

func (f *Fields) take(kind Type) bool {
	if f.kind != kind {
		return false
	}
	f.unread = false
	f.taken |= f.bit()
	return true
}

// Require fails the reader unless each of the fields has been read.
func (f *Fields) Require(structName string, ids ...int16) {
	for _, id := range ids {
		if f.taken&(1<<id) == 0 && f.r.err == nil {
			f.r.Fail(fault.Format("%s lacks its required field %d", structName, id))
		}
	}
}

// Bool reads the current field.
func (f *Fields) Bool() bool { return !f.take(boolFalse) && f.take(Bool) }

// I8 reads the current field.
func (f *Fields) I8() int8 {
	if !f.take(I8) {
		return 0
	}
	return int8(f.r.byte())
}

// I16 reads the current field.
func (f *Fields) I16() int16 { return int16(f.integer(I16, math.MaxInt16)) }

// I32 reads the current field.
func (f *Fields) I32() int32 { return int32(f.integer(I32, math.MaxInt32)) }

// I64 reads the current field.
func (f *Fields) I64() int64 { return f.integer(I64, math.MaxInt64) }

func (f *Fields) integer(kind Type, most int64) int64 {
	if !f.take(kind) {
		return 0
	}
	return f.r.within(most)
}

// Double reads the current field.
func (f *Fields) Double() float64 {
	var bits [8]byte
	if f.take(Double) {
		copy(bits[:], f.r.take(8))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(bits[:]))
}

// Binary reads the current field. The result is a slice of the input, and is
// nil only if the field has another type.
func (f *Fields) Binary() []byte {
	if !f.take(Binary) {
		return nil
	}
	return f.r.Binary()
}

// Text reads the current field as a string.
func (f *Fields) Text() string { return string(f.Binary()) }

// Struct reports whether the current field is a struct. If so, the caller must
// go on to read or skip it on the [Reader].
func (f *Fields) Struct() bool { return f.take(Struct) }

// List returns the size of the current field, if it is a list of elem. The
// caller must go on to read that many elements on the [Reader].
func (f *Fields) List(elem Type) int {
	if f.kind != List {
		return 0
	}
	start := f.r.pos
	kind, size := f.r.listHeader()
	if f.r.err == nil && kind != elem && size > 0 {
		f.r.pos = start
		return 0
	}
	f.take(List)
	return size
}
