package scan

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
)

// A Scan carries out a Plan. It serves one goroutine, and must be closed.
type Scan struct {
	Plan
	ctx     context.Context
	cancel  context.CancelFunc
	account *budget.Account
	owed    int64 // rows that the limit has yet to see delivered

	queue      *budget.Queue     // its lock guards the rest
	prefetcher *fetch.Prefetcher // nil until a file is remote
	files      []*openFile       // oldest first
	parts      []*part           // oldest first
	opened     int               // files, ever
	admitted   int64             // parts, ever
	group      *rowGroup         // whose rows are being cut into parts
	skip, left int64             // what remains of the offset and the limit, after the trimmed parts
	held       int64             // bytes in pieces that wait, or in all of them if Whole

	consuming bool // the caller is inside Next
	suspended bool // no part may advance until the caller says so
	closed    bool
}

// A Batch is the same rows of each column.
type Batch struct {
	Fragment, RowGroup int
	*Projection
	Rows   int64
	Pieces []*assemble.Piece

	name func(error) error
}

// Place names the batch's file and row group in an error.
func (b *Batch) Place(err error) error { return b.name(fault.At(err, "row group %d", b.RowGroup)) }

// Slice returns a new batch of the rows from from up to to.
func (b *Batch) Slice(mem memory.Allocator, from, to int64) *Batch {
	some := *b
	some.Rows, some.Pieces = to-from, make([]*assemble.Piece, len(b.Pieces))
	for i, piece := range b.Pieces {
		some.Pieces[i] = piece.Slice(mem, int(from), int(to))
	}
	return &some
}

// Release frees the pieces.
func (b *Batch) Release() {
	for _, piece := range b.Pieces {
		piece.Release()
	}
}

// New returns a scan, which starts work at the first call of Next.
func New(ctx context.Context, plan Plan) *Scan {
	s := &Scan{Plan: plan, owed: plan.Limit, skip: plan.Offset, left: plan.Limit}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.account = plan.Budget.Open(s.ctx, plan.Threads)
	s.Threads = s.account.Threads()
	s.queue = s.account.NewQueue(s.Threads, s.mayRun)
	return s
}

// mayRun holds work to the read-ahead and the budget, but never that for the next batch.
func (s *Scan) mayRun(j *budget.Job) bool {
	if s.Whole || j.Major == beforeParts || j.Major == s.parts[0].place && j.Minor <= s.parts[0].taken {
		return true
	}
	_, inHand := s.queue.Running()
	return s.held+inHand < int64(s.ReadAhead) && s.account.HasRoom(j.Bytes)
}

// hold counts the bytes of pieces. Those of a table are the caller's, not the budget's.
func (s *Scan) hold(bytes int64) {
	s.held += bytes
	if !s.Whole {
		s.account.Charge(bytes)
	}
}

// Next returns the next batch, which the caller releases, or nil after the last.
// After an error, or a panic of the allocator or the file, the scan can only be closed.
func (s *Scan) Next() (*Batch, error) {
	if s.owed == 0 {
		return nil, nil
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	s.queue.Lock()
	defer s.queue.Unlock()
	s.resume()
	defer s.pause()

	p, err := s.awaitPart()
	if p == nil || err != nil {
		return nil, err
	}
	if err := s.awaitPieces(p); err != nil {
		return nil, p.file.Place(err)
	}
	var batch *Batch
	s.queue.Unlocked(func() { batch = s.cut(p) })
	s.owed -= batch.Rows
	p.taken += batch.Rows
	if s.Whole {
		s.hold(int64(p.AddedBytes * float64(batch.Rows)))
	}
	s.retire()
	s.queue.Wake()
	return batch, nil
}

func (s *Scan) resume() {
	s.consuming, s.suspended = true, false
	s.account.Resume()
}

func (s *Scan) pause() {
	s.consuming = false
	s.account.Pause(s.shed)
}

// awaitPart returns the oldest part that has rows left, once it has started.
func (s *Scan) awaitPart() (*part, error) {
	s.queue.Await(func() bool {
		s.retire()
		if len(s.parts) > 0 {
			return s.parts[0].stage >= opened
		}
		return len(s.files) == 0 || s.files[0].ready && s.files[0].err != nil
	})
	if len(s.parts) == 0 && len(s.files) == 0 {
		return nil, nil
	}
	if len(s.parts) == 0 {
		return nil, s.files[0].err
	}
	p := s.parts[0]
	err := p.err
	if err == nil && p.stage == opened {
		err = s.reserveAndStart(p)
	}
	return p, p.file.Place(err)
}

func (s *Scan) reserveAndStart(p *part) (err error) {
	s.suspended = true
	s.queue.Unlocked(func() { err = s.account.Reserve(p.expected) })
	if err == nil {
		s.suspended = false
		s.start(p)
		s.advance()
	}
	return err
}

// awaitPieces gives each of a part's columns some rows at hand.
func (s *Scan) awaitPieces(p *part) error {
	for i := range p.outputs {
		out := &p.outputs[i]
		if out.piece != nil {
			continue
		}
		s.queue.Await(out.isReady)
		if err := out.pull(); err != nil {
			return err
		}
		if !s.Whole {
			s.hold(-int64(out.piece.Bytes))
		}
	}
	return s.CheckTableSize(s.held)
}

// cut takes the rows that every column has at hand.
func (s *Scan) cut(p *part) *Batch {
	b := &Batch{
		Fragment: p.file.index, RowGroup: p.Index, Projection: p.Projection, name: p.file.Place,
		Rows: min(p.count-p.taken, p.batchRows), Pieces: make([]*assemble.Piece, 0, len(p.outputs)+1),
	}
	for i := range p.outputs {
		b.Rows = min(b.Rows, int64(p.outputs[i].rows()))
	}
	for i := range p.outputs {
		b.Pieces = append(b.Pieces, p.outputs[i].take(s.Mem, int(b.Rows)))
	}
	if s.RowIndex {
		b.Pieces = append(b.Pieces, p.rowNumbers(s.Mem, int(b.Rows)))
	}
	return b
}

func (p *part) rowNumbers(mem memory.Allocator, n int) *assemble.Piece {
	numbers := memory.NewResizableBuffer(mem)
	defer numbers.Release()
	numbers.Resize(n * arrow.Int64SizeBytes)
	p.numbered.Fill(cast.Slice[int64](numbers.Bytes()), p.FirstRow)
	return &assemble.Piece{Rows: n, Values: array.NewData(arrow.PrimitiveTypes.Int64, n, []*memory.Buffer{nil, numbers}, nil, 0, 0)}
}

// Close stops the work and frees what was not delivered. It must be called once.
func (s *Scan) Close() {
	defer s.account.Close()
	s.cancel()
	s.queue.Lock()
	s.closed = true
	s.queue.Unlock()
	s.queue.Stop()
	if s.prefetcher != nil {
		s.prefetcher.Close()
	}
	for _, p := range s.parts {
		s.release(p)
	}
	if s.group != nil {
		s.group.release()
	}
	for _, f := range s.files {
		s.closeFile(f)
	}
}
