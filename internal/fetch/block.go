package fetch

import (
	"context"

	"github.com/chevron/chevron/internal/sizeclass"
)

// A block is the bytes of one request.
type block struct {
	Range
	src Remote
	due float64 // how far into its span it begins, from 0 to 1

	// Guarded by the Prefetcher's mutex.
	spans    int // that have yet to pass it
	readers  int
	fetching bool
	dropped  bool
	cancel   context.CancelFunc // nil unless it holds room
	ready    chan struct{}      // nil until started

	// Set before ready is closed.
	data     []byte
	err      error // why data is short
	panicked any   // in the source, and kept for the goroutine that reads
}

func (b *block) started() bool { return b.ready != nil }

var buffers sizeclass.Pool

func (b *block) fill(ctx context.Context) {
	defer close(b.ready)
	defer func() { b.panicked = recover() }()
	b.data = buffers.Get(int(b.Length), nil)
	n, err := readFull(ctx, b.src, b.data, b.Offset)
	b.data, b.err = b.data[:n], err
}

// read waits for the block and copies from it, up to its end.
func (b *block) read(dst []byte, off int64) (int, error) {
	if <-b.ready; b.panicked != nil {
		panic(b.panicked)
	}
	n := copy(dst, b.data[min(off-b.Offset, int64(len(b.data))):])
	if n < len(dst) {
		return n, b.err
	}
	return n, nil
}

func (b *block) free() {
	buffers.Put(b.data)
	b.data, b.cancel = nil, nil
}
