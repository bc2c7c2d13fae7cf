package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/store"
)

// WriteOptions say how a dataset is written. Nil and the zero value are good
// defaults. What they point to must not change while a Writer uses it.
type WriteOptions struct {
	// Store takes the files. The default is the local file system.
	Store store.Store

	// PartitionBy names the columns that become folders, outermost first, and that
	// the files leave out. They may hold integers, floats, decimals, booleans, text,
	// binary, dates, times or timestamps.
	PartitionBy []string

	// File is how each file is written.
	File *pqarrow.WriteOptions

	// FileBytes is about the size at which a file ends and the next begins. The
	// default is 512 MiB.
	FileBytes int64

	// OpenFiles is the most files that are open at a time. Rows for other
	// partitions wait in memory. The default is 64.
	OpenFiles int

	// Memory is about the most bytes that waiting rows and unfinished row groups
	// take. Less of it makes for smaller row groups and more files. The default is
	// 256 MiB.
	Memory int64

	// Existing says what becomes of files that are already in the folder.
	Existing Existing

	// RawTableFiles lets Existing replace files in a folder of a Delta, Iceberg or
	// Hudi table, which breaks the table. That is otherwise an error that matches
	// [pqarrow.ErrUnsupported].
	RawTableFiles bool
}

var (
	errWriterClosed  = errors.New("the writer is closed")
	errWriterAborted = errors.New("the writer was aborted")
)

// A Writer writes record batches as files below a folder. Within a partition, rows
// keep their order. It is not safe for concurrent use.
//
// End every Writer with [Writer.Close] or [Writer.Abort]. Each file appears whole
// as soon as it is full, and is removed again if the Writer fails or is aborted.
// The first error sticks: every later call returns it.
type Writer struct {
	ctx     context.Context
	opts    WriteOptions
	root    string // the prefix of every name
	began   time.Time
	divider *divider
	old     []*file // that were there before

	outputs []*output
	byName  map[string]*output
	open    []*output // least recently written first
	waiting ledger
	err     error
}

// NewWriter starts a dataset in a folder, which need not exist. The context covers
// the Writer's whole life.
func NewWriter(ctx context.Context, folder string, s *arrow.Schema, opts *WriteOptions) (_ *Writer, err error) {
	w := &Writer{ctx: ctx, opts: option.ValueOf(opts), began: time.Now(), byName: map[string]*output{}}
	o := &w.opts
	if o.FileBytes < 0 || o.OpenFiles < 0 || o.Memory < 0 || o.Existing > ReplaceAll {
		return nil, fault.Errorf("%v, OpenFiles, Memory or Existing is out of range", fault.Option("WriteOptions.FileBytes"))
	}
	o.FileBytes, o.OpenFiles, o.Memory = cmp.Or(o.FileBytes, 512<<20), cmp.Or(o.OpenFiles, 64), cmp.Or(o.Memory, 256<<20)
	o.Store = orLocal(o.Store)
	if folder == "" && o.Store == orLocal(nil) {
		return nil, errors.New(`the folder has no name; the current one is "."`)
	}
	w.root = asFolder(storeName(o.Store, folder))
	w.divider, err = newDivider(s, o.PartitionBy)
	if err != nil {
		return nil, err
	}
	if err := w.prepareFiles(); err != nil {
		return nil, err
	}
	if err := w.findOld(); err != nil {
		return nil, err
	}
	return w, nil
}

// prepareFiles settles the options of each file, and tries them before any row comes.
func (w *Writer) prepareFiles() (err error) {
	file := option.ValueOf(w.opts.File)
	if keys := w.divider.keyFields(); keys != nil {
		metadata := map[string]string{}
		maps.Copy(metadata, file.Metadata)
		if metadata[arrowschema.PartitionsKey], err = arrowschema.Encode(schema.AsDeclared(arrow.NewSchema(keys, nil))); err != nil {
			return err
		}
		file.Metadata = metadata
	}
	w.opts.File = &file
	trial, err := pqarrow.NewWriter(w.ctx, io.Discard, w.divider.stored, &file)
	if err == nil {
		trial.Abort()
	}
	return err
}

// Write takes a batch with the Writer's schema, which the caller may release at once.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	return w.step(func() error {
		return w.divider.divide(batch, func(folder string, rows arrow.RecordBatch) error {
			if err := w.route(w.outputFor(folder), rows); err != nil {
				return err
			}
			return w.makeRoom()
		})
	})
}

// WriteAll writes every batch of a reader, which it does not release. The
// reader's error fails the Writer too.
func (w *Writer) WriteAll(reader array.RecordReader) error {
	for w.err == nil && reader.Next() {
		if err := w.Write(reader.RecordBatch()); err != nil {
			return err
		}
	}
	return w.step(reader.Err)
}

func (w *Writer) outputFor(folder string) *output {
	o := w.byName[folder]
	if o == nil {
		o = &output{owner: w, folder: folder}
		w.byName[folder], w.outputs = o, append(w.outputs, o)
	}
	return o
}

// Close finishes the files, and then removes those that they replace. Without any
// rows it writes one empty file, or none if there are partitions. Calling it again
// returns the same result.
func (w *Writer) Close() error {
	if errors.Is(w.err, errWriterClosed) {
		return nil
	}
	if err := w.step(w.finish); err != nil {
		return err
	}
	// From here on the new files are all that is left of the data, so they stay.
	err := w.removeOld()
	w.err = cmp.Or(err, errWriterClosed)
	return err
}

// closingAtOnce is how many files are finished at a time, as uploads mostly wait.
const closingAtOnce = 8

func (w *Writer) finish() error {
	if len(w.outputs) == 0 && len(w.opts.PartitionBy) == 0 {
		if err := w.outputFor("").start(); err != nil {
			return err
		}
	}
	// The open files go first, to make way for the others.
	for _, outputs := range [][]*output{w.open, w.outputs} {
		err := budget.Each(w.ctx, len(outputs), min(w.opts.OpenFiles, closingAtOnce), func(i int) error {
			if err := outputs[i].drain(); err != nil {
				return err
			}
			return outputs[i].commit()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Abort removes all that the Writer has written, and leaves older files as they
// were. After Close or a failure it does nothing, so it can be deferred.
func (w *Writer) Abort() error {
	if w.err != nil {
		return nil
	}
	w.err = errWriterAborted
	return w.undo()
}

// Files returns the files that are finished, in the order of their names.
func (w *Writer) Files() []store.Entry {
	var files []store.Entry
	for _, o := range w.outputs {
		files = append(files, o.finished...)
	}
	slices.SortFunc(files, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// step runs one of the Writer's calls. An error sticks, and undoes the write.
func (w *Writer) step(call func() error) error {
	if w.err != nil {
		return w.err
	}
	w.err = w.ctx.Err()
	if w.err == nil {
		w.err = call()
	}
	if w.err != nil {
		w.err = errors.Join(w.err, w.undo())
	}
	return w.err
}

// undo removes every file that was begun: one whose commit failed may have arrived.
func (w *Writer) undo() (err error) {
	var names []string
	for _, o := range w.outputs {
		if o.name != "" {
			names = append(names, o.name)
		}
		err = errors.Join(err, o.abort())
		for _, f := range o.finished {
			names = append(names, f.Name)
		}
		o.finished = nil
	}
	if err = errors.Join(err, w.remove(names)); err != nil {
		return fmt.Errorf("files of the unfinished write are left: %w", err)
	}
	return nil
}
