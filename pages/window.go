package pages

import (
	"errors"
	"fmt"
	"io"
	"math"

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
type window struct {
	src    io.ReaderAt
	offset int64
	data   []byte
	given  bool // data has a new owner, so it is not overwritten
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
	switch {
	case w.given:
		w.data, w.given = uncleared.Bytes(size), false
	case size > cap(w.data):
		// Some room to spare, as a chunk's pages differ a little in size.
		w.data = uncleared.Bytes(size + min(size/8, mostSpare))
	}
	w.offset, w.data = offset, w.data[:size]
	kept := copy(w.data, have)
	if err := readAt(w.src, w.data[kept:], offset+int64(kept)); err != nil {
		w.data = w.data[:0]
		return nil, err
	}
	return w.data, nil
}
