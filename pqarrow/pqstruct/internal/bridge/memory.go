package bridge

import (
	"reflect"
	"unsafe"
)

// An address is that of a Go value. It is never kept as an integer, and never points
// past its allocation, so the collector always knows what it refers to.
type address = unsafe.Pointer

// slots say where the Go values of consecutive Arrow rows lie: each at an offset from
// its base. A nil base is a row without a value: it is null, or something above it is.
type slots struct {
	bases  []address
	offset uintptr
}

// field returns the slots of a field, given those of its struct.
func (s slots) field(offset uintptr) slots { return slots{s.bases, s.offset + offset} }

func (s slots) slice(from, to int) slots { return slots{s.bases[from:to], s.offset} }

func (s slots) countPresent() (n int) {
	for _, base := range s.bases {
		if base != nil {
			n++
		}
	}
	return n
}

// Rows are a slice of the type that a [Plan] is for.
type Rows struct {
	first address
	size  uintptr
	count int
}

// RowsOf refers to a slice, without copying it.
func RowsOf[T any](rows []T) Rows {
	return Rows{address(unsafe.SliceData(rows)), unsafe.Sizeof(rows[0]), len(rows)}
}

// slice needs from to be one of the rows.
func (r Rows) slice(from, to int) Rows {
	return Rows{element(r.first, r.size, from), r.size, to - from}
}

// valueAt needs T to have its pointers where the value has its own.
func valueAt[T any](base address, offset uintptr) *T { return (*T)(unsafe.Add(base, offset)) }

func advance(base address, offset uintptr) address { return unsafe.Add(base, offset) }

func element(first address, size uintptr, i int) address { return unsafe.Add(first, size*uintptr(i)) }

// indexOf is the inverse of element.
func indexOf(element, first address, size uintptr) int {
	return int((uintptr(element) - uintptr(first)) / size)
}

func elementAt[T any](first address, i int) *T {
	var value T
	return (*T)(element(first, unsafe.Sizeof(value), i))
}

// elements fills bases with the addresses of an array's elements.
func elements(bases []address, first address, size uintptr) {
	for i := range bases {
		bases[i] = element(first, size, i)
	}
}

// bytesAt views memory that holds no pointers.
func bytesAt(first address, n int) []byte { return unsafe.Slice((*byte)(first), n) }

// asBytes returns bytes that must not be written.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// A sliceHeader is laid out as any slice is.
type sliceHeader struct {
	first    address
	len, cap int
}

// noElements is what empty slices point to, so that they are not nil and pin nothing.
var noElements = address(new(uint64))

// A slabMaker allocates arrays of one type, so that the collector knows their pointers.
type slabMaker struct {
	slice reflect.Type
	size  uintptr // of an element
}

func slabsOf(t reflect.Type) slabMaker { return slabMaker{reflect.SliceOf(t), t.Size()} }

func (m slabMaker) make(n int) address {
	if n == 0 {
		return noElements
	}
	return reflect.MakeSlice(m.slice, n, n).UnsafePointer()
}

// pointerAs returns a function that makes an I of a pointer to a t. An interface that
// holds a pointer has it as its second word, and the first is the same for all of them.
func pointerAs[I any](t reflect.Type) func(address) I {
	model := reflect.New(t).Interface().(I)
	return func(value address) I {
		result := model
		(*[2]address)(address(&result))[1] = value
		return result
	}
}

// A scratch lends the bases of slots to one goroutine, as a stack.
type scratch struct {
	bases []address
	used  int
}

// push returns n bases, which hold anything.
func (s *scratch) push(n int) []address {
	if s.used+n > len(s.bases) {
		s.bases = make([]address, 2*s.used+n) // what is lent stays where it is
	}
	s.used += n
	return s.bases[s.used-n : s.used : s.used]
}

func (s *scratch) pop(bases []address) { s.used -= len(bases) }
