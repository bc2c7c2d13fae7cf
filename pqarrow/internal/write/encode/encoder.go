package encode

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

// An encoder builds one chunk, on one goroutine at a time.
type encoder struct {
	column  *Column
	chunk   *chunkBuilder
	indexer *indexer     // nil while there is no dictionary, and once it is written
	page    *pageBuilder // the one being filled
	sealing []*sealing   // in order
	// unnumbered are the pages that wait until it is known which entries the chunk uses.
	unnumbered       []*pageBuilder
	unnumberedMemory int64

	// The last piece's rows and size, by which the next is cut to fit.
	lastRows, lastSize int
}

func newEncoder(c *Column) (*encoder, error) {
	k, err := newChunk(c)
	e := &encoder{column: c, chunk: k, page: newPage(c, &k.out)}
	if c.Dictionary != Never {
		e.indexer = newIndexer(c)
	}
	return e, err
}

// write adds n rows of a top-level array.
func (e *encoder) write(w *worker, data arrow.ArrayData, from, n int) error {
	if e.indexer != nil {
		if err := e.indexer.adopt(w, e.column.Column.Dictionary(data)); err != nil {
			return err
		}
	}
	for end := from + n; from < end; {
		if err := w.stopped(); err != nil {
			return err
		}
		if e.isFull() {
			if err := e.endPage(w, false); err != nil {
				return err
			}
		}
		piece, err := w.shredder.Shred(e.request(data, from, end))
		if err != nil {
			return err
		}
		if from, err = e.add(w, piece, from); err != nil {
			return err
		}
	}
	return nil
}

// request asks for as many rows as are likely to fill the page.
func (e *encoder) request(data arrow.ArrayData, from, end int) shred.Request {
	c := e.column
	r := shred.Request{
		Column: c.Column, Data: data, From: from, Indices: e.indexer != nil, Spans: e.indexer != nil && e.indexer.dictionary.n > 0,
		Rows: min(end-from, c.PageRows-e.page.rows), Bytes: c.PageBytes - e.page.size,
	}
	if e.lastSize > 0 {
		likely := int64(r.Bytes-r.Bytes/16) * int64(e.lastRows) / int64(e.lastSize)
		r.Rows = int(max(1, min(likely, int64(r.Rows))))
	}
	return r
}

// add puts a piece in the page, and returns the row after it.
func (e *encoder) add(w *worker, piece *shred.Piece, from int) (int, error) {
	p := e.page
	e.lastRows, e.lastSize = piece.Rows, max(piece.Size, piece.Levels)
	if p.rows > 0 && p.size+e.lastSize > e.column.PageBytes {
		// A large row starts a page. It is shredded again, as that may end the dictionary.
		return from, e.endPage(w, false)
	}
	if e.indexer != nil && e.indexer.losesAtOnce(piece) {
		if err := e.endDictionary(); err != nil {
			return from, err
		}
	}
	p.size += e.lastSize
	// Values that fill a page by themselves are sealed from where they lie.
	whole := e.indexer == nil && p.rows == 0 && (piece.Rows == e.column.PageRows || e.isFull())
	if e.indexer == nil {
		p.addPlain(piece, whole)
	} else if err := e.indexer.add(w, p, piece); err != nil {
		return from, err
	}
	p.addLevels(piece)
	if whole {
		return from + piece.Rows, e.endPage(w, false)
	}
	return from + piece.Rows, nil
}

func (e *encoder) isFull() bool {
	c := e.column
	return e.page.rows >= c.PageRows || e.page.size >= c.PageBytes-c.PageBytes/8
}

// endPage has the page sealed, and starts another.
func (e *encoder) endPage(w *worker, last bool) error {
	p := e.page
	if e.indexer != nil && !e.indexer.endPage(p, last) {
		if err := e.endDictionary(); err != nil {
			return err
		}
	}
	p.join()
	e.page = newPage(e.column, &e.chunk.out)
	if p.indexed && e.column.DropUnused {
		e.unnumbered = append(e.unnumbered, p)
		e.unnumberedMemory += p.memory()
		return nil
	}
	return e.seal(w, p)
}

func (e *encoder) seal(w *worker, p *pageBuilder) error {
	s := newSealing(p)
	e.sealing = append(e.sealing, s)
	if !w.call.offer(s) {
		s.try()
	}
	err := e.collect(w.backlog())
	if err == nil && e.indexer == nil { // a dictionary must go first
		w.writeEarly(e.chunk)
	}
	return err
}

// collect passes sealed pages on to the chunk, and waits until at most so many are left.
func (e *encoder) collect(most int) error {
	for len(e.sealing) > most || len(e.sealing) > 0 && e.sealing[0].isDone() {
		for i := 0; i < len(e.sealing) && !e.sealing[0].isDone(); i++ {
			e.sealing[i].try()
		}
		<-e.sealing[0].done
		p := e.sealing[0].page
		e.sealing = e.sealing[:copy(e.sealing, e.sealing[1:])]
		err := e.chunk.add(p)
		p.release()
		if err != nil {
			return err
		}
	}
	return nil
}

// endDictionary writes the dictionary, if a page refers to it.
func (e *encoder) endDictionary() (err error) {
	if e.indexer.pages > 0 {
		err = e.chunk.addDictionary(&e.indexer.dictionary)
	}
	e.indexer.release()
	e.indexer = nil
	return err
}

// finish completes the chunk.
func (e *encoder) finish(w *worker) error {
	if e.page.rows > 0 {
		if err := e.endPage(w, true); err != nil {
			return err
		}
	}
	if e.indexer != nil && e.column.Statistics {
		e.chunk.distinct = e.indexer.countDistinct()
	}
	if e.unnumbered != nil {
		e.indexer.dropUnused(e.unnumbered)
	}
	for _, p := range e.unnumbered {
		if err := e.seal(w, p); err != nil {
			return err
		}
	}
	if e.indexer != nil {
		if err := e.endDictionary(); err != nil {
			return err
		}
	}
	if err := e.collect(0); err != nil {
		return err
	}
	e.chunk.finish()
	e.release()
	return nil
}

// size estimates the bytes of the chunk so far, counting what is not sealed as uncompressed.
func (e *encoder) size() int64 {
	size := e.chunk.out.Size() + int64(len(e.page.plain)+e.page.waiting.size)
	if e.indexer != nil {
		size += int64(e.indexer.dictionary.cost(len(e.page.indices)))
	}
	for _, p := range e.unnumbered {
		size += int64(p.size)
	}
	return size
}

// release lets go of scratch memory and of Arrow dictionaries. It can be repeated.
func (e *encoder) release() {
	if e.indexer != nil {
		e.indexer.release()
	}
	if e.page != nil {
		e.page.release()
	}
	e.indexer, e.page, e.unnumbered = nil, nil, nil
}
