package shred_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/thriftlite/format"
)

var int32s = arrow.PrimitiveTypes.Int32

func request(t *testing.T, dt arrow.DataType, json string) shred.Request {
	t.Helper()
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(json))
	if err != nil {
		t.Fatal(err)
	}
	declared := arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt, Nullable: true}}, nil)
	elements, err := schema.Elements(declared, schema.StorageChoices{})
	if err != nil {
		t.Fatal(err)
	}
	stored, err := format.NewSchema(elements, 10)
	if err != nil {
		t.Fatal(err)
	}
	return shred.Request{Column: shred.Columns(declared, stored)[0], Data: values.Data(), Rows: values.Len(), Bytes: 1 << 20}
}

type shredded struct {
	Rep, Def []uint8
	Values   []int32
}

func TestLevels(t *testing.T) {
	nested := shredded{[]uint8{0, 2, 1, 1, 0, 0, 0}, []uint8{5, 4, 3, 2, 0, 1, 5}, []int32{1, 2}}
	const nestedJSON = `[[[1, null], [], null], null, [], [[2]]]`
	for _, c := range []struct {
		dt   arrow.DataType
		json string
		want shredded
	}{
		{int32s, `[1, 2]`, shredded{nil, nil, []int32{1, 2}}},
		{int32s, `[1, null, 2]`, shredded{nil, []uint8{1, 0, 1}, []int32{1, 2}}},
		{arrow.Null, `[null, null]`, shredded{nil, []uint8{0, 0}, nil}},
		{arrow.StructOf(arrow.Field{Name: "x", Type: int32s, Nullable: true}), `[null, {"x": null}, {"x": 3}]`, shredded{nil, []uint8{0, 1, 2}, []int32{3}}},
		{arrow.ListOf(int32s), `[null, null]`, shredded{[]uint8{0, 0}, []uint8{0, 0}, nil}},
		{arrow.ListOf(arrow.ListOf(int32s)), nestedJSON, nested},
		{arrow.LargeListViewOf(arrow.LargeListOf(int32s)), nestedJSON, nested},
		{arrow.FixedSizeListOfNonNullable(2, int32s), `[[1, 2], null, [3, 4]]`, shredded{[]uint8{0, 1, 0, 0, 1}, []uint8{2, 2, 0, 2, 2}, []int32{1, 2, 3, 4}}},
		{arrow.MapOf(int32s, int32s), `[[{"key": 5, "value": null}], []]`, shredded{[]uint8{0, 0}, []uint8{2, 1}, []int32{5}}},
		{arrow.RunEndEncodedOf(int32s, int32s), `[4, 4, null, 6]`, shredded{nil, []uint8{1, 1, 0, 1}, []int32{4, 4, 6}}},
		{&arrow.DictionaryType{IndexType: int32s, ValueType: int32s}, `[8, null, 9, 8]`, shredded{nil, []uint8{1, 0, 1, 1}, []int32{8, 9, 8}}},
	} {
		piece, err := new(shred.Shredder).Shred(request(t, c.dt, c.json))
		if err != nil {
			t.Fatal(err)
		}
		got := shredded{piece.Rep, piece.Def, cast.Slice[int32](piece.Plain)}
		if piece.Defined != nil {
			got.Def = make([]uint8, piece.Levels)
			bitmap.Levels(got.Def, piece.Defined, piece.DefinedFrom, 0)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", c.dt, c.json, diff)
		}
	}
}

func TestAPieceKeepsToItsBudgetOrHasOneRow(t *testing.T) {
	r := request(t, arrow.ListOf(int32s), `[[1, 2], [3, 4], [5, 6], [7, 8]]`)
	for budget, want := range map[int]int{1: 1, 16: 2, 31: 3, 32: 4} {
		r.Bytes = budget
		if piece, err := new(shred.Shredder).Shred(r); err != nil || piece.Rows != want || len(piece.Plain) != 8*want {
			t.Errorf("%d bytes: got %+v, %v, want %d rows", budget, piece, err, want)
		}
	}
}
