package journal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/internal/fault"
)

// A File is what a journal needs of an *os.File.
type File interface {
	io.Writer
	Name() string
	Stat() (fs.FileInfo, error)
	Sync() error
}

// A Writer passes a file's bytes on, and keeps its journal. It is for one goroutine at a
// time, and must end in Finish or Leave.
type Writer struct {
	file    File
	path    string
	perm    fs.FileMode
	journal *os.File // nil before the first record
	size    int64
	crc     uint32 // of the bytes since the last record
}

// New returns the Writer of an empty file. It writes nothing yet.
func New(file File) (*Writer, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if named, _ := os.Stat(file.Name()); !os.SameFile(info, named) || !info.Mode().IsRegular() || info.Size() > 0 {
		return nil, fmt.Errorf("%s is not an empty regular file of that name", file.Name())
	}
	path, err := PathOf(file.Name())
	// A journal holds bounds, which are values, so it is no more readable than the file.
	return &Writer{file: file, path: path, perm: info.Mode().Perm()}, err
}

// create starts the journal, in place of any that an earlier file of this name left.
func (w *Writer) create() (err error) {
	if err := os.Remove(w.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	w.journal, err = os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, w.perm)
	if err != nil {
		return err
	}
	if _, err := w.journal.Write(append([]byte(magic), version)); err != nil {
		return err
	}
	return atomicfile.SyncName(w.path) // and with it the file's
}

// Write appends to the file.
func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.size += int64(n)
	w.crc = crc32.Update(w.crc, castagnoli, p[:n])
	return n, err
}

// Record makes the file's bytes so far durable, and then their checkpoint.
func (w *Writer) Record(checkpoint []byte) error {
	if len(checkpoint) > math.MaxInt32 {
		return fault.Unsupported("a row group's metadata takes %d bytes, more than a journal's record holds", len(checkpoint))
	}
	if err := w.file.Sync(); err != nil {
		return err
	}
	if w.journal == nil {
		if err := w.create(); err != nil {
			return err
		}
	}
	record := Record{w.size, w.crc, checkpoint}
	w.crc = 0
	if _, err := w.journal.Write(record.appendTo(nil)); err != nil {
		return err
	}
	return w.journal.Sync()
}

// Finish makes the file's footer durable, and only then removes the journal.
func (w *Writer) Finish() error {
	if err := w.file.Sync(); err != nil {
		return err
	}
	w.Leave()
	return os.Remove(w.path)
}

// Leave closes the journal, and keeps it. It can be repeated.
func (w *Writer) Leave() {
	_ = w.journal.Close() // every record has been synced
}
