package pages

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/uncleared"
)

// A Range is a run of a file's bytes.
type Range struct{ Offset, Length int64 }

func (r Range) end() int64 { return r.Offset + r.Length }

// readAt fills p. Its error never matches io.EOF, which would pass for the end
// of a chunk.
func readAt(src io.ReaderAt, p []byte, offset int64) error {
	n, err := src.ReadAt(p, offset)
	if n == len(p) && (err == nil || errors.Is(err, io.EOF)) {
		return nil
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("reading %d bytes at offset %d: %w", len(p), offset, err)
}

// A window holds the bytes of a file that were read last. Moving it forward
// reads no byte twice.
//
// A large page is read into a buffer that all Readers share, and gives it back once it is
// decompressed. So the columns of a wide file hold their pages once, not twice, and the
// stored bytes pass through memory that is in cache.
type window struct {
	src    io.ReaderAt
	offset int64
	data   []byte // in own or shared
	own    []byte
	shared *[]byte
	given  bool // data has a new owner, so it is not overwritten
}

// ownBytes is the most that a window reads into a buffer of its own.
const ownBytes = 16 << 10

var sharedBuffers = sync.Pool{New: func() any { return new([]byte) }}

// reset empties the window, and turns it to another file.
func (w *window) reset(src io.ReaderAt) {
	w.data = nil
	w.keepFrom(0)
	w.src = src
}

// keepFrom moves the bytes from an offset on to the window's own buffer, and drops the others.
func (w *window) keepFrom(offset int64) {
	rest := w.from(offset)
	w.disown()
	w.own = append(w.own[:0], rest...)
	w.offset, w.data = offset, w.own
	if w.shared != nil {
		*w.shared = reusable(*w.shared)
		sharedBuffers.Put(w.shared)
		w.shared = nil
	}
}

// disown forgets a buffer that was given away.
func (w *window) disown() {
	switch {
	case w.given && w.shared != nil:
		*w.shared = nil
	case w.given:
		w.own = nil
	}
	w.given = false
}

// from returns the bytes at hand from an offset on.
func (w *window) from(offset int64) []byte {
	if at := offset - w.offset; at >= 0 && at < int64(len(w.data)) {
		return w.data[at:]
	}
	return nil
}

// cover returns the bytes from an offset on, at least up to need. If that takes
// a read, the read goes on up to want.
func (w *window) cover(offset, need, want int64) ([]byte, error) {
	have := w.from(offset)
	if int64(len(have)) >= need-offset {
		return have, nil
	}
	const mostSpare = 1 << 20
	if max(need, want)-offset > math.MaxInt-mostSpare {
		return nil, fault.Unsupported("a page of %d bytes needs a 64-bit platform", need-offset)
	}
	size := int(max(need, want) - offset)
	buffer, spare := &w.own, min(size/8, mostSpare) // a chunk's pages differ a little in size
	if w.given {
		spare = 0
	}
	w.disown()
	if size > ownBytes && w.shared == nil {
		w.shared = sharedBuffers.Get().(*[]byte)
	}
	if w.shared != nil {
		buffer = w.shared
	}
	if size > cap(*buffer) {
		*buffer = uncleared.Bytes(size + spare)
	}
	w.offset, w.data = offset, (*buffer)[:size]
	kept := copy(w.data, have)
	if err := readAt(w.src, w.data[kept:], offset+int64(kept)); err != nil {
		w.data = w.data[:0]
		return nil, err
	}
	return w.data, nil
}
