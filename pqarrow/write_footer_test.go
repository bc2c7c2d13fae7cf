package pqarrow_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

func plainInt64(v int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(v)) }

func TestColumnOptionsReachTheirLeaves(t *testing.T) {
	point := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Float64}, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64})
	file := storeBatches(t, &pqarrow.WriteOptions{Codec: codecs.Zstd, Level: 3, PageVersion: 2, Columns: map[string]pqarrow.ColumnOptions{
		"a":                {Codec: codecs.Snappy, Metadata: map[string]string{"k": "v"}},
		"a.x":              {Encoding: format.ALP, Statistics: pqarrow.Off},
		"a.list.element.n": {Encoding: format.DeltaBinaryPacked, Codec: codecs.Gzip},
		"b":                {Encoding: format.RLE},
	}}, batchOfArrays(parsedArray(t, arrow.ListOf(point), `[[{"x": 1.5, "n": 2}]]`), parsedArray(t, arrow.FixedWidthTypes.Boolean, `[true]`)))

	type facts struct {
		Codec      format.Codec
		Pages      []string
		Statistics bool
		Keys       int
	}
	for column, want := range []facts{
		{format.Snappy, []string{"ALP"}, false, 1},
		{format.Gzip, []string{"DELTA_BINARY_PACKED"}, true, 1},
		{format.Zstd, []string{"RLE"}, true, 0},
	} {
		c := file.chunk(0, column)
		expectEqual(t, c.Leaf.String(), want, facts{c.Codec, file.outline(0, column), c.Statistics.Set, len(c.KeyValueMetadata)})
		expectEqual(t, "page type", format.DataPageV2, file.pages(0, column)[0].Header.Type)
	}
}

func TestPageIndexAndHistograms(t *testing.T) {
	lists := parsedArray(t, arrow.ListOf(arrow.PrimitiveTypes.Int64), `[[9, 8], [null, 7], null, [], [3], [1, 2]]`)
	for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
		file := storeBatches(t, &pqarrow.WriteOptions{PageRows: 2, Dictionary: dictionary}, batchOfArrays(lists))
		index, err := file.chunk(0, 0).ColumnIndex(file.src)
		succeed(t, err)
		expectEqual(t, "column index", &format.ColumnIndex{
			NullPages: []bool{false, true, false}, NullCounts: []int64{1, 2, 0}, BoundaryOrder: format.Descending,
			MinValues: [][]byte{plainInt64(7), {}, plainInt64(1)}, MaxValues: [][]byte{plainInt64(9), {}, plainInt64(3)},
			RepetitionLevelHistograms: []int64{2, 2, 2, 0, 2, 1},
			DefinitionLevelHistograms: []int64{0, 0, 1, 3, 1, 1, 0, 0, 0, 0, 0, 3},
		}, index)
		expectEqual(t, "sizes", format.SizeStatistics{RepetitionLevelHistogram: []int64{6, 3}, DefinitionLevelHistogram: []int64{1, 1, 1, 6}},
			file.chunk(0, 0).SizeStatistics.Value)
	}
}

func TestNaNsAreCountedAndLeaveBoundsOnlyInTotalOrder(t *testing.T) {
	batch := batchOfArrays(parsedArray(t, arrow.PrimitiveTypes.Float64, `["NaN", 2, "NaN", null, 2, "NaN", 0]`))
	for _, c := range []struct {
		options pqarrow.WriteOptions
		order   format.ColumnOrder
		max     []byte
	}{
		{pqarrow.WriteOptions{Dictionary: pqarrow.On}, format.TypeDefinedOrder, nil},
		{pqarrow.WriteOptions{Dictionary: pqarrow.Off, TotalOrder: true}, format.IEEE754TotalOrder, plainInt64(int64(math.Float64bits(2)))},
	} {
		file := storeBatches(t, &c.options, batch)
		s := file.chunk(0, 0).Statistics.Value
		expectEqual(t, "NaNs and nulls", [2]int64{3, 1}, [2]int64{s.NaNCount.Value, s.NullCount.Value})
		expectEqual(t, "max", [][]byte{c.max, nil}, [][]byte{s.MaxValue, s.Max})
		expectEqual(t, "column index", c.max != nil, file.chunk(0, 0).ColumnIndexRange() != pages.Range{})
		expectEqual(t, "order", c.order, file.Metadata().ColumnOrders[0])
	}
}

func TestLongBoundsAreShortened(t *testing.T) {
	batch := batchOfArrays(stringsBy(1, func(int) string { return strings.Repeat("b", 100) }))
	s := storeBatches(t, &pqarrow.WriteOptions{BoundBytes: 3}, batch).chunk(0, 0).Statistics.Value
	expectEqual(t, "bounds", []any{"bbb", "bbc", false}, []any{string(s.MinValue), string(s.MaxValue), s.IsMaxValueExact.Value})
}

func TestAMaximumThatCannotBeStoredIsAbsentAndNotEmpty(t *testing.T) {
	b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	b.AppendValues([][]byte{{1}, bytes.Repeat([]byte{0xff}, 5000)}, nil)
	file := storeBatches(t, nil, batchOfArrays(b.NewArray()))
	c := file.chunk(0, 0)
	expectEqual(t, "statistics", format.Statistics{NullCount: format.Some[int64](0), DistinctCount: format.Some[int64](2)}, c.Statistics.Value)
	expectEqual(t, "column index", pages.Range{}, c.ColumnIndexRange())
}

func TestBoundsAreInEachTypesOrder(t *testing.T) {
	for _, c := range []struct {
		dt       arrow.DataType
		json     string
		min, max []byte
	}{
		{arrow.PrimitiveTypes.Uint64, `[18446744073709551615, 1, 2]`, plainInt64(1), plainInt64(-1)},
		{arrow.PrimitiveTypes.Uint32, `[4294967295, 1]`, []byte{1, 0, 0, 0}, []byte{255, 255, 255, 255}},
		{&arrow.Decimal128Type{Precision: 4}, `["1", "-1", "256"]`, []byte{255, 255}, []byte{1, 0}},
		{arrow.FixedWidthTypes.Float16, `[1, -2, -1]`, []byte{0, 0xc0}, []byte{0, 0x3c}},
		{arrow.PrimitiveTypes.Float32, `[0]`, []byte{0, 0, 0, 0x80}, []byte{0, 0, 0, 0}},
		{arrow.BinaryTypes.String, `["é", "z", "a"]`, []byte("a"), []byte("é")},
	} {
		for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
			s := storeBatches(t, &pqarrow.WriteOptions{Dictionary: dictionary}, batchOfArrays(parsedArray(t, c.dt, c.json))).chunk(0, 0).Statistics.Value
			expectEqual(t, c.dt.String(), [][]byte{c.min, c.max}, [][]byte{s.MinValue, s.MaxValue})
		}
	}
}

func TestBloomFiltersHashTheStoredBytes(t *testing.T) {
	for _, c := range []struct {
		dt     arrow.DataType
		json   string
		stored []byte
	}{
		{arrow.PrimitiveTypes.Int8, `[-2]`, []byte{0xfe, 0xff, 0xff, 0xff}},
		{arrow.FixedWidthTypes.Timestamp_s, `[7]`, plainInt64(7000)},
		{&arrow.Decimal128Type{Precision: 4}, `["256"]`, []byte{1, 0}},
		{arrow.PrimitiveTypes.Float64, `[-0.0]`, plainInt64(math.MinInt64)},
		{arrow.BinaryTypes.String, `["ab"]`, []byte("ab")},
	} {
		for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
			options := &pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On, Dictionary: dictionary}}}
			file := storeBatches(t, options, batchOfArrays(parsedArray(t, c.dt, c.json)))
			bloom, err := file.chunk(0, 0).Bloom(file.src)
			succeed(t, err)
			expectEqual(t, c.dt.String(), true, bloom.MayContain(xxhash.Sum64(c.stored)))
		}
	}
}

func TestBloomFiltersCoverEveryPage(t *testing.T) {
	options := &pqarrow.WriteOptions{PageRows: 1000, DictionaryBytes: 2000, Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On}}}
	file := storeBatches(t, options, batchOfArrays(int64sBy(10_000, func(i int) int64 { return int64(i / 10) })))
	expectEqual(t, "pages", []string{"RLE_DICTIONARY", "PLAIN"}, file.outline(0, 0)[2:4])
	bloom, err := file.chunk(0, 0).Bloom(file.src)
	succeed(t, err)
	var hits [2]int
	for v := range int64(2000) {
		if bloom.MayContain(stats.Hash(plainInt64(v))) {
			hits[v/1000]++
		}
	}
	if hits[0] != 1000 || hits[1] > 20 || len(bloom.Bytes()) != 2048 {
		t.Errorf("%d bytes hold %d of 1000 values, and %d of 1000 others", len(bloom.Bytes()), hits[0], hits[1])
	}
}

func TestMetadataIsInTheFooterAndInOneArrowSchema(t *testing.T) {
	metadata := arrow.NewMetadata([]string{"own", arrowschema.HintKey, "both"}, []string{"1", "stale", "old"})
	var sink bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &sink, arrow.NewSchema([]arrow.Field{keptCategories()}, &metadata),
		&pqarrow.WriteOptions{Metadata: map[string]string{"both": "2"}})
	succeed(t, err)
	succeed(t, w.SetMetadata("late", "3"))
	succeed(t, w.Close())

	footer := openStored(t, sink.Bytes()).Metadata()
	keys := footer.KeyValueMetadata
	expectEqual(t, "keys", []format.KeyValue{
		{Key: "own", Value: format.Some("1")}, {Key: "both", Value: format.Some("2")}, {Key: "late", Value: format.Some("3")},
	}, keys[:len(keys)-1])
	hint, err := arrowschema.Decode(keys[len(keys)-1].Value.Value)
	succeed(t, err)
	expectEqual(t, "hinted keys", map[string]string{"own": "1", "both": "2", "late": "3"}, hint.Metadata().ToMap())
	expectEqual(t, "hinted field", []any{"utf8", 0}, []any{hint.Field(0).Type.String(), hint.Field(0).Metadata.Len()})
	if !regexp.MustCompile(`^chevron version \d+\.\d+\.\d+ \(build \S+\)$`).MatchString(footer.CreatedBy.Value) {
		t.Errorf("created_by is %q", footer.CreatedBy.Value)
	}
}

func TestOptionalPartsOfAFile(t *testing.T) {
	batch := batchOfArrays(int64sBy(3, counting), int64sBy(3, counting))
	for _, skip := range []bool{false, true} {
		file := storeBatches(t, &pqarrow.WriteOptions{
			SkipPageIndex: skip, SkipChecksums: skip, SkipArrowSchema: skip, CreatedBy: "app version 1.0.0 (build 1)",
			SortedBy: []pqarrow.SortKey{{Column: "b", NullsFirst: true}, {Column: "a", Descending: true}},
		}, batch)
		c, footer := file.chunk(0, 0), file.Metadata()
		expectEqual(t, "left out", [4]bool{skip, skip, skip, skip}, [4]bool{
			c.ColumnIndexRange() == pages.Range{}, c.OffsetIndexRange() == pages.Range{},
			!file.pages(0, 0)[0].Header.CRC.Set, footer.KeyValueMetadata[0].Key != "ARROW:schema",
		})
		expectEqual(t, "created_by", "app version 1.0.0 (build 1)", footer.CreatedBy.Value)
		expectEqual(t, "sorting", []format.SortingColumn{{ColumnIdx: 1, NullsFirst: true}, {Descending: true}}, footer.RowGroups[0].SortingColumns)
	}
}

func TestStoredValues(t *testing.T) {
	for _, c := range []struct {
		dt      arrow.DataType
		json    string
		options pqarrow.WriteOptions
		want    []byte
	}{
		{arrow.PrimitiveTypes.Int8, `[-2]`, pqarrow.WriteOptions{}, []byte{0xfe, 0xff, 0xff, 0xff}},
		{arrow.PrimitiveTypes.Uint8, `[254]`, pqarrow.WriteOptions{}, []byte{0xfe, 0, 0, 0}},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `["-2.56"]`, pqarrow.WriteOptions{}, []byte{0xff, 0xff, 0}},
		{arrow.FixedWidthTypes.Date64, `["1970-01-03"]`, pqarrow.WriteOptions{}, []byte{2, 0, 0, 0}},
		{arrow.FixedWidthTypes.Time32s, `["00:00:01"]`, pqarrow.WriteOptions{}, []byte{0xe8, 3, 0, 0}},
		{arrow.FixedWidthTypes.Timestamp_s, `[-1]`, pqarrow.WriteOptions{}, plainInt64(-1000)},
		// A second before the epoch is 86,399 s into the Julian day 2,440,587.
		{arrow.FixedWidthTypes.Timestamp_s, `[-1]`, pqarrow.WriteOptions{Int96: true}, append(plainInt64(86_399e9), 0x8b, 0x3d, 0x25, 0)},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months": 1, "days": 2, "nanoseconds": 3000000}]`, pqarrow.WriteOptions{}, []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}},
	} {
		expectEqual(t, c.dt.String(), c.want, storeBatches(t, &c.options, batchOfArrays(parsedArray(t, c.dt, c.json))).pages(0, 0)[0].Values)
	}
}

func TestGeometriesGetABox(t *testing.T) {
	b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	for _, xy := range [][2]float64{{1, 5}, {-3, 2}, {1, 5}} {
		point, _ := binary.Append([]byte{1, 1, 0, 0, 0}, binary.LittleEndian, xy)
		b.Append(point)
	}
	metadata := arrow.MetadataFrom(map[string]string{arrowschema.ExtensionNameKey: arrowschema.WKBName})
	c := storeBatches(t, nil, batchOfField(arrow.Field{Name: "a", Type: b.Type(), Metadata: metadata}, b.NewArray())).chunk(0, 0)
	expectEqual(t, "shapes", format.GeospatialStatistics{
		BBox: format.Some(format.BoundingBox{XMin: -3, XMax: 1, YMin: 2, YMax: 5}), GeospatialTypes: []int32{1},
	}, c.GeospatialStatistics.Value)
	expectEqual(t, "min", nil, c.Statistics.Value.MinValue)
}

func TestEncryptionHidesValues(t *testing.T) {
	key := pages.Key{Secret: bytes.Repeat([]byte{7}, 16), Metadata: []byte("k")}
	data := encoded(t, &pqarrow.WriteOptions{Codec: codecs.Uncompressed, Encryption: &pages.Encryption{Footer: key}},
		batchOfArrays(stringsBy(1, func(int) string { return "confidential" })))
	if bytes.Contains(data, []byte("confidential")) {
		t.Error("the value is in the clear")
	}
	src := bytes.NewReader(data)
	file, err := pages.Open(src, src.Size(), &pages.Options{Decryption: &pages.Decryption{Keys: pages.KeyMap{"k": key.Secret}}})
	succeed(t, err)
	expectEqual(t, "dictionary", [][]string{{"confidential"}}, stored{file, t, src}.dictionaries())
}
