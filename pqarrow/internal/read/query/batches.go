package query

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// errPanicked stays as the error of a reader whose caller has recovered.
var errPanicked = errors.New("the read ended in a panic")

// A reader is an array.RecordReader of a query's rows.
type reader struct {
	refs    atomic.Int64
	schema  *arrow.Schema
	records *cutter[arrow.RecordBatch] // nil once ended
	layouts layouts[*schema.Node]
	batch   arrow.RecordBatch
	err     error

	numbers []int64 // of all rows so far, in a lookup
}

// NewReader returns a reader, which the caller releases.
func (q *Query) NewReader(ctx context.Context) (array.RecordReader, error) {
	r, err := q.newReader(ctx, inBatches)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (q *Query) newReader(ctx context.Context, sizes batchSizes) (*reader, error) {
	if err := q.checkMapDepth(q.returned.Fields, nil, 0); err != nil {
		return nil, q.place(err)
	}
	fragments, offset := q.window()
	r := &reader{schema: q.Schema}
	r.layouts.each = make([]*layout[*schema.Node], len(fragments))
	s, err := q.startScan(ctx, fragments, offset, sizes, func(i int, f *openFragment) ([]scan.RowGroup, error) {
		l, p, err := q.newLayout(f, f.fields)
		if err != nil {
			return nil, err
		}
		r.layouts.each[i] = l
		return f.scanAll(p)
	})
	if err != nil {
		return nil, err
	}
	r.records = &cutter[arrow.RecordBatch]{scan: s, build: r.build}
	r.Retain()
	return r, nil
}

// newLayout returns how to read some of a fragment's fields, and to make arrays of them.
func (q *Query) newLayout(f *openFragment, fields []*schema.Node) (*layout[*schema.Node], *scan.Projection, error) {
	p, err := q.newProjection(f, (&schema.Tree{Fields: fields}).Paths())
	l := &layout[*schema.Node]{fields, make([]*constant, len(fields))}
	for i := 0; i < len(fields) && err == nil; i++ {
		if fields[i].Absent {
			l.constants[i], err = f.newConstant(fields[i], p)
		}
	}
	return l, p, err
}

// buildColumns also returns the batch's pieces that are left. The caller releases the
// arrays, even after an error.
func buildColumns(mem memory.Allocator, l *layout[*schema.Node], b *scan.Batch) (columns []arrow.Array, pieces []*assemble.Piece, err error) {
	columns, pieces = make([]arrow.Array, 0, len(l.columns)+1), b.Pieces
	for i, field := range l.columns {
		var data arrow.ArrayData
		if field.Absent {
			data, err = l.constants[i].rows(mem, int(b.Rows))
		} else {
			data, pieces, err = assemble.Field(mem, field, pieces)
		}
		if err != nil {
			return columns, nil, err
		}
		columns = append(columns, array.MakeFromData(data))
		data.Release()
	}
	return columns, pieces, nil
}

func (r *reader) build(b *scan.Batch) (arrow.RecordBatch, error) {
	columns, pieces, err := buildColumns(r.records.scan.Mem, r.layouts.of(b), b)
	defer func() { arrays.ReleaseAll(columns) }()
	if err != nil {
		return nil, err
	}
	if r.records.scan.Lookup {
		r.numbers = append(r.numbers, cast.Slice[int64](pieces[0].Values.Buffers()[1].Bytes())[pieces[0].Values.Offset():][:b.Rows]...)
	}
	if len(columns) < r.schema.NumFields() { // the row index
		columns = append(columns, array.MakeFromData(pieces[0].Values))
	}
	return array.NewRecordBatch(r.schema, columns, b.Rows), nil
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

// Next releases the last batch, and reports whether there is another. It ends the read
// if there is not, also where the user's allocator or file panics.
func (r *reader) Next() (ok bool) {
	r.dropBatch()
	if r.records == nil {
		return false
	}
	defer func() {
		if !ok {
			r.end()
		}
	}()
	r.err = errPanicked
	r.batch, ok, r.err = r.records.next()
	return ok
}

// Release ends the read with the last reference.
func (r *reader) Release() {
	if r.refs.Add(-1) == 0 {
		r.dropBatch()
		r.end()
	}
}

func (r *reader) dropBatch() {
	if batch := r.batch; batch != nil {
		r.batch = nil
		batch.Release()
	}
}

func (r *reader) end() {
	if records := r.records; records != nil {
		r.records = nil
		records.close()
		r.layouts.release()
	}
}

// ReadTable returns all the rows as a table, which the caller releases.
func (q *Query) ReadTable(ctx context.Context) (arrow.Table, error) {
	r, err := q.newReader(ctx, asTable)
	if err != nil {
		return nil, err
	}
	batches, err := r.readAll()
	if err != nil {
		return nil, err
	}
	return q.tableOf(batches), nil
}

// readAll releases the reader, and returns batches for the caller to release.
func (r *reader) readAll() (all []arrow.RecordBatch, err error) {
	defer r.Release()
	var batches []arrow.RecordBatch
	defer func() { arrays.ReleaseAll(batches) }()
	for r.Next() {
		r.batch.Retain()
		batches = append(batches, r.batch)
	}
	if r.err == nil {
		all, batches = batches, nil
	}
	return all, r.err
}

// tableOf takes the batches over.
func (q *Query) tableOf(batches []arrow.RecordBatch) arrow.Table {
	defer arrays.ReleaseAll(batches)
	if q.Schema.NumFields() > 0 {
		return array.NewTableFromRecords(q.Schema, batches)
	}
	var rows int64
	for _, batch := range batches {
		rows += batch.NumRows()
	}
	return array.NewTable(q.Schema, nil, rows)
}
