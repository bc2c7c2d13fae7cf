package main

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
)

func TestOutputHoldsNoValuesOfOtherRows(t *testing.T) {
	kept := textFile(t, "s", "mine", "secret", "mine")
	dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(`["mine", "secret", "mine"]`))
	check(t, err)
	declared := scratch(t, "declared.parquet")
	table := array.NewTableFromSlice(arrow.NewSchema([]arrow.Field{{Name: "s", Type: dt}}, nil), [][]arrow.Array{{values}})
	check(t, pqarrow.WriteFile(t.Context(), declared, table, nil))

	for _, c := range []struct {
		input  []string
		remain bool
	}{
		{[]string{kept}, false},
		{[]string{converted(t, kept, "kept.arrows")}, false},
		{[]string{declared, "--drop-unused-entries"}, false},
		{[]string{declared}, true},
	} {
		for _, narrowing := range []string{"--where=s = 'mine'", "--limit=1", "--offset=2"} {
			for _, command := range [][]string{
				{"cat", "--format=arrow"}, {"convert", "-", "--to=arrow"}, {"convert", "-", "--to=arrows"}, {"convert", "-", "--to=parquet", "--codec=none"},
			} {
				args := append(append([]string{command[0], narrowing}, c.input...), command[1:]...)
				if out := chevron(t, args...).ok(); !strings.Contains(out, "mine") || strings.Contains(out, "secret") != c.remain {
					t.Errorf("%q: want the other row's value to remain: %t, in %q", args, c.remain, out)
				}
			}
		}
	}
}

func TestTotalOrderWarns(t *testing.T) {
	chevron(t, "convert", sample, scratch(t, "a.parquet"), "--total-order").fails(0, "lose rows that hold NaN")
}
