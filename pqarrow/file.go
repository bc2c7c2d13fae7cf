package pqarrow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// A File is an open Parquet file whose footer has been read. It is safe for
// concurrent use, and any number of readers may share it.
type File struct {
	reads
	engineKey
	file  *query.File
	stamp stamp
	close func() error
}

// Open opens the file at a path. The caller closes it. If the file is then written to,
// reads fail with store.ErrChanged. Renaming another over it does no harm.
func Open(ctx context.Context, path string, options *OpenOptions) (*File, error) {
	return open(ctx, path, option.ValueOf(options), false)
}

// open takes whether the file is for one read.
func open(ctx context.Context, path string, o OpenOptions, briefly bool) (*File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	o.Name = cmp.Or(o.Name, path)
	info, err := opened.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file (package dataset reads folders)", path)
	}
	var f *File
	if err == nil {
		f, err = o.newFile(ctx, fetch.Unchanged(opened, info), localStamp(info), briefly)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	f.close = sync.OnceValue(opened.Close)
	return f, nil
}

// NewFile reads the footer of a file of the given size. The File reads from r on
// several goroutines, and never closes it.
//
// If r has the method ReadAtContext, as a store.RemoteObject does, each read is
// taken to be a request: ranges are merged, and fetched ahead of decoding.
// If r is an *os.File that is then written to, reads fail with store.ErrChanged.
func NewFile(ctx context.Context, r io.ReaderAt, size int64, options *OpenOptions) (_ *File, err error) {
	o, now := option.ValueOf(options), stampOf(r, size)
	if now.local != nil {
		r = fetch.Unchanged(r.(*os.File), now.local)
	}
	return o.newFile(ctx, r, now, false)
}

func (o *OpenOptions) newFile(ctx context.Context, r io.ReaderAt, now stamp, briefly bool) (_ *File, err error) {
	options := o.query()
	options.Briefly = briefly
	if o.Footer != nil {
		if options.Known, err = o.Footer.decodeFor(now, options.Decoding); err != nil {
			return nil, (&query.File{Name: o.Name}).Place(err)
		}
	}
	file, err := query.OpenFile(ctx, nil, r, now.size, options)
	if err != nil {
		return nil, err
	}
	return fileOf(file, now, o.Limits.query()), nil
}

func fileOf(file *query.File, now stamp, limits query.Limits) *File {
	return &File{reads: reads{query.TableOf(file, limits)}, file: file, stamp: now, close: func() error { return nil }}
}

// Close closes what [Open] opened. It may be called more than once.
func (f *File) Close() error { return f.close() }

// Name returns the name that the file has in errors.
func (f *File) Name() string { return f.file.Name }

// NumRows returns the number of rows in all row groups.
func (f *File) NumRows() int64 { return f.file.NumRows() }

// NumRowGroups returns the number of row groups.
func (f *File) NumRowGroups() int { return len(f.file.Footer.Metadata().RowGroups) }

// Pages returns the file as Parquet describes it: footer, schema and chunks.
func (f *File) Pages() *pages.File { return f.file.Footer }
