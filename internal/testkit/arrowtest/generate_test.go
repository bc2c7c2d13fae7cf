package arrowtest

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestBatchesAreValidAndRepeatable(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	for seed := range uint64(300) {
		var rows [2][][]any
		for i := range rows {
			g := New(seed, mem)
			schema := g.Schema()
			if seed < 3 {
				schema = arrow.NewSchema(Fields(), nil)
			}
			batch := g.Batch(schema, int(seed*7%40))
			if err := ValidateBatch(batch); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			rows[i] = Rows(batch)
			batch.Release()
		}
		if diff := Diff(rows[0], rows[1]); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestValues(t *testing.T) {
	for _, test := range []struct {
		dt   arrow.DataType
		json string
		want []any
	}{
		{arrow.PrimitiveTypes.Int8, `[-1, null]`, []any{int64(-1), nil}},
		{arrow.FixedWidthTypes.Float16, `[1.5, -0.0]`, []any{Float(1.5), Float(math.Copysign(0, -1))}},
		{arrow.PrimitiveTypes.Float32, `[1e-45]`, []any{Float(math.SmallestNonzeroFloat32)}},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `["-1.5"]`, []any{"-1.50"}},
		{arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Uint8), `[[{"key": "a", "value": 1}], []]`, []any{[]any{[]any{"a", uint64(1)}}, []any{}}},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String), `["a", "a", null]`, []any{"a", "a", nil}},
	} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, test.dt, strings.NewReader(test.json))
		if err != nil {
			t.Fatal(err)
		}
		if diff := Diff(test.want, Values(values)); diff != "" {
			t.Errorf("%s: %s", test.dt, diff)
		}
	}
}

func TestDiffSchemasSeesChildren(t *testing.T) {
	listOf := func(item arrow.Field) *arrow.Schema {
		return arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.ListOfField(item)}}, nil)
	}
	dt := arrow.PrimitiveTypes.Int8
	for _, item := range []arrow.Field{
		{Name: "element", Type: dt},
		{Name: "item", Type: dt, Nullable: true},
		{Name: "item", Type: Registered(dt)},
		{Name: "item", Type: Unregistered(dt)},
		{Name: "item", Type: dt, Metadata: arrow.MetadataFrom(map[string]string{"k": ""})},
	} {
		if DiffSchemas(listOf(arrow.Field{Name: "item", Type: dt}), listOf(item)) == "" {
			t.Errorf("%s passes for a plain item", item)
		}
	}
}
