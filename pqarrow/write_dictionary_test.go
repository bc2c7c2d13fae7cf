package pqarrow_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow"
)

func TestDenseColumnsGetADictionaryWhereItPays(t *testing.T) {
	const dictionary, indices, plain = "dictionary", "RLE_DICTIONARY", "PLAIN"
	for _, c := range []struct {
		name    string
		values  arrow.Array
		options pqarrow.WriteOptions
		want    []string
	}{
		{"few values", int64sBy(50_000, func(i int) int64 { return int64(i % 10) }), pqarrow.WriteOptions{}, []string{dictionary, indices, indices, indices}},
		{"no repeats", int64sBy(50_000, counting), pqarrow.WriteOptions{}, []string{plain, plain, plain}},
		{"no repeats in one page", int64sBy(100, counting), pqarrow.WriteOptions{}, []string{plain}},
		{"unique text", stringsBy(5000, func(i int) string { return fmt.Sprint(i) }), pqarrow.WriteOptions{}, []string{plain}},
		{"a little text", stringsBy(3, func(i int) string { return fmt.Sprint(i) }), pqarrow.WriteOptions{}, []string{dictionary, indices}},
		{"few values in long lists", listsOf(1000, int64sBy(100_000, func(i int) int64 { return int64(i % 5000) })), pqarrow.WriteOptions{}, []string{dictionary, indices}},
		{"no repeats in long lists", listsOf(1000, int64sBy(100_000, counting)), pqarrow.WriteOptions{}, []string{plain}},
		{"on, in long lists", listsOf(1000, int64sBy(100_000, counting)), pqarrow.WriteOptions{Dictionary: pqarrow.On}, []string{dictionary, indices}},
		{"on", int64sBy(100, counting), pqarrow.WriteOptions{Dictionary: pqarrow.On}, []string{dictionary, indices}},
		{"off", int64sBy(100, func(int) int64 { return 1 }), pqarrow.WriteOptions{Dictionary: pqarrow.Off}, []string{plain}},
		{
			"past the limit", int64sBy(400, func(i int) int64 { return int64(i / 10) }),
			pqarrow.WriteOptions{PageRows: 100, DictionaryBytes: 25 * 8}, []string{dictionary, indices, indices, plain, plain},
		},
	} {
		expectEqual(t, c.name, c.want, storeBatches(t, &c.options, batchOfArrays(c.values)).outline(0, 0))
	}
}

func listsOf(size int, items arrow.Array) arrow.Array {
	dt := arrow.FixedSizeListOf(int32(size), items.DataType())
	return array.MakeFromData(array.NewData(dt, items.Len()/size, []*memory.Buffer{nil}, []arrow.ArrayData{items.Data()}, 0, 0))
}

// The writer looks at the start of a long first page to judge the dictionary.
func TestLongListsKeepTheirValuesWhetherOrNotADictionaryPays(t *testing.T) {
	for _, distinct := range []int{7, 5000, 1 << 30} {
		for _, items := range []arrow.Array{
			int64sBy(300_000, func(i int) int64 { return int64(i % distinct) }),
			stringsBy(300_000, func(i int) string { return fmt.Sprint(i % distinct) }),
		} {
			p, batch := newTrip(t, 1), batchOfArrays(listsOf(100, items))
			p.expectBack(encoded(t, nil, batch), p.readOptions(pqarrow.Declared), batch)
		}
	}
}

func dictionaryBatch(t *testing.T, field arrow.Field, entries, indices string) arrow.RecordBatch {
	t.Helper()
	dt := field.Type.(*arrow.DictionaryType)
	return batchOfField(field, array.NewDictionaryArray(dt, parsedArray(t, dt.IndexType, indices), parsedArray(t, dt.ValueType, entries)))
}

func categories(ordered bool) arrow.Field {
	dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: ordered}
	return arrow.Field{Name: "a", Type: dt, Nullable: true}
}

func keptCategories() arrow.Field {
	field := categories(false)
	field.Metadata = arrow.MetadataFrom(map[string]string{arrowschema.KeptKey: "true"})
	return field
}

// dictionaries returns each row group's entries, which are text.
func (s stored) dictionaries() (all [][]string) {
	for group := range s.groupRows() {
		var entries []string
		for plain := s.pages(group, 0)[0].Values; len(plain) > 0; {
			end := 4 + binary.LittleEndian.Uint32(plain)
			entries, plain = append(entries, string(plain[4:end])), plain[end:]
		}
		all = append(all, entries)
	}
	return all
}

func TestArrowDictionariesThatChange(t *testing.T) {
	for _, c := range []struct {
		name          string
		field         arrow.Field
		first, second string
		want          [][]string
	}{
		{"declared", categories(false), `["z", "y", "x"]`, `["x", "w", "z"]`, [][]string{{"z", "y", "x", "w"}}},
		{"null and repeated entries", categories(false), `["z", null, "z"]`, `[null, "w", "z"]`, [][]string{{"z", "w"}}},
		{"ordered, growing", categories(true), `["z", "y"]`, `["z", "y", "x"]`, [][]string{{"z", "y", "x"}}},
		{"ordered, in conflict", categories(true), `["z", "x"]`, `["z", "y", "x"]`, [][]string{{"z", "x"}, {"z", "y", "x"}}},
		{"kept", keptCategories(), `["z", "y", "x"]`, `["x", "w", "z"]`, [][]string{{"y", "w"}}},
	} {
		file := storeBatches(t, &pqarrow.WriteOptions{DictionaryBytes: 10},
			dictionaryBatch(t, c.field, c.first, `[1, null, 1]`), dictionaryBatch(t, c.field, c.second, `[1]`))
		expectEqual(t, c.name, c.want, file.dictionaries())
		expectEqual(t, c.name, []string{"dictionary", "RLE_DICTIONARY"}, file.outline(0, 0))
	}
}

func TestARowGroupEndsBeforeItsIndexTypeOverflows(t *testing.T) {
	field := categories(false)
	var batches []arrow.RecordBatch
	for b := range 5 {
		entries := stringsBy(64, func(i int) string { return fmt.Sprint(b, "-", i) })
		batches = append(batches, batchOfField(field, array.NewDictionaryArray(field.Type, parsedArray(t, arrow.PrimitiveTypes.Int8, `[63]`), entries)))
	}
	expectEqual(t, "row groups", []int64{2, 2, 1}, storeBatches(t, nil, batches...).groupRows())
}

func TestBoundsLeaveOutUnusedEntries(t *testing.T) {
	s := storeBatches(t, nil, dictionaryBatch(t, categories(true), `["z", "m", "k", "a"]`, `[1, 2, null, 1]`)).chunk(0, 0)
	expectEqual(t, "bounds", "km", string(slices.Concat(s.Statistics.Value.MinValue, s.Statistics.Value.MaxValue)))
	expectEqual(t, "bytes", 3, s.SizeStatistics.Value.UnencodedByteArrayDataBytes.Value)
}

func TestAKeptColumnMayComeInEitherForm(t *testing.T) {
	kept := dictionaryBatch(t, keptCategories(), `["z", "y"]`, `[1]`)
	dense := batchOfArrays(parsedArray(t, arrow.BinaryTypes.String, `["x", "y"]`))
	expectEqual(t, "kept first", [][]string{{"y", "x"}}, storeBatches(t, nil, kept, dense).dictionaries())
	expectEqual(t, "dense first", [][]string{{"x", "y"}}, storeBatches(t, nil, dense, kept).dictionaries())

	_, err := tryEncode(t, nil, dense, dictionaryBatch(t, categories(false), `["z"]`, `[0]`))
	expectError(t, err, `column "a"`, "dictionary", "in the batch")
}
