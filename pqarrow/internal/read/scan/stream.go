package scan

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
)

// A stream decodes a run of a part's selected rows, of one column. Its Job is
// its next piece.
type stream struct {
	budget.Job
	next, end int64
	reader    *assemble.Reader // held only from the first piece to the last
	pageBytes int64            // that the reader was last found to hold

	ready []*assemble.Piece
	err   error // comes after the ready pieces
}

func (s *Scan) newStream(p *part, chunk *assemble.SharedChunk, from, to int64, pieceBytes int) *stream {
	t := &stream{Job: budget.Job{Major: p.place}, next: from, end: to}
	var piece *assemble.Piece
	var err error
	t.Work = func() {
		if t.reader == nil {
			t.reader = assemble.NewReader(chunk, p.selection.Slice(from, to-from))
		}
		// Pieces end on one grid, so that those of all columns line up.
		n := min(t.end-t.next, p.batchRows-t.next%p.batchRows)
		if piece, err = nil, s.ctx.Err(); err == nil {
			piece, err = t.reader.Read(int(n), assemble.PieceBytes{Soft: pieceBytes, Hard: s.Memory})
		}
	}
	t.Done = func() { s.deliver(p, t, piece, err) }
	if !s.Whole {
		t.Minor = from
	}
	return t
}

// deliver takes the result of a stream's job, and queues the next.
func (s *Scan) deliver(p *part, t *stream, piece *assemble.Piece, err error) {
	t.err = err
	if err == nil {
		t.ready, t.next, t.Bytes = append(t.ready, piece), t.next+int64(piece.Rows), int64(piece.Bytes)
		s.hold(t.Bytes)
		t.err = s.checkTableSize()
	}
	if t.err != nil || t.next == t.end {
		t.closeReader()
		return
	}
	s.countPages(p, t)
	if !s.Whole {
		t.Minor = t.next
	}
	s.queue.Add(&t.Job)
}

// countPages charges what a part's readers hold beyond what the footer led one to expect.
func (s *Scan) countPages(p *part, t *stream) {
	grown := t.reader.HeldBytes() - t.pageBytes
	if grown <= 0 {
		return
	}
	t.pageBytes += grown
	p.found += grown
	if p.found > p.expected {
		s.charge(p, p.found-p.expected)
		p.expected = p.found
	}
}

func (t *stream) closeReader() {
	if t.reader != nil {
		t.reader.Close()
		t.reader = nil
	}
}

// A columnOutput is the streams of one column in a part, in order.
type columnOutput struct {
	pieceCursor
	streams []*stream
}

func (o *columnOutput) isReady() bool { return len(o.streams[0].ready) > 0 || o.streams[0].err != nil }

// pull puts the next piece at hand.
func (o *columnOutput) pull() error {
	t := o.streams[0]
	if len(t.ready) == 0 {
		return t.err
	}
	o.piece, t.ready[0], t.ready = t.ready[0], nil, t.ready[1:]
	if len(t.ready) == 0 && t.next == t.end {
		o.streams = o.streams[1:]
	}
	return nil
}

func (o *columnOutput) release() {
	o.pieceCursor.release()
	for _, t := range o.streams {
		t.closeReader()
		for _, piece := range t.ready {
			piece.Release()
		}
	}
}

// A pieceCursor hands out a piece's rows, in case another column's piece was shorter.
type pieceCursor struct {
	piece *assemble.Piece // nil once used up
	used  int
}

func (c *pieceCursor) rows() int { return c.piece.Rows - c.used }

// take returns the next n rows, which the caller releases.
func (c *pieceCursor) take(mem memory.Allocator, n int) (taken *assemble.Piece) {
	if n == c.piece.Rows {
		taken, c.piece = c.piece, nil
		return taken
	}
	taken = c.piece.Slice(mem, c.used, c.used+n)
	c.used += n
	if c.rows() == 0 {
		c.release()
	}
	return taken
}

func (c *pieceCursor) release() {
	if c.piece != nil {
		c.piece.Release()
	}
	*c = pieceCursor{}
}
