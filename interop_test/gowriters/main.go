// Gowriters writes a Parquet file's rows again with parquet-go or with
// xitongsys/parquet-go, for the test of their statistics. It is a module of its
// own, so that neither weighs on Chevron's users.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/parquet-go/parquet-go"
)

// settings say how a file is written. A library ignores those that it lacks.
type settings struct {
	dictionary, skipPageBounds bool
	pageBytes, dictionaryBytes int
}

// A library writes row groups of the source's schema.
type library func(out io.Writer, source *parquet.File, groups [][]parquet.Row, s settings) error

func main() {
	var s settings
	flag.BoolVar(&s.dictionary, "dictionary", false, "use dictionary encoding")
	flag.BoolVar(&s.skipPageBounds, "skip-page-bounds", false, "ask for no bounds in the page index")
	flag.IntVar(&s.pageBytes, "page-bytes", 1<<20, "the size of a page")
	flag.IntVar(&s.dictionaryBytes, "dictionary-bytes", 0, "the size past which a dictionary is given up")
	flag.Parse()
	write := map[string]library{"parquet-go": writeParquetGo, "xitongsys": writeXitongsys}[flag.Arg(0)]
	if write == nil || flag.NArg() != 3 {
		log.Fatal("usage: gowriters [flags] parquet-go|xitongsys IN OUT")
	}
	if err := rewrite(flag.Arg(1), flag.Arg(2), write, s); err != nil {
		log.Fatal(err)
	}
}

func rewrite(in, out string, write library, s settings) error {
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	source, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	groups := make([][]parquet.Row, len(source.RowGroups()))
	for i, group := range source.RowGroups() {
		if groups[i], err = readRows(group); err != nil {
			return fmt.Errorf("row group %d: %w", i, err)
		}
	}
	var written bytes.Buffer
	if err := write(&written, source, groups, s); err != nil {
		return err
	}
	return os.WriteFile(out, written.Bytes(), 0o600)
}

func readRows(group parquet.RowGroup) (all []parquet.Row, err error) {
	rows, window := group.Rows(), make([]parquet.Row, 256)
	for err == nil {
		var n int
		n, err = rows.ReadRows(window)
		for _, row := range window[:n] {
			all = append(all, row.Clone())
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, errors.Join(err, rows.Close())
}
