package sorter

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// A Reader is an [array.RecordReader] of sorted rows, for use by one goroutine. The caller
// releases it, and checks its Err once Next is false.
//
// A batch is valid until the next call of Next, unless it is retained. No batch is empty.
type Reader struct {
	references atomic.Int64
	job        *job
	start      func() (stream, error)
	inputs     []array.RecordReader

	sorted stream // nil until the first batch is asked for
	batch  arrow.RecordBatch
	err    error
}

var errReleased = errors.New("the reader was released")

func newReader(j *job, start func() (stream, error), inputs ...array.RecordReader) *Reader {
	for _, input := range inputs {
		input.Retain()
	}
	r := &Reader{job: j, start: start, inputs: inputs}
	r.Retain()
	return r
}

// Schema returns the input's schema. Metadata that describes the order of its rows, such
// as a pandas index, is corrected.
func (r *Reader) Schema() *arrow.Schema { return r.job.schema }

// Next moves to the next batch, and reports whether there is one.
func (r *Reader) Next() bool {
	r.dropBatch()
	if r.err != nil {
		return false
	}
	batch, err := r.next()
	if err != nil {
		r.end(err)
		return false
	}
	defer batch.Release()
	r.batch = arrays.WithSchema(batch, r.job.schema)
	return true
}

func (r *Reader) next() (arrow.RecordBatch, error) {
	if err := r.job.ctx.Err(); err != nil {
		return nil, err
	}
	if r.sorted == nil {
		r.job.open()
		sorted, err := r.start()
		if err != nil {
			return nil, err
		}
		r.sorted = sorted
	}
	return r.sorted.next()
}

// RecordBatch returns the current batch.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.batch }

// Record is the older name of RecordBatch.
func (r *Reader) Record() arrow.RecordBatch { return r.batch }

// Err returns the error that ended the rows early, if one did.
func (r *Reader) Err() error {
	if r.err == io.EOF || r.err == errReleased { //nolint:errorlint // a wrapped one is a failure
		return nil
	}
	return r.err
}

// Retain adds a reference.
func (r *Reader) Retain() { r.references.Add(1) }

// Release drops a reference, and with the last one all memory and temporary files.
func (r *Reader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropBatch()
		r.end(errReleased)
	}
}

func (r *Reader) end(err error) {
	if r.err != nil {
		return
	}
	r.err = err
	if r.sorted != nil {
		r.sorted.close()
	}
	r.job.close()
	arrays.ReleaseAll(r.inputs)
}

func (r *Reader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}
