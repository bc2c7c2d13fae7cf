package pqarrow_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestBoundsAreScalarsOfTheColumnsType(t *testing.T) {
	for _, c := range []struct {
		dt           arrow.DataType
		values, want string // FirstRow Rows Min Max MinExact MaxExact Values Nulls NaNs
	}{
		{arrow.PrimitiveTypes.Uint32, `[4294967295, 1, null]`, "{3 3 1 4294967295 true true 3 1 0}"},
		{arrow.PrimitiveTypes.Float64, `[2.5, "NaN", -1]`, "{3 3 -1 2.5 true true 3 0 1}"},
		{arrow.PrimitiveTypes.Int8, `[null, null, null]`, "{3 3 <nil> <nil> false false 3 3 0}"},
		{arrow.FixedWidthTypes.Boolean, `[true, false, true]`, "{3 3 false true true true 3 0 0}"},
		{arrow.BinaryTypes.StringView, `["", "melon", "b"]`, "{3 3  mf true false 3 0 0}"},
		{arrow.FixedWidthTypes.Date64, `[0, 86400000, 0]`, "{3 3 1970-01-01 1970-01-02 true true 3 0 0}"},
		{arrow.FixedWidthTypes.MonthInterval, `[{"months": 1}, null, null]`, "{3 3 <nil> <nil> false false 3 2 0}"},
		{arrow.ListOf(arrow.PrimitiveTypes.Int16), `[[1, 2], [], [-3]]`, "{3 3 -3 2 true true 4 1 0}"},
	} {
		f := fileOfJSON(t, c.dt, pqarrow.WriteOptions{BoundBytes: 2, TotalOrder: true}, c.values, c.values)
		bounds, err := f.ChunkBounds(1, "a")
		succeed(t, err)
		expectEqual(t, c.dt.String(), c.want, fmt.Sprint(bounds))
	}
	for _, dt := range arrowtest.Types {
		f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{TotalOrder: true}, batchOfArrays(arrowtest.New(1, memory.DefaultAllocator).Array(arrow.Field{Type: dt}, 9))))
		read, err := f.Schema(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
		succeed(t, err)
		bounds, err := f.ChunkBounds(0, "a")
		succeed(t, err)
		if s := subjectsOf(read.Fields(), subject{})[0]; s.isOrdered() && dt.ID() != arrow.NULL && (bounds.Min == nil || !arrow.TypeEqual(bounds.Min.DataType(), s.layout)) {
			t.Errorf("%v has the minimum %#v", dt, bounds.Min)
		}
	}
}

func TestPageBounds(t *testing.T) {
	data := prunableBytes(t)
	index, err := fileOfBytes(t, data).PageBounds(t.Context(), 2, "a")
	succeed(t, err)
	expectEqual(t, "the last two pages", "[{280 10 280 289 true true 10 0 0} {290 10 290 299 true true 10 0 0}]", fmt.Sprint(index[8:]))

	r := openStored(t, data).chunk(2, 0).ColumnIndexRange()
	clear(data[r.Offset:][:r.Length])
	if _, err = fileOfBytes(t, data).PageBounds(t.Context(), 2, "a"); !errors.Is(err, pqarrow.ErrFormat) {
		t.Errorf("a damaged index gives %v", err)
	}
	index, err = fileOfJSON(t, arrow.PrimitiveTypes.Int8, pqarrow.WriteOptions{SkipPageIndex: true}, `[1]`).PageBounds(t.Context(), 0, "a")
	if index != nil || err != nil {
		t.Errorf("no index gives %v, %v", index, err)
	}
}

func TestMayContain(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	for _, c := range []struct {
		column string
		value  any
		want   bool
	}{{"b", 402, true}, {"b", 400, false}, {"b", 402.5, false}, {"a", -1, true}} {
		got, err := f.MayContain(t.Context(), 1, c.column, c.value)
		succeed(t, err)
		expectEqual(t, fmt.Sprint(c.column, " may contain ", c.value), c.want, got)
	}
	_, err := f.MayContain(t.Context(), 1, "b", "402")
	expectError(t, err, `row group 1, column "b"`, "expects a number")
	_, err = f.MayContain(t.Context(), 4, "b", 402)
	expectError(t, err, "no row group 4")
}

func TestExplanationAsText(t *testing.T) {
	options := where(t, "a between 100 and 224 and c != '\x1b[2J'")
	options.Columns = []string{"b"}
	e, err := fileOfBytes(t, prunableBytes(t)).Explain(t.Context(), options)
	succeed(t, err)
	expectEqual(t, "lines", []string{
		"column b: int64",
		`filter: a between 100 and 224 and c != '\x1b[2J'`,
		"row groups: 2 of 4 kept",
		"rows: 130 of 400 kept, 120 of them proven to pass",
		"pruned by bounds: 200 rows (row groups: 2 whole, 0 in part)",
		"pruned by page index: 70 rows (row groups: 0 whole, 1 in part)",
	}, strings.Split(e.String(), "\n"))
}
