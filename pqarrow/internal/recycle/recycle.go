// Package recycle has the allocators of reads: one that reuses freed buffers, and
// the plain [Heap]. It imports only arrow's memory package and unix.
package recycle

import "github.com/chevron/chevron/internal/sizeclass"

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
