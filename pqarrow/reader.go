package pqarrow

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/scan"
	"github.com/chevron/chevron/internal/schema"
)

// NewReader returns a reader of the file's rows, for use by one goroutine. The
// context covers all of its reading. The caller releases it, and checks its Err
// once Next is false.
//
// A batch is valid until the next call of Next, unless it is retained. No batch
// is empty, and none spans row groups.
func (f *File) NewReader(ctx context.Context, options *ReadOptions) (array.RecordReader, error) {
	r, err := f.newReader(ctx, valueOf(options), inBatches)
	if err != nil {
		return nil, f.place(err)
	}
	return r, nil
}

// Batches yields the batches of [File.NewReader], and at most one error, last. A
// batch is valid for its turn of the loop, unless it is retained.
func (f *File) Batches(ctx context.Context, options *ReadOptions) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		r, err := f.NewReader(ctx, options)
		if err == nil {
			defer r.Release()
			for r.Next() {
				if !yield(r.RecordBatch(), nil) {
					return
				}
			}
			err = r.Err()
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

type reader struct {
	refs    atomic.Int64
	file    *File
	schema  *arrow.Schema
	records *scan.Cutter[arrow.RecordBatch] // nil once ended
	batch   arrow.RecordBatch
	err     error
}

func (f *File) newReader(ctx context.Context, o ReadOptions, m manner) (*reader, error) {
	tree, err := f.readTree(ctx, &o)
	if err != nil {
		return nil, err
	}
	plan, err := f.plan(ctx, tree.Paths(), &o, m)
	if err == nil {
		err = f.checkMapDepth(plan.Columns)
	}
	if err == nil {
		tree, err = withRowIndex(tree, o.RowIndex)
	}
	if err != nil {
		return nil, err
	}
	r := &reader{file: f, schema: schema.Corrected(tree.Schema(), f.change(&o))}
	r.records = scan.NewRecords(plan, r.schema, tree.Fields)
	r.Retain()
	return r, nil
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Next() bool {
	r.dropBatch()
	if r.records == nil {
		return false
	}
	batch, ok, err := r.records.Next()
	if r.batch, r.err = batch, r.file.place(err); !ok {
		r.end()
	}
	return ok
}

func (r *reader) Release() {
	if r.refs.Add(-1) == 0 {
		r.dropBatch()
		r.end()
	}
}

func (r *reader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

func (r *reader) end() {
	if r.records != nil {
		r.records.Close()
		r.records = nil
	}
}
