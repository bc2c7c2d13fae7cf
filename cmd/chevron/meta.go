package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func newMetaCommand() *cobra.Command {
	var (
		open    openFlags
		r       report
		columns []string
		chunks  bool
	)
	cmd := &cobra.Command{
		Use:   "meta PATH...",
		Short: "Show row groups, and each column's size, encodings and bounds",
		Long: `Show what a file's footer says. Bounds are those that a filter would trust, and one
after ~ may not be a value itself.`,
		Example: `  chevron meta trips.parquet
  chevron meta trips.parquet --chunks --columns pickup
  chevron meta trips/ --format jsonl`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return r.onLeaves(cmd, paths, &open, columns, func(f *pqarrow.File, _ io.ReaderAt, leaves []*pqarrow.Leaf) error {
				r.file(f)
				r.rowGroups(f)
				return r.columns(f, leaves, chunks)
			})
		},
	}
	r.register(cmd)
	namesFlag(cmd, &columns, "columns", "only these columns")
	cmd.Flags().BoolVar(&chunks, "chunks", false, "show each row group's chunk of a column, not their sum")
	trustFlag(cmd, &open.parquet.TrustStatistics)
	open.register(cmd)
	return cmd
}

type fileRecord struct {
	Kind      string            `json:"kind"`
	File      string            `json:"file"`
	Bytes     int64             `json:"bytes"`
	Rows      int64             `json:"rows"`
	RowGroups int               `json:"row_groups"`
	Columns   int               `json:"columns"`
	CreatedBy string            `json:"created_by"`
	Encrypted bool              `json:"encrypted"`
	Metadata  map[string]string `json:"metadata"`
}

func (r *report) file(f *pqarrow.File) {
	file := f.Pages()
	record := fileRecord{
		Kind: "file", File: f.Name(), Bytes: file.Size(), Rows: f.NumRows(), RowGroups: f.NumRowGroups(), Columns: len(file.Schema().Leaves),
		CreatedBy: file.Metadata().CreatedBy.Value, Encrypted: file.Encrypted(), Metadata: map[string]string{},
	}
	facts := []string{
		byteSize(record.Bytes), plural(record.Rows, "row"), plural(int64(record.RowGroups), "row group"), plural(int64(record.Columns), "column"),
	}
	if record.Encrypted {
		facts = append(facts, "encrypted")
	}
	r.paragraph()
	r.line(record.File + ": " + strings.Join(facts, ", "))
	if record.CreatedBy != "" {
		r.line("created by " + record.CreatedBy)
	}
	for _, pair := range file.Metadata().KeyValueMetadata {
		const longestShown = 60
		value := pair.Value.Value
		record.Metadata[pair.Key] = value
		if len(value) > longestShown {
			value = "(" + byteSize(int64(len(value))) + ")"
		}
		r.line("metadata " + pair.Key + " = " + value)
	}
	r.record(record)
}

type rowGroupRecord struct {
	Kind              string   `json:"kind"`
	File              string   `json:"file"`
	RowGroup          int      `json:"row_group"`
	Rows              int64    `json:"rows"`
	Bytes             int64    `json:"bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	SortedBy          []string `json:"sorted_by,omitempty"`
}

func (r *report) rowGroups(f *pqarrow.File) {
	file := f.Pages()
	r.table(r.out.width, "#row group", "#rows", "#size", "#uncompressed", "sorted by")
	for i, group := range file.Metadata().RowGroups {
		record := rowGroupRecord{Kind: "row_group", File: f.Name(), RowGroup: i, Rows: group.NumRows}
		// The row group's own totals are optional, and some writers mix them up.
		for column := range file.Schema().Leaves {
			if chunk := chunkMetadata(file, i, column); chunk != nil {
				record.Bytes += chunk.TotalCompressedSize
				record.UncompressedBytes += chunk.TotalUncompressedSize
			} else {
				record.Bytes, record.UncompressedBytes = group.TotalCompressedSize.Value, group.TotalByteSize
				break
			}
		}
		for _, key := range group.SortingColumns {
			record.SortedBy = append(record.SortedBy, sortKey(key, file.Schema().Leaves))
		}
		r.row(number(i), number(record.Rows), byteSize(record.Bytes), byteSize(record.UncompressedBytes), strings.Join(record.SortedBy, ","))
		r.record(record)
	}
}

// chunkMetadata falls back on the copy that a plaintext footer has for readers
// without keys, and then on nil.
func chunkMetadata(file *pages.File, rowGroup, column int) *format.ColumnMetaData {
	if chunk, err := file.Chunk(rowGroup, column); err == nil {
		return chunk.ColumnMetaData
	}
	if chunk, err := file.Metadata().RowGroups[rowGroup].Columns.At(column); err == nil && chunk.MetaData.Set {
		return &chunk.MetaData.Value
	}
	return nil
}

// sortKey spells a key as --sorted-by takes it.
func sortKey(key format.SortingColumn, leaves []*format.Node) string {
	text := number(key.ColumnIdx)
	if key.ColumnIdx >= 0 && int(key.ColumnIdx) < len(leaves) {
		text = leaves[key.ColumnIdx].String()
	}
	if key.Descending {
		text += ":desc"
	}
	if key.NullsFirst {
		text += ":nulls-first"
	}
	return text
}

// A columnRecord sums up some of a column's chunks.
type columnRecord struct {
	Kind              string   `json:"kind"`
	File              string   `json:"file"`
	Column            string   `json:"column"`
	RowGroup          *int     `json:"row_group,omitempty"`
	Type              string   `json:"type"`
	Codecs            []string `json:"codecs"`
	Encodings         []string `json:"encodings"`
	Values            int64    `json:"values"`
	Bytes             int64    `json:"bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	Has               []string `json:"has"`
	summary
}

func (r *report) columns(f *pqarrow.File, leaves []*pqarrow.Leaf, byChunk bool) error {
	var records []*columnRecord
	for _, l := range leaves {
		if !byChunk {
			record, err := sumChunks(f, l, 0, f.NumRowGroups())
			if err != nil {
				return err
			}
			records = append(records, record)
		}
		for i := 0; byChunk && i < f.NumRowGroups(); i++ {
			record, err := sumChunks(f, l, i, i+1)
			if err != nil {
				return err
			}
			record.Kind, record.RowGroup = "chunk", new(i)
			records = append(records, record)
		}
	}
	r.table(r.out.width, "column", "#size", "#ratio", "#share", " ", "codec", "encodings")
	for _, c := range records {
		var size, ratio, percent string // a size is unknown without the column's key
		share := float64(c.Bytes) / float64(f.Pages().Size())
		if c.Bytes > 0 {
			size, percent = byteSize(c.Bytes), fmt.Sprintf("%.1f%%", 100*share)
			ratio = fmt.Sprintf("%.1fx", float64(c.UncompressedBytes)/float64(c.Bytes))
		}
		r.row(c.label(), size, ratio, percent, bar(share, 12), strings.Join(c.Codecs, " "), strings.Join(c.Encodings, " "))
		r.record(c)
	}
	r.table(r.out.width, "column", "#nulls", "min", "max", "has")
	for _, c := range records {
		r.row(c.label(), optional(c.Nulls), c.Min.String(), c.Max.String(), strings.Join(c.Has, " "))
	}
	return nil
}

func (c *columnRecord) label() string {
	if c.RowGroup == nil {
		return c.Column
	}
	return fmt.Sprintf("%s [%d]", c.Column, *c.RowGroup)
}

func sumChunks(f *pqarrow.File, l *pqarrow.Leaf, from, to int) (*columnRecord, error) {
	c := &columnRecord{
		Kind: "column", File: f.Name(), Column: l.Stored().String(), Type: storedType(l.Stored()), Codecs: []string{}, Encodings: []string{}, Has: []string{},
	}
	locked := false
	for rowGroup := from; rowGroup < to; rowGroup++ {
		chunk, err := f.Pages().Chunk(rowGroup, l.Stored().Column)
		if errors.Is(err, pages.ErrNoKey) { // the other columns can still be shown
			c.add(chunkMetadata(f.Pages(), rowGroup, l.Stored().Column))
			include(&c.Has, "encryption", true)
			locked = true
			continue
		}
		if err != nil {
			return nil, err
		}
		c.add(chunk.ColumnMetaData)
		include(&c.Has, "index", chunk.ColumnIndexRange().Length > 0)
		include(&c.Has, "bloom", chunk.BloomRange().Length > 0)
		include(&c.Has, "box", chunk.GeospatialStatistics.Value.BBox.Set)
		include(&c.Has, "encryption", chunk.Encrypted())
	}
	slices.Sort(c.Encodings)
	if locked {
		return c, nil
	}
	bounds, err := l.Bounds(from, to)
	if err == nil {
		c.summary, err = summarize(l.Field(), bounds)
	}
	return c, err
}

func (c *columnRecord) add(chunk *format.ColumnMetaData) {
	if chunk == nil {
		return
	}
	c.Values += chunk.NumValues
	c.Bytes += chunk.TotalCompressedSize
	c.UncompressedBytes += chunk.TotalUncompressedSize
	include(&c.Codecs, chunk.Codec.String(), true)
	for _, encoding := range chunk.Encodings {
		include(&c.Encodings, encoding.String(), true)
	}
}

func include(set *[]string, item string, present bool) {
	if present && !slices.Contains(*set, item) {
		*set = append(*set, item)
	}
}
