package assemble

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// newBuffer returns a buffer of n values, which are undefined, and those values.
func newBuffer[T any](mem memory.Allocator, n int) (*memory.Buffer, []T) {
	buffer := memory.NewResizableBuffer(mem)
	buffer.Resize(n * cast.Size[T]())
	return buffer, cast.Slice[T](buffer.Bytes())
}

func newCopy[T any](mem memory.Allocator, values []T) *memory.Buffer {
	buffer, dst := newBuffer[T](mem, len(values))
	copy(dst, values)
	return buffer
}

// newValidity returns a copy of n bits and the number of zeros among them. It
// returns no buffer if there are none, or no bits.
func newValidity(mem memory.Allocator, bits []byte, from, n int) (validity *memory.Buffer, nulls int) {
	if len(bits) == 0 {
		return nil, 0
	}
	if nulls = n - bitmap.Count(bits, from, n); nulls == 0 {
		return nil, 0
	}
	validity, dst := newBuffer[byte](mem, bitmap.Size(n))
	bitmap.Copy(dst, 0, bits, from, n)
	return validity, nulls
}

// bytesOf returns the bytes of a buffer that may be absent.
func bytesOf(buffer *memory.Buffer) []byte {
	if buffer == nil {
		return nil
	}
	return buffer.Bytes()
}

// release releases those buffers that are present.
func release(buffers ...*memory.Buffer) { memory.ReleaseBuffers(buffers) }
