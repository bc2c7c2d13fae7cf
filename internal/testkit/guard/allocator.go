package guard

import (
	"os"
	"testing"
)

// An Allocator is an Arrow allocator whose buffers each touch a protected page.
// They hold garbage when new and once freed, and last as long as the test.
type Allocator struct {
	T *testing.T
	// AtStart puts the protected page before each buffer, not after it.
	AtStart bool
}

// Allocate returns size bytes, with no spare capacity.
func (a Allocator) Allocate(size int) []byte {
	page := os.Getpagesize()
	area := allocate(a.T, (size/page+1)*page)
	if !a.AtStart {
		area = area[len(area)-size:]
	}
	a.Free(area[:size])
	return area[:size:size]
}

// Reallocate always moves the buffer.
func (a Allocator) Reallocate(size int, b []byte) []byte {
	moved := a.Allocate(size)
	copy(moved, b)
	a.Free(b)
	return moved
}

// Free overwrites the buffer.
func (Allocator) Free(b []byte) {
	for len(b) > 0 {
		b = b[copy(b, garbage):]
	}
}
