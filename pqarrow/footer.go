package pqarrow

import (
	"io"
	"io/fs"
	"os"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// A Footer is what opening a file has read. Given to a later open of the same file, as
// [OpenOptions.Footer], it saves that reading. It outlives its File, holds no file open,
// and is safe for concurrent use.
type Footer struct {
	metadata *query.Metadata
	stamp    stamp
}

// Footer returns the file's footer, for a later open.
func (f *File) Footer() *Footer { return &Footer{f.file.Metadata, f.stamp} }

// Size returns the length of the file in bytes.
func (f *Footer) Size() int64 { return f.stamp.size }

// Version returns the file's version, as store.Object gives it, or "" if it has none.
func (f *Footer) Version() string { return f.stamp.version }

// A stamp tells one version of a file from another, as far as its reader can.
type stamp struct {
	size    int64
	version string
	local   fs.FileInfo // or nil
}

func stampOf(r io.ReaderAt, size int64) stamp {
	switch r := r.(type) {
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Size() == size {
			return localStamp(info)
		}
	case interface{ Version() string }:
		return stamp{size: size, version: r.Version()}
	}
	return stamp{size: size}
}

func localStamp(info fs.FileInfo) stamp { return stamp{info.Size(), fetch.LocalVersion(info), info} }

func (s stamp) matches(other stamp) bool {
	return s.size == other.size && (s.version == "" || other.version == "" || fetch.SameVersion(s.version, other.version)) &&
		(s.local == nil || other.local == nil || os.SameFile(s.local, other.local))
}

// decodeFor returns the metadata for a later open.
func (f *Footer) decodeFor(file stamp, decoding query.Decoding) (*query.Metadata, error) {
	if f.metadata == nil || !f.stamp.matches(file) {
		return nil, fault.Errorf("%v is of another file, or of another version: %w", fault.Option("OpenOptions.Footer"), fetch.ErrChanged)
	}
	return f.metadata.As(decoding)
}
