// Package atomicfile writes a file so that readers see all of it or none: the
// bytes go to a hidden file beside the target, which is synced and then renamed,
// and then its folder is synced. It imports nothing of Chevron's.
//
// Start at [Create].
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// A Tree is where names are resolved: an *os.Root, or [Host].
type Tree interface {
	Stat(name string) (fs.FileInfo, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	MkdirAll(name string, perm fs.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
}

// Host is the whole file system.
var Host Tree = host{}

type host struct{}

func (host) Stat(name string) (fs.FileInfo, error)        { return os.Stat(name) }
func (host) MkdirAll(name string, perm fs.FileMode) error { return os.MkdirAll(name, perm) }
func (host) Rename(from, to string) error                 { return os.Rename(from, to) }
func (host) Remove(name string) error                     { return os.Remove(name) }
func (host) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}

var temporaryName = regexp.MustCompile(`^\.[A-Z2-7]{26,}\.tmp$`)

// IsTemporary reports whether a name, without its folder, is that of a File that has not
// ended. A process that is killed leaves it behind.
func IsTemporary(name string) bool { return temporaryName.MatchString(name) }

var errIrregular = errors.New("not a regular file")

// A File is a file being written, for use by one goroutine. It must end in
// Commit or Abort; deferring Abort is safe.
type File struct {
	tree         Tree
	file         *os.File // nil once ended
	temp, target string
	failed       error // the first failed write
}

// Create starts a file that will replace path. An existing target keeps its
// permissions, and a symbolic link keeps pointing at it. A target that is not a
// regular file is refused, since renaming over a device or a pipe destroys it.
func Create(path string) (*File, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return create(Host, path)
}

// CreateIn is like Create, for a name below root, which must stay open until the
// file ends. A symbolic link at name is itself replaced.
func CreateIn(root *os.Root, name string) (*File, error) { return create(root, name) }

func create(t Tree, target string) (*File, error) {
	dir, _ := filepath.Split(target) // not cleaned: "link/.." is not "."
	f := &File{tree: t, target: target, temp: dir + "." + rand.Text() + ".tmp"}
	perm := fs.FileMode(0o666)
	old, err := t.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, f.place("create", err)
	case !old.Mode().IsRegular():
		return nil, f.place("create", errIrregular)
	default:
		perm = old.Mode().Perm()
	}
	f.file, err = t.OpenFile(f.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, f.place("create", err)
	}
	if old != nil {
		// The umask may have taken bits away.
		if err := f.file.Chmod(perm); err != nil {
			return nil, errors.Join(f.place("create", err), f.Abort())
		}
	}
	return f, nil
}

// Write appends to the file. After it has failed once, Commit fails too.
func (f *File) Write(p []byte) (int, error) {
	if f.file == nil {
		return 0, f.place("write", fs.ErrClosed)
	}
	n, err := f.file.Write(p)
	if err != nil {
		err = f.place("write", err)
		f.failed = err
	}
	return n, err
}

// Commit puts the file in the target's place. If it fails, nothing is left behind,
// and the target is as it was unless only the syncing of its folder failed.
func (f *File) Commit() error {
	if f.file == nil {
		return f.place("commit", fs.ErrClosed)
	}
	if f.failed != nil {
		return errors.Join(f.failed, f.Abort())
	}
	err := errors.Join(f.file.Sync(), f.file.Close())
	f.file = nil
	if err == nil {
		err = f.tree.Rename(f.temp, f.target)
	}
	if err != nil {
		return errors.Join(f.place("commit", err), f.tree.Remove(f.temp))
	}
	if err := syncParent(f.tree, f.target); err != nil {
		return f.place("sync the folder of", err)
	}
	return nil
}

// Abort discards what was written. After Commit or Abort it does nothing.
func (f *File) Abort() error {
	if f.file == nil {
		return nil
	}
	_ = f.file.Close() // its contents no longer matter
	f.file = nil
	return f.tree.Remove(f.temp)
}

// place names the target in an error, where the system named the hidden file.
func (f *File) place(op string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: op, Path: f.target, Err: err}
}
