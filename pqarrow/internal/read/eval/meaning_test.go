package eval

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func arrayOf(t *testing.T, dt arrow.DataType, json string) arrow.Array {
	t.Helper()
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(json))
	if err != nil {
		t.Fatalf("%v %s: %v", dt, json, err)
	}
	return values
}

// passingRows returns a digit for each row that passes.
func passingRows(bound *Predicate, data arrow.ArrayData) string {
	evaluator, bits := bound.NewEvaluator(), []byte{0xaa, 0xaa}
	defer evaluator.Release()
	evaluator.Evaluate(bits, bound.Root, slices.Repeat([]Input{{Values: data}}, len(bound.Columns())), data.Len())
	var rows string
	for _, row := range bitmap.Positions(nil, bits, 0, 8*bitmap.Size(data.Len())) {
		rows += strconv.Itoa(int(row))
	}
	return rows
}

var newYork = &arrow.TimestampType{Unit: arrow.Second, TimeZone: "America/New_York"}

var meanings = []struct {
	dataType arrow.DataType
	values   string
	passing  map[string]string
}{
	{arrow.PrimitiveTypes.Int8, `[-128, -1, 2, 3, 127, null]`, map[string]string{
		"x < 2.5": "012", "x >= 2.5": "34", "x = 2.5": "", "x != 2.5": "01234", "x = 2.0": "2", "x > -1.5": "1234",
		"x < 300": "01234", "x > -300": "01234", "x = 383": "", "x > 127": "", "x <= -128": "0", "x < inf": "01234",
		"x < nan": "", "x != nan": "01234", "not x = 2": "0134", "x between 3 and 2": "", "x not between -1 and 3": "04",
		"x in ()": "", "x not in ()": "01234", "x is null or x = 3": "35", "not (x is null or x = 3)": "0124",
		"x > 2 or not x > 2": "01234", "x >= -1 and x < 127 and x != 2": "13", "true": "012345", "not true or false": "",
		"x in (-128,-120,-110,-90,-80,-70,-60,-50,-40,-30,-20,3,10,20,127)": "034",
	}},
	{arrow.PrimitiveTypes.Uint64, `[0, 9223372036854775808, 18446744073709551615]`, map[string]string{
		"x > 9223372036854775807": "12", "x > -1": "012", "x = 18446744073709551615": "2", "x != 9223372036854775808": "02",
		"x >= 18446744073709551616": "",
	}},
	{arrow.PrimitiveTypes.Float64, `["-Inf", "-0", 0, 0.1, 9007199254740992, "Inf", "NaN", null]`, map[string]string{
		"x = 0": "12", "x < 0": "0", "x >= -0.0": "12345", "x != 0": "03456", "not x < 1": "456", "x = 0.1": "3",
		"x = nan": "", "x != nan": "0123456", "x in (nan, inf)": "5", "x <= inf": "012345", "x > 1e999": "5", "x < 1e-999": "012",
		"x = 9007199254740993": "", "x < 9007199254740993": "01234", "not (x < 0 or x >= 0)": "6",
	}},
	{arrow.PrimitiveTypes.Float32, `[0.1, 0.5, -0.5, "NaN"]`, map[string]string{
		"x = 0.1": "", "x > 0.1": "01", "x = 0.10000000149011612": "0", "x between -0.5 and 0.5": "012", "x < 1e300": "012",
	}},
	{arrow.FixedWidthTypes.Float16, `[-2, 0, 1.5, 65504]`, map[string]string{"x > 1e-7": "23", "x = 1.5": "2", "x < 65505": "0123", "x < -1.9999": "0"}},
	{arrow.FixedWidthTypes.Boolean, `[false, true, null]`, map[string]string{"x": "1", "not x": "0", "x < true": "0", "x in (true, false)": "01"}},
	{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `["-1.50", "0.10"]`, map[string]string{"x = 0.1": "1", "x > -1.505": "01", "x = '-1.5'": "0"}},
	{&arrow.Decimal128Type{Precision: 38, Scale: 2}, `["-1.50", "0.10", "100000000000000000000.00"]`, map[string]string{
		"x = 0.1": "1", "x < 0.101": "01", "x = 1e20": "2", "x in (-1.5, 1e20, 7)": "02", "x < 1e50": "012", "x != 0.1": "02",
	}},
	{&arrow.Decimal256Type{Precision: 70, Scale: 1}, `["-0.1", "0.0", "5.0"]`, map[string]string{"x < 0": "0", "x between -0.05 and 1e60": "12"}},
	{arrow.BinaryTypes.String, `["", "a", "a%", "aé", "b", "user_1", null]`, map[string]string{
		"x = ''": "0", "x > 'a'": "2345", "x <= 'a'": "01", "x in ('b', 'a')": "14", "x not in ('b', 'a')": "0235", "x != ''": "12345",
		"x like 'a%'": "123", "x not like 'a%'": "045", "x like '%'": "012345", "x like 'a'": "1", `x like 'a\%'`: "2",
		"x like 'a_'": "23", "x like '%e%1'": "5", "x not like 'a_'": "0145", "x like 'user_1%'": "5",
	}},
	{arrow.BinaryTypes.StringView, `["short", "longer than twelve bytes", null]`, map[string]string{"x like 'longer%'": "1", "x = 'short'": "0"}},
	{arrow.BinaryTypes.LargeBinary, `["AA==", "/w==", "//8="]`, map[string]string{"x > x'7f'": "12", "x like x'ff25'": "12", "x = x'00'": "0"}},
	{arrow.FixedWidthTypes.Date64, `["1969-12-31", "2024-02-29"]`, map[string]string{
		"x = '2024-02-29'": "1", "x < '2024-02-29 00:00:01'": "01", "x = timestamp '2024-02-29T00:00:00+09:00'": "1", "x > '-0001-01-01'": "01",
	}},
	{newYork, `[1704085200, 1719806400]`, map[string]string{
		"x = '2024-01-01'": "0", "x = '2024-07-01 00:00'": "1", "x = '2024-01-01T05:00:00Z'": "0", "x = '2024-01-01 10:30+05:30'": "0",
		"x >= '2024-01-01 00:00:00.001'": "1",
	}},
	{&arrow.TimestampType{Unit: arrow.Nanosecond}, `[-1, 1]`, map[string]string{"x = '1969-12-31 23:59:59.999999999'": "0", "x < '9999-01-01'": "01"}},
	{arrow.FixedWidthTypes.Time32ms, `["00:00:00.500", "13:00:00.000"]`, map[string]string{"x = '13:00'": "1", "x < time '00:00:00.5001'": "0"}},
	{arrow.FixedWidthTypes.Duration_ms, `[-1500, 90000000]`, map[string]string{"x = '-1.5s'": "0", "x = interval '1d1h'": "1", "x > '1ns'": "1"}},
	{arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months": 1, "days": 2, "nanoseconds": 3000000}, {"months": 0, "days": 0, "nanoseconds": 0}]`,
		map[string]string{"x = '1mo2d3ms'": "0", "x != '0s'": "0"}},
	{arrow.Null, `[null]`, map[string]string{"x = 1": "", "x != 'a'": "", "x is null": "0", "x not like 'a'": ""}},
	{arrow.ListOf(arrow.PrimitiveTypes.Int32), `[[], null]`, map[string]string{"x is null": "1", "x is not null": "0"}},
}

func TestMeanings(t *testing.T) {
	for _, c := range meanings {
		dense := arrayOf(t, c.dataType, c.values).Data()
		forms := map[string]arrow.ArrayData{"dense": dense}
		for _, index := range []arrow.DataType{arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint8} {
			encoded, err := arrays.EncodeDictionary(memory.DefaultAllocator, dense, &arrow.DictionaryType{IndexType: index, ValueType: c.dataType})
			if err != nil {
				t.Fatal(err)
			}
			forms[index.Name()+" dictionary"] = encoded
		}
		for text, want := range c.passing {
			bound, err := bind(parsed(t, text), treeOf(c.dataType), Limits{})
			if err != nil {
				t.Errorf("%v: %s: %v", c.dataType, text, err)
				continue
			}
			for form, data := range forms {
				if got := passingRows(bound, data); got != want {
					t.Errorf("%v, %s: %s passes rows %q, want %q", c.dataType, form, text, got, want)
				}
			}
		}
	}
}

func TestUUIDText(t *testing.T) {
	dt := &arrow.FixedSizeBinaryType{ByteWidth: 16}
	field := arrow.Field{Name: "x", Type: dt, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": arrowschema.UUIDName})}
	tree := schema.FromArrow(arrow.NewSchema([]arrow.Field{field}, nil))
	bound, err := bind(parsed(t, "x = '00010203-0405-0607-0809-0A0b0c0d0e0f'"), tree, Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if got := passingRows(bound, arrayOf(t, dt, `["AAAAAAAAAAAAAAAAAAAAAA==", "AAECAwQFBgcICQoLDA0ODw=="]`).Data()); got != "1" {
		t.Errorf("rows %q pass, want 1", got)
	}
}

func TestTypeErrorsSayWhereAndWhat(t *testing.T) {
	for _, c := range []struct {
		dataType   arrow.DataType
		text, want string
	}{
		{arrow.PrimitiveTypes.Int32, "x = 1 or x = '1'", `filter, position 10, column "x": type int32 expects a number, not "'1'"`},
		{arrow.BinaryTypes.String, "x in ('a', 1)", `type utf8 expects text in single quotes, or bytes such as x'00ff', not "1"`},
		{arrow.PrimitiveTypes.Int32, "x like '1%'", "type int32 is neither text nor binary"},
		{arrow.PrimitiveTypes.Int32, "X = 1", `no column is named "X"`},
		{arrow.FixedWidthTypes.Date32, "x = '2023-02-29'", "there is no date 2023-02-29"},
		{arrow.FixedWidthTypes.Date32, "x = 5", "expects a date such as"},
		{newYork, "x = '2024-03-10 02:30'", "skip or repeat"},
		{newYork, "x = '2024-11-03 01:30'", "skip or repeat"},
		{arrow.FixedWidthTypes.MonthInterval, "x < '1mo'", "have no order"},
		{arrow.ListOf(arrow.PrimitiveTypes.Int32), "x.item = 1", "inside the list or map"},
		{arrow.BinaryTypes.Binary, "x intersects box(0, 2, 1, 1)", "ymin is above"},
	} {
		if _, err := bind(parsed(t, c.text), treeOf(c.dataType), Limits{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestSettlingConstantColumns(t *testing.T) {
	var fields []arrow.Field
	for _, name := range []string{"year", "gone", "x"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32, Nullable: true})
	}
	constants := map[string]arrow.ArrayData{"year": arrayOf(t, arrow.PrimitiveTypes.Int32, "[2024]").Data(), "gone": nil}
	x := arrayOf(t, arrow.PrimitiveTypes.Int32, "[1, 2, null]").Data()
	for text, want := range map[string]string{
		"year = 2024 and x = 1":         "0",
		"year < 2024 and x = 1":         "false",
		"not year = 2023 or x = 1":      "true",
		"gone = 1 or x = 1":             "0",
		"not gone = 1":                  "false",
		"not (gone = 1 and x = 1)":      "1",
		"not (gone = 1 or x = 1)":       "false",
		"gone is null and not x = 1":    "1",
		"gone is not null or x is null": "2",
	} {
		p, err := bind(parsed(t, text), schema.FromArrow(arrow.NewSchema(fields, nil)), Limits{})
		if err != nil {
			t.Fatal(err)
		}
		outcomes := make([]Outcomes, len(p.Columns()))
		for i, column := range p.Columns() {
			if value, ok := constants[column.Field.Name]; ok {
				outcomes[i] = p.Test(i, value)
			}
		}
		left := p.Settle(outcomes)
		got := strconv.FormatBool(left.IsTrue())
		if !left.IsTrue() && !left.IsFalse() {
			got = passingRows(left, x)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	if diff := cmp.Diff([]string{"a", "b.c"}, expr.Names(parsed(t, "a = 1 or not (b.c = 2 and a = 3)"))); diff != "" {
		t.Error(diff)
	}
}
