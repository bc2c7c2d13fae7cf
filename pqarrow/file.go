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
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// A File is an open Parquet file whose footer has been read. It is safe for
// concurrent use, and any number of readers may share it.
type File struct {
	reads
	engineKey
	file  *query.File
	close func() error
}

// Open opens the file at a path. The caller closes it. If the file is then written to,
// reads fail with store.ErrChanged. Renaming another over it does no harm.
func Open(ctx context.Context, path string, options *OpenOptions) (*File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	named := option.ValueOf(options)
	named.Name = cmp.Or(named.Name, path)
	info, err := opened.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file (package dataset reads folders)", path)
	}
	var f *File
	if err == nil {
		f, err = NewFile(ctx, opened, info.Size(), &named)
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
	if local, ok := r.(*os.File); ok {
		if info, err := local.Stat(); err == nil && info.Size() == size {
			r = fetch.Unchanged(local, info)
		}
	}
	return newFile(ctx, nil, r, size, new(option.ValueOf(options)))
}

func newFile(ctx context.Context, account *budget.Account, r io.ReaderAt, size int64, o *OpenOptions) (*File, error) {
	file, err := query.OpenFile(ctx, account, r, size, o.query())
	if err != nil {
		return nil, err
	}
	return &File{reads: reads{query.TableOf(file, o.Limits.query())}, file: file, close: func() error { return nil }}, nil
}

// Close closes what [Open] opened. It may be called more than once.
func (f *File) Close() error { return f.close() }

// Name returns the name that the file has in errors.
func (f *File) Name() string { return f.file.Name }

// NumRows returns the number of rows in all row groups.
func (f *File) NumRows() int64 { return f.file.Footer.NumRows() }

// NumRowGroups returns the number of row groups.
func (f *File) NumRowGroups() int { return len(f.file.Footer.Metadata().RowGroups) }

// Pages returns the file as Parquet describes it: footer, schema and chunks.
func (f *File) Pages() *pages.File { return f.file.Footer }
