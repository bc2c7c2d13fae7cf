package recycle

import "github.com/apache/arrow-go/v18/arrow/memory"

// Heap is arrow's Go allocator, but does not zero large buffers: a read is about
// to fill them, and would spend a seventh of its time on writing them twice. With the
// build tag purego it does zero them.
type Heap struct{}

const (
	alignment = 64
	// pageAligned is the size past which Go gives an object pages of its own.
	pageAligned = 32 << 10
)

// Allocate returns size bytes, aligned to 64.
func (Heap) Allocate(size int) []byte {
	if size > pageAligned {
		if buffer := uncleared(size); buffer != nil {
			prefault(buffer)
			return buffer
		}
	}
	return memory.NewGoAllocator().Allocate(size)
}

// Reallocate returns size bytes that begin as b does.
func (h Heap) Reallocate(size int, b []byte) []byte { return reallocate(h, size, b) }

// Free leaves a buffer to the garbage collector.
func (Heap) Free([]byte) {}

func reallocate(mem memory.Allocator, size int, b []byte) []byte {
	if size <= cap(b) {
		return b[:size]
	}
	grown := mem.Allocate(size)
	copy(grown, b)
	mem.Free(b)
	return grown
}
