package pqstruct_test

import (
	"database/sql"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow/pqstruct"
)

var (
	numbers = &arrow.PrimitiveTypes
	text    = arrow.BinaryTypes.String
)

// reads checks a column whole, and without its first row.
func reads[T any](t *testing.T, dt arrow.DataType, json string, values ...T) {
	t.Helper()
	want := make([]one[T], len(values))
	for i, value := range values {
		want[i].V = value
	}
	readsRows(t, columnOf(t, dt, json), want...)
}

func readsRows[T any](t *testing.T, batch arrow.RecordBatch, want ...T) {
	t.Helper()
	for from := range 2 {
		got, err := pqstruct.FromBatch[T](t.Context(), batch.NewSlice(int64(from), batch.NumRows()))
		check(t, err)
		same(t, want[from:], got)
	}
}

func refuses[T any](t *testing.T, dt arrow.DataType, json, message string, options ...pqstruct.Option) {
	t.Helper()
	fails(t, errorOf(pqstruct.FromBatch[T](t.Context(), columnOf(t, dt, json), options...)), message)
}

func TestNumbersAreReadIntoAnyTypeThatHoldsThem(t *testing.T) {
	reads[int64](t, numbers.Int8, `[-128, null, 127]`, -128, 0, 127)
	reads[int16](t, numbers.Uint8, `[255, 1]`, 255, 1)
	reads[uint8](t, numbers.Int64, `[255, 0]`, 255, 0)
	reads[int64](t, numbers.Uint64, `[0, 9223372036854775807]`, 0, math.MaxInt64)
	reads[float64](t, numbers.Float32, `[1.5, "-Inf"]`, 1.5, math.Inf(-1))
	reads[float32](t, numbers.Float64, `[1.5, "+Inf"]`, 1.5, float32(math.Inf(1)))
	reads[float32](t, numbers.Int32, `[16777216, -3]`, 1<<24, -3)
	reads[int](t, numbers.Float64, `[2, -7]`, 2, -7)
	halves := array.NewData(arrow.FixedWidthTypes.Float16, 3, []*memory.Buffer{nil, memory.NewBufferBytes([]byte{0, 0x3e, 1, 0x80, 0, 0x7c})}, nil, 0, 0)
	readsRows(t, batchOf(array.MakeFromData(halves)), one[float64]{1.5}, one[float64]{-0x1p-24}, one[float64]{math.Inf(1)})

	refuses[one[int8]](t, numbers.Int32, `[1, 128]`, "row 1, field V: 128 does not fit in int8")
	refuses[one[uint64]](t, numbers.Int64, `[-1]`, "row 0, field V: -1 does not fit in uint64")
	refuses[one[int64]](t, numbers.Uint64, `[9223372036854775808]`, "9223372036854775808 does not fit in int64")
	refuses[one[float64]](t, numbers.Int64, `[9007199254740993]`, "does not fit in float64")
	refuses[one[float64]](t, numbers.Int64, `[9223372036854775807]`, "does not fit in float64")
	refuses[one[float32]](t, numbers.Float64, `[0.1]`, "0.1 does not fit in float32")
	refuses[one[int64]](t, numbers.Float64, `[1.5]`, "1.5 does not fit in int64")
	refuses[one[int64]](t, numbers.Float64, `[9223372036854775808]`, "does not fit in int64")
	refuses[one[int64]](t, numbers.Float64, `["NaN"]`, "NaN does not fit in int64")
	refuses[one[int64]](t, text, `["1"]`, "field V: a column of utf8 cannot be read as int64")
	refuses[one[string]](t, numbers.Int64, `[]`, "field V: a column of int64 cannot be read as string")
}

func TestEveryFormOfBytesIsRead(t *testing.T) {
	const long = "longer than a view's twelve bytes"
	forms := []arrow.DataType{text, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, arrow.RunEndEncodedOf(numbers.Int16, text)}
	for _, index := range []arrow.DataType{numbers.Int8, numbers.Int32, numbers.Uint64} {
		forms = append(forms, &arrow.DictionaryType{IndexType: index, ValueType: text})
	}
	for _, dt := range forms {
		const json = `["a", null, "", "` + long + `", "a"]`
		reads(t, dt, json, "a", "", "", long, "a")
		reads(t, dt, json, new("a"), nil, new(""), new(long), new("a"))
		reads(t, dt, json, []byte("a"), nil, []byte{}, []byte(long), []byte("a"))
		reads[*string](t, dt, `[null, null]`, nil, nil)
		reads[[]byte](t, dt, `[null, null]`, nil, nil)
	}
	reads(t, &arrow.DictionaryType{IndexType: numbers.Int8, ValueType: numbers.Int32}, `[7, null, 7]`, new(int64(7)), nil, new(int64(7)))
	reads(t, text, `["ab", "cd"]`, [2]byte{'a', 'b'}, [2]byte{'c', 'd'})
	reads(t, &arrow.FixedSizeBinaryType{ByteWidth: 1}, `["YQ==", "Yg=="]`, "a", "b")
	refuses[one[[2]byte]](t, text, `["ab", "abc"]`, "row 1, field V: 3 bytes do not fit in [2]uint8")

	type UUID [16]byte
	reads(t, text, `["00010203-0405-0607-0809-0a0b0c0d0e0f"]`, UUID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	refuses[one[UUID]](t, text, `["00010203-0405-0607-0809+0a0b0c0d0e0f"]`, "is not a UUID")
}

func TestANullEntryOfADictionaryIsANull(t *testing.T) {
	entries, indices := columnOf(t, text, `["a", null]`).Column(0), columnOf(t, numbers.Int8, `[0, 1, null]`).Column(0)
	values := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: numbers.Int8, ValueType: text}, indices, entries)
	readsRows(t, batchOf(values), one[*string]{new("a")}, one[*string]{}, one[*string]{})
}

func TestEveryFormOfListIsRead(t *testing.T) {
	item := numbers.Int32
	for _, dt := range []arrow.DataType{arrow.ListOf(item), arrow.LargeListOf(item), arrow.ListViewOf(item), arrow.LargeListViewOf(item), arrow.FixedSizeListOf(2, item)} {
		const json = `[[1, 2], null, [3, null], [5, 6]]`
		reads(t, dt, json, []int64{1, 2}, nil, []int64{3, 0}, []int64{5, 6})
		reads(t, dt, json, [2]int32{1, 2}, [2]int32{}, [2]int32{3, 0}, [2]int32{5, 6})
		reads(t, dt, `[[1, 2], [3, 4]]`, []int32{1, 2}, []int32{3, 4})
		refuses[one[[]int8]](t, dt, `[[1, 2], null, [3, 300]]`, "row 2, field V[]: 300 does not fit in int8")
		refuses[one[[3]int32]](t, dt, `[null, [1, 2]]`, "row 1, field V: a list of 2 does not fit in [3]int32")
	}
	type pair struct {
		Key   string `parquet:"key"`
		Value int    `parquet:"value"`
	}
	const pairs = `[[{"key": "a", "value": 1}, {"key": "a", "value": 300}], null, []]`
	reads(t, arrow.MapOf(text, item), pairs, map[string]int{"a": 300}, nil, map[string]int{})
	reads(t, arrow.MapOf(text, item), pairs, []pair{{"a", 1}, {"a", 300}}, nil, []pair{})
	refuses[one[map[string]uint8]](t, arrow.MapOf(text, item), pairs, "row 0, field V[]: 300 does not fit in uint8")
}

func TestTimesAreReadInAnyUnit(t *testing.T) {
	instant, types := time.Date(1969, 12, 31, 23, 59, 58, 0, time.UTC), &arrow.FixedWidthTypes
	reads(t, types.Timestamp_s, `[-2]`, instant)
	reads(t, &arrow.TimestampType{Unit: arrow.Millisecond}, `[-2000, -1999]`, instant, instant.Add(time.Millisecond))
	reads(t, &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Asia/Tokyo"}, `[-1999999999]`, instant.Add(1))
	reads(t, types.Date32, `["2024-02-29"]`, time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC))
	reads(t, types.Date64, `["0001-01-01"]`, time.Time{})
	reads(t, types.Duration_ms, `[1500]`, 1500*time.Millisecond)
	reads(t, types.Time32s, `["01:00:00"]`, time.Hour)
	reads(t, types.Timestamp_ms, `[1500]`, int64(1500))

	type micros struct {
		V int64 `parquet:",timestamp(microsecond)"`
	}
	readsRows(t, columnOf(t, types.Timestamp_ms, `[-3]`), micros{-3000})
	readsRows(t, columnOf(t, types.Timestamp_ns, `[5000]`), micros{5})
	refuses[micros](t, types.Timestamp_ns, `[5001]`, "row 0, field V: 5001 × 1ns does not fit")
	refuses[one[time.Duration]](t, types.Duration_s, `[0, 9223372037]`, "row 1, field V: 9223372037 × 1s does not fit")
	refuses[one[time.Duration]](t, types.Timestamp_ns, `[1]`, "cannot be read as time.Duration")
	refuses[one[time.Time]](t, numbers.Int64, `[1]`, "cannot be read as time.Time")
}

func TestDecimalsAreRescaledExactly(t *testing.T) {
	type cents struct {
		V int64 `parquet:",decimal(2:18)"`
	}
	for _, dt := range []arrow.DataType{
		&arrow.Decimal32Type{Precision: 9, Scale: 3}, &arrow.Decimal64Type{Precision: 12, Scale: 3},
		&arrow.Decimal128Type{Precision: 20, Scale: 3}, &arrow.Decimal256Type{Precision: 50, Scale: 3},
	} {
		readsRows(t, columnOf(t, dt, `["1.25", "-0.5"]`), cents{125}, cents{-50})
		reads(t, dt, `["1.25", "-0.005", null]`, "1.250", "-0.005", "")
		reads(t, dt, `["12", "-3"]`, 12, -3)
		refuses[cents](t, dt, `["1", "-1.255"]`, "row 1, field V: -1.255 does not fit in 2 decimal places")
		refuses[one[float64]](t, dt, `["1"]`, "cannot be read as float64")
	}
	readsRows(t, columnOf(t, numbers.Int16, `[-3, 4]`), cents{-300}, cents{400})
	refuses[cents](t, &arrow.Decimal128Type{Precision: 38, Scale: 2}, `["92233720368547758.08"]`, "92233720368547758.08 does not fit in int64")
}

func TestStrictRefusesWhatWouldStayZero(t *testing.T) {
	type inner struct{ A, B int32 }
	pair := arrow.StructOf(arrow.Field{Name: "A", Type: numbers.Int32, Nullable: true}, arrow.Field{Name: "extra", Type: text, Nullable: true})
	reads(t, pair, `[{"A": 1}, {"A": null}, null]`, &inner{A: 1}, &inner{}, nil)
	reads(t, arrow.Null, `[null, null]`, 0, 0)
	refuses[one[inner]](t, pair, `[]`, `field V.B: no column is named "B"`, pqstruct.Strict())
	refuses[one[int]](t, arrow.Null, `[null]`, "row 0, field V: the value is null", pqstruct.Strict())
	refuses[one[*struct{ A int32 }]](t, pair, `[null, {"A": 1}, {"A": null}]`, "row 2, field V.A: the value is null", pqstruct.Strict())

	type nullable struct {
		Pointer  *int32
		Flagged  sql.NullInt32
		Optional int32 `parquet:",optional"`
	}
	schema, err := pqstruct.SchemaOf[nullable]()
	check(t, err)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{}, {"Pointer": 0, "Flagged": 0, "Optional": 2}]`))
	check(t, err)
	got, err := pqstruct.FromBatch[nullable](t.Context(), batch, pqstruct.Strict())
	check(t, err)
	same(t, []nullable{{}, {new(int32), sql.NullInt32{Valid: true}, 2}}, got)
}
