package pqarrow_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// prunableBytes has four row groups of ten pages of ten rows. In row i:
//
//	a = i, plain
//	b = 2 * (i%100*4 + i/100), plain and with a bloom filter
//	c = "ant", "zebra", or in row group 2 "moth", from a dictionary
//	d = [i, i]
func prunableBytes(t *testing.T) []byte {
	lists := make([]string, 400)
	for i := range lists {
		lists[i] = fmt.Sprintf("[%d, %d]", i, i)
	}
	batch := batchOfArrays(
		int64sBy(400, counting),
		int64sBy(400, func(i int) int64 { return int64(2 * (i%100*4 + i/100)) }),
		stringsBy(400, func(i int) string {
			if i == 255 {
				return "moth"
			}
			return []string{"ant", "zebra"}[i%2]
		}),
		parsedArray(t, arrow.ListOf(arrow.PrimitiveTypes.Int32), "["+strings.Join(lists, ",")+"]"))
	return encoded(t, &pqarrow.WriteOptions{RowGroupRows: 100, PageRows: 10, Dictionary: pqarrow.Off, Columns: map[string]pqarrow.ColumnOptions{
		"b": {BloomRate: 1e-6}, "c": {Dictionary: pqarrow.On},
	}}, batch)
}

func fileOfBytes(t *testing.T, data []byte) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), nil)
	succeed(t, err)
	return f
}

// fileOfJSON has one column, a, with a row group for each JSON list.
func fileOfJSON(t *testing.T, dt arrow.DataType, options pqarrow.WriteOptions, groups ...string) *pqarrow.File {
	t.Helper()
	var batches []arrow.RecordBatch
	for _, group := range groups {
		batches = append(batches, batchOfArrays(parsedArray(t, dt, group)))
	}
	options.RowGroupRows = batches[0].NumRows()
	return fileOfBytes(t, encoded(t, &options, batches...))
}

func where(t *testing.T, text string) *pqarrow.ReadOptions {
	t.Helper()
	filter, err := pqarrow.ParseFilter(text)
	succeed(t, err)
	return &pqarrow.ReadOptions{Filter: filter}
}

// expectPassing checks the row groups that a filter keeps, and the rows that pass it.
func expectPassing(t *testing.T, f *pqarrow.File, text string, groups []int, rows ...int64) {
	t.Helper()
	options := where(t, text)
	kept, err := f.KeptRowGroups(t.Context(), options)
	succeed(t, err)
	expectEqual(t, text+": row groups", groups, kept)
	options.RowIndex = "row"
	var got []int64
	for _, row := range filteredRows(t, f, *options) {
		got = append(got, row[len(row)-1].(int64))
	}
	expectEqual(t, text+": rows", rows, got)
}

func TestEachStagePrunes(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	const none, bounds, bloom, dictionary, index = pqarrow.NotPruned, pqarrow.ByBounds, pqarrow.ByBloom, pqarrow.ByDictionary, pqarrow.ByPageIndex
	type summary struct {
		By           []pqarrow.Stage
		Kept, Proven int64
	}
	for text, want := range map[string]summary{
		"a >= 0":                  {[]pqarrow.Stage{none, none, none, none}, 400, 400},
		"a between 100 and 224":   {[]pqarrow.Stage{bounds, none, index, bounds}, 130, 120},
		"a is null":               {[]pqarrow.Stage{bounds, bounds, bounds, bounds}, 0, 0},
		"b = 402":                 {[]pqarrow.Stage{bloom, index, bloom, bloom}, 10, 0},
		"b in (401, 403)":         {[]pqarrow.Stage{bloom, bloom, bloom, bloom}, 0, 0},
		"c like 'm%'":             {[]pqarrow.Stage{dictionary, dictionary, none, dictionary}, 100, 0},
		"c = 'moth' or a = 5":     {[]pqarrow.Stage{index, dictionary, none, dictionary}, 110, 0},
		"c = 'moth' and a >= 250": {[]pqarrow.Stage{bounds, bounds, index, dictionary}, 50, 0},
	} {
		e, err := f.Explain(t.Context(), where(t, text))
		succeed(t, err)
		var got summary
		for _, plan := range e.RowGroups {
			got = summary{append(got.By, plan.PrunedBy), got.Kept + plan.Kept, got.Proven + plan.Proven}
		}
		expectEqual(t, text, want, got)
	}
}

func TestOnlyThePagesThatAreLeftAreLoaded(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	a := pqarrow.Col("a")
	for name, c := range map[string]struct {
		options            pqarrow.ReadOptions
		rows, groups, load int64
	}{
		"everything":           {pqarrow.ReadOptions{}, 400, 4, 40},
		"nothing":              {pqarrow.ReadOptions{Filter: a.Lt(0)}, 0, 0, 0},
		"proven, not compared": {pqarrow.ReadOptions{Filter: a.Between(180, 199)}, 20, 1, 2},
		"one row":              {pqarrow.ReadOptions{Filter: a.Eq(123)}, 1, 1, 1 + 1},
		"found by decoding":    {pqarrow.ReadOptions{Filter: pqarrow.Col("c").Eq("moth")}, 1, 1, 10 + 1}, // pruning has read the dictionary
		"offset and limit":     {pqarrow.ReadOptions{Offset: 195, Limit: 10}, 10, 2, 2},
		"row ranges":           {pqarrow.ReadOptions{Rows: []pqarrow.RowRange{{From: 399, To: 500}, {From: 3, To: 5}, {From: 7, To: 8}}}, 4, 2, 2},
	} {
		var counters pqarrow.Counters
		c.options.Columns, c.options.Counters = []string{"d"}, &counters
		rows := int64(len(filteredRows(t, f, c.options)))
		expectEqual(t, name+": rows, row groups and pages", []int64{c.rows, c.groups, c.load}, []int64{rows, counters.RowGroupsRead(), counters.PagesRead()})
	}
}

func TestDamagedIndexesAndBloomFiltersCostNoRows(t *testing.T) {
	sound := prunableBytes(t)
	fill := func(b byte) func([]byte) { return func(part []byte) { copy(part, bytes.Repeat([]byte{b}, len(part))) } }
	offsets := func(change func([]format.PageLocation)) func([]byte) {
		return func(part []byte) {
			var index format.OffsetIndex
			_, err := format.Decode(part, &index)
			succeed(t, err)
			change(index.PageLocations)
			copy(part, format.Append(nil, &index))
		}
	}
	bounds := func(change func(*format.ColumnIndex)) func([]byte) {
		return func(part []byte) {
			var index format.ColumnIndex
			_, err := format.Decode(bytes.Clone(part), &index)
			succeed(t, err)
			change(&index)
			copy(part, format.Append(nil, &index))
		}
	}
	bitset := func(change func([]byte)) func([]byte) {
		return func(part []byte) {
			n, err := format.Decode(part, new(format.BloomFilterHeader))
			succeed(t, err)
			change(part[n:])
		}
	}
	columnIndex, offsetIndex, bloom := (*pages.Chunk).ColumnIndexRange, (*pages.Chunk).OffsetIndexRange, (*pages.Chunk).BloomRange
	for name, c := range map[string]struct {
		part   func(*pages.Chunk) pages.Range
		damage func([]byte)
	}{
		"column index of zeros":   {columnIndex, fill(0)},
		"column index of ones":    {columnIndex, fill(0xff)},
		"a page called null":      {columnIndex, bounds(func(x *format.ColumnIndex) { x.NullPages[5] = true })},
		"bounds swapped":          {columnIndex, bounds(func(x *format.ColumnIndex) { x.MinValues, x.MaxValues = x.MaxValues, x.MinValues })},
		"a bound too few":         {columnIndex, bounds(func(x *format.ColumnIndex) { x.MinValues = x.MinValues[1:] })},
		"offset index of zeros":   {offsetIndex, fill(0)},
		"offset index of ones":    {offsetIndex, fill(0xff)},
		"an offset misses":        {offsetIndex, offsets(func(l []format.PageLocation) { l[5].Offset++ })},
		"a size misses":           {offsetIndex, offsets(func(l []format.PageLocation) { l[5].CompressedPageSize-- })},
		"both miss, and agree":    {offsetIndex, offsets(func(l []format.PageLocation) { l[4].CompressedPageSize++; l[5].Offset++; l[5].CompressedPageSize-- })},
		"pages out of order":      {offsetIndex, offsets(slices.Reverse)},
		"rows out of order":       {offsetIndex, offsets(func(l []format.PageLocation) { l[5].FirstRowIndex = 1 })},
		"bloom filter of zeros":   {bloom, fill(0)},
		"bloom filter of ones":    {bloom, fill(0xff)},
		"bitset of zeros":         {bloom, bitset(fill(0))},
		"bitset of other values":  {bloom, bitset(fill(0x10))},
		"bitset with a word lost": {bloom, bitset(func(b []byte) { copy(b, bytes.Repeat([]byte{0, 0, 0, 0, 1, 1, 1, 1}, len(b)/8)) })},
	} {
		t.Run(name, func(t *testing.T) {
			file, damaged := openStored(t, sound), bytes.Clone(sound)
			for i := range 16 {
				if r := c.part(file.chunk(i/4, i%4)); r.Length > 0 {
					c.damage(damaged[r.Offset:][:r.Length])
				}
			}
			f := fileOfBytes(t, damaged)
			row150 := [][]any{{int64(150), int64(402), "ant", []any{int64(150), int64(150)}}}
			for _, options := range []pqarrow.ReadOptions{
				*where(t, "a = 150"), *where(t, "b = 402"), *where(t, "b = 402 and a > 140 and c = 'ant'"),
				{Offset: 150, Limit: 1}, {Rows: []pqarrow.RowRange{{From: 150, To: 151}}},
			} {
				expectEqual(t, fmt.Sprint(options.Filter), row150, filteredRows(t, f, options))
			}
		})
	}
}

func TestUnsignedBoundsInSignedOrderLoseNoRows(t *testing.T) {
	file := quirkFile{
		schema: quirkGroup(format.Required, "schema", quirkLeaf(format.Nullable, "a", format.Int64, format.ConvertedUint64)),
		chunks: [][]quirkPage{{{"", "111", quirkPlain[uint64](1, 5, math.MaxUint64)}}},
	}
	file.info.Statistics = format.Some(format.Statistics{MinValue: quirkPlain[int64](-1), MaxValue: quirkPlain[int64](5)})
	f := fileOfBytes(t, file.bytes(t))
	expectPassing(t, f, "a = 1", []int{0}, 0)
	expectPassing(t, f, "a > 5", []int{0}, 2)
	expectAnswers(t, f, nil, "min(a) = 1 (1 scanned)", "max(a) = 18446744073709551615 (1 scanned)")
}

func TestInOnDictionariesThatDiffer(t *testing.T) {
	dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	f := fileOfJSON(t, dt, pqarrow.WriteOptions{}, `["z", "m", "a"]`, `["a", "z", null]`, `["n", "a", "z"]`)
	expectPassing(t, f, "a in ('m', 'n')", []int{0, 2}, 1, 6)
	expectPassing(t, f, "a not in ('z', 'a')", []int{0, 2}, 1, 6)
}

func TestBloomProbesHashWhatThePageHolds(t *testing.T) {
	options := pqarrow.WriteOptions{Dictionary: pqarrow.Off, SkipPageIndex: true, Columns: map[string]pqarrow.ColumnOptions{"a": {BloomRate: 1e-6}}}
	for _, c := range []struct {
		dt                       arrow.DataType
		low, sought, other, high string
		literal                  string
	}{
		{arrow.PrimitiveTypes.Int8, "-9", "-1", "1", "9", "-1"},
		{arrow.PrimitiveTypes.Uint32, "0", "4000000000", "1", "4294967295", "4000000000"},
		{arrow.PrimitiveTypes.Float64, "-9", `"-0"`, "1", "9", "0"},
		{arrow.PrimitiveTypes.Float32, "-9", "0", "1", "9", "-0.0"},
		{arrow.FixedWidthTypes.Float16, "-9", "1.5", "1", "9", "1.5"},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `"-9"`, `"-1.5"`, `"1"`, `"9"`, "-1.5"},
		{&arrow.Decimal128Type{Precision: 25, Scale: 2}, `"-9"`, `"-1.5"`, `"1"`, `"9"`, "-1.5"},
		{&arrow.TimestampType{Unit: arrow.Second}, "0", "5", "1", "9", "'1970-01-01 00:00:05'"},
		{arrow.FixedWidthTypes.Date64, "0", "86400000", "0", "172800000", "'1970-01-02'"},
		{arrow.BinaryTypes.String, `"a"`, `"é"`, `"b"`, `"ü"`, "'é'"},
	} {
		t.Run(c.dt.String(), func(t *testing.T) {
			with := func(middle string) string { return "[" + c.low + "," + middle + "," + c.high + "]" }
			expectPassing(t, fileOfJSON(t, c.dt, options, with(c.other), with(c.sought)), "a = "+c.literal, []int{1}, 4)
		})
	}
}

func TestNaNCountsPruneInEitherOrder(t *testing.T) {
	for _, dt := range []arrow.DataType{arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64} {
		// Row group 1 has a NaN beside a number, and so has bounds only in total order.
		for total, unbounded := range map[bool][]int{false: {1}, true: {}} {
			f := fileOfJSON(t, dt, pqarrow.WriteOptions{TotalOrder: total, Dictionary: pqarrow.Off}, `[1, 1]`, `[1, "NaN"]`, `["NaN", null]`, `["-0", "-0"]`, `[0, 0]`)
			expectPassing(t, f, "a != 1", []int{1, 2, 3, 4}, 3, 4, 6, 7, 8, 9)
			expectPassing(t, f, "not a <= 1", []int{1, 2}, 3, 4)
			expectPassing(t, f, "a > 0", []int{0, 1}, 0, 1, 2)
			expectPassing(t, f, "a = 0", append(unbounded, 3, 4), 6, 7, 8, 9)
			expectPassing(t, f, "a < 0", unbounded)
			// One chunk without bounds leaves the others only their column indexes.
			scanned := fmt.Sprintf(" (%d scanned)", len(unbounded))
			expectAnswers(t, f, nil, "min(a) = 0"+scanned, "max(a) = 1"+scanned, "count(a) = 9 (0 scanned)")
			expectAnswers(t, f, &pqarrow.ReadOptions{RowGroups: []int{2}}, "max(a) = NaN (0 scanned)")
		}
	}
}

func TestInt96PrunesOnlyInItsOwnOrder(t *testing.T) {
	// By their bytes, the time of day would come before the day.
	groups := []string{`["1969-12-31 23:00:00", "1970-01-01 01:00:00"]`, `["2024-01-01 23:00:00", "2024-01-02 00:00:00.000000001"]`}
	for ordered, c := range map[bool]struct {
		kept    []int
		scanned string
	}{false: {[]int{0, 1}, " (2 scanned)"}, true: {[]int{1}, " (0 scanned)"}} {
		options := pqarrow.WriteOptions{Int96: true, TotalOrder: ordered, Dictionary: pqarrow.Off}
		f := fileOfJSON(t, &arrow.TimestampType{Unit: arrow.Nanosecond}, options, groups...)
		expectPassing(t, f, "a > '2024-01-02'", c.kept, 3)
		expectAnswers(t, f, nil, "min(a) = 1969-12-31T23:00:00"+c.scanned, "max(a) = 2024-01-02T00:00:00.000000001"+c.scanned)
	}
}

func extensionField(name string, storage arrow.DataType) arrow.Field {
	return arrow.Field{Name: "a", Type: storage, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": name, "ARROW:extension:metadata": ""})}
}

func TestQueryBoxesPruneRowGroups(t *testing.T) {
	line := func(coordinates ...float64) []byte {
		header := binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, uint32(len(coordinates)/2))
		return append(header, quirkPlain(coordinates...)...)
	}
	b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	b.AppendValues([][]byte{
		line(0, 0, 1, 1), line(9, 9, 10, 10),
		line(170, 0, 175, 5), nil,
		line(-175, 0, -170, 5), line(),
	}, []bool{true, true, true, false, true, true})
	f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 2}, batchOfField(extensionField("geoarrow.wkb", arrow.BinaryTypes.Binary), b.NewArray())))
	expectPassing(t, f, "a intersects box(1, 1, 2, 2)", []int{0}, 0)
	expectPassing(t, f, "a intersects box(4, 4, 5, 5)", []int{0})
	expectPassing(t, f, "a intersects box(-180, 20, 180, 30)", []int{})
	expectPassing(t, f, "a intersects box(172, 0, -172, 1)", []int{1, 2}, 2, 4)
	expectPassing(t, f, "a not intersects box(0, 0, 1, 1)", []int{0, 1, 2}, 1, 2, 4, 5)
}

func TestFiltersReachAShreddedVariantsTypedColumn(t *testing.T) {
	shredded := func(typed arrow.DataType) []arrow.Field {
		return []arrow.Field{{Name: "value", Type: arrow.BinaryTypes.Binary, Nullable: true}, {Name: "typed_value", Type: typed, Nullable: true}}
	}
	object := arrow.StructOf(arrow.Field{Name: "age", Type: arrow.StructOf(shredded(arrow.PrimitiveTypes.Int64)...)})
	storage := arrow.StructOf(append([]arrow.Field{{Name: "metadata", Type: arrow.BinaryTypes.Binary}}, shredded(object)...)...)
	// The metadata names "age", and the one value that is not typed is the variant true.
	row := func(age string) string { return `{"metadata": "AQEAA2FnZQ==", "typed_value": {"age": ` + age + `}}` }
	rows := []string{row(`{"typed_value": 20}`), row(`{"value": "BA=="}`), "null", row(`{"typed_value": 70}`)}
	batch := batchOfField(extensionField("arrow.parquet.variant", storage), parsedArray(t, storage, "["+strings.Join(rows, ",")+"]"))
	f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 2}, batch))
	expectEqual(t, "annotation", format.LogicalVariant, f.Pages().Schema().Root.Children[0].Annotation().Kind)
	const age = "a.typed_value.age.typed_value"
	expectPassing(t, f, age+" > 30", []int{1}, 3)
	expectPassing(t, f, age+" is null", []int{0, 1}, 1, 2)
	expectAnswers(t, f, nil, "max("+age+") = 70 (0 scanned)")
	expectAnswers(t, f, where(t, age+" < 30"), "max("+age+") = 20 (1 scanned)")
}

func TestFilterNames(t *testing.T) {
	fields := []arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "Key", Type: arrow.PrimitiveTypes.Int64}, {Name: "KEY", Type: arrow.PrimitiveTypes.Int64}}
	ids := int64sBy(3, counting)
	f := fileOfBytes(t, encoded(t, nil, array.NewRecordBatch(arrow.NewSchema(fields, nil), []arrow.Array{ids, ids, ids}, -1)))
	one := func(name string, ignoreCase bool) *pqarrow.ReadOptions {
		return &pqarrow.ReadOptions{Filter: pqarrow.Col(name).Eq(1), IgnoreCase: ignoreCase}
	}
	expectEqual(t, "rows", 1, len(filteredRows(t, f, *one("ID", true))))
	_, err := f.NewReader(t.Context(), one("ID", false))
	expectError(t, err, `no column is named "ID"`)
	_, err = f.NewReader(t.Context(), one("key", true))
	expectError(t, err, "ambiguous", `"Key"`, `"KEY"`)
	_, err = fileOfBytes(t, prunableBytes(t)).NewReader(t.Context(), where(t, "d.item = 1"))
	expectError(t, err, `inside the list or map "d"`)
}
