package sorter

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/order"
)

// A Source is rows that can be read more than once: a *[pqarrow.File] or a *dataset.Dataset.
type Source interface {
	Schema(ctx context.Context, options *pqarrow.ReadOptions) (*arrow.Schema, error)
	NewReader(ctx context.Context, options *pqarrow.ReadOptions) (array.RecordReader, error)
}

// Read is [Sort] for a read of a source, which must stay open until the Reader is released.
// The read's options apply first, so its Columns must include the keys.
//
// Read begins by looking at the keys alone. If the rows are a few stretches that are each in
// order, as sorted files or row groups are, it only merges those. It needs no footer to say
// so, and believes none. Rows in no order end the search within the first batch.
func Read(ctx context.Context, source Source, read *pqarrow.ReadOptions, keys []pqarrow.SortKey, options *Options) (*Reader, error) {
	s, err := source.Schema(ctx, read)
	if err != nil {
		return nil, err
	}
	j, err := newJob(ctx, s, keys, options)
	if err != nil {
		return nil, err
	}
	r := &sourceRead{j, source, option.ValueOf(read)}
	return newReader(j, r.start), nil
}

type sourceRead struct {
	*job
	source Source
	read   pqarrow.ReadOptions
}

func (r *sourceRead) start() (stream, error) {
	stretches, err := r.findStretches()
	if err != nil {
		return nil, err
	}
	if len(stretches) > 1 {
		return r.merge(r.runsOf(stretches))
	}
	all, err := r.stream(r.read)
	switch {
	case err != nil:
		return nil, err
	case len(stretches) == 1:
		return r.checked(all, "the source"), nil
	}
	return r.sort(all)
}

func (r *sourceRead) stream(read pqarrow.ReadOptions) (stream, error) {
	reader, err := r.source.NewReader(r.ctx, &read)
	return owned{r.borrow(reader), reader}, err
}

// keysReadAlone reports whether a read of just the keys has the same rows and order, and
// whether a range of those can be asked for.
func (r *sourceRead) keysReadAlone() bool {
	o := &r.read
	return o.Target == nil && o.RowGroups == nil && o.Split == nil && o.Rows == nil && o.Offset == 0 && o.Limit == 0 &&
		!slices.ContainsFunc(r.keys, func(key boundKey) bool { return !key.node.IsLeaf() || key.Column == o.RowIndex })
}

// findStretches returns the ranges of rows that are in order, or nil if there are too many
// to merge at a time.
func (r *sourceRead) findStretches() ([]pqarrow.RowRange, error) {
	if !r.keysReadAlone() {
		return nil, nil
	}
	read, keys := r.read, make([]pqarrow.SortKey, len(r.keys))
	read.Columns, read.RowIndex, read.ReadAhead = nil, "chevron:sorter:row", 1<<20
	for i, key := range r.keys {
		keys[i], read.Columns = key.SortKey, append(read.Columns, key.Column)
	}
	reader, err := r.source.NewReader(r.ctx, &read)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	_, by, err := bind(reader.Schema(), keys, &r.Options)
	if err != nil {
		return nil, err
	}
	most, _ := r.fanIn(slices.Repeat([]run{{bytes: r.readerBytes()}}, mostRuns))
	checker, stretches := order.Checker{Order: by}, []pqarrow.RowRange{{To: math.MaxInt64}}
	for reader.Next() {
		batch := reader.RecordBatch()
		for _, row := range checker.Descents(batch, most) {
			start := batch.Column(int(batch.NumCols()) - 1).(*array.Int64).Value(row)
			stretches[len(stretches)-1].To = start
			stretches = append(stretches, pqarrow.RowRange{From: start, To: math.MaxInt64})
		}
		if len(stretches) > most {
			return nil, nil
		}
	}
	return stretches, reader.Err()
}

// runsOf gives each stretch a read with a part of the job's memory. In one budget, they
// would wait for one another.
func (r *sourceRead) runsOf(stretches []pqarrow.RowRange) []run {
	runs := make([]run, len(stretches))
	bytes := r.room() / int64(len(stretches))
	for i := range runs {
		read := r.read
		read.Rows, read.BatchBytes = stretches[i:i+1], int(min(bytes/(4*mergeCopies), 2<<20))
		read.ReadAhead = read.BatchBytes
		runs[i] = run{r.readerBytes(), func() (_ stream, err error) {
			read.Budget, err = pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: 1, Memory: bytes})
			if err != nil {
				return nil, err
			}
			rows, err := r.stream(read)
			return r.checked(rows, "the source"), err
		}}
	}
	return runs
}
