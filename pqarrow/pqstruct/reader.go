package pqstruct

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
)

// A Reader takes rows of type T from any stream of batches: a file's, a dataset's or one
// from Flight. It is for one goroutine at a time, and needs no closing.
type Reader[T any] struct {
	ctx     context.Context
	batches array.RecordReader
	decoder *bridge.Decoder

	used, rows int64 // of the current batch
	ready      []T   // converted for All, and not yet taken
	err        error
}

// NewReader returns a reader of the rows in the batches, which must be valid Arrow. The
// caller releases batches when done, and does not use it before. [Project] gives the
// options that spare a file or a dataset the columns that T lacks.
func NewReader[T any](ctx context.Context, batches array.RecordReader, options ...Option) (*Reader[T], error) {
	r, err := newRead[T](nil, options)
	if err != nil {
		return nil, err
	}
	return &Reader[T]{ctx: ctx, batches: batches, decoder: r.decoder()}, nil
}

// Read fills rows, and returns how many it filled. That is fewer than all only with an
// error, which is io.EOF at the end. The first error sticks.
//
// Rows are overwritten whole. What they referred to is left alone, so copies of them
// stay valid.
func (r *Reader[T]) Read(rows []T) (int, error) {
	n := copy(rows, r.ready)
	r.ready = r.ready[n:]
	for n < len(rows) && r.advance() {
		n += r.fill(rows[n:])
	}
	if n < len(rows) {
		return n, r.err
	}
	return n, nil
}

// All yields the rows that are left, and at most one error, last. After a break, the
// reader goes on with the next row.
func (r *Reader[T]) All() iter.Seq2[T, error] {
	// Enough for the threads to share, and no more than is likely to stay in the cache.
	const convertedBytes = 1 << 20
	return func(yield func(T, error) bool) {
		var converted []T
		for len(r.ready) > 0 || r.advance() {
			if len(r.ready) == 0 {
				n := int(min(r.rows-r.used, 1+convertedBytes/int64(reflect.TypeFor[T]().Size())))
				if n > len(converted) {
					converted = make([]T, n)
				}
				r.ready = converted[:r.fill(converted[:n])]
				continue
			}
			row := r.ready[0]
			r.ready = r.ready[1:]
			if !yield(row, nil) {
				return
			}
		}
		if !errors.Is(r.err, io.EOF) || r.batches.Err() != nil {
			var none T
			yield(none, r.err)
		}
	}
}

// advance reports whether there is a batch with rows left.
func (r *Reader[T]) advance() bool {
	for r.err == nil && r.used == r.rows {
		if !r.batches.Next() {
			r.err = cmp.Or(r.batches.Err(), io.EOF)
			break
		}
		r.used, r.rows = 0, r.batches.RecordBatch().NumRows()
	}
	return r.err == nil
}

// fill converts as many rows as the current batch has, and returns how many that is.
func (r *Reader[T]) fill(rows []T) int {
	rows = rows[:min(int64(len(rows)), r.rows-r.used)]
	some := r.batches.RecordBatch().NewSlice(r.used, r.used+int64(len(rows)))
	defer some.Release()
	clear(rows)
	r.err = r.decoder.Decode(r.ctx, some, bridge.RowsOf(rows))
	if r.err != nil {
		return 0
	}
	r.used += int64(len(rows))
	return len(rows)
}

// Rows is [NewReader] and [Reader.All] in one.
func Rows[T any](ctx context.Context, batches array.RecordReader, options ...Option) iter.Seq2[T, error] {
	reader, err := NewReader[T](ctx, batches, options...)
	if err == nil {
		return reader.All()
	}
	return func(yield func(T, error) bool) {
		var none T
		yield(none, err)
	}
}
