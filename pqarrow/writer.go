package pqarrow

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/pqarrow/internal/write/journal"
)

var (
	errWriterClosed   = errors.New("the writer is closed")
	errWriterAborted  = errors.New("the writer was aborted")
	errWriterPanicked = errors.New("an earlier call of the writer ended in a panic")
)

// A Writer writes record batches as a Parquet file, in one forward pass. It is
// not safe for concurrent use, and none of its goroutines outlives a call.
//
// The first error sticks: every later call returns it, and no footer is written. The
// exception is a [*BatchError]. End every Writer with [Writer.Close] or [Writer.Abort],
// since it may retain the dictionaries of its last batch.
type Writer struct {
	ctx     context.Context
	plan    writePlan
	out     *pages.Writer
	groups  *encode.Writer
	footer  footerKeys
	checker *batchChecker   // nil unless bad batches are refused
	journal *journal.Writer // nil unless there is one

	schema   *arrow.Schema
	accepted *arrow.Schema // of the last batch
	err      error
	complete bool
}

// NewWriter starts a file. The context covers the Writer's whole life. The sink
// may be a pipe: it is written to by one goroutine at a time, and never closed.
func NewWriter(ctx context.Context, sink io.Writer, s *arrow.Schema, options *WriteOptions) (*Writer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o := cmp.Or(options, &WriteOptions{})
	plan, err := o.plan(s)
	if err != nil {
		return nil, err
	}
	w := &Writer{ctx: ctx, plan: plan, schema: s, accepted: s}
	if err := w.footer.start(plan.declared, o); err != nil {
		return nil, err
	}
	if o.RefuseBadBatches {
		w.checker = newBatchChecker(s, plan.columns)
	}
	if err := w.start(sink, o); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Writer) start(sink io.Writer, o *WriteOptions) error {
	layout, err := o.layout(w.plan.names)
	if err != nil {
		return err
	}
	file := pages.WriterOptions{CreatedBy: cmp.Or(o.CreatedBy, createdBy()), Encryption: o.Encryption}
	for _, c := range w.plan.columns {
		file.ColumnOrders = append(file.ColumnOrders, c.Order)
	}
	if o.Journal {
		w.journal, err = openJournal(sink)
		if err != nil {
			return err
		}
		sink, layout.AfterRowGroup = w.journal, w.checkpoint
	}
	w.out, err = pages.NewWriter(sink, w.plan.elements, &file)
	if err != nil {
		return err
	}
	w.groups = encode.NewWriter(w.ctx, w.out, w.plan.columns, layout)
	if o.Journal {
		return w.step(func() error { return w.checkpoint(0) })
	}
	return nil
}

// Schema returns the schema that the Writer was given.
func (w *Writer) Schema() *arrow.Schema { return w.schema }

// Write encodes a batch, which the caller may release at once. Row groups are cut
// by the options, whatever the sizes of the batches.
//
// The batch must be valid Arrow, with the Writer's names, types and nullability.
// A column that a reader kept as a dictionary may come in either form.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	return w.step(func() error { return w.write(batch.Schema(), batchParts(batch), false) })
}

// WriteTable is like Write for all of a table's rows. It is faster than a call
// for each chunk, and holds up to two encoded row groups.
func (w *Writer) WriteTable(table arrow.Table) error { return w.writeTable(table, false) }

func (w *Writer) writeTable(table arrow.Table, flush bool) error {
	return w.step(func() error {
		parts, short := tableParts(table)
		switch {
		case short == nil:
			return w.write(table.Schema(), parts, flush)
		case w.checker != nil:
			return refused{short}
		}
		return fault.At(short.Err, "column %q", short.Column)
	})
}

func (w *Writer) write(s *arrow.Schema, parts []encode.Part, flush bool) (err error) {
	if w.checker != nil {
		w.groups.Work(func() { err = w.checker.check(s, parts) })
		if err != nil {
			return refused{err}
		}
	} else if s != w.accepted {
		if err := schema.CheckBatch(w.schema, s); err != nil {
			return err
		}
		w.accepted = s
	}
	return w.groups.Write(w.ctx, parts, flush)
}

// WriteAll writes every batch of a reader, which it does not release. The
// reader's error fails the Writer too. It stops at a batch that is refused, and
// goes on with the next if it is called again.
func (w *Writer) WriteAll(reader array.RecordReader) error {
	for w.err == nil && reader.Next() {
		if err := w.Write(reader.RecordBatch()); err != nil {
			return err
		}
	}
	return w.step(reader.Err)
}

// Flush ends the current row group, if it has rows, and hands it to the sink. With
// [WriteOptions.Journal], all rows so far then survive a crash.
func (w *Writer) Flush() error {
	return w.step(func() error { return w.groups.Write(w.ctx, nil, true) })
}

// SetMetadata adds a key to the file's metadata, or replaces its value. It may
// be called at any time before Close.
func (w *Writer) SetMetadata(key, value string) error {
	return w.step(func() error { return w.footer.set(key, value) })
}

// Written returns the bytes of the file so far, without the current row group.
// After Close it is the file's size.
func (w *Writer) Written() int64 { return w.out.Offset() }

// Buffered estimates the bytes that the current row group will add. What has
// not been compressed yet counts in full.
func (w *Writer) Buffered() int64 { return w.groups.Buffered() }

// InUse returns the bytes of memory that the Writer holds between calls: the current row
// group with its dictionaries and their hash tables, which [Writer.Flush] frees, and the
// metadata of finished row groups. It is what a [Budget] is charged.
func (w *Writer) InUse() int64 { return w.groups.InUse() }

// Close writes the last row group and the footer. Calling it again returns the
// same result.
func (w *Writer) Close() error {
	if errors.Is(w.err, errWriterClosed) {
		return nil
	}
	if err := w.Flush(); err != nil {
		return err
	}
	err := w.step(func() error {
		keys, err := w.footer.finish(w.groups.Rows())
		if err != nil {
			return err
		}
		if err := w.out.Close(keys); err != nil || w.journal == nil {
			return err
		}
		return w.journal.Finish()
	})
	w.complete = err == nil
	w.fail(errWriterClosed)
	return err
}

// Abort gives up the file without a footer, so that no reader takes it for a
// whole one. Its journal, if any, stays. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() { w.fail(errWriterAborted) }

// refused marks an error that left the Writer as it was. Its type would not do: a sink
// or a reader may fail with another writer's BatchError.
type refused struct{ error }

// step runs one of the Writer's calls, and makes its error stick.
func (w *Writer) step(call func() error) error {
	if w.fail(w.ctx.Err()); w.err != nil {
		return w.err
	}
	err := errWriterPanicked // stays if the sink panics, so that no footer follows
	defer func() { w.fail(err) }()
	err = call()
	if refusal, ok := errors.AsType[refused](err); ok {
		err = nil
		return refusal.error
	}
	return err
}

func (w *Writer) fail(err error) {
	if w.err != nil || err == nil {
		return
	}
	w.err = err
	w.groups.Release()
	if w.checker != nil {
		w.checker.Release()
	}
	if w.journal != nil {
		w.journal.Leave()
	}
}
