package pqflight

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/pqarrow/store"
)

const longestName = 4096

// checkName refuses what could lead out of a store, URLs among it. The top folder
// is "", and a folder may end in a slash.
func checkName(name string) error {
	if len(name) > longestName {
		return fmt.Errorf("the path is longer than %d bytes", longestName)
	}
	levels := strings.Split(strings.TrimSuffix(name, "/"), "/")
	isOdd := func(level string) bool { return level == "" || level == "." || level == ".." }
	if name != "" && (slices.ContainsFunc(levels, isOdd) || strings.ContainsRune(name, 0) || !filepath.IsLocal(name)) {
		return fmt.Errorf(`the path %q is not a plain one below the root: it cannot be absolute or a URL, or have "." or ".." in it`, name)
	}
	return nil
}

// confined is the only way from a request to the store. It checks every name,
// whether a descriptor, a ticket or a listing gave it, and marks the store's errors.
type confined struct {
	inner  store.Store
	prefix string // empty, or ends in a slash
}

// asFolder returns the prefix of the names below a folder.
func asFolder(name string) string {
	if name == "" {
		return ""
	}
	return strings.TrimSuffix(name, "/") + "/"
}

// A storeError is the store's own, and so not the request's fault.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

func mark(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // readers compare with io.EOF itself
		return err
	}
	return storeError{err}
}

func (c confined) Open(ctx context.Context, name string) (store.Object, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	o, err := c.inner.Open(ctx, c.prefix+name)
	if err != nil {
		return nil, mark(err)
	}
	if remote, ok := o.(store.RemoteObject); ok {
		return remoteObject{object{o}, remote}, nil
	}
	return object{o}, nil
}

func (c confined) List(ctx context.Context, folder string, enter func(string) bool) ([]store.Entry, error) {
	if err := checkName(folder); err != nil {
		return nil, err
	}
	entries, err := c.inner.List(ctx, c.prefix+folder, func(inner string) bool {
		return enter == nil || enter(strings.TrimPrefix(inner, c.prefix))
	})
	for i := range entries {
		entries[i].Name = strings.TrimPrefix(entries[i].Name, c.prefix)
	}
	return entries, mark(err)
}

func (c confined) Create(ctx context.Context, name string) (store.Upload, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	u, err := c.inner.Create(ctx, c.prefix+name)
	return upload{u}, mark(err)
}

// Remove is for an append that fails, and takes back its files.
func (c confined) Remove(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return mark(c.inner.Remove(ctx, c.prefix+name))
}

type object struct{ store.Object }

func (o object) ReadAt(p []byte, off int64) (int, error) {
	n, err := o.Object.ReadAt(p, off)
	return n, mark(err)
}

type remoteObject struct {
	object
	remote store.RemoteObject
}

func (o remoteObject) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	n, err := o.remote.ReadAtContext(ctx, p, off)
	return n, mark(err)
}

type upload struct{ store.Upload }

func (u upload) Write(p []byte) (int, error) {
	n, err := u.Upload.Write(p)
	return n, mark(err)
}

func (u upload) Commit() error { return mark(u.Upload.Commit()) }
