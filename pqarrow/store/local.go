package store

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chevron/chevron/internal/atomicfile"
)

// Dir returns the store of the files in a local directory. Names are joined to
// it, and ".." and symbolic links can lead out of it: for names that others supply,
// use [Root]. Dir("") takes any path that os.Open would.
func Dir(path string) Store { return local{reader{directory(path)}, directory(path)} }

// Root returns a store from which no name or symbolic link leads out of root. The
// caller closes root once the store is no longer in use.
func Root(root *os.Root) Store { return local{reader{confined{root}}, confined{root}} }

// A disk is a file system that can be written.
type disk interface {
	fs.FS
	mkdirAll(name string) error
	create(name string) (*atomicfile.File, error)
	remove(name string) error
}

type local struct {
	reader
	disk disk
}

func (s local) Create(ctx context.Context, name string) (Upload, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if folder, _ := filepath.Split(name); folder != "" {
		if err := s.disk.mkdirAll(folder); err != nil {
			return nil, err
		}
	}
	f, err := s.disk.create(name)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (s local) Remove(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.disk.remove(name)
}

// A directory is like os.DirFS, but takes every name that the system does.
type directory string

func (d directory) path(name string) string {
	if d == "" {
		return name
	}
	return string(d) + string(filepath.Separator) + name
}

func (d directory) Open(name string) (fs.File, error)     { return os.Open(d.path(name)) }
func (d directory) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }
func (d directory) mkdirAll(name string) error {
	return atomicfile.MkdirAll(atomicfile.Host, d.path(name))
}
func (d directory) remove(name string) error { return atomicfile.Remove(atomicfile.Host, d.path(name)) }
func (d directory) create(name string) (*atomicfile.File, error) {
	return atomicfile.Create(d.path(name))
}

type confined struct{ root *os.Root }

func (c confined) Open(name string) (fs.File, error)     { return c.root.Open(name) }
func (c confined) Stat(name string) (fs.FileInfo, error) { return c.root.Stat(name) }
func (c confined) mkdirAll(name string) error            { return atomicfile.MkdirAll(c.root, name) }
func (c confined) remove(name string) error              { return atomicfile.Remove(c.root, name) }
func (c confined) create(name string) (*atomicfile.File, error) {
	return atomicfile.CreateIn(c.root, name)
}

// orDot spells the top folder as a file system does.
func orDot(name string) string { return cmp.Or(name, ".") }
