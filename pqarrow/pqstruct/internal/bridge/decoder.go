package bridge

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

// Options say how rows are converted. The first two are only for a [Decoder].
type Options struct {
	Strict, IgnoreCase bool
	Threads            int
	Budget             *budget.Budget
}

// A Decoder fills rows from the batches of one read. It is for one goroutine at a time,
// none of its own outlives a call, and it retains nothing of a batch.
type Decoder struct {
	Options
	plan         *Plan
	dictionaries map[*node]*entries
	rows         int64 // filled so far
}

// NewDecoder returns a decoder that numbers rows from 0.
func (p *Plan) NewDecoder(options Options) *Decoder {
	return &Decoder{Options: options, plan: p, dictionaries: map[*node]*entries{}}
}

// Check returns the error that any batch of a file's schema would cause.
func (d *Decoder) Check(schema *arrow.Schema) error {
	b := binding{Decoder: d}
	defer b.release()
	_, err := b.bindRows(b.keep(arrays.Nulls(recycle.Heap{}, arrow.StructOf(schema.Fields()...), 0)))
	return err
}

func (b *binding) bindRows(data arrow.ArrayData) (column, error) {
	c, err := b.bind(b.plan.root, sourceOf(data, arrow.Field{}))
	if b.plan.root.kind == pointerKind {
		c = c.inSmallSlabs()
	}
	return c, err
}

const (
	// runBytes of rows stay in the processor's cache while each column visits them.
	runBytes = 64 << 10
	// A run has at least minRunRows, as a column has a cost for each.
	minRunRows, maxRunRows = 64, 1024
	// jobBytes of rows, with what they own, are worth waking a goroutine for.
	jobBytes = 256 << 10
)

func runRows(rowSize uintptr) int { return min(max(runBytes/int(rowSize), minRunRows), maxRunRows) }

// Decode fills rows, which must be zero and as many as the batch has.
func (d *Decoder) Decode(ctx context.Context, batch arrow.RecordBatch, rows Rows) error {
	account := d.Budget.Open(ctx, d.Threads)
	defer account.Close()
	b := binding{Decoder: d}
	defer b.release()
	columns := make([]arrow.ArrayData, batch.NumCols())
	fields := batch.Schema().Fields()
	for i, column := range batch.Columns() {
		columns[i] = column.Data()
	}
	var (
		c   column
		err error
	)
	account.Work(func() {
		c, err = b.bindRows(b.keep(array.NewData(arrow.StructOf(fields...), rows.count, nil, columns, 0, 0)))
	})
	if err != nil || rows.count == 0 {
		return err
	}
	first := d.rows
	d.rows += int64(rows.count)
	jobs := min(rows.count, 1+(rows.count*int(rows.size)+c.ownedBy(0, rows.count))/jobBytes)
	perJob := (rows.count + jobs - 1) / jobs
	return runJobs(ctx, account, (rows.count+perJob-1)/perJob, func(job int, s *scratch) error {
		for from, end := job*perJob, min((job+1)*perJob, rows.count); from < end; from += runRows(rows.size) {
			bases := s.push(min(end-from, runRows(rows.size)))
			elements(bases, rows.slice(from, end).first, rows.size)
			err := c.fill(s, from, slots{bases: bases})
			s.pop(bases)
			if err != nil {
				return err.inRowsFrom(first + int64(from))
			}
		}
		return nil
	})
}
