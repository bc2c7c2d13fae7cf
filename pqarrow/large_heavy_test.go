//go:build heavy

package pqarrow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
)

// writeRepeated writes a batch so many times to a file on disk, and opens that.
func writeRepeated(t *testing.T, options *pqarrow.WriteOptions, batch arrow.RecordBatch, times int) (*pqarrow.File, *os.File) {
	t.Helper()
	sink, err := os.Create(filepath.Join(t.TempDir(), "large.parquet"))
	succeed(t, err)
	t.Cleanup(func() { succeed(t, sink.Close()) })
	w, err := pqarrow.NewWriter(t.Context(), sink, batch.Schema(), options)
	succeed(t, err)
	for range times {
		succeed(t, w.Write(batch))
	}
	succeed(t, w.Close())
	f, err := pqarrow.Open(t.Context(), sink.Name(), nil)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, f.Close()) })
	return f, sink
}

// expectRepeats requires values to be those of want, over and over, from a row on.
// It returns the row after them.
func expectRepeats(t *testing.T, want, values arrow.Array, row int64) int64 {
	t.Helper()
	succeed(t, arrays.Validate(values.Data()))
	for at := int64(0); at < int64(values.Len()); {
		from := (row + at) % int64(want.Len())
		n := min(int64(want.Len())-from, int64(values.Len())-at)
		if !array.SliceEqual(want, from, from+n, values, at, at+n) {
			t.Fatalf("the %d rows from %d differ", n, row+at)
		}
		at += n
	}
	return row + int64(values.Len())
}

func expectRepeatedBatches(t *testing.T, f *pqarrow.File, want arrow.Array, times int64) {
	t.Helper()
	var rows int64
	mem := &peakAllocator{Allocator: pqarrow.NewRecyclingAllocator()}
	for batch, err := range f.Batches(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Allocator: mem, Threads: 2}) {
		succeed(t, err)
		rows = expectRepeats(t, want, batch.Column(0), rows)
	}
	expectEqual(t, "rows", times*int64(want.Len()), rows)
	if mem.peak > 512<<20 {
		t.Errorf("streaming took %d MiB at once", mem.peak>>20)
	}
}

func longStrings(n, size int) arrow.Array {
	return stringsBy(n, func(i int) string { return strings.Repeat(fmt.Sprint(12345678+i), size/8) })
}

func TestOver2GiBOfStringsInOneChunk(t *testing.T) {
	flat := longStrings(16, 1<<20)
	offsets := memory.NewBufferBytes(arrow.Int32Traits.CastToBytes([]int32{0, 5, 5, 6, 16}))
	nested := array.MakeFromData(array.NewData(arrow.ListOf(flat.DataType()), 4, []*memory.Buffer{nil, offsets}, []arrow.ArrayData{flat.Data()}, 0, 0))
	const times = 138 // 2.16 GiB
	for name, tc := range map[string]struct {
		values     arrow.Array
		dictionary pqarrow.Switch
	}{"flat": {flat, pqarrow.Off}, "nested": {nested, pqarrow.Off}, "nested, through a dictionary": {nested, pqarrow.On}} {
		t.Run(name, func(t *testing.T) {
			options := &pqarrow.WriteOptions{RowGroupBytes: 8 << 30, Dictionary: tc.dictionary, DictionaryBytes: 32 << 20}
			f, _ := writeRepeated(t, options, batchOfArrays(tc.values), times)
			expectEqual(t, "row groups", 1, f.NumRowGroups())
			expectRepeatedBatches(t, f, tc.values, times)

			// Even a budget above 2 GiB leaves the offsets whole.
			table, err := f.ReadTable(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, BatchBytes: 8 << 30})
			succeed(t, err)
			defer table.Release()
			var rows int64
			for _, chunk := range table.Column(0).Data().Chunks() {
				rows = expectRepeats(t, tc.values, chunk, rows)
			}
			expectEqual(t, "rows", int64(times*tc.values.Len()), rows)
		})
	}
}

func TestLargeValues(t *testing.T) {
	for name, values := range map[string]arrow.Array{"100 MiB": longStrings(2, 100<<20), "1,024 of 300 KiB": longStrings(1024, 300<<10)} {
		t.Run(name, func(t *testing.T) {
			f, _ := writeRepeated(t, nil, batchOfArrays(values), 1)
			expectRepeatedBatches(t, f, values, 1)
		})
	}
}

func TestOver2To31RowsInOneRowGroup(t *testing.T) {
	const size, times = 1 << 20, 1<<11 + 1
	bits := make([]byte, size/8)
	bits[len(bits)-1] = 0x80
	values := array.NewBoolean(size, memory.NewBufferBytes(bits), nil, 0)
	f, _ := writeRepeated(t, &pqarrow.WriteOptions{RowGroupRows: 1 << 32, RowGroupBytes: 8 << 30}, batchOfArrays(values), times)
	expectEqual(t, "row groups", 1, f.NumRowGroups())
	got, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{Filter: pqarrow.Col("a").Eq(true), RowIndex: "i"})
	succeed(t, err)
	var want [][]any
	for i := range int64(times) {
		want = append(want, []any{true, (i+1)*size - 1})
	}
	expectEqual(t, "true rows", "", arrowtest.Diff(want, got))
	var rows int64
	for batch, err := range f.Batches(t.Context(), nil) {
		succeed(t, err)
		rows += batch.NumRows()
	}
	expectEqual(t, "rows", size*times, rows)
}

func TestAFileOver4GiB(t *testing.T) {
	const times = 270
	values := longStrings(1024, 16<<10)
	f, src := writeRepeated(t, &pqarrow.WriteOptions{
		Codec: codecs.Uncompressed, Dictionary: pqarrow.Off, Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On}},
	}, batchOfArrays(values), times)
	last, err := f.Pages().Chunk(f.NumRowGroups()-1, 0)
	succeed(t, err)
	expectEqual(t, "the last chunk starts past 4 GiB", true, last.Range().Offset > 1<<32)
	expectRepeatedBatches(t, f, values, times)
	got, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{Offset: times*1024 - 1})
	succeed(t, err)
	expectEqual(t, "the last row", [][]any{{arrowtest.Value(values, 1023)}}, got)
	succeed(t, verify.File(t.Context(), f, src, func(fault error) { t.Error(fault) }))
}

func Test20000Columns(t *testing.T) {
	fields, columns := make([]arrow.Field, 20_000), make([]arrow.Array, 20_000)
	for c := range columns {
		if columns[c] = int64sBy(10, func(i int) int64 { return int64(c + i) }); c%2 == 1 {
			columns[c] = stringsBy(10, func(i int) string { return fmt.Sprint(c, i/5) })
		}
		fields[c] = arrow.Field{Name: fmt.Sprint("c", c), Type: columns[c].DataType()}
	}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 10)
	f, src := writeRepeated(t, &pqarrow.WriteOptions{RowGroupRows: 10}, batch, 2)
	got, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{})
	succeed(t, err)
	expectEqual(t, "rows", "", arrowtest.Diff(arrowtest.Rows(batch, batch), got))
	succeed(t, verify.File(t.Context(), f, src, func(fault error) { t.Error(fault) }))
}

func Test50000RowGroups(t *testing.T) {
	values := int64sBy(100_000, counting)
	f, src := writeRepeated(t, &pqarrow.WriteOptions{RowGroupRows: 2}, batchOfArrays(values), 1)
	expectEqual(t, "row groups", 50_000, f.NumRowGroups())
	expectRepeatedBatches(t, f, values, 1)
	got, err := rowsUntilError(t.Context(), t, f, pqarrow.ReadOptions{Filter: pqarrow.Col("a").Eq(99_999)})
	succeed(t, err)
	expectEqual(t, "the last row", [][]any{{int64(99_999)}}, got)
	succeed(t, verify.File(t.Context(), f, src, func(fault error) { t.Error(fault) }))
}
