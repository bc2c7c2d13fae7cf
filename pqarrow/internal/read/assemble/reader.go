package assemble

import (
	"io"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
)

// A Reader decodes some rows of a chunk. It serves one goroutine at a time, and
// holds its page until it is closed.
type Reader struct {
	walker
	wanted         rows.Cursor
	end            int64 // of the selection, or 0 if others may follow it
	maxRep, maxDef uint8

	values   values
	rep, def encoding.LevelDecoder
	row      int64 // the next to start
	left     int   // levels of the page that are not decoded
	ahead    *levelWindow

	pageBytes int64

	onto, from *Shelf
	shelved    bool  // the page is from the shelf
	walkedRows int64 // in the walker's pages, meanwhile
}

// PieceBytes bound the bytes in a piece.
type PieceBytes struct {
	// Soft ends a piece after the row that reaches it.
	Soft int
	// Hard is an ErrLimit.
	Hard int
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader returns a reader of the selected rows of a chunk.
func NewReader(chunk *SharedChunk, src io.ReaderAt, selection rows.Selection) *Reader {
	r := readers.Get().(*Reader)
	*r = Reader{walker: newWalker(chunk, src), wanted: selection.Cursor(), maxRep: chunk.Leaf.MaxRep, maxDef: chunk.Leaf.MaxDef}
	if len(selection) > 0 {
		r.end = selection.Last() + 1
	}
	if chunk.Column.Indexed {
		r.values = &indexedValues{chunk: chunk, src: src}
	} else {
		r.values = newValues(chunk.Column.Leaf())
	}
	if r.maxRep > 0 {
		r.ahead = takeLevelWindow()
	}
	return r
}

// Want gives a reader that was made without a selection one of rows that come after all those read.
func (r *Reader) Want(selection rows.Selection) { r.wanted = selection.Cursor() }

// KeepOn has the reader put the pages that it loads on a shelf, which may be nil.
func (r *Reader) KeepOn(s *Shelf) { r.onto = s }

// TakeFrom has the reader use the pages that are on a shelf, which may be nil.
func (r *Reader) TakeFrom(s *Shelf) { r.from = s }

// Close gives up the reader and its buffers. It must be called once.
func (r *Reader) Close() {
	pageReaders.put(r.pages)
	if r.ahead != nil {
		levelWindows.Put(r.ahead)
	}
	*r = Reader{}
	readers.Put(r)
}

// HeldBytes returns the size of the reader's page, as stored and decompressed, and of
// its chunk's dictionary.
func (r *Reader) HeldBytes() int64 { return r.pageBytes + r.chunk.dictionaryBytes.Load() }

// Read decodes the next n selected rows, or as many as the budget allows: at
// least one. After an error the reader can only be closed.
func (r *Reader) Read(n int, budget PieceBytes) (*Piece, error) {
	d := newDraft(r.chunk.Mem, n, budget.Soft)
	defer d.release()
	d.limit = budget.Hard
	d.startLayers(r.chunk.Column.Path)
	readWindow := r.readFlat
	if r.maxRep > 0 {
		readWindow = r.readRepeated
	}
	for d.rows < n && (d.rows == 0 || d.size() < d.budget) {
		if err := readWindow(d); err != nil {
			return nil, r.chunk.Place(err)
		}
	}
	if err := r.checkEnd(); err != nil {
		return nil, r.chunk.Place(err)
	}
	piece, err := d.finish(r.values)
	return piece, r.chunk.Place(err)
}

// load starts on the page at which the walker stands.
func (r *Reader) load() (err error) {
	levels := int64(r.page.NumValues)
	if r.end > 0 && r.maxRep == 0 {
		levels = min(levels, r.end-r.row)
	}
	if err = r.chunk.load(r.pages, int(levels)); err != nil {
		return err
	}
	if r.onto != nil {
		r.onto.add(r.page, r.row)
	}
	return r.start(r.pages)
}

// start begins on a loaded page.
func (r *Reader) start(owner pageOwner) (err error) {
	p := r.page
	r.left, r.pageBytes = p.NumValues, int64(p.Size)+int64(p.Header.UncompressedPageSize)
	r.rep.Reset(p.Rep, p.RepEncoding, r.maxRep)
	r.def.Reset(p.Def, p.DefEncoding, r.maxDef)
	page := valuePage{encoding: p.Encoding, data: p.Values, count: p.NumValues, continues: r.chunk.Sequential(), owner: owner, isShared: r.shelved}
	if p.Encoding.IsDictionary() {
		page.dictionary, err = r.chunk.needDictionary(r.src)
		if err != nil {
			return err
		}
	}
	return r.place(r.values.start(page))
}

// checkEnd makes sure that nothing follows the row group's last row.
func (r *Reader) checkEnd() (err error) {
	if r.row < r.chunk.Rows {
		return nil
	}
	more := r.left > 0 || r.ahead != nil && len(r.ahead.rep) > 0
	if !more && !r.shelved {
		more, err = r.next()
	}
	if more {
		return fault.Format("the chunk has more rows than its row group's %d", r.chunk.Rows)
	}
	return err
}

func (r *Reader) errShort() error {
	return fault.Format("the chunk ends after %d of its row group's %d rows", r.row, r.chunk.Rows)
}

// levels are a window of levels, of which the set bits of keep are wanted.
type levels struct {
	n, values int
	rep, def  []uint8 // def is nil if present says it all
	keep      []byte  // nil for all
}

// add adds a window to the draft, whose scratch marks the levels that have a value.
func (r *Reader) add(d *draft, l levels) error {
	present := d.present[:]
	w := window{span: l.values, values: l.values}
	if l.keep != nil {
		w.picks = l.picks(d, w.span)
		w.values = len(w.picks)
		l, present = l.kept(d, w), d.slotMask[:]
	}
	leaf := &d.layers[len(d.layers)-1]
	if l.def == nil {
		d.addBits(present, l.n)
	} else if err := d.addLevels(l.rep, l.def, r.maxRep, w.values == l.n); err != nil {
		return r.place(err)
	}
	w.slots, w.valid, w.from = leaf.slots-d.slots, leaf.valid, d.slots
	if err := d.read(r.values, w); err != nil {
		return r.place(err)
	}
	if size := d.size(); size > d.limit {
		return fault.Limit("a batch takes %d bytes, more than %v (%d)", size, fault.Option("Limits.ReadMemory"), d.limit)
	}
	return nil
}

// picks returns which of the levels' values are wanted.
func (l levels) picks(d *draft, values int) []uint32 {
	wanted := l.keep
	if values < l.n {
		wanted = d.tmp[:]
		bitmap.Extract(wanted, 0, l.keep, 0, d.present[:], 0, l.n)
	}
	return cast.Slice[uint32](cast.Bytes(bitmap.Positions(d.positions[:0], wanted, 0, values)))
}

// kept returns only the wanted levels. Without def, their bits go to slotMask.
func (l levels) kept(d *draft, w window) (kept levels) {
	if l.def == nil && w.span == l.n {
		bitmap.Fill(d.slotMask[:], 0, w.values, true)
		return levels{n: w.values}
	}
	if l.def == nil {
		return levels{n: bitmap.Extract(d.slotMask[:], 0, d.present[:], 0, l.keep, 0, l.n)}
	}
	kept.n = vector.Compact(d.keptDef[:], l.def, l.keep, 0, 1)
	kept.def = d.keptDef[:kept.n]
	if l.rep != nil {
		kept.rep = d.keptRep[:vector.Compact(d.keptRep[:], l.rep, l.keep, 0, 1)]
	}
	return kept
}
