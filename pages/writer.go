package pages

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/chevron/chevron/thriftlite/format"
)

var errClosed = errors.New("the writer is closed")

// WriterOptions describe a file. Nil and the zero value are the defaults.
type WriterOptions struct {
	// CreatedBy has the form "<app> version <x.y.z> (build <hash>)", without which
	// parquet-java distrusts the statistics.
	CreatedBy string
	// ColumnOrders has the order of each leaf's bounds. The default is the type's own.
	ColumnOrders []format.ColumnOrder
	// Encryption, if set, encrypts the file. NewWriter copies what it needs.
	Encryption *Encryption
}

// A Writer writes a file in one forward pass, so the sink may be a pipe. For each
// row group, call [Writer.WriteChunk] for every leaf in order and then
// [Writer.EndRowGroup]; at the end call [Writer.Close].
//
// The first error sticks: every later call returns it, and no footer is written.
// A Writer is not safe for concurrent use.
type Writer struct {
	out       output
	schema    *format.Schema
	footer    format.FileMetaData
	encryptor *encryptor // nil unless the file is encrypted
	closed    bool

	unbounded map[int]bool // the leaves given to OmitBounds

	open  []writtenChunk // the chunks of the unfinished row group
	begun *writtenChunk  // the one after those, if some of its pages are written
	// The page index waits, encoded, for its place before the footer.
	columnIndexes, offsetIndexes []byte

	saved      checkpointed
	groupBytes int64 // of the footer's row groups, encoded

	locations []format.PageLocation
	scratch   []byte
}

// NewWriter starts a file with the given schema, which it keeps and the caller
// must not change. It never closes the sink.
func NewWriter(sink io.Writer, schema []format.SchemaElement, options *WriterOptions) (*Writer, error) {
	options = cmp.Or(options, &WriterOptions{})
	tree, err := format.NewSchema(schema, math.MaxInt16)
	if err != nil {
		return nil, err
	}
	orders := slices.Clone(options.ColumnOrders)
	if orders == nil {
		orders = slices.Repeat([]format.ColumnOrder{format.TypeDefinedOrder}, len(tree.Leaves))
	}
	if len(orders) != len(tree.Leaves) {
		return nil, fmt.Errorf("there are %d column orders for %d columns", len(orders), len(tree.Leaves))
	}
	w := &Writer{out: output{sink: sink}, schema: tree, footer: format.FileMetaData{
		Version: 1, Schema: schema, ColumnOrders: orders,
		CreatedBy: format.Optional[string]{Value: options.CreatedBy, Set: options.CreatedBy != ""},
	}}
	if options.Encryption != nil {
		w.encryptor, err = newEncryptor(options.Encryption, tree)
		if err != nil {
			return nil, err
		}
	}
	w.out.write([]byte(w.magic()))
	return w, nil
}

func (w *Writer) magic() string {
	if w.encryptor != nil && !w.encryptor.plaintextFooter {
		return encryptedMagic
	}
	return plainMagic
}

// Schema returns the file's schema, which is safe to share.
func (w *Writer) Schema() *format.Schema { return w.schema }

// Offset returns the bytes written so far, those that wait for a flush included.
func (w *Writer) Offset() int64 { return w.out.offset }

// InUse returns about how many bytes of memory the Writer holds. Most are the metadata and
// the page index of the row groups so far, which wait for the end of the file.
func (w *Writer) InUse() int64 {
	return w.groupBytes + int64(cap(w.columnIndexes)+cap(w.offsetIndexes)+cap(w.out.pending)+cap(w.scratch))
}

// step runs one of the Writer's calls, and makes its error stick.
func (w *Writer) step(call func() error) error {
	switch {
	case w.out.err != nil:
		return w.out.err
	case w.closed:
		return errClosed
	}
	return w.out.fail(call())
}

// Flush hands the sink every byte so far. Without it, small pieces wait until
// they make up a large write.
func (w *Writer) Flush() error {
	return w.step(func() error {
		w.out.rest()
		if w.encryptor != nil {
			w.encryptor.page = nil
		}
		return nil
	})
}

// Pad writes n zeros between row groups, so that the next can start on a block boundary.
func (w *Writer) Pad(n int64) error {
	return w.step(func() error {
		if n < 0 || len(w.open) > 0 || w.begun != nil {
			return fmt.Errorf("cannot pad %d bytes after %d chunks of a row group", n, len(w.open))
		}
		zeros := make([]byte, min(n, gatherSize))
		for ; n > 0 && w.out.err == nil; n -= int64(len(zeros)) {
			w.out.write(zeros[:min(n, int64(len(zeros)))])
		}
		return nil
	})
}

// OmitBounds leaves the minimum and maximum out of the statistics of all of a
// leaf's chunks, those already written included. Their counts and column indexes
// stay. Call it when a chunk has values but no bounds, since some readers take a
// file's bounds from the chunks that have any.
func (w *Writer) OmitBounds(column int) {
	if w.unbounded == nil {
		w.unbounded = map[int]bool{}
	}
	w.unbounded[column] = true
}

// EndRowGroup ends a row group, each of whose chunks must hold the given rows,
// and writes its bloom filters. The sorting columns may be nil.
func (w *Writer) EndRowGroup(rows int64, sorting []format.SortingColumn) error {
	return w.step(func() error {
		if err := w.checkRowGroup(rows, sorting); err != nil {
			return err
		}
		return w.endRowGroup(format.RowGroup{NumRows: rows, SortingColumns: slices.Clone(sorting)})
	})
}

func (w *Writer) checkRowGroup(rows int64, sorting []format.SortingColumn) error {
	leaves := w.schema.Leaves
	if len(w.open) != len(leaves) {
		return fmt.Errorf("the row group ends after %d of its %d chunks", len(w.open), len(leaves))
	}
	if rows < 0 || rows > math.MaxInt64-w.footer.NumRows {
		return fmt.Errorf("a row group cannot hold %d rows", rows)
	}
	for i := range w.open {
		if have := w.open[i].rows; have != rows {
			return fmt.Errorf("column %q has %d rows in a row group of %d", leaves[i], have, rows)
		}
	}
	for _, s := range sorting {
		if s.ColumnIdx < 0 || int(s.ColumnIdx) >= len(leaves) {
			return fmt.Errorf("sorting column %d is not among the %d columns", s.ColumnIdx, len(leaves))
		}
	}
	return nil
}

func (w *Writer) endRowGroup(group format.RowGroup) error {
	if ordinal := len(w.footer.RowGroups); ordinal <= math.MaxInt16 {
		group.Ordinal = format.Some(int16(ordinal))
	}
	for i := range w.open {
		chunk := &w.open[i]
		if i == 0 {
			group.FileOffset = format.Some(chunk.start)
		}
		m := &chunk.entry.MetaData.Value
		group.TotalByteSize += m.TotalUncompressedSize
		group.TotalCompressedSize = format.Some(group.TotalCompressedSize.Value + m.TotalCompressedSize)
		if len(chunk.bloom) > 0 {
			if err := w.writeBloom(chunk); err != nil {
				return err
			}
		}
		group.Columns.Append(&chunk.entry)
	}
	clear(w.open)
	w.open = w.open[:0]
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.footer.NumRows += group.NumRows
	w.scratch = format.Append(w.scratch[:0], &group)
	w.groupBytes += int64(len(w.scratch))
	return nil
}

// Close writes the page index and the footer, with the given key-value metadata,
// and flushes. Calling it again does nothing more.
func (w *Writer) Close(metadata []format.KeyValue) error {
	if w.closed {
		return w.out.err
	}
	err := w.step(func() error {
		if len(w.open) > 0 || w.begun != nil {
			return fmt.Errorf("the file ends after %d chunks of an unfinished row group", len(w.open))
		}
		if len(metadata) > 0 {
			w.footer.KeyValueMetadata = metadata
		}
		if err := w.finishChunks(w.writePageIndex()); err != nil {
			return err
		}
		return w.writeFooter()
	})
	w.closed = true
	return err
}
