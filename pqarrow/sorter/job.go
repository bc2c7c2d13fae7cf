package sorter

import (
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/order"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A job is what the stages of one sort share.
//
//	input ─→ load ─→ sortBatches ─┬───────────────────────→ output, if one load was all
//	          ↑                   ↓
//	          └──────────────── spill ─→ runs ─→ merger ─→ output
type job struct {
	Options
	ctx    context.Context
	schema *arrow.Schema
	leaves int64
	keys   []boundKey
	order  order.Order

	account *budget.Account // nil until the work begins
	held    int64
	files   []*spillFile
}

var engine = friend.Of(new(pqarrow.File))

func newJob(ctx context.Context, s *arrow.Schema, keys []pqarrow.SortKey, options *Options) (_ *job, err error) {
	j := &job{Options: option.ValueOf(options), ctx: ctx, schema: metadata.Corrected(s, metadata.Change{Rows: true})}
	if j.Threads < 0 {
		return nil, fault.Errorf("%v cannot be negative", fault.Option("Options.Threads"))
	}
	if j.Allocator == nil {
		j.Allocator = recycle.Heap{}
	}
	for _, field := range schema.FromArrow(s).Fields {
		j.leaves += int64(field.CountLeaves())
	}
	j.keys, j.order, err = bind(s, keys, &j.Options)
	return j, err
}

func (j *job) open() { j.account = engine.Budget(j.Budget).Open(j.ctx, j.Threads) }

func (j *job) close() {
	for _, file := range j.files {
		file.close()
	}
	if j.account != nil {
		j.account.Close()
	}
}

// sort returns the input's rows in order.
func (j *job) sort(input stream) (stream, error) {
	defer input.close()
	spill := &spiller{job: j}
	defer spill.abandon()
	for {
		batches, err := j.load(input)
		ended := err == io.EOF //nolint:errorlint // a wrapped one is a failure
		switch {
		case err != nil && !ended:
			arrays.ReleaseAll(batches)
			return nil, err
		case ended && spill.file == nil:
			return j.sortBatches(batches, j.outputBytes())
		}
		sorted, err := j.sortBatches(batches, j.spillBytes())
		if err == nil {
			err = spill.add(sorted)
		}
		if err == nil && ended {
			err = spill.endRun()
		}
		if err != nil {
			return nil, err
		}
		if ended {
			return j.merge(spill.runs)
		}
	}
}

// load takes batches until memory is full, or the input returns an error.
func (j *job) load(input stream) (batches []arrow.RecordBatch, _ error) {
	const mostRows = 1 << 30
	var held footprint
	for j.hold(0); j.held < j.room() && held.rows < mostRows; j.hold(held.toSort()) {
		batch, err := input.next()
		if err != nil {
			return batches, err
		}
		batches = append(batches, batch)
		held.add(batch)
	}
	return batches, nil
}

// parallel runs work and all that it forks on the job's threads, and returns when that is done.
func (j *job) parallel(work func(fork func(func()))) {
	queue, pending := j.account.NewQueue(j.account.Threads(), nil), 0
	defer queue.Stop()
	fork := func(work func()) {
		queue.Lock()
		defer queue.Unlock()
		pending++
		queue.Add(&budget.Job{Work: work, Done: func() { pending-- }})
		queue.Wake()
	}
	fork(func() { work(fork) })
	queue.Lock()
	defer queue.Unlock()
	queue.Await(func() bool { return pending == 0 })
}

func isOverflow(err error) bool { return errors.Is(err, arrays.ErrOverflow) }
