package main

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

// limit times what is left of a read without decoding: reading and
// decompressing the pages, and allocating the output and writing it once.
// A read that decompresses straight into its output can go below their sum.
func (s *suite) limit() error {
	t := newTable("the limit", "file", "pages", "output", "limit", "chevron", "of the limit")
	defer t.print()
	return s.eachFile(readFiles, func(name, path string) error {
		if isFolder(path) {
			return nil
		}
		sizes, err := outputSizes(path)
		if err != nil {
			return err
		}
		millis, err := s.measureAll(
			func() (int64, error) { return 0, s.loadPages(path) },
			func() (int64, error) { return 0, s.fill(sizes) },
			chevronRead(path, declared))
		if err == nil {
			limit := millis[0] + millis[1]
			t.add(name, number(millis[0]), number(millis[1]), number(limit), number(millis[2]), times(millis[2]/limit))
		}
		return err
	})
}

func (s *suite) loadPages(path string) error {
	src, err := os.Open(path)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	f, err := pages.Open(src, info.Size(), nil)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(s.threads)
	for rowGroup := range f.Metadata().RowGroups {
		for column := range f.Schema().Leaves {
			group.Go(func() error { return loadChunk(src, f, rowGroup, column) })
		}
	}
	return group.Wait()
}

var pageReaders = sync.Pool{New: func() any { return new(pages.Reader) }}

func loadChunk(src io.ReaderAt, f *pages.File, rowGroup, column int) error {
	chunk, err := f.Chunk(rowGroup, column)
	if err != nil {
		return err
	}
	reader := pageReaders.Get().(*pages.Reader)
	defer pageReaders.Put(reader)
	reader.Reset(src, chunk)
	for err == nil {
		if _, err = reader.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = reader.Load()
		}
	}
	return err
}

// outputSizes returns the length of every buffer that a read returns.
func outputSizes(path string) (sizes []int, err error) {
	table, err := pqarrow.ReadFile(context.Background(), path, &declared)
	if err != nil {
		return nil, err
	}
	defer table.Release()
	for i := range int(table.NumCols()) {
		for _, chunk := range table.Column(i).Data().Chunks() {
			sizes = appendSizes(sizes, chunk.Data())
		}
	}
	return sizes, nil
}

func appendSizes(sizes []int, data arrow.ArrayData) []int {
	for _, buffer := range data.Buffers() {
		if buffer != nil {
			sizes = append(sizes, buffer.Len())
		}
	}
	for _, child := range data.Children() {
		sizes = appendSizes(sizes, child)
	}
	return sizes
}

func (s *suite) fill(sizes []int) error {
	var group errgroup.Group
	group.SetLimit(s.threads)
	buffers := make([][]byte, len(sizes)) // Held to the end, as a table's are.
	cached := make([]byte, 16<<10)
	for i, size := range sizes {
		group.Go(func() error {
			buffers[i] = memory.DefaultAllocator.Allocate(size)
			for rest := buffers[i]; len(rest) > 0; {
				rest = rest[copy(rest, cached):]
			}
			return nil
		})
	}
	return group.Wait()
}
