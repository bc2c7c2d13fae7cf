package bridge

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

const (
	// A batch ends at batchRows, or at about batchBytes.
	batchRows  = 32 << 10
	batchBytes = 2 << 20
	// batchesAtOnce are built before any is handed on. Were that to depend on the threads,
	// so would the ends of batches, and with them the bytes of a file.
	batchesAtOnce = 8
	// gatheredRows are the most that are added before their size is looked at.
	gatheredRows = 256
)

// A batchBuilder builds one batch after another.
type batchBuilder struct {
	draft
	plan    *Plan
	columns builder
	rows    int
	// finished are the batches that have not been handed on, and take finishedBytes.
	finished      []arrow.RecordBatch
	finishedBytes int
}

func (p *Plan) newBatchBuilder(mem memory.Allocator) *batchBuilder {
	b := &batchBuilder{draft: draft{mem: mem}, plan: p}
	row := *p.root.unwrapped()
	row.field.Nullable = false
	b.columns = b.builderOf(&row)
	return b
}

// add copies rows, of which the first has a number. It ends a batch that passes a size.
func (b *batchBuilder) add(s *scratch, rows Rows, number int64, maxBytes int) error {
	for from, n := 0, 0; from < rows.count; from += n {
		n = min(rows.count-from, gatheredRows)
		bases := s.push(n)
		elements(bases, rows.slice(from, rows.count).first, rows.size)
		err := b.addRun(s, bases)
		s.pop(bases)
		if err != nil {
			return err.inRowsFrom(number + int64(from))
		}
		if b.bytes > maxBytes {
			b.finish()
		}
	}
	return nil
}

func (b *batchBuilder) addRun(s *scratch, bases []address) *valueError {
	if b.plan.root.kind == pointerKind {
		for i, base := range bases {
			bases[i] = *valueAt[address](base, 0)
		}
		if i := slices.Index(bases, nil); i >= 0 {
			return b.plan.root.failure(i, errNilRow)
		}
	}
	b.rows += len(bases)
	return b.columns.add(s, slots{bases: bases})
}

func (b *batchBuilder) finish() {
	data := b.columns.finish()
	defer data.Release()
	columns := make([]arrow.Array, len(data.Children()))
	for i, child := range data.Children() {
		columns[i] = array.MakeFromData(child)
	}
	defer arrays.ReleaseAll(columns)
	b.finished = append(b.finished, array.NewRecordBatch(b.plan.Schema, columns, int64(b.rows)))
	b.finishedBytes += b.bytes
	b.rows, b.bytes = 0, 0
}

// Batch returns rows as one batch in Go's memory.
func (p *Plan) Batch(rows Rows) (arrow.RecordBatch, error) {
	b := p.newBatchBuilder(recycle.Heap{})
	if err := b.add(new(scratch), rows, 0, math.MaxInt); err != nil {
		return nil, err
	}
	b.finish()
	return b.finished[0], nil
}

// An Encoder copies rows into batches. It is for one goroutine at a time, none of its
// own outlives a call, and after an error it must not be used.
type Encoder struct {
	Options
	ctx  context.Context
	emit func([]arrow.RecordBatch) error

	builders []*batchBuilder // only the first has rows between calls
	scratch  scratch
	// rows have been added, and bytes are what those before the open batch took.
	rows, bytes int64
}

// NewEncoder returns an encoder that lends each few batches to emit, in order.
func (p *Plan) NewEncoder(ctx context.Context, options Options, emit func([]arrow.RecordBatch) error) *Encoder {
	return &Encoder{Options: options, ctx: ctx, emit: emit, builders: []*batchBuilder{p.newBatchBuilder(recycle.Scratch)}}
}

// rowsPerBatch goes by the size of the rows so far.
func (e *Encoder) rowsPerBatch() int {
	bytes := e.bytes + int64(e.builders[0].bytes)
	return int(min(max(batchBytes*e.rows/max(bytes, 1), 1), batchRows))
}

// Add copies rows. They may be changed once it has returned.
func (e *Encoder) Add(rows Rows) error {
	// The first rows show how large the others are likely to be.
	const sample = 16
	for done := 0; done < rows.count; {
		if err := e.ctx.Err(); err != nil {
			return err
		}
		open, perBatch, n := e.builders[0], e.rowsPerBatch(), rows.count-done
		if e.rows < sample*sample {
			perBatch, n = math.MaxInt, min(n, int(max(e.rows, 1)))
		}
		before := e.rows
		var err error
		switch {
		case open.rows >= perBatch || open.bytes >= batchBytes:
			err = e.Flush()
		case n <= min(perBatch-open.rows, minRunRows):
			// So few are not worth a job. Single rows come this way, and allocate nothing.
			err = open.add(&e.scratch, rows.slice(done, done+n), e.rows, math.MaxInt)
			e.rows += int64(n)
		default:
			err = e.addBatches(rows.slice(done, done+n), min(perBatch, batchRows))
		}
		if err != nil {
			return err
		}
		done += int(e.rows - before)
	}
	return nil
}

// addBatches adds as many of the rows as the budget has room for: a job
// fills up the open batch, and others build the next ones.
func (e *Encoder) addBatches(rows Rows, perBatch int) error {
	account := e.Budget.Open(e.ctx, e.Threads)
	defer account.Close()
	ends := []int{min(perBatch-e.builders[0].rows, rows.count)}
	for last := ends[0]; last < rows.count && len(ends) < batchesAtOnce && account.TryReserve(batchBytes); {
		last = min(last+perBatch, rows.count)
		ends = append(ends, last)
	}
	for len(e.builders) < len(ends) {
		e.builders = append(e.builders, e.builders[0].plan.newBatchBuilder(recycle.Scratch))
	}
	starts, last := slices.Insert(slices.Clone(ends), 0, 0), len(ends)-1
	err := runJobs(e.ctx, account, len(ends), func(job int, s *scratch) error {
		b := e.builders[job]
		err := b.add(s, rows.slice(starts[job], ends[job]), e.rows+int64(starts[job]), 4*batchBytes)
		if err == nil && b.rows > 0 && (job < last || b.rows >= perBatch) {
			b.finish()
		}
		return err
	})
	if err != nil {
		return err
	}
	e.rows += int64(ends[last])
	err = e.emitFinished()
	e.builders[0], e.builders[last] = e.builders[last], e.builders[0]
	return err
}

// Flush hands on the rows that wait for their batch to fill.
func (e *Encoder) Flush() error {
	if open := e.builders[0]; open.rows > 0 {
		open.finish()
	}
	return e.emitFinished()
}

func (e *Encoder) emitFinished() error {
	var batches []arrow.RecordBatch
	for _, b := range e.builders {
		batches, e.bytes = append(batches, b.finished...), e.bytes+int64(b.finishedBytes)
		b.finished, b.finishedBytes = nil, 0
	}
	if batches == nil {
		return nil
	}
	defer arrays.ReleaseAll(batches)
	return e.emit(batches)
}
