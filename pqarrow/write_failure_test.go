package pqarrow_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func TestValuesThatParquetCannotHoldAreRefused(t *testing.T) {
	parsed := func(dt arrow.DataType, json string) arrow.RecordBatch { return batchOfArrays(parsedArray(t, dt, json)) }
	retyped := func(dt arrow.DataType, v int64) arrow.RecordBatch {
		buffers := int64sBy(1, func(int) int64 { return v }).Data().Buffers()
		return batchOfArrays(array.MakeFromData(array.NewData(dt, 1, buffers, nil, 0, 0)))
	}
	texts := func(values ...string) arrow.RecordBatch {
		return batchOfArrays(stringsBy(len(values), func(i int) string { return values[i] }))
	}
	required := categories(false)
	required.Nullable = false
	int64s := arrow.PrimitiveTypes.Int64
	for _, c := range []struct {
		batch arrow.RecordBatch
		want  string
	}{
		{batchOfField(arrow.Field{Name: "a", Type: int64s}, parsedArray(t, int64s, `[1, null]`)), "not nullable"},
		{parsed(arrow.ListOfNonNullable(int64s), `[[1], [null]]`), `"a.list.element": the field "element" is not nullable`},
		{dictionaryBatch(t, required, `["x", null]`, `[0, 1]`), "not nullable"},
		{retyped(arrow.FixedWidthTypes.Timestamp_s, 1<<62), "overflow"},
		{retyped(arrow.FixedWidthTypes.Time32s, 1<<30), "overflow"},
		{retyped(arrow.FixedWidthTypes.Date64, 1), "whole number of days"},
		{retyped(&arrow.Decimal64Type{Precision: 2}, 1000), "more digits"},
		{parsed(arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months": 0, "days": 0, "nanoseconds": 1}]`), "finer than a millisecond"},
		{parsed(arrow.FixedWidthTypes.DayTimeInterval, `[{"days": -1, "milliseconds": 0}]`), "negative"},
		{texts("ok", "\xff"), "not UTF-8"},
		{texts("\xc3", "\xa9"), "not UTF-8"},
		{texts("\xc3", strings.Repeat("x", 0xa9)), "not UTF-8"}, // the length would complete the character
	} {
		for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
			data, err := tryEncode(t, &pqarrow.WriteOptions{Dictionary: dictionary}, c.batch)
			expectError(t, err, `row group 0, column "a`, c.want)
			if !errors.Is(err, pages.ErrUnsupported) || len(data) > 4 {
				t.Errorf("%v is no ErrUnsupported, or comes after %d bytes", err, len(data))
			}
		}
	}
	_, err := tryEncode(t, nil, dictionaryBatch(t, required, `["x"]`, `[0, 1]`))
	expectError(t, err, `column "a"`, "index 1 is past its 1 entries")
}

func TestTypesThatParquetCannotHoldAreRefusedAtOnce(t *testing.T) {
	member := []arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int8}}
	for _, dt := range []arrow.DataType{
		arrow.SparseUnionOf(member, []arrow.UnionTypeCode{0}), arrow.DenseUnionOf(member, []arrow.UnionTypeCode{0}), arrow.StructOf(),
		&arrow.Decimal128Type{Precision: 5, Scale: -1}, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: categories(false).Type},
	} {
		_, err := pqarrow.NewWriter(t.Context(), io.Discard, arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt}}, nil), nil)
		if expectError(t, err, `column "a"`); !errors.Is(err, pqarrow.ErrUnsupported) {
			t.Errorf("%s: %v is no ErrUnsupported", dt, err)
		}
	}
}

func TestBadWriteOptionsAreRefused(t *testing.T) {
	pair := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int64}, arrow.Field{Name: "y", Type: arrow.BinaryTypes.String})
	column := func(name string, options pqarrow.ColumnOptions) pqarrow.WriteOptions {
		return pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{name: options}}
	}
	for want, options := range map[string]pqarrow.WriteOptions{
		`no column is named "a.z"; nearest: "a.x"`: column("a.z", pqarrow.ColumnOptions{}),
		`column "a.y"`:             column("a", pqarrow.ColumnOptions{Encoding: format.DeltaBinaryPacked}),
		"ColumnOptions.Dictionary": column("a", pqarrow.ColumnOptions{Encoding: format.RLEDictionary}),
		"BloomRate":                column("a", pqarrow.ColumnOptions{BloomRate: 1}),
		"has no levels":            column("a", pqarrow.ColumnOptions{Level: 2}),
		"has 2 leaves":             {SortedBy: []pqarrow.SortKey{{Column: "a"}}},
		"SortedBy: no column":      {SortedBy: []pqarrow.SortKey{{Column: "b"}}},
		"PageVersion is 3":         {PageVersion: 3},
		"RowGroupRows is -1":       {RowGroupRows: -1},
		"lz4_raw":                  {Codec: codecs.LZ4},
		"ARROW:schema":             {Metadata: map[string]string{"ARROW:schema": ""}},
	} {
		_, err := pqarrow.NewWriter(t.Context(), io.Discard, arrow.NewSchema([]arrow.Field{{Name: "a", Type: pair}}, nil), &options)
		expectError(t, err, want)
	}
}

func TestBatchesOfAnotherSchemaAreRefused(t *testing.T) {
	numbers := int64sBy(1, counting)
	for want, other := range map[string]arrow.RecordBatch{
		"has 2 columns":                     batchOfArrays(numbers, numbers),
		`column 0 is "b"`:                   batchOfField(arrow.Field{Name: "b", Type: numbers.DataType(), Nullable: true}, numbers),
		`column "a": it is required int64`:  batchOfField(arrow.Field{Name: "a", Type: numbers.DataType()}, numbers),
		`column "a": it is nullable uint64`: batchOfArrays(parsedArray(t, arrow.PrimitiveTypes.Uint64, `[1]`)),
	} {
		_, err := tryEncode(t, nil, batchOfArrays(numbers), other)
		expectError(t, err, want)
	}
}

// A hookedSink calls a function before each write, and fails with its error.
type hookedSink struct {
	bytes.Buffer
	writes int
	hook   func(write int) error
}

func (s *hookedSink) Write(p []byte) (int, error) {
	s.writes++
	if err := s.hook(s.writes); err != nil {
		return 0, err
	}
	return s.Buffer.Write(p)
}

func TestEveryWriteOfTheSinkCanFail(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	labels := arrowtest.New(1, mem).Array(categories(false), 50_000)
	defer labels.Release()
	batch := batchOfArrays(labels, int64sBy(50_000, counting))
	defer batch.Release()

	errFull := errors.New("the disk is full")
	for _, threads := range []int{1, 4} {
		for n := 1; ; n++ {
			sink := &hookedSink{hook: func(write int) error {
				if write == n {
					return errFull
				}
				return nil
			}}
			w, err := pqarrow.NewWriter(t.Context(), sink, batch.Schema(), &pqarrow.WriteOptions{RowGroupRows: 30_000, Codec: codecs.Uncompressed, Threads: threads})
			succeed(t, err)
			_, _, err = w.Write(batch), w.Write(batch), w.Close()
			if sink.writes < n {
				expectEqual(t, "row groups", []int64{30_000, 30_000, 30_000, 10_000}, openStored(t, sink.Bytes()).groupRows())
				break
			}
			if !errors.Is(err, errFull) || !errors.Is(w.Close(), errFull) || !errors.Is(w.Write(batch), errFull) || sink.writes != n {
				t.Errorf("write %d failed, and after %d writes Close returns %v", n, sink.writes, err)
			}
		}
	}
}

func TestCancellingStopsAWrite(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sink := &hookedSink{hook: func(int) error { cancel(); return nil }}
	batch := batchOfArrays(int64sBy(200_000, counting))
	w, err := pqarrow.NewWriter(ctx, sink, batch.Schema(), &pqarrow.WriteOptions{RowGroupRows: 20_000, Codec: codecs.Uncompressed})
	succeed(t, err)
	if err := w.Write(batch); !errors.Is(err, context.Canceled) || !errors.Is(w.Close(), context.Canceled) || sink.Len() > 170_000 {
		t.Errorf("got %v after %d bytes, want cancellation after one row group", err, sink.Len())
	}
}

func TestAWriterThatHasEnded(t *testing.T) {
	batch := batchOfArrays(int64sBy(1, counting))
	var closed, aborted bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &closed, batch.Schema(), nil)
	succeed(t, err)
	succeed(t, w.Close())
	size := closed.Len()
	w.Abort()
	expectError(t, w.Write(batch), "closed")
	expectError(t, w.Flush(), "closed")
	succeed(t, w.Close())
	expectEqual(t, "size", size, closed.Len())

	w, err = pqarrow.NewWriter(t.Context(), &aborted, batch.Schema(), nil)
	succeed(t, err)
	succeed(t, w.Write(batch))
	w.Abort()
	expectError(t, w.Close(), "aborted")
	expectEqual(t, "size", 0, aborted.Len())
}

type brokenBatches struct{ array.RecordReader }

func (brokenBatches) Err() error { return io.ErrUnexpectedEOF }

func TestAReadersErrorLeavesNoFooter(t *testing.T) {
	batch := batchOfArrays(int64sBy(1, counting))
	reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	succeed(t, err)
	w, err := pqarrow.NewWriter(t.Context(), io.Discard, batch.Schema(), nil)
	succeed(t, err)
	if err := w.WriteAll(brokenBatches{reader}); !errors.Is(err, io.ErrUnexpectedEOF) || !errors.Is(w.Close(), io.ErrUnexpectedEOF) {
		t.Errorf("got %v, want the reader's error from WriteAll and from Close", err)
	}
}

func TestWriteFileLeavesTheOldFileOnFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.parquet")
	table := func(last string) arrow.Table {
		batch := batchOfArrays(stringsBy(3, func(i int) string { return fmt.Sprint(i, []string{"", "", last}[i]) }))
		return array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch})
	}
	options := &pqarrow.WriteOptions{RowGroupRows: 2}
	succeed(t, pqarrow.WriteFile(t.Context(), path, table("fine"), options))
	expectError(t, pqarrow.WriteFile(t.Context(), path, table("\xff"), options), `out.parquet: row group 1, column "a"`)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expectError(t, pqarrow.WriteFile(cancelled, path, table("fine"), nil), "context canceled")

	data, err := os.ReadFile(path)
	succeed(t, err)
	expectEqual(t, "row groups", []int64{2, 1}, openStored(t, data).groupRows())
	entries, err := os.ReadDir(filepath.Dir(path))
	succeed(t, err)
	expectEqual(t, "files", 1, len(entries))
}
