package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// read times each file, whole, into memory.
func (s *suite) read() error {
	c := s.compare("read")
	defer c.print()
	return s.eachFile(readFiles, func(name, path string) error { return s.addRead(c, name, path, nil) })
}

// open times a footer of 5,000 columns, and one of those columns.
func (s *suite) open() error {
	c := s.compare("open")
	defer c.print()
	return s.eachFile([]string{"wide"}, func(name, path string) error {
		return s.addRead(c, name, path, []string{"f2500"})
	})
}

func (s *suite) addRead(c *comparison, name, path string, columns []string) error {
	return s.addCase(c, name, func(engine string) (timing, error) {
		switch engine {
		case chevron:
			return s.measure(chevronRead(path, pqarrow.ReadOptions{Columns: columns, Dictionaries: pqarrow.Declared}))
		case arrowGo:
			if isFolder(path) {
				return timing{}, nil // it has no datasets
			}
			return s.measure(func() (int64, error) { return countRows(arrowGoRead(path, columns)) })
		}
		return s.measurePeer("read", engine, path, columns)
	})
}

// write times a table in memory to a file, with the codec of its source and
// each engine's defaults otherwise.
func (s *suite) write() error {
	c := s.compare("write")
	defer c.printSizes()
	defer c.print()
	return s.eachFile(writeFiles, func(name, path string) error {
		return s.addCase(c, name, func(engine string) (timing, error) { return s.timeWrite(engine, name, path) })
	})
}

func (s *suite) timeWrite(engine, name, path string) (t timing, err error) {
	out, codec := filepath.Join(s.scratch, "out.parquet"), codecOf(name)
	switch engine {
	case chevron:
		t, err = s.measureWrite(path, func(table arrow.Table) error {
			return pqarrow.WriteFile(context.Background(), out, table, &pqarrow.WriteOptions{Codec: codec})
		})
	case arrowGo:
		t, err = s.measureWrite(path, func(table arrow.Table) error { return arrowGoWrite(out, table, codec) })
	default:
		t, err = s.measurePeer("write", engine, path, out, strings.ToLower(codec.String()))
	}
	if err != nil {
		return t, err
	}
	info, err := os.Stat(out)
	if err != nil {
		return t, err
	}
	t.Bytes = info.Size()
	return t, os.Remove(out)
}

func (s *suite) measureWrite(path string, write func(arrow.Table) error) (timing, error) {
	table, err := pqarrow.ReadFile(context.Background(), path, &declared)
	if err != nil {
		return timing{}, err
	}
	defer table.Release()
	return s.measure(func() (int64, error) { return table.NumRows(), write(table) })
}

// declared reads the types that the other engines return.
var declared = pqarrow.ReadOptions{Dictionaries: pqarrow.Declared}

// chevronRead reads a file or a folder.
func chevronRead(path string, options pqarrow.ReadOptions) work {
	if !isFolder(path) {
		return func() (int64, error) { return countRows(pqarrow.ReadFile(context.Background(), path, &options)) }
	}
	return func() (int64, error) {
		d, err := dataset.Open(context.Background(), path, nil)
		if err != nil {
			return 0, err
		}
		defer d.Close()
		return countRows(d.ReadTable(context.Background(), &options))
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func countRows(table arrow.Table, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	defer table.Release()
	return table.NumRows(), nil
}
