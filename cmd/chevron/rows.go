package main

import (
	"cmp"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/metadata"
)

// rows are batches that are yet to be read.
type rows struct {
	schema *arrow.Schema
	// next returns a batch that is valid until the next call, or io.EOF.
	next func() (arrow.RecordBatch, error)
	// count returns how many there are, or 0 if only reading can tell.
	count func() int64
	// whole says that no row of the inputs is left out.
	whole bool
}

// rowsIn borrows a reader.
func rowsIn(reader array.RecordReader) *rows {
	return &rows{schema: reader.Schema(), count: func() int64 { return 0 }, next: func() (arrow.RecordBatch, error) {
		if reader.Next() {
			return reader.RecordBatch(), nil
		}
		return nil, cmp.Or(reader.Err(), io.EOF)
	}}
}

// A batchWriter is any of the writers: Parquet, Arrow or text.
type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// writeTo closes w, unless something fails.
func (r *rows) writeTo(w batchWriter) error {
	for {
		batch, err := r.next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			return w.Close()
		}
		if err == nil {
			err = w.Write(batch)
		}
		if err != nil {
			return err
		}
	}
}

// reader returns the rows for the library. The caller releases it.
func (r *rows) reader() array.RecordReader {
	next := r.next
	return array.ReaderFromIter(r.schema, func(yield func(arrow.RecordBatch, error) bool) {
		for {
			batch, err := next()
			if err == nil {
				batch.Retain() // the reader releases it
			}
			if err == io.EOF || !yield(batch, err) { //nolint:errorlint // a wrapped one is a failure
				return
			}
		}
	})
}

// rowsInWindow returns how many of n rows an offset and a limit leave. A limit of 0 is none.
func rowsInWindow(n, offset, limit int64) int64 {
	n = max(n-offset, 0)
	if limit > 0 {
		return min(n, limit)
	}
	return n
}

// window skips some rows and, if limited, stops reading after others.
func (r *rows) window(skip, take int64, limited bool) {
	next, count, offset, limit := r.next, r.count, skip, take
	r.count = func() int64 { return rowsInWindow(count(), offset, limit) }
	r.schema, r.whole = metadata.Corrected(r.schema, metadata.Change{Rows: true}), false
	r.next = func() (arrow.RecordBatch, error) {
		for !limited || take > 0 {
			batch, err := next()
			if err != nil {
				return nil, err
			}
			from, to := min(skip, batch.NumRows()), batch.NumRows()
			if skip -= from; limited {
				to = from + min(take, to-from)
				take -= to - from
			}
			if from < to {
				return batch.NewSlice(from, to), nil
			}
		}
		return nil, io.EOF
	}
}
