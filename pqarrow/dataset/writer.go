package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

var (
	errWriterClosed  = errors.New("the writer is closed")
	errWriterAborted = errors.New("the writer was aborted")
)

// A Writer writes record batches as files below a folder. Within a partition, rows
// keep their order. It is safe for concurrent use, and runs one call at a time.
//
// End every Writer with [Writer.Close] or [Writer.Abort]. Each file appears whole
// as soon as it is full, and is removed again if the Writer fails or is aborted,
// unless [WriteOptions.KeepFinished] is set. The first error sticks: every later call
// returns it. The exceptions are listed at [Writer.Write].
type Writer struct {
	// caller is NewWriter's context, and ctx that of the files, which may outlast it.
	caller, ctx context.Context
	cancel      context.CancelFunc

	opts    WriteOptions
	root    string // the prefix of every name
	began   time.Time
	started atomic.Int64 // files
	divider *divider
	old     []*file // that were there before
	// replaced has the partitions of the old files, and whether each has new rows.
	replaced map[string]bool

	mu       sync.Mutex // held by each call, and by the timer
	intake   intake
	outputs  []*output // that have unfinished rows
	byName   map[string]*output
	open     []*output // least recently written first
	waiting  ledger
	finished finishedFiles
	timer    *time.Timer // for FileAge; nil if it is not running
	err      error
}

// NewWriter starts a dataset in a folder, which need not exist. The context covers
// the Writer's whole life, but see [WriteOptions.KeepFinished].
func NewWriter(ctx context.Context, folder string, s *arrow.Schema, opts *WriteOptions) (_ *Writer, err error) {
	w := &Writer{caller: ctx, opts: option.ValueOf(opts), began: time.Now(), byName: map[string]*output{}}
	if err := w.opts.settle(); err != nil {
		return nil, err
	}
	if folder == "" && w.opts.Store == orLocal(nil) {
		return nil, errors.New(`the folder has no name; the current one is "."`)
	}
	w.root = asFolder(storeName(w.opts.Store, folder))
	w.divider, err = newDivider(s, w.opts.PartitionBy)
	if err != nil {
		return nil, err
	}
	if err := w.prepareFiles(); err != nil {
		return nil, err
	}
	if err := w.findOld(); err != nil {
		return nil, err
	}
	if err := w.prepareIntake(); err != nil {
		return nil, err
	}
	if w.opts.KeepFinished {
		ctx = context.WithoutCancel(ctx)
	}
	w.ctx, w.cancel = context.WithCancel(ctx)
	return w, nil
}

// prepareFiles settles the options of each file, and tries them before any row comes.
func (w *Writer) prepareFiles() (err error) {
	file := option.ValueOf(w.opts.File)
	if keys := w.divider.keyFields(); keys != nil {
		metadata := map[string]string{}
		maps.Copy(metadata, file.Metadata)
		declared := schema.AsDeclared(arrow.NewSchema(keys, nil))
		if file.DropUnusedEntries {
			declared, _ = schema.WithoutEntryLists(declared)
		}
		if metadata[arrowschema.PartitionsKey], err = arrowschema.Encode(declared); err != nil {
			return err
		}
		file.Metadata = metadata
	}
	// A batch is checked once, before its rows part ways.
	w.intake.refuses, file.RefuseBadBatches = file.RefuseBadBatches || w.opts.KeepFinished, false
	w.opts.File = &file
	trial, err := pqarrow.NewWriter(w.caller, io.Discard, w.divider.stored, &file)
	if err == nil {
		trial.Abort()
	}
	return err
}

// Write takes a batch with the Writer's schema, which the caller may release at once.
//
// Two errors leave the Writer as it was, with none of the batch's rows. One is the
// [*pqarrow.BatchError] for a bad batch, with KeepFinished or File.RefuseBadBatches. The
// other is that of the context, with KeepFinished.
func (w *Writer) Write(batch arrow.RecordBatch) error { return w.WriteAndAck(batch, nil) }

// WriteAndAck is like Write, and calls ack once all the batch's rows and all earlier ones
// are in finished files. It needs KeepFinished. Batches are acknowledged in order, at most
// once, and never if they are refused or the Writer fails first.
//
// The call comes as those of [WriteOptions.OnFinished] do, after them, and perhaps before
// WriteAndAck returns. Its error fails the Writer.
func (w *Writer) WriteAndAck(batch arrow.RecordBatch, ack func() error) error {
	if ack != nil && !w.opts.KeepFinished {
		return needsKeepFinished("WriteAndAck")
	}
	var refusal error
	err := w.step(func() (err error) {
		if refusal = w.caller.Err(); refusal == nil {
			w.forgetOldFiles()
			refusal, err = w.take(batch)
		}
		if refusal == nil && err == nil && ack != nil {
			w.finished.acks = append(w.finished.acks, pendingAck{w.intake.taken, ack})
		}
		if !w.intake.refuses {
			return cmp.Or(err, refusal)
		}
		return err
	})
	return cmp.Or(err, refusal)
}

// WriteAll writes every batch of a reader, which it does not release, up to the first
// error. The reader's error fails the Writer too, unless KeepFinished is set.
func (w *Writer) WriteAll(reader array.RecordReader) error {
	err := w.step(func() error { return nil })
	for err == nil && reader.Next() {
		err = w.Write(reader.RecordBatch())
	}
	if err != nil || w.opts.KeepFinished {
		return cmp.Or(err, reader.Err())
	}
	return w.step(reader.Err)
}

// Roll finishes every open file. All rows written so far are then visible and durable,
// and later ones go to new files. Only with KeepFinished do they outlast a later failure.
func (w *Writer) Roll() error { return w.step(w.roll) }

// Close finishes the files, and then removes those that they replace. Once that has
// begun the context no longer stops it, and its error names any old file that is left.
// Calling it again returns the same result.
//
// Without any rows it writes one empty file, or none with partitions or KeepFinished.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, errWriterClosed) {
		return nil
	}
	err := w.run(func() error {
		if w.intake.taken == 0 && len(w.opts.PartitionBy) == 0 && !w.opts.KeepFinished {
			if err := w.outputFor("").start(); err != nil {
				return err
			}
		}
		return w.roll()
	})
	if err != nil {
		return err
	}
	// From here on the new files are all that is left of the data, so they stay.
	err = w.removeOld()
	w.end(cmp.Or(err, errWriterClosed))
	return err
}

// Abort removes all that the Writer has written, or with KeepFinished what is not in a
// finished file, and leaves older files as they were. It interrupts a call that is under
// way. After Close or a failure it does nothing, so it can be deferred.
func (w *Writer) Abort() error {
	w.cancel()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return nil
	}
	defer w.end(errWriterAborted)
	return w.undo()
}

// step is run under the lock.
func (w *Writer) step(call func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.run(call)
}

// run does the work of one of the Writer's calls. An error sticks, and undoes the write.
func (w *Writer) run(call func() error) error {
	if w.err != nil {
		return w.err
	}
	err := w.ctx.Err()
	if err == nil {
		err = call()
	}
	// Files that were finished before a failure are reported too.
	reportErr := w.report()
	if reportErr == nil {
		reportErr = w.finished.acknowledge()
	}
	if err = errors.Join(err, reportErr); err != nil {
		w.end(errors.Join(err, w.undo()))
	}
	return w.err
}

func (w *Writer) end(err error) {
	w.err, w.finished.acks = err, nil
	w.intake.release()
	if w.timer != nil {
		w.timer.Stop()
	}
	w.cancel()
}

// undo removes what must not stay. That includes a file whose commit failed: the store
// may have carried it out, and only the answer been lost.
func (w *Writer) undo() (err error) {
	var names, unconfirmed []string
	for _, o := range w.outputs {
		if o.name != "" {
			names = append(names, o.name)
		}
		if o.committing {
			unconfirmed = append(unconfirmed, o.name)
		}
		err = errors.Join(err, o.abort())
	}
	var kept []string
	for _, f := range w.finished.reported {
		kept = append(kept, f.Name)
	}
	if !w.opts.KeepFinished {
		names, kept, w.finished.reported = append(names, kept...), nil, nil
	}
	if err = errors.Join(err, w.remove(names)); err != nil {
		err = fmt.Errorf("files of the unfinished write are left: %w", err)
	} else if unconfirmed != nil {
		err = fmt.Errorf("these files were not confirmed, and are gone unless the store still acts on a request for them: %q", unconfirmed)
	}
	if kept != nil && w.replacedFiles() != nil {
		err = errors.Join(err, fmt.Errorf("finished files are left beside those that they were to replace: %q", kept))
	}
	return err
}
