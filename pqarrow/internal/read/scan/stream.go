package scan

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
)

// A stream decodes a run of a part's selected rows, of one column, a piece at a time.
type stream struct {
	chunk      *assemble.SharedChunk
	shelf      *assemble.Shelf
	next, end  int64
	pieceBytes int

	// A job has these to itself.
	reader    *assemble.Reader // held only from the first piece to the last
	piece     *assemble.Piece
	failure   error
	pageBytes int64 // that the reader was last found to hold

	ready []*assemble.Piece
	room  [1]*assemble.Piece // for the first of them, as many streams have no more
	err   error              // comes after the ready pieces
}

func (t *stream) isOver() bool { return t.err != nil || t.next == t.end }

// A task's Job decodes the next piece of each of its streams. It has several only if they
// are so small that a job for each would cost more than their work.
type task struct {
	budget.Job
	streams []stream
	block   block
}

func (s *Scan) newTask(p *part, streams []stream) *task {
	k := &task{Job: budget.Job{Major: p.place}, streams: streams, block: block{input: &p.file.Input}}
	k.Work = func() {
		defer k.block.release()
		for i := range k.streams {
			if !k.streams[i].isOver() {
				s.decode(p, k, i)
			}
		}
		if err := k.block.check(); err != nil {
			k.fail(err)
		}
	}
	k.Done = func() { s.deliver(p, k) }
	if !s.Whole {
		k.Minor = streams[0].next
	}
	return k
}

// fail replaces what the job has made by an error.
func (k *task) fail(err error) {
	for i := range k.streams {
		t := &k.streams[i]
		if t.piece != nil {
			t.piece.Release()
		}
		t.piece, t.failure = nil, t.chunk.Place(err)
	}
}

func (s *Scan) decode(p *part, k *task, i int) {
	t := &k.streams[i]
	t.failure = s.ctx.Err()
	if t.failure != nil {
		return
	}
	k.block.turnTo(t.chunk)
	if t.reader == nil {
		k.block.cover(k.streams[i:])
		selection := p.selection
		if t.end-t.next < p.count {
			selection = selection.Slice(t.next, t.end-t.next)
		}
		t.reader = assemble.NewReader(t.chunk, &k.block, selection)
		t.reader.TakeFrom(t.shelf)
	}
	// Pieces end on one grid, so that those of all columns line up.
	n := min(t.end-t.next, p.batchRows-t.next%p.batchRows)
	t.piece, t.failure = t.reader.Read(int(n), assemble.PieceBytes{Soft: t.pieceBytes, Hard: s.Memory})
	if t.failure != nil || t.next+int64(t.piece.Rows) == t.end {
		t.closeReader()
	}
}

// deliver takes the results of a task's job, and queues the next.
func (s *Scan) deliver(p *part, k *task) {
	behind, bytes := p.count, int64(0)
	for i := range k.streams {
		t := &k.streams[i]
		if t.isOver() {
			continue
		}
		t.err = t.failure
		if piece := t.piece; piece != nil {
			if t.ready == nil {
				t.ready = t.room[:0]
			}
			t.piece, t.ready, t.next = nil, append(t.ready, piece), t.next+int64(piece.Rows)
			bytes += int64(piece.Bytes)
			t.err = s.CheckTableSize(s.held + bytes)
		}
		if !t.isOver() {
			s.countPages(p, t)
			behind = min(behind, t.next)
		}
	}
	s.hold(bytes)
	if behind == p.count {
		return
	}
	k.Bytes = bytes
	if !s.Whole {
		k.Minor = behind
	}
	s.queue.Add(&k.Job)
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

func (t *stream) release() {
	t.closeReader()
	if t.piece != nil { // its job ended in a panic
		t.piece.Release()
	}
	for _, piece := range t.ready {
		piece.Release()
	}
}

// A columnOutput is the streams of one column in a part, in order.
type columnOutput struct {
	pieceCursor
	streams []stream
}

func (o *columnOutput) isReady() bool { return len(o.streams[0].ready) > 0 || o.streams[0].err != nil }

// pull puts the next piece at hand.
func (o *columnOutput) pull() error {
	t := &o.streams[0]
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
	for i := range o.streams {
		o.streams[i].release()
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
