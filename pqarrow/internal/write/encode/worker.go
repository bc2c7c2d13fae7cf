package encode

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

// A worker is the scratch memory of one job of a call.
type worker struct {
	call     *call
	group    *rowGroup // nil outside a Writer
	shredder shred.Shredder
	entries  shred.Shredder // for a dictionary's entries, while a piece is in use

	missing, found []uint32 // entries of an Arrow dictionary, and what they are in the chunk's
}

var idleWorkers = sync.Pool{New: func() any { return new(worker) }}

func newWorker(c *call) *worker {
	w := idleWorkers.Get().(*worker)
	w.call = c
	return w
}

func (w *worker) release() {
	w.call, w.group = nil, nil
	w.shredder.Forget()
	w.entries.Forget()
	idleWorkers.Put(w)
}

// encode adds a group's new rows to one leaf's chunk.
func (w *worker) encode(g *rowGroup, leaf int) (err error) {
	c := w.call.columns[leaf]
	w.group = g
	defer func() {
		if err != nil {
			err = fault.At(err, "row group %d, column %q", g.ordinal, c.Leaf)
		}
	}()
	if g.encoders[leaf] == nil {
		g.encoders[leaf], err = newEncoder(c)
		if err != nil {
			return err
		}
	}
	e := g.encoders[leaf]
	for _, s := range g.segments {
		column := s.part.Columns[c.Field]
		if err := e.write(w, column.Data, column.From+s.from, s.rows); err != nil {
			return err
		}
	}
	if g.complete {
		return e.finish(w)
	}
	return e.collect(0)
}

// writeEarly hands the sink a chunk's pages so far, if it is waiting for just those. Their
// memory then serves the next pages, and one heavy column keeps the sink and the threads
// busy together. A failure sticks, and is reported when the chunk ends.
func (w *worker) writeEarly(k *chunkBuilder) {
	const worthwhile = 1 << 20
	if w.group != nil && k.out.InUse() >= worthwhile && w.call.isTurnOf(w.group, k.column.Leaf.Column) {
		w.call.account.Wait(func() { _ = w.call.out.WritePages(&k.out) })
	}
}

// errOtherJob never reaches a caller, since the other job's error came first.
var errOtherJob = errors.New("another job has failed")

// stopped reports why the job should not go on.
func (w *worker) stopped() error {
	if w.call.failed.Load() {
		return errOtherJob
	}
	return w.call.ctx.Err()
}

// A sealing is a page on its way to its chunk. Whoever comes first seals it: a spare
// thread, or the leaf's own when it cannot wait any longer.
type sealing struct {
	page  *pageBuilder
	taken atomic.Bool
	done  chan struct{}
}

func newSealing(p *pageBuilder) *sealing { return &sealing{page: p, done: make(chan struct{})} }

// try seals the page, unless another thread has begun to.
func (s *sealing) try() {
	if s.taken.CompareAndSwap(false, true) {
		defer close(s.done)
		s.page.seal()
	}
}

func (s *sealing) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// backlog is how many of a leaf's pages may be on their way to its chunk.
func (w *worker) backlog() int { return 2 * pagesPerThread * w.call.threads }
