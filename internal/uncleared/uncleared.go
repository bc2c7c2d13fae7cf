// Package uncleared allocates buffers that their caller is about to fill. Zeroing them
// first would take a seventh of a read's time. It imports only unix.
//
// With the build tag purego the buffers are zeroed.
package uncleared

const (
	alignment = 64
	// pageAligned is the size past which Go gives an object pages of its own.
	pageAligned = 32 << 10
)

// Bytes returns size bytes of any content, aligned to 64, from Go's heap.
func Bytes(size int) []byte {
	if size <= pageAligned {
		// Go aligns a small object to the largest power of two that divides its size class.
		return make([]byte, size, max((size+alignment-1)&^(alignment-1), alignment))
	}
	buffer := fromBuilder(size)
	if buffer == nil {
		buffer = make([]byte, size)
	}
	prefault(buffer)
	return buffer
}

// Grow is slices.Grow, where the room that is added may hold anything.
func Grow(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	grown := Bytes(max(len(b)+n, cap(b)+min(cap(b)/4, 1<<20)))
	return grown[:copy(grown, b)]
}
