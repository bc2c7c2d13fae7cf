// Package recycle has the allocators of reads: one that reuses freed buffers, and
// the plain [Heap]. It imports sizeclass, uncleared and arrow's memory package.
package recycle

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/sizeclass"
)

// An Allocator keeps freed buffers for later calls, until the garbage collector
// takes them. Buffers are not zeroed. The zero value is ready, and it is safe
// for concurrent use.
type Allocator struct{ pool sizeclass.Pool }

// Scratch serves buffers that never leave Chevron.
var Scratch = new(Allocator)

// Allocate returns size bytes, aligned to 64.
func (a *Allocator) Allocate(size int) []byte { return a.pool.Get(size, Heap{}.Allocate) }

// Reallocate returns size bytes that begin as b does.
func (a *Allocator) Reallocate(size int, b []byte) []byte { return reallocate(a, size, b) }

// Free takes back a buffer, which must not be used again.
func (a *Allocator) Free(b []byte) { a.pool.Put(b) }

// IsGoMemory reports whether an allocator is one of these two. Arrays from another may
// have to lie wholly in its memory: to be counted, or to be handed to C.
func IsGoMemory(mem memory.Allocator) bool {
	_, recycles := mem.(*Allocator)
	return recycles || mem == Heap{}
}
