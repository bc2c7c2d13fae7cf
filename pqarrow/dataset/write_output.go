package dataset

import (
	"crypto/rand"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// An output is the files of one partition, of which at most one is open. It only
// reads its owner, so several outputs can work at once.
type output struct {
	owner    *Writer
	folder   string // below the owner's root
	finished []store.Entry

	waiting      []arrow.RecordBatch
	waitingBytes int64

	name     string
	upload   store.Upload
	file     *pqarrow.Writer // nil between files
	buffered int64
}

// start opens a file whose name sorts after those of earlier files and earlier writes.
func (o *output) start() (err error) {
	w := o.owner
	o.name = fmt.Sprintf("%s%spart-%016x-%06d-%.8s.parquet", w.root, o.folder, w.began.UnixNano(), len(o.finished), rand.Text())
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
	for from := int64(0); from < rows.NumRows(); from += step {
		if o.file == nil {
			if err := o.start(); err != nil {
				return err
			}
		}
		slice := rows.NewSlice(from, from+min(step, rows.NumRows()-from))
		err := o.file.Write(slice)
		if slice.Release(); err != nil {
			return o.place(err)
		}
		o.buffered = o.file.Buffered()
		if o.buffered >= min(opts.FileBytes-o.file.Written(), opts.Memory) {
			if err := o.flush(); err != nil {
				return err
			}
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
	if err := o.upload.Commit(); err != nil {
		return err
	}
	o.finished = append(o.finished, store.Entry{Name: o.name, Size: o.file.Written()})
	o.name, o.file, o.upload, o.buffered = "", nil, nil, 0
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
