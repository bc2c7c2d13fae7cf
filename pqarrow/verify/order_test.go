package verify_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
)

func TestDeclaredOrdersAreHeldToTheRows(t *testing.T) {
	type keys = []pqarrow.SortKey
	var (
		number, float, text = arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String
		point               = arrow.StructOf(arrow.Field{Name: "x", Type: number}, arrow.Field{Name: "y", Type: number, Nullable: true})
		up, down            = keys{{Column: "a"}}, keys{{Column: "a", Descending: true}}
	)
	for _, c := range []struct {
		dt      arrow.DataType
		values  string
		options pqarrow.WriteOptions
		want    []string
	}{
		{number, `[-1, 2, 2, null]`, pqarrow.WriteOptions{SortedBy: up}, nil},
		{number, `[1, 3, 2]`, pqarrow.WriteOptions{SortedBy: up}, []string{`row group 0: it claims to be sorted by "a", but its row 2 belongs before row 1`}},
		{number, `[1, 3, 0, 2]`, pqarrow.WriteOptions{SortedBy: up, RowGroupRows: 2}, nil},
		{number, `[1, 3, 2, 0]`, pqarrow.WriteOptions{SortedBy: up, RowGroupRows: 2}, []string{"row group 1"}},
		{number, `[3, 1, null]`, pqarrow.WriteOptions{SortedBy: down}, nil},
		{number, `[null, 3, 1]`, pqarrow.WriteOptions{SortedBy: down}, []string{`"a" descending, but its row 1`}},
		{number, `[1, null]`, pqarrow.WriteOptions{SortedBy: keys{{Column: "a", NullsFirst: true}}}, []string{"with nulls first"}},
		{arrow.PrimitiveTypes.Uint32, `[4000000000, 1]`, pqarrow.WriteOptions{SortedBy: up}, []string{"row 1"}},
		{text, `["", "Z", "a", "ab", "é"]`, pqarrow.WriteOptions{SortedBy: up}, nil},
		{text, `["b", "b", "b", "a", "a", "a"]`, pqarrow.WriteOptions{SortedBy: up, Dictionary: pqarrow.On}, []string{"row 3"}},
		{float, `[0.0, -0.0, 1, "NaN"]`, pqarrow.WriteOptions{SortedBy: up}, nil},
		{float, `["NaN", -1, 1]`, pqarrow.WriteOptions{SortedBy: up}, nil},
		{float, `[-1, "NaN", 1]`, pqarrow.WriteOptions{SortedBy: up}, []string{"row 2"}},
		{float, `["NaN", 1]`, pqarrow.WriteOptions{SortedBy: up, TotalOrder: true}, []string{"row 1"}},
		{point, `[{"x": 2, "y": 1}, {"x": 1, "y": 2}, null]`, pqarrow.WriteOptions{SortedBy: keys{{Column: "a.y"}, {Column: "a.x"}}}, nil},
		{point, `[{"x": 2, "y": 1}, {"x": 1, "y": 1}]`, pqarrow.WriteOptions{SortedBy: keys{{Column: "a.y"}, {Column: "a.x"}}}, []string{`"a.y", "a.x", but`}},
		{arrow.ListOf(number), `[[2], [1]]`, pqarrow.WriteOptions{SortedBy: up}, nil},
	} {
		t.Run(c.values, func(t *testing.T) {
			column, _, err := array.FromJSON(memory.DefaultAllocator, c.dt, strings.NewReader(c.values))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, write(t, &c.options, batchOf(column)), nil, c.want...)
		})
	}
}

func TestOrderIsCheckedAcrossBatches(t *testing.T) {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	for i := range int32(1<<16 + 10) {
		b.Append(i % (1 << 16))
	}
	data := write(t, &pqarrow.WriteOptions{SortedBy: []pqarrow.SortKey{{Column: "a"}}}, batchOf(b.NewArray()))
	expect(t, data, nil, "row 65536 belongs before row 65535")
}

func batchOf(column arrow.Array) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: column.DataType(), Nullable: true}}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))
}
