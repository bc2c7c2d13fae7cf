package pages

import (
	"errors"
	"fmt"
	"io"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite"
	"github.com/chevron/chevron/thriftlite/format"
)

const (
	// lookahead is read for a header of unknown size, and along with the body before it.
	lookahead = 4 << 10
	// copyAhead is read along with a page that is copied, as those after it will be too.
	copyAhead = 256 << 10
	// smallDictionary is the largest dictionary page that is read with its header.
	smallDictionary = 64 << 10
	// keptBuffer is the largest buffer that outlives its chunk.
	keptBuffer = 64 << 20
)

// A Reader walks a chunk's pages. The zero value is ready for [Reader.Reset],
// and keeps its buffers from chunk to chunk. It is not safe for concurrent use.
type Reader struct {
	walk
	window    window
	thrift    thriftlite.Reader
	header    []byte // a decrypted header
	decrypted []byte
	inflated  []byte
}

// walk is a Reader's place in its chunk.
type walk struct {
	chunk     *Chunk
	offset    int64 // of the next header
	ordinal   int   // of the next data page
	values    int64 // in the data pages passed
	started   bool  // a dictionary or data page has been passed
	copying   bool  // a page has been copied
	locations []format.PageLocation
	err       error

	page    Page
	current bool // page is valid
	loaded  bool
	needed  int // of the page's levels, or 0 for all
	uses    buffers
}

// Reset starts on a chunk, whose bytes src holds. Reset(nil, nil) lets go of both.
func (r *Reader) Reset(src io.ReaderAt, chunk *Chunk) {
	r.walk = walk{chunk: chunk}
	if chunk != nil {
		r.offset = chunk.start
	}
	r.window.reset(src)
	r.decrypted, r.inflated = reusable(r.decrypted), reusable(r.inflated)
	r.thrift.Reset(nil)
}

func reusable(buffer []byte) []byte {
	if cap(buffer) > keptBuffer {
		return nil
	}
	return buffer[:0]
}

// SeekPage makes data page i the next, given the locations from [Chunk.Locate].
// From then on [Reader.Next] fetches each page whole, in one read of exactly
// its bytes. An i of len(locations) is the chunk's end.
func (r *Reader) SeekPage(locations []format.PageLocation, i int) {
	r.locations, r.ordinal, r.started, r.current = locations, i, true, false
	if r.err == nil && (locations == nil || i < 0 || i > len(locations)) {
		r.err = fmt.Errorf("no page %d among %d located pages", i, len(locations))
	}
}

// Next reads the header of the next dictionary or data page, and returns io.EOF
// after the last. The body is passed over unless [Reader.Load] is called. Any
// other error sticks until the next Reset.
func (r *Reader) Next() (*Page, error) {
	r.current, r.loaded = false, false
	if r.err != nil {
		return nil, r.err
	}
	if r.chunk == nil {
		return nil, io.EOF
	}
	var err error
	if r.locations != nil {
		r.current, err = r.nextLocated()
	} else {
		r.current, err = r.nextInChunk()
	}
	if err != nil {
		r.current, r.err = false, r.page.place(r.chunk, err)
		return nil, r.err
	}
	if !r.current {
		return nil, io.EOF
	}
	r.started = true
	if r.page.isData() {
		r.ordinal++
		r.values += int64(r.page.NumValues)
	}
	return &r.page, nil
}

func (r *Reader) nextInChunk() (found bool, err error) {
	c := r.chunk
	for {
		r.page = Page{Offset: r.offset, Ordinal: r.ordinal}
		complete := r.values >= c.values()
		if complete && r.offset >= c.Range().end() {
			return false, nil
		}
		if r.offset >= c.limit() {
			return false, fault.Format("the chunk ends after %d of its %d values", r.values, c.values())
		}
		if err := r.readHeader(r.headerGuess(), c.limit()); err != nil {
			if complete && errors.Is(err, ErrFormat) {
				return false, nil // the chunk's size takes in bytes that are no page
			}
			return false, err
		}
		r.offset = r.page.end()
		if r.page.IsDictionary() && r.started {
			return false, fault.Format("it is not the chunk's first page")
		}
		if r.page.IsDictionary() || r.page.isData() {
			return true, nil
		}
	}
}

// headerGuess returns how far to read for the next header. A dictionary is read
// no further than its end, as the caller may want none of the page after it.
func (r *Reader) headerGuess() int64 {
	if d := r.chunk.DictionaryRange(); d.Offset == r.offset && d.Length <= smallDictionary {
		return d.end()
	}
	return min(r.offset+lookahead, r.chunk.limit())
}

func (r *Reader) nextLocated() (found bool, err error) {
	if r.ordinal >= len(r.locations) {
		return false, nil
	}
	c, at := r.chunk, r.locations[r.ordinal]
	r.page = Page{Offset: at.Offset, Ordinal: r.ordinal}
	size := int64(at.CompressedPageSize)
	if at.Offset < c.start || size <= 0 || at.Offset > c.limit()-size {
		return false, fault.Format("its location, %d bytes at offset %d, is outside the chunk", size, at.Offset)
	}
	if err := c.checkStored("page", size); err != nil {
		return false, err
	}
	if _, err := r.window.cover(at.Offset, at.Offset+size, 0); err != nil {
		return false, err
	}
	if err := r.readHeader(at.Offset+size, at.Offset+size); err != nil {
		return false, err
	}
	return true, r.checkLocated(at)
}

func (r *Reader) checkLocated(at format.PageLocation) error {
	p := &r.page
	if !p.isData() || p.Size != int(at.CompressedPageSize) {
		return fault.Format("the offset index promises a data page of %d bytes, but there is a %s of %d",
			at.CompressedPageSize, p.Header.Type, p.Size)
	}
	next := r.chunk.Rows
	if r.ordinal+1 < len(r.locations) {
		next = r.locations[r.ordinal+1].FirstRowIndex
	}
	// Only its levels say for certain how many rows a repeated leaf's page has.
	if rows := next - at.FirstRowIndex; r.chunk.Leaf.MaxRep == 0 && rows != int64(p.NumValues) {
		return fault.Format("the offset index promises %d rows, but the page has %d", rows, p.NumValues)
	}
	return nil
}

// readHeader fills the page from its header. It reads up to guess at first, and
// the whole page must lie before limit.
func (r *Reader) readHeader(guess, limit int64) (err error) {
	p := &r.page
	var size int
	if r.chunk.cipher != nil {
		size, err = r.decryptHeader(guess, limit)
	} else {
		size, err = r.decodeHeader(guess, limit)
	}
	if err != nil {
		return err
	}
	if err := p.describe(); err != nil {
		return err
	}
	if left := limit - p.Offset - int64(size); int64(p.Header.CompressedPageSize) > left {
		return fault.Format("the header claims %d bytes, but only %d are left for it", p.Header.CompressedPageSize, left)
	}
	p.Size = size + int(p.Header.CompressedPageSize)
	return nil
}

// decodeHeader returns the header's size. Statistics can make it any size, so
// it reads more for as long as the header is cut short.
func (r *Reader) decodeHeader(guess, limit int64) (int, error) {
	p := &r.page
	for need := p.Offset + 1; ; {
		data, err := r.window.cover(p.Offset, need, guess)
		if err != nil {
			return 0, err
		}
		data = data[:min(int64(len(data)), limit-p.Offset)]
		if err = r.parseHeader(data); err == nil {
			return r.thrift.Offset(), nil
		}
		have := int64(len(data))
		if !errors.Is(err, io.ErrUnexpectedEOF) || p.Offset+have == limit {
			return 0, fault.Format("damaged header: %w", err)
		}
		if err := r.chunk.checkStored("page's header", have); err != nil {
			return 0, err
		}
		need = min(p.Offset+max(4*have, lookahead), limit)
	}
}

func (r *Reader) parseHeader(data []byte) error {
	r.page.Header = format.PageHeader{}
	r.thrift.Reset(data)
	r.page.Header.Read(&r.thrift)
	if r.thrift.Err() != nil {
		r.page.Header = format.PageHeader{}
	}
	return r.thrift.Err()
}
