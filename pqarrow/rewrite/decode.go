package rewrite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/thriftlite/format"
)

// At most so many levels, and about so many bytes, are decoded at a time.
const windowLevels, windowBytes = 4096, 1 << 20

// levels are some of a leaf's, with their values as PLAIN, but for a byte to each boolean.
// They never become Arrow, so a chunk keeps its physical type and its nesting.
type levels struct {
	rep, def     []uint8
	plain        []byte
	rows, values int

	defined, booleans []byte
}

// piece returns them as the encoder takes them, until they next change.
func (l *levels) piece(leaf *format.Node) *shred.Piece {
	p := &shred.Piece{Rows: l.rows, Levels: len(l.def), Values: l.values, Plain: l.plain}
	if leaf.MaxRep > 0 {
		p.Rep = l.rep
	}
	switch {
	case l.values == len(l.def):
	case leaf.MaxDef == 1:
		p.Defined = pack(&l.defined, l.def)
	default:
		p.Def = l.def
	}
	if leaf.Type.Value == format.Boolean {
		p.Plain = pack(&l.booleans, l.plain)
	}
	p.Size = len(p.Plain)
	return p
}

func pack(bits *[]byte, values []uint8) []byte {
	*bits = resize(*bits, bitmap.Size(len(values)))
	bitmap.AtLeast(*bits, values, 1)
	return *bits
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

var readers = sync.Pool{New: func() any { return new(pages.Reader) }}

func newReader(s *source) *pages.Reader {
	r := readers.Get().(*pages.Reader)
	r.Reset(s.bytes, s.Chunk)
	return r
}

func releaseReader(r *pages.Reader) {
	r.Reset(nil, nil)
	readers.Put(r)
}

// A decoder gives a chunk's levels and values as they would be in a file of ours.
type decoder struct {
	ctx    context.Context
	source *source
	node   *schema.Node
	page   *pages.Page
	window levels
	rows   int64 // begun so far

	dictionary []byte        // as PLAIN
	entries    []vector.Span // in dictionary, each with any length before it
	longest    int
	used       []bool // by entry

	wasPadded bool
	values    valueDecoders
}

func newDecoder(ctx context.Context, o *output) *decoder {
	return &decoder{ctx: ctx, source: o.source, node: o.source.in.leaves[o.from]}
}

// eachPage visits the data pages that have values.
func (d *decoder) eachPage(visit func() error) (err error) {
	r := newReader(d.source)
	defer releaseReader(r)
	for err == nil {
		if d.page, err = r.Next(); err == nil {
			err = r.Load()
		}
		switch {
		case err != nil:
		case d.page.IsDictionary():
			err = fault.At(d.readDictionary(), "dictionary page")
		case d.page.NumValues > 0:
			err = fault.At(visit(), "page %d", d.page.Ordinal)
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case d.rows != d.source.Rows:
		return fault.Format("the chunk has %d rows, but its row group has %d", d.rows, d.source.Rows)
	}
	return nil
}

func (d *decoder) readDictionary() (err error) {
	if d.page.Encoding != format.Plain && d.page.Encoding != format.PlainDictionary {
		return fault.Unsupported("a dictionary in the encoding %s is not supported", d.page.Encoding)
	}
	next, err := d.startValues(format.Plain)
	for left := d.page.NumValues; left > 0 && err == nil; left -= windowLevels {
		d.dictionary, err = next.appendPlain(d.dictionary, min(left, windowLevels))
	}
	if err != nil {
		return err
	}
	for at := 0; at < len(d.dictionary); {
		size := valueSize(d.source.Leaf, d.dictionary[at:])
		d.entries = append(d.entries, vector.Span{Start: uint32(at), Len: uint32(size)})
		d.longest, at = max(d.longest, size), at+size
	}
	d.used = make([]bool, len(d.entries))
	return nil
}

// valueSize returns the bytes of the first of some values, with any length before it.
func valueSize(leaf *format.Node, plain []byte) int {
	if leaf.Type.Value == format.ByteArray {
		return lengthSize + int(binary.LittleEndian.Uint32(plain))
	}
	return max(leaf.Width(), 1)
}

// eachWindow visits the levels of the current page.
func (d *decoder) eachWindow(visit func(w *levels, isFirst bool) error) error {
	page, leaf, w := d.page, d.source.Leaf, &d.window
	next, err := d.startValues(page.Encoding)
	if err != nil {
		return err
	}
	var reps, defs encoding.LevelDecoder
	reps.Reset(page.Rep, page.RepEncoding, leaf.MaxRep)
	defs.Reset(page.Def, page.DefEncoding, leaf.MaxDef)
	for done := 0; done < page.NumValues; {
		n := next.fit(min(page.NumValues-done, windowLevels))
		w.rep, w.def = resize(w.rep, n), resize(w.def, n)
		if err := errors.Join(decodeLevels(&reps, w.rep, leaf.MaxRep), decodeLevels(&defs, w.def, leaf.MaxDef), d.ctx.Err()); err != nil {
			return err
		}
		if d.rows == 0 && w.rep[0] != 0 {
			return fault.Format("the chunk does not begin with a row")
		}
		w.rows, w.values = bytes.Count(w.rep, []byte{0}), bytes.Count(w.def, []byte{leaf.MaxDef})
		if w.plain, err = next.appendPlain(w.plain[:0], w.values); err != nil {
			return err
		}
		if err := d.undoQuirks(w); err != nil {
			return err
		}
		if err := visit(w, done == 0); err != nil {
			return err
		}
		d.rows, done = d.rows+int64(w.rows), done+n
	}
	return nil
}

func decodeLevels(from *encoding.LevelDecoder, dst []uint8, highest uint8) error {
	if highest == 0 {
		clear(dst)
		return nil
	}
	return from.Decode(dst)
}
