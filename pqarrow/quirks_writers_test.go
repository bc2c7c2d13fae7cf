package pqarrow_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func caseBytes(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../testdata/cases/" + name + ".parquet")
	succeed(t, err)
	return data
}

func TestOddFilesOfRealWriters(t *testing.T) {
	for name, want := range map[string]string{
		"duckdb_null_array":      "[1 2 3]|null|[4 5 6]",
		"java_interval":          "{1 2 3000000}|null",
		"spark_v2_no_statistics": "0 null|1 1|2 null|3 3|4 null|5 5|6 null|7 7|8 null|9 9",
		// 0001-01-01, 1500-06-01 and 0001-01-01 00:00:00
		"spark_legacy_calendar": "-719162 -171513 -62135596800000000",
	} {
		t.Run(name, func(t *testing.T) { expectQuirkRows(t, caseBytes(t, name), strings.Split(want, "|")...) })
	}
}

func TestPaddedNullArraysAreReadOnlyFromDuckDB(t *testing.T) {
	// The padding of the second row fills more than a page, and more than a window of levels.
	const size = 5000
	file := forge.New(3, quirkLeaf(format.Repeated, "a", format.Int32),
		forge.DataPage(2, format.Plain, forge.Prefixed(forge.Run(2, 0)), forge.Prefixed(forge.Run(1, 1), forge.Run(1, 0)), quirkPlain[int32](7)),
		forge.DataPage(size, format.Plain, forge.Prefixed(forge.Run(size, 1)), forge.Prefixed(forge.Run(size, 0))),
		forge.DataPage(1, format.Plain, forge.Prefixed(forge.Run(1, 0)), forge.Prefixed(forge.Run(1, 1)), quirkPlain[int32](8)))
	_, err := rowsUntilError(t.Context(), t, fileOfBytes(t, file.Bytes()), pqarrow.ReadOptions{})
	expectError(t, err, "the levels continue a list that is empty or null")

	file.Footer.CreatedBy = format.Some("DuckDB version v1.5.0 (build 0)")
	expectQuirkRows(t, file.Bytes(), "[7]", "[]", "[8]")
}

func TestCountsThatDecodingDoesNotNeedMayBeWrong(t *testing.T) {
	lists := parsedArray(t, arrow.ListOf(arrow.PrimitiveTypes.Int32), "[[0], null, [2, null], [], [4], [5, 5]]")
	sound := encoded(t, &pqarrow.WriteOptions{PageVersion: 2, PageRows: 2, Dictionary: pqarrow.Off, Codec: codecs.Uncompressed},
		batchOfArrays(lists, int64sBy(6, counting)))
	for name, spoil := range map[string]func(page int, h *format.PageHeader){
		"negative nulls":    func(_ int, h *format.PageHeader) { h.DataPageHeaderV2.Value.NumNulls = -1 },
		"too many nulls":    func(_ int, h *format.PageHeader) { h.DataPageHeaderV2.Value.NumNulls = math.MaxInt32 },
		"negative rows":     func(_ int, h *format.PageHeader) { h.DataPageHeaderV2.Value.NumRows = -1 },
		"rows that add up":  func(page int, h *format.PageHeader) { h.DataPageHeaderV2.Value.NumRows += int32(page - 1) },
		"uncompressed size": func(_ int, h *format.PageHeader) { h.UncompressedPageSize = -1 },
	} {
		for _, indexed := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", offset index ", indexed), func(t *testing.T) {
				file := forge.Parse(t, sound)
				for _, chunk := range file.Groups[0].Chunks {
					for i, page := range chunk.Pages {
						spoil(i, &page.PageHeader)
					}
					if !indexed {
						chunk.OffsetIndex, chunk.ColumnIndex = nil, nil
					}
				}
				data := file.Bytes()
				expectQuirkRows(t, data, "[0] 0", "null 1", "[2 null] 2", "[] 3", "[4] 4", "[5 5] 5")

				locations, err := openStored(t, data).chunk(0, 0).Locate(bytes.NewReader(data))
				succeed(t, err)
				var firstRows []int64
				for _, location := range locations {
					firstRows = append(firstRows, location.FirstRowIndex)
				}
				expectEqual(t, "first rows", []int64{0, 2, 4}, firstRows)
			})
		}
	}
}

func TestAConvertedTypeStandsBesideAnUnknownLogicalType(t *testing.T) {
	for _, kind := range []format.LogicalKind{format.LogicalUnknown, 99} {
		leaf := quirkLeaf(format.Nullable, "a", format.Int32, format.ConvertedDate)[0]
		leaf.LogicalType.Kind = kind
		expectEqual(t, "annotation", format.LogicalDate, leaf.Annotation().Kind)
	}
}

func TestNamesThatAreNotUTF8AreEscapedAndStayApart(t *testing.T) {
	leaf := func(name string) quirkFields { return quirkLeaf(format.Required, name, format.Int64) }
	fields := append(append(leaf("é\xff"), leaf("é%FF")...), quirkGroup(format.Required, "s\xfe", leaf("\xfd"), leaf("\xfc"))...)
	fields = append(fields, leaf("at")...)
	fields[len(fields)-1].ConvertedType = format.Some(format.ConvertedTimestampMillis)
	file := forge.New(1, fields, forge.DataPage(1, format.Plain, quirkPlain[int64](5)))

	int64s := arrow.PrimitiveTypes.Int64
	keys := arrow.NewMetadata([]string{"both\xff", "hint\xff"}, []string{"1", "2"})
	hint, err := arrowschema.Encode(arrow.NewSchema([]arrow.Field{
		{Name: "é\xff", Type: arrow.FixedWidthTypes.Duration_s, Metadata: arrow.NewMetadata([]string{"k\xff", "k%FF"}, []string{"\xff", "v"})},
		{Name: "é%FF", Type: int64s},
		{Name: "s\xfe", Type: arrow.StructOf(arrow.Field{Name: "\xfd", Type: int64s}, arrow.Field{Name: "\xfc", Type: int64s})},
		{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Europe/\xd6"}},
	}, &keys))
	succeed(t, err)
	file.Footer.KeyValueMetadata = []format.KeyValue{
		{Key: "ARROW:schema", Value: format.Some(hint)}, {Key: "both\xff", Value: format.Some("1")}, {Key: "footer\xff", Value: format.Some("3")},
	}

	types, _ := quirkRows(t, file.Bytes(), pqarrow.ReadOptions{})
	expectEqual(t, "types", "é%FF_2: duration[s]; é%FF: int64; s%FE: struct<%FD: int64, %FC: int64>; at: timestamp[ms, tz=UTC]", types)
	_, byStoredName := quirkRows(t, file.Bytes(), pqarrow.ReadOptions{Columns: []string{"é\xff", "s\xfe.\xfc"}})
	expectEqual(t, "rows", []string{"5 [5]"}, byStoredName)
	schema, err := fileOfBytes(t, file.Bytes()).Schema(t.Context(), &pqarrow.ReadOptions{Columns: []string{"é%FF_2"}})
	succeed(t, err)
	expectEqual(t, "the schema's keys", map[string]string{"both%FF": "1", "hint%FF": "2", "footer%FF": "3"}, schema.Metadata().ToMap())
	expectEqual(t, "the field's keys", map[string]string{"k%FF_2": "\xff", "k%FF": "v"}, schema.Field(0).Metadata.ToMap())
}
