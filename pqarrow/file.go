package pqarrow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/chevron/chevron/internal/scan"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// A File is an open Parquet file whose footer has been read. It is safe for
// concurrent use, and any number of readers may share it.
type File struct {
	pages   *pages.File
	bytes   io.ReaderAt
	options OpenOptions
	close   func() error

	tree    func() (*schema.Tree, error) // the declared types
	indexed sync.Map                     // by leaf, whether all its data pages use a dictionary
}

// Open opens the file at a path. The caller closes it.
func Open(ctx context.Context, path string, options *OpenOptions) (*File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	named := valueOf(options)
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
func NewFile(ctx context.Context, r io.ReaderAt, size int64, options *OpenOptions) (_ *File, err error) {
	f := &File{bytes: r, options: valueOf(options), close: func() error { return nil }}
	f.tree = sync.OnceValues(f.declaredTree)
	if f.pages, err = pages.Open(f.source(ctx, nil), size, f.options.pages()); err != nil {
		return nil, f.place(err)
	}
	return f, nil
}

// Close closes what [Open] opened. It may be called more than once.
func (f *File) Close() error { return f.close() }

// Name returns the name that the file has in errors.
func (f *File) Name() string { return f.options.Name }

// NumRows returns the number of rows in all row groups.
func (f *File) NumRows() int64 { return f.pages.NumRows() }

// NumRowGroups returns the number of row groups.
func (f *File) NumRowGroups() int { return len(f.pages.Metadata().RowGroups) }

// Pages returns the file as Parquet describes it: footer, schema and chunks.
func (f *File) Pages() *pages.File { return f.pages }

// source returns the file's bytes. Counters may be nil.
func (f *File) source(ctx context.Context, counters *Counters) scan.Source {
	return scan.Source{Context: ctx, File: f.bytes, Counters: &cmp.Or(counters, f.options.Counters, new(Counters)).counts}
}

// place adds the file's name to an error, and passes nil through.
func (f *File) place(err error) error {
	if err == nil || f.options.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.options.Name, err)
}

func (f *File) declaredTree() (_ *schema.Tree, err error) {
	footer := schema.Footer{FileMetaData: f.pages.Metadata(), Root: f.pages.Schema().Root}
	footer.Chunk = func(rowGroup, column int) *format.ColumnMetaData {
		if chunk, err := f.pages.Chunk(rowGroup, column); err == nil {
			return chunk.ColumnMetaData
		}
		return nil
	}
	o := &f.options
	if o.Int96Unit > format.Nanos {
		return nil, fmt.Errorf("OpenOptions.Int96Unit is %d, which is no unit", o.Int96Unit)
	}
	options := schema.ReadOptions{
		IgnoreHint: o.IgnoreArrowSchema, TextAsBinary: o.TextAsBinary, Int96Unit: o.Int96Unit, IgnoreLegacyCalendar: o.IgnoreLegacyCalendar,
	}
	if o.LegacyZone != "" {
		if options.LegacyZone, err = time.LoadLocation(o.LegacyZone); err != nil {
			return nil, fmt.Errorf("OpenOptions.LegacyZone: %w", err)
		}
	}
	return schema.FromParquet(footer, options), nil
}
