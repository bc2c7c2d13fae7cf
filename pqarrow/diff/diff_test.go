package diff_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow/diff"
)

// inBatches returns a reader of one column, so many rows at a time, after an empty batch.
func inBatches(field arrow.Field, values arrow.Array, rows int) array.RecordReader {
	schema := arrow.NewSchema([]arrow.Field{field}, nil)
	whole := array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
	batches := []arrow.RecordBatch{whole.NewSlice(0, 0)}
	for from := 0; from < values.Len(); from += rows {
		batches = append(batches, whole.NewSlice(int64(from), int64(min(from+rows, values.Len()))))
	}
	reader, _ := array.NewRecordReader(schema, batches)
	return reader
}

func differingRows(t *testing.T, a, b array.RecordReader) (indices []int64) {
	t.Helper()
	for row, err := range diff.Rows(t.Context(), a, b) {
		if err != nil {
			t.Fatal(err)
		}
		indices = append(indices, row.Index)
	}
	return indices
}

func withOneNaN(value any) any {
	switch v := value.(type) {
	case arrowtest.Bits:
		if math.IsNaN(v.Float64()) {
			return "NaN"
		}
	case []any:
		for i := range v {
			v[i] = withOneNaN(v[i])
		}
	}
	return value
}

func TestRowsDifferWhereTheirValuesDo(t *testing.T) {
	g := arrowtest.New(1, memory.DefaultAllocator)
	for _, field := range arrowtest.Fields() {
		a, b := g.Array(field, 20), g.Array(field, 20)
		var want []int64
		for i := range a.Len() {
			if !reflect.DeepEqual(withOneNaN(arrowtest.Value(a, i)), withOneNaN(arrowtest.Value(b, i))) {
				want = append(want, int64(i))
			}
		}
		if d := cmp.Diff(want, differingRows(t, inBatches(field, a, 7), inBatches(field, b, 3))); d != "" {
			t.Errorf("%s (-want +got):\n%s", field.Type, d)
		}
		if got := differingRows(t, inBatches(field, a, 7), inBatches(field, a, 3)); got != nil {
			t.Errorf("%s differs from itself in rows %v", field.Type, got)
		}
	}
}

func column(t *testing.T, dt arrow.DataType, values string) array.RecordReader {
	t.Helper()
	a, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	return inBatches(arrow.Field{Name: "x", Type: dt, Nullable: true}, a, 2)
}

func TestLayoutsDoNotCount(t *testing.T) {
	text, integer := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	for _, c := range []struct {
		a, b   arrow.DataType
		x, y   string
		differ []int64
	}{
		{text, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, `["a",null,"b",""]`, `["a",null,"c",null]`, []int64{2, 3}},
		{arrow.BinaryTypes.StringView, arrow.BinaryTypes.LargeString, `["a","b"]`, `["a","c"]`, []int64{1}},
		{arrow.RunEndEncodedOf(integer, text), text, `["a","a",null]`, `["a","b",null]`, []int64{1}},
		{&arrow.Decimal32Type{Precision: 9}, &arrow.Decimal256Type{Precision: 9}, `["-1","2","3"]`, `["-1","2","-3"]`, []int64{2}},
		{arrow.ListOf(integer), arrow.LargeListViewOfField(arrow.Field{Name: "e", Type: integer, Nullable: true}), `[[1],[],[2]]`, `[[1],null,[2,3]]`, []int64{1, 2}},
		{arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float64, `["NaN","0"]`, `["NaN","-0"]`, []int64{1}},
	} {
		a, b := column(t, c.a, c.x), column(t, c.b, c.y)
		if fields := diff.Schemas(a.Schema(), b.Schema()); fields != nil {
			t.Errorf("%s and %s: %v", c.a, c.b, fields)
		}
		if d := cmp.Diff(c.differ, differingRows(t, a, b)); d != "" {
			t.Errorf("%s and %s (-want +got):\n%s", c.a, c.b, d)
		}
	}
}

func TestSchemas(t *testing.T) {
	field := func(name string, dt arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: dt, Nullable: true}
	}
	narrow, wide := arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	a := arrow.NewSchema([]arrow.Field{
		field("gone", narrow), field("first", narrow), field("second", arrow.ListOf(narrow)),
		field("user", arrow.StructOf(field("id", narrow))), field("marked", narrow), field("twin", narrow), field("twin", wide),
	}, nil)
	b := arrow.NewSchema([]arrow.Field{
		field("second", arrow.ListOf(wide)), field("first", narrow), field("user", arrow.StructOf(arrow.Field{Name: "id", Type: narrow}, field("age", narrow))),
		field("marked", arrowtest.Registered(narrow)), field("twin", narrow), field("twin", wide),
	}, new(arrow.NewMetadata([]string{"k"}, []string{"v"})))
	got := map[string]diff.Kind{}
	for _, f := range diff.Schemas(a, b) {
		got[f.Name] = f.Kind
	}
	want := map[string]diff.Kind{
		"gone": diff.OnlyInA, "first": diff.Position, "second.item": diff.Type,
		"user.id": diff.Nullability, "user.age": diff.OnlyInB, "marked": diff.Type,
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestRowsPastTheOthersEnd(t *testing.T) {
	for kind, sides := range map[diff.Kind][2]string{diff.OnlyInA: {"[1,2,3,4]", "[1]"}, diff.OnlyInB: {"[1]", "[1,2,3,4]"}} {
		var got []diff.Row
		for row := range diff.Rows(t.Context(), column(t, arrow.PrimitiveTypes.Int8, sides[0]), column(t, arrow.PrimitiveTypes.Int8, sides[1])) {
			got = append(got, row)
		}
		if want := []diff.Row{{Kind: kind, Index: 1}, {Kind: kind, Index: 2}, {Kind: kind, Index: 3}}; fmt.Sprint(want) != fmt.Sprint(got) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAFailedReadIsNoEnd(t *testing.T) {
	a, broken := column(t, arrow.PrimitiveTypes.Int8, "[]"), errors.New("broken")
	b := array.ReaderFromIter(a.Schema(), func(yield func(arrow.RecordBatch, error) bool) { yield(nil, broken) })
	defer b.Release()
	var last error
	for _, last = range diff.Rows(t.Context(), a, b) {
	}
	if !errors.Is(last, broken) {
		t.Errorf("got %v", last)
	}
}
