package atomicfile

import (
	"errors"
	"os"
)

// An InPlace file has its name from the start, and stays after a failure, so that what
// was written can be recovered. It ends as a [File] does.
type InPlace struct {
	*os.File
	ended bool
}

// CreateInPlace starts a file at a path where there is none, as an older one could not
// be kept until the new one is whole.
func CreateInPlace(path string) (*InPlace, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &InPlace{File: file}, nil
}

// Commit syncs and closes the file.
func (f *InPlace) Commit() error {
	f.ended = true
	return errors.Join(f.Sync(), f.Close())
}

// Abort closes the file, and removes it only if it is empty. After Commit or Abort it
// does nothing.
func (f *InPlace) Abort() error {
	if f.ended {
		return nil
	}
	f.ended = true
	if info, err := f.Stat(); err == nil && info.Size() == 0 {
		return errors.Join(f.Close(), os.Remove(f.Name()))
	}
	return f.Close()
}

// SyncName makes a new file's name, and the others in its folder, outlast a loss of power.
func SyncName(path string) error { return syncParent(host{}, path) }
