package pqarrow

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// TrimOptions say which dictionaries [TrimDictionaries] trims. Nil and the zero
// value trim those that a reader kept.
type TrimOptions struct {
	// Declared trims the dictionaries that the schema declares too, and drops the
	// field metadata in which Polars lists the values of an enum.
	Declared bool
}

// TrimDictionaries returns a reader of the same rows, whose dictionaries have only
// entries that those rows use, in their order.
//
// A batch shares the whole dictionary of its column chunk, so after a filter or a
// limit it still holds values of other rows. Trim it before it goes to code that
// writes dictionaries as they are, such as arrow-go's ipc.Writer.
//
// The reader looks ahead by about 8 MiB, or a dictionary's size if that is more, so
// that successive batches share a dictionary. It retains the given reader, and the
// caller releases both.
func TrimDictionaries(reader array.RecordReader, options *TrimOptions) array.RecordReader {
	declared := cmp.Or(options, &TrimOptions{}).Declared
	r := &trimmedReader{source: reader, schema: reader.Schema()}
	if declared {
		r.schema, r.lostKeys = schema.WithoutEntryLists(r.schema)
	}
	r.trimmer = arrays.NewTrimmer(reader.Schema(), arrowschema.Trimmed(declared), func() (arrow.RecordBatch, error) {
		if reader.Next() {
			return reader.RecordBatch(), nil
		}
		return nil, cmp.Or(reader.Err(), io.EOF)
	})
	reader.Retain()
	r.Retain()
	return r
}

type trimmedReader struct {
	references atomic.Int64
	source     array.RecordReader
	schema     *arrow.Schema
	lostKeys   bool // schema lacks some of the source's
	trimmer    *arrays.Trimmer
	batch      arrow.RecordBatch
	err        error
}

func (r *trimmedReader) Schema() *arrow.Schema          { return r.schema }
func (r *trimmedReader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *trimmedReader) Record() arrow.RecordBatch      { return r.batch }
func (r *trimmedReader) Retain()                        { r.references.Add(1) }

func (r *trimmedReader) Next() bool {
	r.dropBatch()
	if r.err == nil {
		r.batch, r.err = r.trimmer.Next()
	}
	if r.err == nil && r.lostKeys {
		trimmed := r.batch
		r.batch = arrays.WithSchema(trimmed, r.schema)
		trimmed.Release()
	}
	return r.err == nil
}

func (r *trimmedReader) Err() error {
	if r.err == io.EOF { //nolint:errorlint // a wrapped one is a failure
		return r.source.Err()
	}
	return r.err
}

func (r *trimmedReader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropBatch()
		r.trimmer.Release()
		r.source.Release()
	}
}

func (r *trimmedReader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}
