package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/store"
)

// keptOpen is how many files stay open between reads, so that a small dataset
// reads each footer once.
const keptOpen = 8

// A file is a member of a dataset.
type file struct {
	store.Entry
	base  int          // the length of the name's prefix that holds no partitions
	share *query.Share // in a dataset of one split
	keys  []string     // the partitions of that split

	// Guarded by the Dataset's mutex.
	stamp *stamp // as first opened
	kept  *handle
}

// A stamp tells one version of a file from another.
type stamp struct {
	size    int64
	version string
}

// takes reports whether a folder with this key is a partition of the file.
func (f *file) takes(key string) bool { return f.share == nil || slices.Contains(f.keys, key) }

// A handle is an open file.
type handle struct {
	*pqarrow.File
	object store.Object
	kept   bool
}

// Close closes the file, unless the dataset keeps it.
func (h *handle) Close() error {
	if h.kept {
		return nil
	}
	return h.object.Close()
}

var errClosed = fmt.Errorf("the dataset is closed: %w", fs.ErrClosed)

// OpenFile opens the file at an index of [Dataset.Files] by itself, without the
// dataset's other columns. The caller closes the Closer, and not the File.
func (d *Dataset) OpenFile(ctx context.Context, index int) (*pqarrow.File, io.Closer, error) {
	if index < 0 || index >= len(d.files) {
		return nil, nil, fmt.Errorf("file %d is outside the dataset's %d", index, len(d.files))
	}
	h, err := d.open(ctx, nil, d.files[index])
	if err != nil {
		return nil, nil, err
	}
	return h.File, h, nil
}

// openMember is the table's Open.
func (d *Dataset) openMember(ctx context.Context, account *budget.Account, index int) (*query.File, func(), error) {
	h, err := d.open(ctx, account, d.files[index])
	if err != nil {
		return nil, nil, err
	}
	return engine.File(h.File), func() { _ = h.Close() }, nil // it was only read
}

// open takes the account of the calling worker, or nil.
func (d *Dataset) open(ctx context.Context, account *budget.Account, f *file) (_ *handle, err error) {
	d.mu.Lock()
	closed, kept := d.closed, f.kept
	d.mu.Unlock()
	switch {
	case closed:
		return nil, errClosed
	case kept != nil:
		return kept, nil
	}
	var object store.Object
	account.Wait(func() { object, err = d.opts.Store.Open(ctx, f.Name) })
	if err != nil {
		return nil, err
	}
	return d.adopt(ctx, account, f, object)
}

// adopt reads the footer of an object, and takes over closing it.
func (d *Dataset) adopt(ctx context.Context, account *budget.Account, f *file, object store.Object) (*handle, error) {
	if !d.unchanged(f, stamp{object.Size(), object.Version()}) {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.Name, store.ErrChanged), object.Close())
	}
	opened, err := engine.NewFile(ctx, account, object, object.Size(), f.Name, d.opts.Open)
	if err != nil {
		return nil, errors.Join(err, object.Close())
	}
	h := &handle{File: opened, object: object}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		return nil, errors.Join(errClosed, object.Close())
	case f.kept != nil:
		return f.kept, object.Close() // another read opened it meanwhile
	case len(d.kept) < keptOpen:
		h.kept, f.kept, d.kept = true, h, append(d.kept, h)
	}
	return h, nil
}

func (d *Dataset) unchanged(f *file, now stamp) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f.stamp == nil {
		f.stamp = &now
	}
	return *f.stamp == now
}

// version returns that of a file which has been opened.
func (d *Dataset) version(f *file) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f.stamp.version
}
