package store

import (
	"context"
	"errors"
	"fmt"
)

// A Reopener is a Store that can open a file without a request, if it is told what an
// earlier open has found.
type Reopener interface {
	Store

	// Reopen returns the object of a size and a version, and checks neither. Its reads
	// fail with [ErrChanged] if the file has changed.
	Reopen(name string, size int64, version string) (Object, error)
}

// Reopen opens a file whose size and version are known, as they are to a pqarrow.Footer.
// The remote stores then make no request. A file that has changed gives [ErrChanged],
// here or when it is read.
func Reopen(ctx context.Context, s Store, name string, size int64, version string) (Object, error) {
	if reopener, ok := s.(Reopener); ok {
		return reopener.Reopen(name, size, version)
	}
	o, err := s.Open(ctx, name)
	if err == nil && (o.Size() != size || o.Version() != version) {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, ErrChanged), o.Close())
	}
	return o, err
}
