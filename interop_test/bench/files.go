package main

import (
	"fmt"

	"github.com/chevron/chevron/codecs"
)

// The files are described in bench_files.py.
var (
	// Each of these tables is also written.
	writeFiles   = []string{"trips", "orders", "logs", "events", "plain", "blobs", "documents", "web", "embeddings", "sparse", "flights"}
	readFiles    = append(writeFiles, "delta", "small_files", "small_groups", "orders_polars", "orders_duckdb", "int96", "keys", "gzip")
	usualFiles   = writeFiles[:5]
	awkwardFiles = []string{"one_group", "one_column"}
	growingFiles = []string{"rows", "groups", "columns"} // Each has a twin, ten times as large.
)

const tenfold = "_x10"

// codecOf returns the codec that a file has, which it is also written with.
func codecOf(name string) codecs.Codec {
	switch name {
	case "trips", "logs", "documents", "flights", "one_group":
		return codecs.Zstd
	case "plain", "delta":
		return codecs.Uncompressed
	}
	return codecs.Snappy
}

// file returns the path of a file, which it writes on first use.
func (s *suite) file(name string) (path string, err error) {
	err = s.python.Call(&path, "bench_files.ensure", s.dir, name, s.scale, s.seed)
	return path, err
}

// eachFile visits those of the files that the flags choose.
func (s *suite) eachFile(names []string, visit func(name, path string) error) error {
	for _, name := range names {
		if !s.files.has(name) {
			continue
		}
		path, err := s.file(name)
		if err == nil {
			err = visit(name, path)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
