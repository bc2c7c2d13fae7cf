package dataset_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

func TestColumnsAreMatchedByNameAndMissingOnesAreNull(t *testing.T) {
	d := openAll(t, fstest.MapFS{
		"1": fileOf(t, `{"a": 1, "b": "x"}`, arrow.Field{Name: "a", Type: int32s}, col("b", text)),
		"2": fileOf(t, `{"c": 9, "b": "y", "a": 2}`, arrow.Field{Name: "c", Type: int32s}, col("b", text), col("a", int32s)),
		"3": fileOf(t, `{"c": 8}, {"c": 7}`, col("c", int32s)),
	})
	same(t, []string{"1|x|null", "2|y|9", "null|null|8", "null|null|7"}, rowsOf(t, d, read{}))
	same(t, []string{"x", "y", "null", "null"}, rowsOf(t, d, read{Columns: []string{"b"}}))
	for condition, want := range map[string]string{"a is null": "8 7", "a != 1": "9", "not (a = 1)": "9", "a = 1 or c = 7": "null 7"} {
		same(t, strings.Fields(want), rowsOf(t, d, read{Columns: []string{"c"}, Filter: where(condition)}))
	}
}

func TestTypesWidenWithoutLoss(t *testing.T) {
	p, f := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	words := &arrow.DictionaryType{IndexType: p.Int8, ValueType: text}
	for _, c := range []struct {
		a, b, want arrow.DataType
		x, y       string
	}{
		{p.Int8, int64s, int64s, "-128", "9007199254740993"},
		{p.Uint32, p.Int8, int64s, "4294967295", "-1"},
		{int32s, p.Float32, p.Float64, "16777217", "0.5"},
		{arrow.Null, text, text, "null", `"x"`},
		{text, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.LargeString, `"x"`, `"y"`},
		{words, text, text, `"x"`, `"y"`},
		{words, &arrow.DictionaryType{IndexType: p.Int16, ValueType: text}, &arrow.DictionaryType{IndexType: p.Int16, ValueType: text}, `"x"`, `"y"`},
		{&arrow.Decimal128Type{Precision: 5}, &arrow.Decimal32Type{Precision: 4, Scale: 3}, &arrow.Decimal128Type{Precision: 8, Scale: 3}, `"99999"`, `"1.125"`},
		{f.Timestamp_ms, f.Timestamp_ns, f.Timestamp_ns, `"2024-01-31T10:00:00.5Z"`, `"2024-01-31T10:00:00.000000001Z"`},
		{arrow.ListOf(int32s), arrow.LargeListOf(int64s), arrow.LargeListOf(int64s), "[1, null]", "[]"},
		{arrow.MapOf(text, int32s), arrow.MapOf(text, int64s), arrow.MapOf(text, int64s), `[{"key": "k", "value": 1}]`, "null"},
		{
			arrow.ListOf(arrow.StructOf(col("m", int32s), col("n", text))), arrow.ListOf(arrow.StructOf(col("m", int64s))),
			arrow.ListOf(arrow.StructOf(col("m", int64s), col("n", text))), `[{"m": 1, "n": "x"}, null]`, `[null, {"m": 2}]`,
		},
	} {
		t.Run(fmt.Sprint(c.a, " and ", c.b), func(t *testing.T) {
			x, y := `{"v": `+c.x+"}", `{"v": `+c.y+"}"
			a, b := fileOf(t, x, col("v", c.a)), fileOf(t, y, col("v", c.b))
			for rows, files := range map[string]fstest.MapFS{x + "," + y: {"1": a, "2": b}, y + "," + x: {"1": b, "2": a}} {
				d := openAll(t, files)
				got, err := d.Schema(t.Context(), nil)
				if check(t, err); !arrow.TypeEqual(c.want, got.Field(0).Type) {
					t.Errorf("got %v, want %v", got.Field(0).Type, c.want)
				}
				same(t, printRows(batchOf(t, rows, col("v", c.want))), rowsOf(t, d, read{}))
			}
		})
	}
}

func TestAConflictNamesBothFilesAndTheColumn(t *testing.T) {
	p := arrow.PrimitiveTypes
	for _, types := range [][2]arrow.DataType{
		{int32s, text}, {int64s, p.Float64}, {int64s, p.Uint64}, {arrow.ListOf(text), text},
		{arrow.FixedWidthTypes.Timestamp_us, &arrow.TimestampType{Unit: arrow.Microsecond}},
	} {
		holding := func(dt arrow.DataType) *fstest.MapFile {
			return fileOf(t, `{"id": 1}`, col("id", int32s), col("s", arrow.StructOf(col("v", dt))))
		}
		d := openAll(t, fstest.MapFS{"a": fileOf(t, `{"id": 0}`, col("id", int32s)), "first": holding(types[0]), "second": holding(types[1])})
		for _, opts := range []read{{}, {Columns: []string{"id"}, Filter: where("s.v is null")}} {
			failsWith(t, readError(t, d, opts), `column "s.v"`, "in first and", "in second")
		}
		same(t, []string{"0", "1", "1"}, rowsOf(t, d, read{Columns: []string{"id"}}))
	}
}

func TestAColumnIsKeptAsADictionaryOnlyIfEveryFileHasOne(t *testing.T) {
	indexed := func(rows string) *fstest.MapFile {
		return encode(t, batchOf(t, rows, col("v", text)), &pqarrow.WriteOptions{Dictionary: pqarrow.On})
	}
	files := fstest.MapFS{"1": indexed(`{"v": "x"}, {}`), "2": indexed(`{"v": "y"}`), "3": indexed(""), "4": fileOf(t, "{}", col("w", int32s))}
	v, dictionary := read{Columns: []string{"v"}}, []string{"v: dictionary<values=utf8, indices=int32, ordered=false>"}
	d := openAll(t, files)
	same(t, []string{"v: utf8"}, typesOf(t, d, read{Columns: v.Columns, Dictionaries: pqarrow.Declared}))
	same(t, dictionary, typesOf(t, d, v))
	same(t, []string{"x", "null", "y", "null"}, rowsOf(t, d, v))

	files["5"] = fileOf(t, `{"v": "z"}`, col("v", text))
	d = openAll(t, files)
	same(t, []string{"v: utf8"}, typesOf(t, d, v))
	same(t, []string{"x", "null", "y", "null", "z"}, rowsOf(t, d, v))
}

func TestStructsAreProjectedAndFilteredAcrossFiles(t *testing.T) {
	d := openAll(t, fstest.MapFS{
		"1": fileOf(t, `{"s": {"a": 1, "b": "x"}}, {}`, col("s", arrow.StructOf(col("a", int32s), col("b", text)))),
		"2": fileOf(t, `{"s": {"c": 5, "a": 2}}, {}`, col("s", arrow.StructOf(col("c", int32s), col("a", int64s)))),
	})
	same(t, []string{`{"c":null}`, "null", `{"c":5}`, "null"}, rowsOf(t, d, read{Columns: []string{"s.c"}}))
	same(t, []string{`{"a":2,"b":null,"c":5}`}, rowsOf(t, d, read{Filter: where("s.b is null and s.a > 0")}))
}

func TestFieldIDsFollowRenamedColumns(t *testing.T) {
	withID := func(name string, dt arrow.DataType, id string) arrow.Field {
		return arrow.Field{Name: name, Type: dt, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"PARQUET:field_id": id})}
	}
	d, _ := open(t, fstest.MapFS{
		"1": fileOf(t, `{"a": 1, "b": 2, "s": {"old": "x"}}`, withID("a", int32s, "1"), withID("b", int32s, "2"), withID("s", arrow.StructOf(withID("old", text, "4")), "3")),
		"2": fileOf(t, `{"b": 10, "a": 20, "t": {"new": "y"}}`, withID("b", int64s, "1"), withID("a", int32s, "2"), withID("t", arrow.StructOf(withID("new", text, "4")), "3")),
	}, "", dataset.Options{ByFieldID: true})
	same(t, []string{`1|2|{"new":"x"}`, `10|20|{"new":"y"}`}, rowsOf(t, d, read{}))
	same(t, []string{"2"}, rowsOf(t, d, read{Columns: []string{"a"}, Filter: where("b = 1 and t.new = 'x'")}))
	same(t, []string{"1", "10"}, rowsOf(t, d, read{Columns: []string{"b"}, Target: schemaOf(withID("b", int64s, "2"))}))
}

func TestAGivenSchemaSparesTheFootersAndIsCheckedFileByFile(t *testing.T) {
	files := fstest.MapFS{
		"k=1/f": fileOf(t, `{"v": 1, "other": 0}`, col("v", int32s), col("other", int32s)),
		"k=2/f": fileOf(t, `{"v": "x"}`, col("v", text)),
	}
	d, w := open(t, files, "", dataset.Options{Schema: schemaOf(col("k", text), col("v", int64s), col("new", text))})
	same(t, []string{"k: utf8", "v: int64", "new: utf8"}, typesOf(t, d, read{}))
	same(t, nil, w.opened())
	same(t, []string{"1|1|null"}, rowsOf(t, d, read{Filter: where("k = '1'")}))
	failsWith(t, readError(t, d, read{}), "k=2/f", `column "v"`)

	d, _ = open(t, files, "", dataset.Options{Schema: schemaOf(arrow.Field{Name: "new", Type: text})})
	failsWith(t, readError(t, d, read{}), "k=1/f", `"new"`, "not nullable")
}

func TestEveryTypeSurvivesReorderedAndMissingColumns(t *testing.T) {
	for seed := range uint64(150) {
		g := arrowtest.New(seed, memory.DefaultAllocator)
		fields := g.Schema().Fields()
		reversed := slices.Clone(fields)
		slices.Reverse(reversed)
		first, second := g.Batch(schemaOf(fields...), 20), g.Batch(schemaOf(reversed...), 20)
		d := openAll(t, fstest.MapFS{"1": encode(t, first, nil), "2": encode(t, second, nil), "3": fileOf(t, "{}", col("last", int32s))})

		want := arrowtest.Rows(first, second)
		for i := range want {
			if i >= 20 {
				slices.Reverse(want[i])
			}
			want[i] = append(want[i], nil)
		}
		want = append(want, make([]any, len(fields)+1))
		var got [][]any
		for batch, err := range d.Batches(t.Context(), &read{Dictionaries: pqarrow.DictionaryMode(seed % 3)}) {
			if err == nil {
				err = arrowtest.ValidateBatch(batch)
			}
			if err != nil {
				t.Fatalf("seed %d: %v\n%v", seed, err, first.Schema())
			}
			got = append(got, arrowtest.Rows(batch)...)
		}
		if diff := arrowtest.Diff(want, got); diff != "" {
			t.Fatalf("seed %d: %s\n%v", seed, diff, first.Schema())
		}
	}
}

func TestFilesThatDescribeTheirColumnsAlikeMayStillDiffer(t *testing.T) {
	seconds := encode(t, batchOf(t, `{"at": 1}`, col("at", &arrow.TimestampType{Unit: arrow.Second})),
		&pqarrow.WriteOptions{Codec: codecs.Uncompressed, Dictionary: pqarrow.Off, SkipChecksums: true})
	stored := func(millis uint64) []byte { return binary.LittleEndian.AppendUint64(nil, millis) }
	// Its ARROW:schema is stale, as its statistics show.
	millis := &fstest.MapFile{Data: bytes.ReplaceAll(seconds.Data, stored(1000), stored(1001))}
	d := openAll(t, fstest.MapFS{"a.parquet": seconds, "b.parquet": millis, "c.parquet": seconds})
	table, err := d.ReadTable(t.Context(), &read{Threads: 1})
	check(t, err)
	defer table.Release()
	var got []arrow.Timestamp
	for _, chunk := range table.Column(0).Data().Chunks() {
		got = append(got, chunk.(*array.Timestamp).Values()...)
	}
	same(t, []arrow.Timestamp{1000, 1001, 1000}, got)
}
