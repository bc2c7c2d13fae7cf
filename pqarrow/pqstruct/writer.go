package pqstruct

import (
	"cmp"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
)

// A Sink takes batches, as a *pqarrow.Writer and a *dataset.Writer do. It retains any
// batch that it keeps past Write.
type Sink interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// A Writer gathers rows of type T into batches for a sink. It is for one goroutine at a
// time. End it with [Writer.Close] or [Writer.Abort].
//
// The first error sticks: every later call returns it. It also aborts the sink, so that
// no reader takes what was written for the whole.
//
// With RefuseBadBatches or KeepFinished in its options it gathers nothing: the rows of each
// Write go to the sink as one batch. If one of them cannot be stored, all are refused with
// a [*pqarrow.BatchError], and the Writer goes on.
type Writer[T any] struct {
	sink    Sink
	plan    *bridge.Plan
	encoder *bridge.Encoder
	refuses bool
	err     error
}

var (
	errClosed   = errors.New("the writer is closed")
	errAborted  = errors.New("the writer was aborted")
	errPanicked = errors.New("an earlier call of the writer ended in a panic")
)

// NewWriter returns a writer to any sink that takes the schema of [SchemaOf]. The context
// covers the writer's whole life.
//
// The sink has chosen its codecs and encodings already. [NewFileWriter] and
// [NewDatasetWriter] make one that follows T's tags.
func NewWriter[T any](ctx context.Context, sink Sink, options ...Option) (*Writer[T], error) {
	var s settings
	plan, err := prepare[T](&s, options)
	if err != nil {
		return nil, err
	}
	return newWriter[T](ctx, sink, plan, s), nil
}

func newWriter[T any](ctx context.Context, sink Sink, plan *bridge.Plan, s settings) *Writer[T] {
	w := &Writer[T]{sink: sink, plan: plan}
	w.encoder = plan.NewEncoder(ctx, s.bridge(), w.emit)
	return w
}

// Sink returns what the batches go to: the *pqarrow.Writer of [NewFileWriter], or the
// *dataset.Writer of [NewDatasetWriter].
func (w *Writer[T]) Sink() Sink { return w.sink }

// Write copies rows, with all that they refer to, so the caller may change them at once.
func (w *Writer[T]) Write(rows ...T) error {
	if w.refuses {
		return w.offer(rows, w.sink.Write)
	}
	return w.step(func() error { return w.encoder.Add(bridge.RowsOf(rows)) })
}

// WriteAndAck is like Write, and calls ack once the rows are in finished files, as
// [dataset.Writer.WriteAndAck] does. It needs [NewDatasetWriter] and KeepFinished.
func (w *Writer[T]) WriteAndAck(rows []T, ack func() error) error {
	files, ok := w.sink.(*dataset.Writer)
	if !ok || !w.refuses {
		return errors.New("WriteAndAck needs a writer from NewDatasetWriter, with KeepFinished")
	}
	return w.offer(rows, func(batch arrow.RecordBatch) error { return files.WriteAndAck(batch, ack) })
}

// offer leaves it to the sink which of its errors stick.
func (w *Writer[T]) offer(rows []T, write func(arrow.RecordBatch) error) error {
	if w.err != nil {
		return w.err
	}
	batch, err := w.plan.Batch(bridge.RowsOf(rows))
	if bad, ok := errors.AsType[*bridge.RowError](err); ok {
		return &pqarrow.BatchError{Row: bad.Row, Column: bad.Field, Err: bad.Err}
	}
	if err != nil {
		return err
	}
	defer batch.Release()
	return write(batch)
}

// Roll flushes the writer, and finishes the open files of its dataset, as
// [dataset.Writer.Roll] does.
func (w *Writer[T]) Roll() error {
	files, ok := w.sink.(*dataset.Writer)
	if !ok {
		return errors.New("only a writer of a dataset can roll")
	}
	_ = w.Flush() // the next step repeats its error
	return w.step(files.Roll)
}

// Flush hands the sink the rows that wait for their batch to fill. It ends no row group
// or file: call it before the sink's own Flush.
func (w *Writer[T]) Flush() error { return w.step(w.encoder.Flush) }

// Close flushes the writer and closes the sink. Calling it again returns the same result.
func (w *Writer[T]) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	_ = w.Flush() // the next step repeats its error
	err := w.step(w.sink.Close)
	w.err = cmp.Or(err, errClosed)
	return err
}

// Abort drops the rows that wait, and calls the sink's Abort if it has one. After Close
// it does nothing, so it can be deferred.
func (w *Writer[T]) Abort() {
	if w.err == nil || errors.Is(w.err, errPanicked) {
		w.err = errAborted
		w.abortSink()
	}
}

// step runs one of the writer's calls, and makes its error stick.
func (w *Writer[T]) step(call func() error) error {
	if w.err != nil {
		return w.err
	}
	w.err = errPanicked // stays if a user's conversion panics, and leaves half a row
	w.err = call()
	if w.err != nil {
		w.abortSink()
	}
	return w.err
}

func (w *Writer[T]) abortSink() {
	switch sink := w.sink.(type) {
	case interface{ Abort() }:
		sink.Abort()
	case interface{ Abort() error }:
		if err := sink.Abort(); err != nil {
			w.err = errors.Join(w.err, err)
		}
	}
}

func (w *Writer[T]) emit(batches []arrow.RecordBatch) error {
	if file, ok := w.sink.(*pqarrow.Writer); ok {
		table := array.NewTableFromRecords(batches[0].Schema(), batches)
		defer table.Release()
		return file.WriteTable(table)
	}
	for _, batch := range batches {
		if err := w.sink.Write(batch); err != nil {
			return err
		}
	}
	return nil
}
