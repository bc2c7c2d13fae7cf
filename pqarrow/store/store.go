// Package store says what Chevron needs of a place that holds files, and provides
// the local ones. Packages httpstore, s3store and blobstore provide remote ones, and any
// other plugs in by implementing [Store]. It knows nothing of Arrow or Parquet.
//
// Start at [Store].
package store

import (
	"context"
	"io"

	"github.com/chevron/chevron/internal/fetch"
)

// ErrChanged says that a file was replaced, changed or removed while it was being read.
var ErrChanged = fetch.ErrChanged

// A Store holds files under names that are separated by slashes. It must be safe
// for concurrent use. What it cannot do fails with [errors.ErrUnsupported].
type Store interface {
	// Open opens a file for reading. The context covers the call, not the
	// Object. If name is missing or is a folder, the error matches [fs.ErrNotExist].
	Open(ctx context.Context, name string) (Object, error)

	// List returns the files at any depth below folder, in any order, under the
	// names that Open takes. The top folder is "". A missing folder holds no files.
	//
	// If enter is not nil, a store that walks folders may pass over those for
	// which it returns false. That only saves work: their files may be listed.
	List(ctx context.Context, folder string, enter func(folder string) bool) ([]Entry, error)

	// Create starts a file that appears, or replaces one of that name, when it is
	// committed. The context covers the whole Upload.
	Create(ctx context.Context, name string) (Upload, error)

	// Remove removes a file or, if name ends in a slash, an empty folder.
	Remove(ctx context.Context, name string) error
}

// A PrefixLister is a Store that can list a part of a folder for less than the whole,
// as a bucket can. A glob then lists only the names that begin as it does.
type PrefixLister interface {
	Store

	// ListPrefix is like List, for the files at any depth whose names begin with
	// prefix, which need not end at a slash.
	ListPrefix(ctx context.Context, prefix string) ([]Entry, error)
}

// An Entry is a file in a listing.
type Entry struct {
	Name string
	// Size is in bytes, or -1 if it is not known. A dataset passes over a file of size 0.
	Size int64
}

// An Object is an open file. It must be safe for concurrent use.
//
// One whose reads are slow should be a [RemoteObject].
type Object interface {
	io.ReaderAt
	io.Closer
	Size() int64

	// Version returns text that changes when the file does, such as an ETag, or
	// "" if there is none.
	Version() string
}

// A RemoteObject is an Object whose every read is a request. Readers merge nearby
// ranges, and make their requests concurrently and ahead of decoding.
type RemoteObject interface {
	Object

	// ReadAtContext is ReadAt under a context.
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
}

// An Upload is a file being written, for use by one goroutine. It must end in
// Commit or Abort.
type Upload interface {
	io.Writer

	// Commit makes the whole file appear, durably. If it fails, no part of the file is
	// left behind. The whole of it may be, as when a server's answer was lost.
	Commit() error

	// Abort discards the file, even if its context is cancelled. After Commit or
	// Abort it does nothing, so it can be deferred.
	Abort() error
}
