package scan

import (
	"errors"
	"io"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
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

	// A lookup reads one short page of each column. Asking once whether the file has changed
	// then serves for all of them, but not for dictionaries, which other jobs go on to use.
	firstPage int64            // of the present chunk, if its check can wait; or else 0
	unchecked *fetch.LocalFile // that has been read without it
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
		in := *b.input
		if local := fetch.LocalFileOf(in.File); local != nil && b.firstPage > 0 && offset >= b.firstPage {
			in.File, b.unchecked = local.Unchecked, local
		}
		return in.ReadAt(p, offset)
	case b.err != nil:
		return 0, b.err
	}
	return copy(p, b.data[offset-b.offset:]), nil
}

// turnTo says which chunk is read next.
func (b *block) turnTo(chunk *assemble.SharedChunk) {
	b.firstPage = 0
	if len(chunk.Locations) > 0 {
		b.firstPage = chunk.Locations[0].Offset
	}
}

// check fails if the file changed before the reads that were not checked.
func (b *block) check() (err error) {
	if b.unchecked != nil {
		err, b.unchecked = b.unchecked.Check(), nil
	}
	return err
}

func (b *block) release() {
	recycle.Scratch.Free(b.data)
	b.data, b.err = nil, nil
}
