package fetch

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
)

// Unchanged returns a reader of a local file that fails with [ErrChanged] once the file
// has another size or time than in info. A write sets the time before it changes a byte,
// so asking after each read lets none of the new bytes through.
func Unchanged(file *os.File, info fs.FileInfo) io.ReaderAt { return unchanged{file, info} }

type unchanged struct {
	file *os.File
	info fs.FileInfo
}

func (u unchanged) ReadAt(p []byte, off int64) (int, error) {
	n, err := u.file.ReadAt(p, off)
	now, statErr := u.file.Stat()
	switch {
	case statErr != nil:
		return n, err
	case now.Size() < u.info.Size():
		return 0, fmt.Errorf("%w: %w", ErrChanged, io.ErrUnexpectedEOF)
	case now.Size() > u.info.Size() || !now.ModTime().Equal(u.info.ModTime()):
		return 0, ErrChanged
	}
	return n, err
}

// LocalVersion returns a file's time of modification as a version, or "" if it has none.
func LocalVersion(info fs.FileInfo) string {
	if info.ModTime().IsZero() {
		return ""
	}
	return strconv.FormatInt(info.ModTime().UnixNano(), 10)
}
