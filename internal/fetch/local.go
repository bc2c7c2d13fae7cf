package fetch

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
)

// A LocalFile reads a file until it has another size or time than it was opened with, and
// then fails with [ErrChanged]. A write sets the time before it changes a byte, so asking
// after each read lets none of the new bytes through.
type LocalFile struct {
	// Unchecked is for several reads in a row. [LocalFile.Check] must follow them.
	Unchecked *os.File
	info      fs.FileInfo
}

// Unchanged returns a reader of the file that info describes.
func Unchanged(file *os.File, info fs.FileInfo) *LocalFile { return &LocalFile{file, info} }

// LocalFileOf returns the local file that is all there is to a reader, or nil.
func LocalFileOf(r io.ReaderAt) *LocalFile {
	if wrapper, ok := r.(interface{ LocalFile() *LocalFile }); ok {
		return wrapper.LocalFile()
	}
	local, _ := r.(*LocalFile)
	return local
}

// ReadAt reads, and then checks.
func (f *LocalFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := f.Unchecked.ReadAt(p, off)
	if changed := f.Check(); changed != nil {
		return 0, changed
	}
	return n, err
}

// Check fails if the file has changed.
func (f *LocalFile) Check() error {
	switch now, err := f.Unchecked.Stat(); {
	case err != nil:
		return err
	case now.Size() < f.info.Size():
		return fmt.Errorf("%w: %w", ErrChanged, io.ErrUnexpectedEOF)
	case now.Size() > f.info.Size() || !now.ModTime().Equal(f.info.ModTime()):
		return ErrChanged
	}
	return nil
}

// LocalVersion returns a file's time of modification as a version, or "" if it has none.
func LocalVersion(info fs.FileInfo) string {
	if info.ModTime().IsZero() {
		return ""
	}
	return strconv.FormatInt(info.ModTime().UnixNano(), 10)
}
