package render_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromJSON(dt arrow.DataType, text string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(text))
	return must(values, err)
}

func fromWords[T any](dt arrow.DataType, words ...T) arrow.Array {
	return array.MakeFromData(array.NewData(dt, 1, []*memory.Buffer{nil, memory.NewBufferBytes(cast.Bytes(words))}, nil, 0, 0))
}

func extension(name string) arrow.Metadata {
	return arrow.NewMetadata([]string{"ARROW:extension:name"}, []string{name})
}

func TestValues(t *testing.T) {
	text, i32 := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	timestamp := func(unit arrow.TimeUnit, zone string, value int64) arrow.Array {
		return fromWords(&arrow.TimestampType{Unit: unit, TimeZone: zone}, value)
	}
	for _, test := range []struct {
		values arrow.Array
		json   string
		cell   string // if it is not json without its quotes
	}{
		{values: fromWords(arrow.PrimitiveTypes.Uint64, -1), json: `18446744073709551615`},
		{values: fromWords(arrow.PrimitiveTypes.Int64, -1<<63), json: `-9223372036854775808`},
		{values: fromWords[float32](arrow.PrimitiveTypes.Float32, 0.1), json: `0.1`},
		{values: fromWords(arrow.PrimitiveTypes.Float64, -1<<63), json: `-0.0`},
		{values: fromWords(arrow.PrimitiveTypes.Float64, 1e300), json: `1e+300`},
		{values: fromWords[uint16](arrow.FixedWidthTypes.Float16, 0x7e00), json: `"NaN"`},
		{values: fromWords[uint16](arrow.FixedWidthTypes.Float16, 0xfc00), json: `"-Infinity"`},
		{values: fromWords[uint16](arrow.FixedWidthTypes.Float16, 0x0001), json: `5.9604645e-08`},
		{values: fromWords[uint16](arrow.FixedWidthTypes.Float16, 0xc100), json: `-2.5`},
		{values: fromWords[int32](&arrow.Decimal32Type{Precision: 9, Scale: 3}, -5), json: `"-0.005"`},
		{values: fromWords(&arrow.Decimal64Type{Precision: 9, Scale: -2}, 12), json: `"12e2"`},
		{values: fromWords(&arrow.Decimal128Type{Precision: 38, Scale: 2}, -1, 0), json: `"184467440737095516.15"`},
		{values: fromWords(&arrow.Decimal256Type{Precision: 76, Scale: 1}, 0, 0, -1, -1), json: `"-34028236692093846346337460743176821145.6"`},
		{values: fromWords[int32](arrow.FixedWidthTypes.Date32, -1), json: `"1969-12-31"`},
		{values: fromWords(arrow.FixedWidthTypes.Date64, 86400000), json: `"1970-01-02"`},
		{values: timestamp(arrow.Nanosecond, "", -1), json: `"1969-12-31T23:59:59.999999999"`},
		{values: timestamp(arrow.Millisecond, "UTC", 1705305600500), json: `"2024-01-15T08:00:00.5Z"`},
		{values: timestamp(arrow.Second, "America/New_York", 1720000000), json: `"2024-07-03T05:46:40-04:00"`},
		{values: timestamp(arrow.Second, "America/New_York", -3786825600), json: `"1850-01-01T00:00:00Z"`},
		{values: timestamp(arrow.Second, "+05:30", 0), json: `"1970-01-01T05:30:00+05:30"`},
		{values: timestamp(arrow.Second, "Mars/Olympus", 0), json: `"1970-01-01T00:00:00Z"`},
		{values: timestamp(arrow.Microsecond, "", 253402300800e6), json: `"10000-01-01T00:00:00"`},
		{values: fromWords(arrow.FixedWidthTypes.Time64us, 3723000004), json: `"01:02:03.000004"`},
		{values: fromWords[int32](arrow.FixedWidthTypes.Time32s, 86400), json: `"PT86400S"`},
		{values: fromWords(arrow.FixedWidthTypes.Duration_ms, -1500), json: `"PT-1.5S"`},
		{values: fromWords(arrow.FixedWidthTypes.Duration_ns, 0), json: `"PT0S"`},
		{values: fromWords(arrow.FixedWidthTypes.MonthDayNanoInterval, 2<<32|1, 30000000000), json: `"P1M2DT30S"`},
		{values: fromJSON(arrow.BinaryTypes.Binary, `["/wA="]`), json: `"/wA="`, cell: "0xff00"},
		{values: fromJSON(arrow.BinaryTypes.Binary, `["YSBi"]`), json: `"YSBi"`, cell: "b'a b'"},
		{values: fromJSON(text, `["é\"\n\u001b\u009b\u202e"]`), json: `"é\"\n\u001b\u009b\u202e"`, cell: "é\"\n\x1b\u009b\u202e"},
		{values: fromJSON(arrow.MapOf(i32, arrow.ListOf(text)), `[[{"key": 1, "value": ["a,", null]}, {"key": 2, "value": []}]]`), json: `{"1":["a,",null],"2":[]}`},
		{values: fromJSON(arrow.StructOf(arrow.Field{Name: "a", Type: arrow.FixedWidthTypes.Boolean}), `[{"a": true}]`), json: `{"a":true}`},
		{values: fromJSON(&arrow.DictionaryType{IndexType: i32, ValueType: text}, `[null]`), json: `null`},
		{values: fromWords(&arrow.FixedSizeBinaryType{ByteWidth: 16}, 0x0706050403020100, 0x0f0e0d0c0b0a0908), json: `"00010203-0405-0607-0809-0a0b0c0d0e0f"`},
	} {
		if test.cell == "" {
			test.cell = strings.Trim(test.json, `"`)
		}
		cell, json := render.Value(arrow.Field{Type: test.values.DataType(), Metadata: extension("arrow.uuid")}, test.values, 0)
		if cell != test.cell || string(json) != test.json {
			t.Errorf("%s: got %q and %s, want %q and %s", test.values.DataType(), cell, json, test.cell, test.json)
		}
	}
}

func printed(batch arrow.RecordBatch, create func(io.Writer, *arrow.Schema) render.Writer) (string, error) {
	var out strings.Builder
	w := create(&out, batch.Schema())
	err := w.Write(batch)
	if err == nil {
		err = w.Close()
	}
	return out.String(), err
}

func csvWith(options render.CSVOptions) func(io.Writer, *arrow.Schema) render.Writer {
	return func(w io.Writer, schema *arrow.Schema) render.Writer { return render.NewCSV(w, schema, options) }
}

func tableWith(limit int) func(io.Writer, *arrow.Schema) render.Writer {
	return func(w io.Writer, schema *arrow.Schema) render.Writer { return render.NewTable(w, schema, limit) }
}

func TestEveryTypeGivesWellFormedLines(t *testing.T) {
	const rows = 12
	batch := arrowtest.New(1, memory.DefaultAllocator).Batch(arrow.NewSchema(arrowtest.Fields(), nil), rows)
	want := arrowtest.Rows(batch)
	records := must(csv.NewReader(strings.NewReader(must(printed(batch, csvWith(render.CSVOptions{Formulas: true}))))).ReadAll())[1:]
	decoder := json.NewDecoder(strings.NewReader(must(printed(batch, render.NewJSONL))))
	for i := range rows {
		var object map[string]any
		must(0, decoder.Decode(&object))
		for j, value := range want[i] {
			name := batch.ColumnName(j)
			if text, ok := value.(string); (value == nil) != (object[name] == nil) || ok && (object[name] != text || records[i][j] != text) {
				t.Fatalf("%s: %q is %q in JSON and %q in CSV", name, value, object[name], records[i][j])
			}
		}
	}
	if lines := strings.Count(must(printed(batch, tableWith(0))), "\n"); lines != 2+rows {
		t.Errorf("the table has %d lines", lines)
	}
}

func TestLayouts(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int32}, {Name: "=text", Type: arrow.BinaryTypes.String}, {Name: "ok", Type: arrow.FixedWidthTypes.Boolean},
	}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{
		fromJSON(schema.Field(0).Type, `[-1, 200, null, 3]`),
		fromJSON(schema.Field(1).Type, `["=SUM(A1,\"a very long one\")", "日本\u001b", "", null]`),
		fromJSON(schema.Field(2).Type, `[true, false, true, null]`),
	}, 4)
	for _, test := range []struct {
		create func(io.Writer, *arrow.Schema) render.Writer
		want   string
	}{
		{csvWith(render.CSVOptions{}), "n,'=text,ok\n-1,\"'=SUM(A1,\"\"a very long one\"\")\",true\n200,日本\x1b,false\n,\"\",true\n3,,\n"},
		{csvWith(render.CSVOptions{Formulas: true, Terminal: true}), "n,=text,ok\n-1,\"=SUM(A1,\"\"a very long one\"\")\",true\n200,日本\\x1b,false\n,\"\",true\n3,,\n"},
		{tableWith(0), `
   n  =text                       ok
----  --------------------------  -----
  -1  =SUM(A1,"a very long one")  true
 200  日本\x1b                    false
null                              true
   3  null                        null
`[1:]},
		{tableWith(30), `
   n  =text
----  ------------------------
  -1  =SUM(A1,"a very long on…
 200  日本\x1b
null
   3  null
… 1 of 3 columns do not fit
`[1:]},
	} {
		if diff := cmp.Diff(test.want, must(printed(batch, test.create))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLaterRowsWidenTheGrid(t *testing.T) {
	var out strings.Builder
	grid := render.NewGrid(&out, 80, "n")
	grid.Numbers(0)
	for i := range 1001 {
		must(0, grid.Add(fmt.Sprint(i)))
	}
	must(0, grid.Close())
	if want := "999\n\n   n\n----\n1000\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("it ends with %q", out.String()[out.Len()-len(want):])
	}
}

func TestEscape(t *testing.T) {
	if got, want := render.Escape("é\x1b[2J\n\xff\u202e\u0085"), `é\x1b[2J\n\xff\u202e\u0085`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var out strings.Builder
	must(0, render.WriteJSON(&out, []string{"<\n\u009b>"}))
	if want := `["<\n\u009b>"]` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func BenchmarkLines(b *testing.B) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "name", Type: arrow.BinaryTypes.String},
		{Name: "fare", Type: arrow.PrimitiveTypes.Float64}, {Name: "at", Type: arrow.FixedWidthTypes.Timestamp_ns},
	}, nil)
	batch := arrowtest.New(1, memory.DefaultAllocator).Batch(schema, 10000)
	for name, w := range map[string]render.Writer{"jsonl": render.NewJSONL(io.Discard, schema), "csv": render.NewCSV(io.Discard, schema, render.CSVOptions{})} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(0, w.Write(batch))
			}
		})
	}
}
