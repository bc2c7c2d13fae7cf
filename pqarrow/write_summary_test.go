package pqarrow_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func summarize(t *testing.T, options *pqarrow.WriteOptions, batch arrow.RecordBatch) (*pqarrow.FileSummary, []byte) {
	t.Helper()
	var sink bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &sink, batch.Schema(), options)
	succeed(t, err)
	succeed(t, w.Write(batch))
	if w.Summary() != nil {
		t.Error("there is a summary before Close")
	}
	succeed(t, w.Close())
	return w.Summary(), sink.Bytes()
}

func TestMetricsCoverAllRowGroups(t *testing.T) {
	float64s := arrow.PrimitiveTypes.Float64
	for _, c := range []struct {
		dt      arrow.DataType
		json    string
		options pqarrow.WriteOptions
		want    string // values, nulls, NaNs, bounds and their exactness
	}{
		{arrow.PrimitiveTypes.Uint64, `[5, null, 18446744073709551615, 2]`, pqarrow.WriteOptions{}, "4 1 0 2 18446744073709551615 true true"},
		{float64s, `[1, "NaN", -3, "NaN", null]`, pqarrow.WriteOptions{}, "5 1 2 -3 1 true true"},
		{float64s, `["NaN", "NaN", 7]`, pqarrow.WriteOptions{TotalOrder: true}, "3 0 2 7 7 true true"},
		{float64s, `["NaN", null]`, pqarrow.WriteOptions{TotalOrder: true}, "2 1 1 <nil> <nil> false false"},
		{float64s, `[0]`, pqarrow.WriteOptions{}, "1 0 0 -0 0 true true"},
		{float64s, `[1, null]`, pqarrow.WriteOptions{Statistics: pqarrow.Off}, "2 1 -1 <nil> <nil> false false"},
		{arrow.BinaryTypes.String, `["m", "n", "aaaa", "zzéz"]`, pqarrow.WriteOptions{BoundBytes: 3}, "4 0 0 aaa z{ false false"},
		{arrow.ListOf(arrow.PrimitiveTypes.Int8), `[[3, null], [], null, [-4]]`, pqarrow.WriteOptions{}, "5 3 0 -4 3 true true"},
		{arrow.FixedWidthTypes.Time32s, `[61, 3600]`, pqarrow.WriteOptions{}, "2 0 0 00:01:01 01:00:00 true true"},
		{arrow.PrimitiveTypes.Int32, `[]`, pqarrow.WriteOptions{}, "0 0 0 <nil> <nil> false false"},
	} {
		c.options.RowGroupRows = 2
		summary, _ := summarize(t, &c.options, batchOfArrays(parsedArray(t, c.dt, c.json)))
		m := summary.Columns[0]
		expectEqual(t, c.dt.String(), c.want, strings.TrimSpace(fmt.Sprintln(m.Values, m.Nulls, m.NaNs, m.Min, m.Max, m.MinExact, m.MaxExact)))
	}
}

func TestMetricsAreFoundByFieldIDAlsoInAnEncryptedFile(t *testing.T) {
	item := arrow.Field{Name: "item", Type: arrow.PrimitiveTypes.Int64, Metadata: arrow.MetadataFrom(map[string]string{"PARQUET:field_id": "7"})}
	batch := batchOfArrays(int64sBy(1, counting), parsedArray(t, arrow.ListOfField(item), `[[4, 9]]`))
	other := pages.Key{Secret: bytes.Repeat([]byte{4}, 16), Metadata: []byte("other")}
	summary, data := summarize(t, &pqarrow.WriteOptions{Encryption: &pages.Encryption{Footer: tripKey, Columns: map[string]pages.Key{"b": other}}}, batch)
	file, err := pages.Open(bytes.NewReader(data), int64(len(data)), &pages.Options{Decryption: &pages.Decryption{Keys: pages.KeyMap{"trip": tripKey.Secret, "other": other.Secret}}})
	succeed(t, err)
	chunk, err := file.Chunk(0, 1)
	succeed(t, err)
	m := summary.Column(7)
	expectEqual(t, "path", []string{"b", "list", "element"}, m.Path)
	expectEqual(t, "sizes", []int64{chunk.TotalCompressedSize, chunk.TotalUncompressedSize}, []int64{m.CompressedBytes, m.UncompressedBytes})
	expectEqual(t, "maximum", "9", m.Max.String())
	expectEqual(t, "other ids are absent", true, summary.Column(-1) == nil && summary.Column(8) == nil)
}

func TestTheSummaryAgreesWithAReaderOfTheFile(t *testing.T) {
	fields := arrowtest.Fields()
	batch := newTrip(t, 1).batches(arrow.NewSchema(fields, nil), 12)[0]
	summary, data := summarize(t, &pqarrow.WriteOptions{RowGroupRows: 7}, batch)
	footer := format.Append(nil, summary.Footer)
	expectEqual(t, "footer", true, bytes.HasSuffix(data[:len(data)-8], footer))
	expectEqual(t, "size and rows", []int64{int64(len(data)), 12}, []int64{summary.Size, summary.Rows})
	file, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), summary.Size, nil)
	succeed(t, err)
	leaves, err := file.Leaves()
	succeed(t, err)
	same := func(a, b scalar.Scalar) bool {
		return b != nil && arrow.TypeEqual(a.DataType(), b.DataType()) && a.String() == b.String()
	}
	for i, leaf := range leaves {
		want, err := leaf.Bounds(0, 2)
		m := summary.Columns[i]
		if err != nil || want.Values != m.Values || want.Nulls != m.Nulls || want.Min != nil && (!same(want.Min, m.Min) || !same(want.Max, m.Max)) {
			t.Errorf("got %+v, want %+v (%v)", m, want, err)
		}
	}
}

func TestDistinctCountsAreExactOrAbsent(t *testing.T) {
	const absent = -1
	floats := func(json string) arrow.RecordBatch {
		return batchOfArrays(parsedArray(t, arrow.PrimitiveTypes.Float32, json))
	}
	declared := dictionaryBatch(t, categories(false), `["unused", "x", "y", "x", null]`, `[1, 3, null, 4, 2, 1]`)
	zeros := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.PrimitiveTypes.Float32},
		parsedArray(t, arrow.PrimitiveTypes.Int8, `[0, 3]`), floats(`[0, "-0", "NaN", 1]`).Column(0))
	on := pqarrow.WriteOptions{Dictionary: pqarrow.On, PageRows: 2}
	for _, c := range []struct {
		name    string
		batch   arrow.RecordBatch
		options pqarrow.WriteOptions
		want    int64
	}{
		{"dense", batchOfArrays(int64sBy(50_000, func(i int) int64 { return int64(i / 100) })), pqarrow.WriteOptions{}, 500},
		{"nulls", floats(`[1, null, 0, 1]`), on, 2},
		{"declared", declared, on, 2},
		{"declared, without unused entries", declared, pqarrow.WriteOptions{DropUnusedEntries: true}, 2},
		{"an unused -0 and NaN", batchOfArrays(zeros), on, 2},
		{"both zeros", floats(`[0, 1, "-0"]`), on, absent},
		{"NaN", floats(`[1, "NaN"]`), on, absent},
		{"given up", floats(`[1, 1, 2, 3, 4]`), pqarrow.WriteOptions{Dictionary: pqarrow.On, PageRows: 2, DictionaryBytes: 8}, absent},
		{"no dictionary", floats(`[1, 1]`), pqarrow.WriteOptions{Dictionary: pqarrow.Off}, absent},
	} {
		count := storeBatches(t, &c.options, c.batch).chunk(0, 0).Statistics.Value.DistinctCount
		if !count.Set {
			count.Value = absent
		}
		expectEqual(t, c.name, c.want, count.Value)
	}
}
