package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
)

// FS returns a read-only store of the files in fsys. A file that is not an
// io.ReaderAt, such as one in a zip archive, is held in memory while it is open.
func FS(fsys fs.FS) Store { return readOnly{reader{fsys}} }

type readOnly struct{ reader }

var errReadOnly = fault.Unsupported("an fs.FS cannot be written: %w", errors.ErrUnsupported)

func (readOnly) Create(context.Context, string) (Upload, error) { return nil, errReadOnly }
func (readOnly) Remove(context.Context, string) error           { return errReadOnly }

// A reader opens and lists the files of a file system.
type reader struct{ fsys fs.FS }

type folderError struct{}

func (folderError) Error() string        { return "is a folder" }
func (folderError) Is(target error) bool { return target == fs.ErrNotExist }

var errIrregular = errors.New("not a regular file")

func (r reader) Open(ctx context.Context, name string) (Object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if strings.HasSuffix(name, "/") {
		return nil, &fs.PathError{Op: "open", Path: name, Err: folderError{}}
	}
	// Opening a named pipe would block, so look first.
	info, err := fs.Stat(r.fsys, orDot(name))
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, &fs.PathError{Op: "open", Path: name, Err: folderError{}}
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errIrregular}
	}
	f, err := r.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	o, err := newObject(f)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return o, nil
}

type object struct {
	io.ReaderAt
	io.Closer
	info fs.FileInfo
}

func newObject(f fs.File) (Object, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if local, ok := f.(*os.File); ok {
		return object{fetch.Unchanged(local, info), f, info}, nil
	}
	if at, ok := f.(io.ReaderAt); ok {
		return object{at, f, info}, nil
	}
	data, err := io.ReadAll(f)
	return object{bytes.NewReader(data), f, info}, err
}

func (o object) LocalFile() *fetch.LocalFile { return fetch.LocalFileOf(o.ReaderAt) }

func (o object) Size() int64 { return o.info.Size() }

func (o object) Version() string { return fetch.LocalVersion(o.info) }

func (r reader) List(ctx context.Context, folder string, enter func(string) bool) ([]Entry, error) {
	if len(folder) > 1 {
		folder = strings.TrimSuffix(folder, "/")
	}
	if folder == "." {
		folder = "" // an fs.FS takes no name that begins with "./"
	}
	info, err := fs.Stat(r.fsys, orDot(folder))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	w := walk{fsys: r.fsys, enter: enter}
	err = w.visit(ctx, folder, []fs.FileInfo{info})
	return w.found, err
}

type walk struct {
	fsys  fs.FS
	enter func(string) bool
	found []Entry
}

// visit follows symbolic links, but not back to a folder that it is inside.
func (w *walk) visit(ctx context.Context, folder string, inside []fs.FileInfo) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := fs.ReadDir(w.fsys, orDot(folder))
	if err != nil {
		return err
	}
	if folder != "" && folder != "/" {
		folder += "/"
	}
	for _, e := range entries {
		name := folder + e.Name()
		info, err := fs.Stat(w.fsys, name)
		switch {
		case err != nil:
			// A broken link is listed, so that it fails when opened and is not missed.
			w.found = append(w.found, Entry{Name: name, Size: -1})
		case info.Mode().IsRegular():
			w.found = append(w.found, Entry{name, info.Size()})
		case !info.IsDir(), w.enter != nil && !w.enter(name):
		case !slices.ContainsFunc(inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }):
			if err := w.visit(ctx, name, append(inside, info)); err != nil {
				return err
			}
		}
	}
	return nil
}
