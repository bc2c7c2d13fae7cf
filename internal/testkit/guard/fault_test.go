//go:build unix

package guard

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

// faults reports whether reading the byte at an offset from b's start faults.
func faults(b []byte, offset int) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	seen = *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), offset))
	return false
}

var seen byte

func TestTheByteOutsideFaults(t *testing.T) {
	Run(t, new(bool), func(t *testing.T, a *Arena) {
		b := Garbage[byte](a, 100)
		if faults(b, 0) || faults(b, 99) || seen == 0 {
			t.Error("the slice does not hold readable garbage")
		}
		if before, after := faults(b, -1), faults(b, 100); before != a.atStart || after == a.atStart {
			t.Errorf("faults before the slice: %v, after it: %v", before, after)
		}
	})
}
