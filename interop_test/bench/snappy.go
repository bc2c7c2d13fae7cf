package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/s2"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

// snappy times Chevron's decoder beside klauspost's, on one thread, over all pages of a file.
func (s *suite) snappy() error {
	t := newTable("Snappy", "file", "chevron", "klauspost", "gain")
	defer t.print()
	timeFile := func(name, path string) error {
		blocks, err := storedPages(path)
		if err != nil {
			return err
		}
		var out []byte
		decodeAll := func(decode func(block []byte, size int) ([]byte, error)) work {
			return func() (_ int64, err error) {
				for i := 0; i < len(blocks) && err == nil; i++ {
					size, _ := s2.DecodedLen(blocks[i]) // decoding gives the same error
					out, err = decode(blocks[i], size)
				}
				return 0, err
			}
		}
		millis, err := s.measureAll(
			decodeAll(func(block []byte, size int) ([]byte, error) { return codecs.Snappy.Decompress(out[:0], block, size) }),
			decodeAll(func(block []byte, _ int) ([]byte, error) { return s2.Decode(out, block) }))
		if err == nil {
			t.add(name, number(millis[0]), number(millis[1]), times(millis[1]/millis[0]))
		}
		return err
	}
	if err := s.eachFile([]string{"orders", "events", "web", "orders_duckdb", "int96"}, timeFile); err != nil {
		return err
	}
	// Chevron compresses with klauspost's encoder, whose copies reach further back than Google's.
	return s.eachFile([]string{"orders"}, func(name, path string) error {
		table, err := pqarrow.ReadFile(context.Background(), path, &declared)
		if err != nil {
			return err
		}
		defer table.Release()
		own := filepath.Join(s.scratch, "own.parquet")
		if err := pqarrow.WriteFile(context.Background(), own, table, nil); err != nil {
			return err
		}
		return timeFile(name+", by Chevron", own)
	})
}

// storedPages returns the bodies of a file's pages, still compressed.
func storedPages(path string) (bodies [][]byte, _ error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := pages.Open(bytes.NewReader(data), int64(len(data)), nil)
	if err != nil {
		return nil, err
	}
	var reader pages.Reader
	for i, leaves := 0, len(f.Schema().Leaves); i < len(f.Metadata().RowGroups)*leaves; i++ {
		chunk, err := f.Chunk(i/leaves, i%leaves)
		if err != nil {
			return nil, err
		}
		reader.Reset(bytes.NewReader(data), chunk)
		page, err := reader.Next()
		for ; err == nil; page, err = reader.Next() {
			end := page.Offset + int64(page.Size)
			bodies = append(bodies, data[end-int64(page.Header.CompressedPageSize):end])
		}
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return bodies, nil
}
