package main

import (
	"context"
	"errors"
	"strings"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/chevron/chevron/pqarrow/store"
)

func isLocal(location string) bool {
	return strings.HasPrefix(location, "file:") || !strings.Contains(location, "://")
}

// storeOf reads through the table's own storage layer, which has its credentials.
func storeOf(ctx context.Context, t *table.Table) (store.Store, error) {
	files, err := t.FS(ctx)
	return readOnly{files}, err
}

type readOnly struct{ files icebergio.IO }

func (s readOnly) Open(_ context.Context, name string) (store.Object, error) {
	file, err := s.files.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return object{file, info.Size()}, nil
}

func (readOnly) List(context.Context, string, func(string) bool) ([]store.Entry, error) {
	return nil, errors.ErrUnsupported
}

func (readOnly) Create(context.Context, string) (store.Upload, error) {
	return nil, errors.ErrUnsupported
}

func (readOnly) Remove(context.Context, string) error { return errors.ErrUnsupported }

type object struct {
	icebergio.File
	size int64
}

func (o object) Size() int64 { return o.size }

// Version is empty, as a table's files never change.
func (object) Version() string { return "" }
