package scan

import (
	"errors"
	"io"

	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

// smallChunk is the size up to which reading a chunk whole costs less than a second read.
const smallChunk = 64 << 10

// A block is a file, of which a run of small chunks may have been read at one go. Those of
// a remote file are merged as they are fetched.
type block struct {
	input  *Input
	offset int64
	data   []byte
	err    error // of reading data
}

// cover reads the first stream's chunk if that is small, with those that follow on it.
func (b *block) cover(streams []stream) {
	run := streams[0].chunk.Range()
	if b.holds(run.Offset, run.Length) || b.input.IsRemote() || b.input.InMemory {
		return
	}
	run.Length = 0
	for i := range streams {
		t := &streams[i]
		at := t.chunk.Range()
		if at.Offset != run.Offset+run.Length || at.Length > smallChunk || len(t.chunk.Locations) > 1 || t.shelf != nil {
			break
		}
		run.Length += at.Length
	}
	if run.Length == 0 {
		return
	}
	b.release()
	b.offset, b.data = run.Offset, recycle.Scratch.Allocate(int(run.Length))
	n, err := b.input.ReadAt(b.data, b.offset)
	if n < len(b.data) || !errors.Is(err, io.EOF) {
		b.err = err
	}
	if n < len(b.data) && err == nil {
		b.err = io.ErrUnexpectedEOF
	}
}

func (b *block) holds(offset, length int64) bool {
	return offset >= b.offset && length <= int64(len(b.data))-(offset-b.offset)
}

func (b *block) ReadAt(p []byte, offset int64) (int, error) {
	switch {
	case !b.holds(offset, int64(len(p))):
		return b.input.ReadAt(p, offset)
	case b.err != nil:
		return 0, b.err
	}
	return copy(p, b.data[offset-b.offset:]), nil
}

func (b *block) release() {
	recycle.Scratch.Free(b.data)
	b.data, b.err = nil, nil
}
