package sorter

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/order"
)

// sortBatches takes over some batches, and returns their rows in order, in batches of about a size.
func (j *job) sortBatches(batches []arrow.RecordBatch, batchBytes int64) (stream, error) {
	size, checker := footprintOf(batches...), order.Checker{Order: j.order}
	step := size.rowsIn(batchBytes)
	if !slices.ContainsFunc(batches, func(batch arrow.RecordBatch) bool { return checker.Descents(batch, 1) != nil }) {
		return &sliced{batches: batches, step: int64(step)}, nil
	}
	g := &gatherer{job: j, columns: make([]column, j.schema.NumFields()), step: step, queue: j.account.NewQueue(j.account.Threads(), nil)}
	for _, batch := range batches {
		for i, chunk := range batch.Columns() {
			chunk.Retain()
			g.columns[i] = append(g.columns[i], chunk)
		}
		g.lengths = append(g.lengths, int(batch.NumRows()))
		batch.Release()
	}
	clear(batches) // so that a column's chunks are garbage once they are joined
	if err := g.sort(int(size.rows)); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

// A gatherer takes the rows of some columns in their sorted order. Its threads work on the
// next batch while the caller has the last.
type gatherer struct {
	*job
	columns []column
	lengths []int   // of the chunks of those that are not joined
	rows    []int32 // those not yet returned
	step    int

	queue   *budget.Queue // its lock guards the drafts
	drafts  []*draft
	drafted int // rows
}

// A draft is a batch that is being gathered.
type draft struct {
	rows    []int32
	spread  func() arrays.Spread
	columns []arrow.Array
	pending int // jobs
	err     error
}

const (
	draftsAhead = 2
	// valuesPerJob is the least work that is worth a job of its own.
	valuesPerJob = 16 << 10
)

func (g *gatherer) sort(n int) error {
	failures := make([]error, len(g.columns))
	g.parallel(func(fork func(func())) {
		for i, c := range g.columns {
			isKey := slices.ContainsFunc(g.order, func(key order.Key) bool { return key.Path[0] == i })
			if !isKey && arrays.AreWords(c.data()) {
				continue
			}
			fork(func() {
				failures[i] = fault.At(cmp.Or(g.ctx.Err(), g.columns[i].join(g.Allocator)), "column %q", g.schema.Field(i).Name)
			})
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	g.rows = g.order.Rows(func(i int) []arrow.Array { return g.columns[i] }, n).Sort(g.parallel)
	return nil
}

func (g *gatherer) next() (arrow.RecordBatch, error) {
	g.queue.Lock()
	defer g.queue.Unlock()
	for len(g.rows) > 0 {
		g.draftAhead()
		d := g.drafts[0]
		g.queue.Await(func() bool { return d.pending == 0 })
		if isOverflow(d.err) && len(d.rows) > 1 {
			g.queue.Await(func() bool { return g.drafts[len(g.drafts)-1].pending == 0 })
			g.dropDrafts()
			g.step = len(d.rows) / 2
			continue
		}
		if d.err != nil {
			return nil, d.err
		}
		g.rows, g.drafts, g.drafted = g.rows[len(d.rows):], slices.Delete(g.drafts, 0, 1), g.drafted-len(d.rows)
		g.draftAhead()
		defer arrays.ReleaseAll(d.columns)
		return array.NewRecordBatch(g.schema, d.columns, int64(len(d.rows))), nil
	}
	return nil, io.EOF
}

func (g *gatherer) draftAhead() {
	for len(g.drafts) < draftsAhead && g.drafted < len(g.rows) {
		rows := g.rows[g.drafted:min(g.drafted+g.step, len(g.rows))]
		d := &draft{rows: rows, columns: make([]arrow.Array, len(g.columns))}
		d.spread = sync.OnceValue(func() arrays.Spread { return arrays.NewSpread(g.lengths, rows) })
		g.drafts, g.drafted = append(g.drafts, d), g.drafted+len(rows)
		left, width := len(g.rows)-g.drafted, 1+valuesPerJob/len(rows)
		for from := 0; from < len(g.columns); from += width {
			var err error
			d.pending++
			g.queue.Add(&budget.Job{
				Major: -int64(left),
				Work:  func() { err = g.take(d, from, min(from+width, len(g.columns))) },
				Done:  func() { d.pending, d.err = d.pending-1, cmp.Or(d.err, err) },
			})
		}
	}
	g.queue.Wake()
}

func (g *gatherer) take(d *draft, from, to int) error {
	for i := from; i < to; i++ {
		data, err := g.columns[i].take(g.Allocator, d.rows, d.spread)
		if err != nil {
			return fault.At(err, "column %q", g.schema.Field(i).Name)
		}
		d.columns[i] = array.MakeFromData(data)
		data.Release()
	}
	return nil
}

func (g *gatherer) dropDrafts() {
	for _, d := range g.drafts {
		arrays.ReleaseAll(slices.DeleteFunc(d.columns, func(a arrow.Array) bool { return a == nil }))
	}
	g.drafts, g.drafted = nil, 0
}

func (g *gatherer) close() {
	g.queue.Stop()
	g.dropDrafts()
	for _, c := range g.columns {
		arrays.ReleaseAll(c)
	}
	g.columns, g.rows = nil, nil
}
