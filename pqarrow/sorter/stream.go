package sorter

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/order"
)

// A stream is the batches that one stage hands to the next.
type stream interface {
	// next returns a batch that has rows, and that the caller releases, or else io.EOF.
	next() (arrow.RecordBatch, error)
	// close may be called at any point, once.
	close()
}

// borrowed is the stream of a reader.
type borrowed struct {
	job     *job
	reader  array.RecordReader
	checked *arrow.Schema
}

func (j *job) borrow(reader array.RecordReader) stream { return &borrowed{job: j, reader: reader} }

func (b *borrowed) next() (arrow.RecordBatch, error) {
	for b.job.ctx.Err() == nil && b.reader.Next() {
		batch := b.reader.RecordBatch()
		if batch.Schema() != b.checked {
			if err := b.job.checkSchema(batch.Schema()); err != nil {
				return nil, err
			}
			b.checked = batch.Schema()
		}
		if batch.NumRows() > 0 {
			batch.Retain()
			return batch, nil
		}
	}
	return nil, cmp.Or(b.job.ctx.Err(), b.reader.Err(), io.EOF)
}

func (*borrowed) close() {}

func (j *job) checkSchema(s *arrow.Schema) error {
	if s.NumFields() != j.schema.NumFields() {
		return fmt.Errorf("there are %d columns, where %d were expected", s.NumFields(), j.schema.NumFields())
	}
	for i := range s.NumFields() {
		switch got, want := s.Field(i), j.schema.Field(i); {
		case got.Name != want.Name || !arrow.TypeEqual(got.Type, want.Type):
			return fmt.Errorf("column %d is %q of type %s, where %q of type %s was expected", i, got.Name, got.Type, want.Name, want.Type)
		case got.Nullable && !want.Nullable:
			return fmt.Errorf("column %q is nullable, where it was expected not to be", got.Name)
		}
	}
	return nil
}

// owned is the stream of a reader that the job made.
type owned struct {
	stream
	reader array.RecordReader
}

func (o owned) close() { o.reader.Release() }

// checked fails where a stream is out of order.
type checked struct {
	stream
	name    string
	checker order.Checker
	rows    int64
}

func (j *job) checked(s stream, name string) stream {
	return &checked{stream: s, name: name, checker: order.Checker{Order: j.order}}
}

func (c *checked) next() (arrow.RecordBatch, error) {
	batch, err := c.stream.next()
	if err != nil {
		return nil, err
	}
	if descents := c.checker.Descents(batch, 1); descents != nil {
		batch.Release()
		row := c.rows + int64(descents[0])
		return nil, fault.At(fmt.Errorf("%w: row %d belongs before row %d", ErrNotSorted, row, row-1), "%s", c.name)
	}
	c.rows += batch.NumRows()
	return batch, nil
}

// sliced is the stream of batches that are in memory, so many rows at a time. It owns them.
type sliced struct {
	batches    []arrow.RecordBatch
	from, step int64
}

func (s *sliced) next() (arrow.RecordBatch, error) {
	if len(s.batches) == 0 {
		return nil, io.EOF
	}
	first := s.batches[0]
	slice := first.NewSlice(s.from, min(s.from+s.step, first.NumRows()))
	s.from += s.step
	if s.from >= first.NumRows() {
		first.Release()
		s.batches[0] = nil
		s.batches, s.from = s.batches[1:], 0
	}
	return slice, nil
}

func (s *sliced) close() { arrays.ReleaseAll(s.batches) }
