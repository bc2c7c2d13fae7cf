package recycle

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/uncleared"
)

// Heap is arrow's Go allocator, but does not zero large buffers, which a read is about
// to fill.
type Heap struct{}

// Allocate returns size bytes, aligned to 64.
func (Heap) Allocate(size int) []byte { return uncleared.Bytes(size)[:size:size] }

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
