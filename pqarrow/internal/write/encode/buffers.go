package encode

import (
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/internal/sizeclass"
)

// Buffers are pooled by size, not with their owners. So a column holds only what its own
// values called for, and what a Writer counts depends on nothing but its input.
var idleBuffers sizeclass.Pool

// keptBytes is the largest buffer worth keeping for reuse.
const keptBytes = 16 << 20

// An element has no pointers.
type element interface {
	byte | uint32 | uint64 | int | vector.BytesKey
}

// reserve returns s with room for n more elements. If it moves, the old memory is reused.
func reserve[T element](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return enlarge(s, max(len(s)+n, 2*len(s)))
}

func enlarge[T element](s []T, capacity int) []T {
	raw := idleBuffers.Get(capacity*cast.Size[T](), nil)
	larger := cast.Slice[T](raw[:cap(raw)])
	defer recycle(s)
	return larger[:copy(larger, s)]
}

// extend returns s grown by n elements, and those, whose contents are undefined.
func extend[T element](s []T, n int) (all, added []T) {
	all = reserve(s, n)[:len(s)+n]
	return all, all[len(s):]
}

// push is append, in pooled memory.
func push[T element](s []T, more ...T) []T { return append(reserve(s, len(more)), more...) }

// recycle gives up a buffer, and returns nil to put in its place.
func recycle[T element](s []T) []T {
	if raw := cast.Bytes(s[:cap(s)]); len(raw) <= keptBytes {
		idleBuffers.Put(raw)
	}
	return nil
}

// memoryOf returns the bytes that a buffer takes.
func memoryOf[T element](s []T) int64 { return int64(cap(s) * cast.Size[T]()) }

// blocks hold bytes that come a little at a time. A buffer that doubled would leave as
// much again behind it, in every column at once, in sizes that none of them asks for.
type blocks struct {
	list [][]byte
	size int
}

const blockBytes = 4 << 10

func (b *blocks) add(p []byte) {
	for len(p) > 0 {
		at := b.size % blockBytes
		if at == 0 {
			b.list = append(b.list, idleBuffers.Get(blockBytes, nil))
		}
		n := copy(b.list[len(b.list)-1][at:], p)
		b.size, p = b.size+n, p[n:]
	}
}

// take empties the blocks into one buffer.
func (b *blocks) take() []byte {
	joined, _ := extend[byte](nil, b.size)
	for i, block := range b.list {
		copy(joined[i*blockBytes:], block)
		recycle(block)
	}
	*b = blocks{}
	return joined
}

func (b *blocks) memory() int64 { return int64(len(b.list)) * blockBytes }
