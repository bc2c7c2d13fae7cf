package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func newPagesCommand() *cobra.Command {
	var (
		open      openFlags
		r         report
		columns   []string
		rowGroups []int
	)
	cmd := &cobra.Command{
		Use:   "pages PATH...",
		Short: "List pages",
		Long:  `List each page's header and, where there is a page index, its first row and bounds.`,
		Example: `  chevron pages trips.parquet --columns fare --row-groups 0
  chevron pages trips.parquet --format jsonl`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return r.onLeaves(cmd, paths, &open, columns, func(f *pqarrow.File, src io.ReaderAt, leaves []*pqarrow.Leaf) error {
				return r.pages(cmd.Context(), f, src, rowGroups, leaves)
			})
		},
	}
	r.register(cmd)
	namesFlag(cmd, &columns, "columns", "only these columns")
	listFlag(cmd, "row-groups", "0,1", "only these row groups", func(item string) error {
		rowGroups = append(rowGroups, 0)
		return setAmount(&rowGroups[len(rowGroups)-1])(item)
	})
	trustFlag(cmd, &open.parquet.TrustStatistics)
	open.register(cmd)
	return cmd
}

type pageRecord struct {
	File              string `json:"file"`
	RowGroup          int    `json:"row_group"`
	Column            string `json:"column"`
	Page              *int   `json:"page"` // among the data pages
	Type              string `json:"type"`
	Encoding          string `json:"encoding"`
	Values            int    `json:"values"`
	Offset            int64  `json:"offset"`
	Bytes             int32  `json:"bytes"`
	UncompressedBytes int32  `json:"uncompressed_bytes"`
	Checksum          bool   `json:"checksum"`
	FirstRow          *int64 `json:"first_row"`
	summary
}

var pageTypes = map[format.PageType]string{format.DictionaryPage: "dict", format.DataPage: "v1", format.DataPageV2: "v2"}

func (r *report) pages(ctx context.Context, f *pqarrow.File, src io.ReaderAt, rowGroups []int, leaves []*pqarrow.Leaf) error {
	if rowGroups != nil && slices.Max(rowGroups) >= f.NumRowGroups() {
		return fmt.Errorf("there is no row group %d: the file has %d", slices.Max(rowGroups), f.NumRowGroups())
	}
	r.paragraph()
	r.line(f.Name() + ":")
	r.table(r.out.width, "#group", "column", "#page", "type", "encoding", "#values", "#bytes", "#raw", "#offset", "#row", "#nulls", "min", "max")
	for rowGroup := range f.NumRowGroups() {
		if rowGroups != nil && !slices.Contains(rowGroups, rowGroup) {
			continue
		}
		for _, l := range leaves {
			chunk, err := f.Pages().Chunk(rowGroup, l.Stored().Column)
			if err == nil {
				err = r.chunkPages(ctx, pageRecord{File: f.Name(), RowGroup: rowGroup, Column: l.Stored().String()}, src, chunk, l)
			}
			if err != nil || r.err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *report) chunkPages(ctx context.Context, common pageRecord, src io.ReaderAt, chunk *pages.Chunk, l *pqarrow.Leaf) error {
	index, err := l.PageBounds(ctx, chunk.RowGroup)
	if err != nil && !errors.Is(err, pages.ErrFormat) { // the pages can be walked without it
		return err
	}
	var reader pages.Reader
	reader.Reset(src, chunk)
	for r.err == nil {
		page, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			break
		} else if err != nil {
			return chunk.Place(err)
		}
		p, header := common, &page.Header
		p.Type, p.Encoding, p.Values, p.Offset = header.Type.String(), page.Encoding.String(), page.NumValues, page.Offset
		p.Bytes, p.UncompressedBytes, p.Checksum = header.CompressedPageSize, header.UncompressedPageSize, header.CRC.Set
		if !page.IsDictionary() {
			p.Page = &page.Ordinal
		}
		if p.Page != nil && page.Ordinal < len(index) {
			p.FirstRow = new(index[page.Ordinal].FirstRow - index[0].FirstRow)
			p.summary, err = summarize(l.Field(), index[page.Ordinal])
			if err != nil {
				return err
			}
		}
		r.row(number(p.RowGroup), p.Column, optional(p.Page), pageTypes[header.Type], p.Encoding, number(p.Values), number(p.Bytes),
			number(p.UncompressedBytes), number(p.Offset), optional(p.FirstRow), optional(p.Nulls), p.Min.String(), p.Max.String())
		r.record(p)
	}
	return nil
}
