package arrays_test

import (
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func TestConcatGivesTheRowsOfEachArrayInTurn(t *testing.T) {
	samples, joined := 0, 0
	forEachSample(t, func(s sample) {
		var parts []arrow.ArrayData
		var want []any
		for range 1 + s.IntN(4) {
			part := s.Array(arrow.Field{Type: s.data.DataType(), Nullable: true}, s.IntN(12))
			defer part.Release()
			for range 1 + s.IntN(2) {
				from := s.IntN(part.Len() + 1)
				parts, want = append(parts, array.NewSliceData(part.Data(), int64(from), int64(part.Len()))), append(want, arrowtest.Values(part)[from:]...)
			}
		}
		defer arrays.ReleaseAll(parts)
		samples++
		if whole, err := arrays.Concat(s.mem, parts); !errors.Is(err, arrays.ErrOverflow) {
			joined++
			s.same(want, s.valuesOf(whole, err))
		}
	})
	if joined < samples*3/4 {
		t.Errorf("only %d of %d samples were joined", joined, samples)
	}
}

func TestConcatMergesDictionariesUnlessThatLosesTheirOrder(t *testing.T) {
	for _, c := range []struct {
		ordered      bool
		second, want string
	}{
		{false, `["c", "a"]`, `["b" "a" "c"]`},
		{true, `["b", "a"]`, `["b" "a"]`},
		{true, `["a", "c"]`, `["b" "a" "c"]`},
		{true, `["c", "a"]`, ""},
	} {
		dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: c.ordered}
		var parts []arrow.ArrayData
		for _, entries := range []string{`["b", "a"]`, c.second} {
			part, err := array.DictArrayFromJSON(memory.DefaultAllocator, dt, "[0]", entries)
			if err != nil {
				t.Fatal(err)
			}
			parts = append(parts, part.Data())
		}
		got := ""
		if whole, err := arrays.Concat(memory.DefaultAllocator, parts); !errors.Is(err, arrays.ErrOverflow) {
			got = array.MakeFromData(whole.Dictionary()).String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
