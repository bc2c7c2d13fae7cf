package pqarrow

import (
	"cmp"
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// reads are the ways to read a table. A [File] is the table of one file, and package
// dataset makes others.
type reads struct{ table *query.Table }

// ReadFile reads the file at a path as one table, which the caller releases.
func ReadFile(ctx context.Context, path string, options *ReadOptions) (arrow.Table, error) {
	o := option.ValueOf(options)
	opening := option.ValueOf(o.Open)
	opening.Counters = cmp.Or(opening.Counters, o.Counters)
	opening.NoCache = opening.NoCache || opening.Footer == nil // no later read could find the entries
	f, err := open(ctx, path, opening, true)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadTable(ctx, options)
}

// Schema returns the schema that a read with these options has. It checks
// their names and their filter.
func (r reads) Schema(ctx context.Context, options *ReadOptions) (*arrow.Schema, error) {
	q, err := r.table.Query(ctx, options.query())
	if err != nil {
		return nil, err
	}
	return q.Schema, nil
}

// ReadTable reads the file as one table, which the caller releases.
func (r reads) ReadTable(ctx context.Context, options *ReadOptions) (arrow.Table, error) {
	q, err := r.table.Query(ctx, options.query())
	if err != nil {
		return nil, err
	}
	return q.ReadTable(ctx)
}

// Take returns the rows at some indices as a table, which the caller releases. They come
// in the order asked, and with repeats. An index that is out of range is an error. Only the
// pages that hold the rows are decoded, each once, and the [Cache] keeps what finds them.
//
// Indices count all the file's rows, as RowIndex does. Options that narrow a read, such as
// Filter, leave out the rows that they do not keep. Offset and Limit then count those left.
func (r reads) Take(ctx context.Context, indices []int64, options *ReadOptions) (arrow.Table, error) {
	return r.table.Take(ctx, indices, options.query())
}

// NewReader returns a reader of the file's rows, for use by one goroutine. The
// context covers all of its reading. The caller releases it, and checks its Err
// once Next is false.
//
// A batch is valid until the next call of Next, unless it is retained. No batch
// is empty, and none spans row groups. If the allocator or the file panics on any
// goroutine, Next panics with the same value.
func (r reads) NewReader(ctx context.Context, options *ReadOptions) (array.RecordReader, error) {
	q, err := r.table.Query(ctx, options.query())
	if err != nil {
		return nil, err
	}
	return q.NewReader(ctx)
}

// Batches yields the batches of [File.NewReader], and at most one error, last. A
// batch is valid for its turn of the loop, unless it is retained.
func (r reads) Batches(ctx context.Context, options *ReadOptions) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		reader, err := r.NewReader(ctx, options)
		if err == nil {
			defer reader.Release()
			for reader.Next() {
				if !yield(reader.RecordBatch(), nil) {
					return
				}
			}
			err = reader.Err()
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
