package pqarrow_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func refusalOf(t *testing.T, err error) *pqarrow.BatchError {
	t.Helper()
	refusal, ok := errors.AsType[*pqarrow.BatchError](err)
	if !ok {
		t.Fatalf("got %v, want a BatchError", err)
	}
	return refusal
}

func textsWithBadRows(n int, bad ...int) arrow.Array {
	return stringsBy(n, func(i int) string {
		for _, row := range bad {
			if i == row {
				return "\xff"
			}
		}
		return "fine"
	})
}

func TestARefusedBatchLeavesNoTrace(t *testing.T) {
	const n = 30_000
	good := batchOfArrays(textsWithBadRows(n), textsWithBadRows(n))
	bad := batchOfArrays(textsWithBadRows(n, 29_999), textsWithBadRows(n, 20_001, 25_000))
	other := batchOfArrays(textsWithBadRows(1), int64sBy(1, counting))
	options := &pqarrow.WriteOptions{RefuseBadBatches: true, RowGroupRows: 40_000}
	var sink bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &sink, good.Schema(), options)
	succeed(t, err)
	succeed(t, w.Write(good))

	err = w.Write(bad)
	expectError(t, err, `the batch is refused: row 20001, column "b": a string is not UTF-8`)
	expectEqual(t, "its kind", true, errors.Is(err, pqarrow.ErrUnsupported))
	expectEqual(t, "row of a table", n+20_001, refusalOf(t, w.WriteTable(array.NewTableFromRecords(good.Schema(), []arrow.RecordBatch{good, bad}))).Row)
	for range 2 {
		refusal := refusalOf(t, w.Write(other))
		expectEqual(t, "place of another type", []any{int64(-1), "b"}, []any{refusal.Row, refusal.Column})
	}
	reader, err := array.NewRecordReader(good.Schema(), []arrow.RecordBatch{bad, good})
	succeed(t, err)
	expectEqual(t, "row of a reader's batch", 20_001, refusalOf(t, w.WriteAll(reader)).Row)
	succeed(t, w.WriteAll(reader))
	succeed(t, w.Close())
	expectEqual(t, "the file", encoded(t, &pqarrow.WriteOptions{RowGroupRows: 40_000}, good, good), sink.Bytes())

	path := filepath.Join(t.TempDir(), "out.parquet")
	err = pqarrow.WriteFile(t.Context(), path, array.NewTableFromRecords(bad.Schema(), []arrow.RecordBatch{bad}), options)
	expectEqual(t, "row of a file's table", 20_001, refusalOf(t, err).Row)
	if _, err := os.Stat(path); err == nil {
		t.Error("a refused table made a file")
	}
}

func TestASinksErrorSticksEvenIfItIsARefusal(t *testing.T) {
	batch := batchOfArrays(textsWithBadRows(1))
	sink := &hookedSink{hook: func(int) error { return &pqarrow.BatchError{Err: io.ErrShortWrite} }}
	w, err := pqarrow.NewWriter(t.Context(), sink, batch.Schema(), &pqarrow.WriteOptions{RefuseBadBatches: true, RowGroupRows: 1})
	succeed(t, err)
	expectEqual(t, "the sink's cause", true, errors.Is(refusalOf(t, w.Write(batch)), io.ErrShortWrite))
	expectEqual(t, "SetMetadata fails", true, errors.Is(w.SetMetadata("k", "v"), io.ErrShortWrite))
}

// spoil overwrites some of an array's values, indices and validity, but never its offsets.
func spoil(g *arrowtest.Generator, data arrow.ArrayData) {
	scribble := func(buffer int, with func() byte) {
		if b := data.Buffers()[buffer]; b != nil && b.Len() > 0 && g.IntN(3) == 0 {
			b.Bytes()[g.IntN(b.Len())] = with()
		}
	}
	anyByte := func() byte { return byte(g.Uint32()) }
	children := data.Children()
	switch arrays.Storage(data.DataType()).(type) {
	case *arrow.NullType:
	case *arrow.RunEndEncodedType:
		children = children[1:]
	case *arrow.DictionaryType:
		scribble(1, anyByte)
		spoil(g, data.Dictionary())
	case *arrow.BinaryViewType, *arrow.StringViewType:
		scribble(2, anyByte)
	case arrow.FixedWidthDataType:
		scribble(1, anyByte)
	case arrow.BinaryDataType:
		scribble(2, anyByte)
	}
	for _, child := range children {
		spoil(g, child)
	}
}

func TestTheCheckRefusesExactlyWhatTheWriterFailsOn(t *testing.T) {
	refusals := 0
	for seed := range uint64(1500) {
		p := newTrip(t, seed)
		field := p.Field("c", 2)
		column := p.Array(field, 1+p.IntN(30))
		spoil(p.Generator, column.Data())
		field.Nullable = field.Nullable && p.IntN(8) > 0
		batch := batchOfField(field, column)
		options := p.writeOptions(batch.Schema())
		options.Int96, options.DropUnusedEntries = p.IntN(4) == 0, p.IntN(3) == 0
		if options.Int96 {
			options.Columns = nil // their encodings are for other types
		}
		failure := func(from, to int64, o pqarrow.WriteOptions) error {
			rows := batch.NewSlice(from, to)
			defer rows.Release()
			w, err := pqarrow.NewWriter(t.Context(), io.Discard, rows.Schema(), &o)
			succeed(t, err)
			return errors.Join(w.Write(rows), w.Close())
		}
		checking, dense := *options, pqarrow.WriteOptions{Int96: options.Int96, Dictionary: pqarrow.Off}
		checking.RefuseBadBatches = true
		want, got := failure(0, batch.NumRows(), *options), failure(0, batch.NumRows(), checking)
		if (want == nil) != (got == nil) {
			t.Fatalf("seed %d, %s: the writer gives %v, and the check %v", seed, field.Type, want, got)
		}
		if got != nil {
			refusals++
			row := refusalOf(t, got).Row
			if row < 0 && failure(0, batch.NumRows(), dense) != nil || row >= 0 && (failure(0, row, dense) != nil || failure(row, row+1, dense) == nil) {
				t.Fatalf("seed %d, %s: that is not the first bad row: %v", seed, field.Type, got)
			}
		}
		batch.Release()
		column.Release()
	}
	if refusals < 100 {
		t.Errorf("only %d batches were bad", refusals)
	}
}
