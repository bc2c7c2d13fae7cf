package pqarrow

import (
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/write/encode"
)

// WriteFile writes a table beside path, syncs it and renames it. If anything
// fails or the context ends, path is as it was and nothing is left behind.
//
// With [WriteOptions.Journal] it writes to path itself, which must not exist, and a
// failure leaves what [Recover] needs.
func WriteFile(ctx context.Context, path string, table arrow.Table, options *WriteOptions) error {
	return writeWhole(path, options, func(file io.Writer) error {
		w, err := NewWriter(ctx, file, table.Schema(), options)
		if err != nil {
			return err
		}
		defer w.Abort()
		if err := w.writeTable(table, true); err != nil {
			return err
		}
		return w.Close()
	})
}

// writeWhole has a function fill a file, which then takes its place as [WriteFile] says.
func writeWhole(path string, options *WriteOptions, write func(io.Writer) error) error {
	file, err := createForWriteFile(path, options != nil && options.Journal)
	if err != nil {
		return err
	}
	defer func() { _ = file.Abort() }() // the error that led here says more
	if err := write(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return file.Commit()
}

func batchParts(batch arrow.RecordBatch) []encode.Part {
	part := encode.Part{Columns: make([]encode.Slice, batch.NumCols()), Rows: int(batch.NumRows())}
	for i, column := range batch.Columns() {
		part.Columns[i].Data = column.Data()
	}
	return []encode.Part{part}
}

// tableParts cuts a table wherever one of its columns starts a new chunk. It fails if a
// column is too short.
func tableParts(table arrow.Table) ([]encode.Part, *BatchError) {
	type cursor struct {
		chunks []arrow.Array
		row    int // in the first of them
	}
	cursors := make([]cursor, table.NumCols())
	for i := range cursors {
		column := table.Column(i)
		if int64(column.Len()) < table.NumRows() {
			err := fmt.Errorf("it has %d of the table's %d rows", column.Len(), table.NumRows())
			return nil, &BatchError{Row: int64(column.Len()), Column: column.Name(), Err: err}
		}
		cursors[i].chunks = column.Data().Chunks()
	}
	var parts []encode.Part
	for left := int(table.NumRows()); left > 0; {
		part := encode.Part{Columns: make([]encode.Slice, len(cursors)), Rows: left}
		for i := range cursors {
			c := &cursors[i]
			for c.row == c.chunks[0].Len() {
				c.chunks, c.row = c.chunks[1:], 0
			}
			part.Columns[i] = encode.Slice{Data: c.chunks[0].Data(), From: c.row}
			part.Rows = min(part.Rows, c.chunks[0].Len()-c.row)
		}
		for i := range cursors {
			cursors[i].row += part.Rows
		}
		parts, left = append(parts, part), left-part.Rows
	}
	return parts, nil
}
