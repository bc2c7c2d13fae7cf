// Package sizeclass keeps byte buffers for reuse, by size. It imports nothing of
// Chevron's.
package sizeclass

import (
	"math/bits"
	"sync"
	"unsafe"
)

const (
	// Sizes are rounded up to one of 1<<stepBits steps between powers of two.
	stepBits = 2
	smallest = 256
)

// A Pool holds buffers until the garbage collector takes them. The zero value is
// ready, and it is safe for concurrent use.
type Pool struct {
	classes [bits.UintSize << stepBits]sync.Pool // of each buffer's first byte
}

// classOf returns the class that holds size bytes, and its capacity.
func classOf(size int) (class, capacity int) {
	last := max(size, smallest) - 1
	shift := bits.Len(uint(last)) - 1 - stepBits
	// The top class of a 32-bit machine would overflow.
	return shift<<stepBits + last>>shift - 1<<stepBits, max((last>>shift+1)<<shift, size)
}

// Get returns size bytes, whose contents are undefined. Where the pool has none, they
// come from allocate, or from make if that is nil.
func (p *Pool) Get(size int, allocate func(size int) []byte) []byte {
	class, capacity := classOf(size)
	if first, ok := p.classes[class].Get().(*byte); ok {
		return unsafe.Slice(first, capacity)[:size]
	}
	if allocate == nil {
		return make([]byte, size, capacity)
	}
	return allocate(capacity)[:size:capacity]
}

// Put takes back a buffer, which must not be used again. One that has been grown since
// Get goes to the largest class that it fills.
func (p *Pool) Put(buffer []byte) {
	if cap(buffer) < smallest {
		return
	}
	class, _ := classOf(cap(buffer) + 1)
	p.classes[class-1].Put(unsafe.SliceData(buffer))
}
