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
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/store"
)

// keptOpen is how many files stay open between reads, so that a small dataset
// reads each footer once.
const keptOpen = 8

// A file is a member of a dataset.
type file struct {
	store.Entry
	index int          // in the dataset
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
	file   *query.File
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
	h, err := d.open(ctx, nil, d.files[index], false)
	if err != nil {
		return nil, nil, err
	}
	return engine.FileOf(h.file, h.object, d.table.Limits), h, nil
}

// openMember is the table's Open.
func (d *Dataset) openMember(ctx context.Context, account *budget.Account, index int) (*query.File, func(), error) {
	h, err := d.open(ctx, account, d.files[index], true)
	if err != nil {
		return nil, nil, err
	}
	return h.file, func() { _ = h.Close() }, nil // it was only read
}

// open takes the account of the calling worker, or nil, and whether the file is for one read.
func (d *Dataset) open(ctx context.Context, account *budget.Account, f *file, briefly bool) (_ *handle, err error) {
	d.mu.Lock()
	closed, kept, first, isFull := d.closed, f.kept, f.stamp, len(d.kept) == keptOpen
	d.mu.Unlock()
	switch {
	case closed:
		return nil, errClosed
	case kept != nil:
		return kept, nil
	}
	options := d.opening
	options.Briefly = briefly && isFull
	if first != nil {
		options.Known, _ = cache.Peek[*query.Metadata](d.footers, f.footerKey())
	}
	var object store.Object
	account.Wait(func() {
		if options.Known != nil {
			object, err = store.Reopen(ctx, d.opts.Store, f.Name, first.size, first.version)
		} else {
			object, err = d.opts.Store.Open(ctx, f.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	return d.adopt(ctx, account, f, object, options)
}

func (f *file) footerKey() cache.Key { return cache.Key{Kind: cache.Footer, File: f.index} }

// adopt reads the footer of an object, and takes over closing it.
func (d *Dataset) adopt(ctx context.Context, account *budget.Account, f *file, object store.Object, options query.FileOptions) (*handle, error) {
	if !d.unchanged(f, stamp{object.Size(), object.Version()}) {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.Name, store.ErrChanged), object.Close())
	}
	options.Name = f.Name
	opened, err := query.OpenFile(ctx, account, object, object.Size(), options)
	if err != nil {
		return nil, errors.Join(err, object.Close())
	}
	if options.Known == nil {
		d.footers.Put(f.footerKey(), opened.Metadata, opened.Bytes())
	}
	h := &handle{file: opened, object: object}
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
