package pages

import "github.com/chevron/chevron/internal/sizeclass"

// pool holds buffers up to keptBuffer.
var pool sizeclass.Pool

// A buffer is pooled memory, which a codec may grow.
type buffer struct{ data []byte }

// newBuffer returns an empty buffer with room for size bytes.
func newBuffer(size int) *buffer {
	if size > keptBuffer {
		return &buffer{make([]byte, 0, size)}
	}
	return &buffer{pool.Get(size, nil)[:0]}
}

func (b *buffer) release() {
	if cap(b.data) <= keptBuffer {
		pool.Put(b.data)
	}
	b.data = nil
}
