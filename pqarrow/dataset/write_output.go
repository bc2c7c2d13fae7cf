package dataset

import (
	"crypto/rand"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// An output is the files of one partition, of which at most one is open. It changes
// nothing of its owner's without a lock, so several outputs can work at once.
type output struct {
	owner  *Writer
	folder string // below the owner's root

	expected     []delivery // the rows that are in no file yet, in order
	expectedRows int64
	waiting      []arrow.RecordBatch
	waitingBytes int64

	name       string
	upload     store.Upload
	file       *pqarrow.Writer // nil between files
	first      arrival
	rows       int64
	buffered   int64
	committing bool // and the store has not confirmed it
}

// A delivery is the rows of a partition that are routed together.
type delivery struct {
	first arrival
	rows  int64
}

func (o *output) expect(first arrival, rows int64) {
	o.expected, o.expectedRows = append(o.expected, delivery{first, rows}), o.expectedRows+rows
}

// advance notes that the next rows of the first delivery are in the open file.
func (o *output) advance(rows int64) {
	next := &o.expected[0]
	if o.rows == 0 {
		o.first = next.first
	}
	o.rows, o.expectedRows = o.rows+rows, o.expectedRows-rows
	// The rest begin no sooner than this, and later if other partitions' rows lie between.
	next.first.row, next.rows = next.first.row+rows, next.rows-rows
	if next.rows == 0 {
		o.expected = o.expected[1:]
	}
}

func (o *output) unfinishedRows() int64 { return o.rows + o.expectedRows }
func (o *output) isIdle() bool          { return o.name == "" && o.expectedRows == 0 }

// oldest returns the first of the unfinished rows, of which there must be some.
func (o *output) oldest() arrival {
	if o.rows > 0 {
		return o.first
	}
	return o.expected[0].first
}

// start opens a file whose name sorts after those of earlier files and earlier writes.
// Its random end keeps it apart from other writers' files, whatever their clocks say.
func (o *output) start() (err error) {
	const numbers = 1_000_000 // that six digits hold; the time takes the carry
	w := o.owner
	n := w.started.Add(1) - 1
	o.name = fmt.Sprintf("%s%spart-%016x-%06d-%.8s.parquet", w.root, o.folder, w.began.UnixNano()+n/numbers, n%numbers, rand.Text())
	o.upload, err = w.opts.Store.Create(w.ctx, o.name)
	if err != nil {
		return err
	}
	o.file, err = pqarrow.NewWriter(w.ctx, o.upload, w.divider.stored, w.opts.File)
	return o.place(err)
}

// write takes rows in slices, so that no batch is too large for the file or for memory.
func (o *output) write(rows arrow.RecordBatch) error {
	opts := &o.owner.opts
	rowBytes := int64(1)
	for i, column := range rows.Columns() {
		rowBytes += arrays.SizeAs(column.Data(), o.owner.divider.declared.Field(i).Type, 0, column.Len()) / rows.NumRows()
	}
	step := max(1, min(opts.FileBytes/16, opts.Memory/4)/rowBytes)
	for from := int64(0); from < rows.NumRows(); {
		if o.file == nil {
			if err := o.start(); err != nil {
				return err
			}
		}
		n := min(step, rows.NumRows()-from, opts.FileRows-o.rows)
		slice := rows.NewSlice(from, from+n)
		err := o.file.Write(slice)
		if slice.Release(); err != nil {
			return o.place(err)
		}
		o.advance(n)
		from, o.buffered = from+n, o.file.Buffered()
		switch {
		case o.rows == opts.FileRows:
			err = o.commit()
		case o.buffered >= min(opts.FileBytes-o.file.Written(), opts.Memory):
			err = o.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sizeOf(rows arrow.RecordBatch) (bytes int64) {
	for _, column := range rows.Columns() {
		bytes += arrays.Size(column.Data(), 0, column.Len())
	}
	return bytes
}

// flush ends the row group, and the file too if the next row group would be a small one.
func (o *output) flush() error {
	o.buffered = 0
	if err := o.file.Flush(); err != nil {
		return o.place(err)
	}
	if target := o.owner.opts.FileBytes; o.file.Written() >= target-target/4 {
		return o.commit()
	}
	return nil
}

// drain writes the rows that wait.
func (o *output) drain() error {
	defer o.dropWaiting()
	for _, rows := range o.waiting {
		if err := o.write(rows); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) dropWaiting() {
	arrays.ReleaseAll(o.waiting)
	o.waiting, o.waitingBytes = nil, 0
}

// commit finishes the open file, if there is one.
func (o *output) commit() error {
	if o.file == nil {
		return nil
	}
	if err := o.file.Close(); err != nil {
		return o.place(err)
	}
	o.committing = true
	if err := o.upload.Commit(); err != nil {
		return err
	}
	finished := FinishedFile{Entry: store.Entry{Name: o.name, Size: o.file.Written()}, Rows: o.rows}
	if opts := &o.owner.opts; opts.KeepSummaries || opts.OnFinished != nil {
		finished.Summary = o.file.Summary()
	}
	o.owner.finished.add(finished, o.first.row)
	o.name, o.file, o.upload, o.rows, o.buffered, o.committing = "", nil, nil, 0, 0, false
	return nil
}

func (o *output) abort() error {
	o.dropWaiting()
	if o.file != nil {
		o.file.Abort()
	}
	if o.upload == nil {
		return nil
	}
	return o.upload.Abort()
}

func (o *output) place(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", o.name, err)
}
