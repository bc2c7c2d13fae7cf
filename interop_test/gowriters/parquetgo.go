package main

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

func writeParquetGo(out io.Writer, source *parquet.File, groups [][]parquet.Row, s settings) error {
	schema := parquet.NewSchema("matrix", encodedRoot{source.Schema(), s.dictionary})
	options := []parquet.WriterOption{schema, parquet.PageBufferSize(s.pageBytes), parquet.DictionaryMaxBytes(int64(s.dictionaryBytes))}
	var blooms []parquet.BloomFilterColumn
	for _, path := range schema.Columns() {
		blooms = append(blooms, parquet.SplitBlockFilter(10, path...))
		if s.skipPageBounds {
			options = append(options, parquet.SkipPageBounds(path...))
		}
	}
	w := parquet.NewWriter(out, append(options, parquet.BloomFilters(blooms...))...)
	for _, group := range groups {
		for rows := range slices.Chunk(group, 64) {
			if _, err := w.WriteRows(rows); err != nil {
				return err
			}
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return w.Close()
}

// An encodedField is a field whose leaves have another encoding than in the source.
type encodedField struct {
	parquet.Field
	dictionary bool
}

func (f encodedField) Fields() []parquet.Field { return reencode(f.Field.Fields(), f.dictionary) }

func (f encodedField) Encoding() encoding.Encoding {
	switch {
	case !f.Leaf():
		return nil
	case f.dictionary && f.Type().Kind() != parquet.Boolean:
		return &parquet.RLEDictionary
	}
	return &parquet.Plain
}

// An encodedRoot is the same for a schema's root.
type encodedRoot struct {
	parquet.Node
	dictionary bool
}

func (r encodedRoot) Fields() []parquet.Field { return reencode(r.Node.Fields(), r.dictionary) }

func reencode(fields []parquet.Field, dictionary bool) (all []parquet.Field) {
	for _, field := range fields {
		all = append(all, encodedField{field, dictionary})
	}
	return all
}
