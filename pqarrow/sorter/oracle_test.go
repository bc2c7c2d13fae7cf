package sorter_test

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

// sortedRows is the oracle: Go's stable sort of Go values, by top columns.
func sortedRows(s *arrow.Schema, rows [][]any, keys []pqarrow.SortKey) [][]any {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b []any) int {
		for _, key := range keys {
			i := s.FieldIndices(key.Column)[0]
			sign, null := compare(s.Field(i).Type, a[i], b[i]), a[i] == nil || b[i] == nil
			if null && key.NullsFirst || !null && key.Descending {
				sign = -sign
			}
			if sign != 0 {
				return sign
			}
		}
		return 0
	})
	return rows
}

func compare(dt arrow.DataType, a, b any) int {
	if a == nil || b == nil {
		return compareBools(a == nil, b == nil)
	}
	dt = arrays.LayoutOf(dt)
	switch a := a.(type) {
	case bool:
		return compareBools(a, b.(bool))
	case int64:
		return cmp.Compare(a, b.(int64))
	case uint64:
		return cmp.Compare(a, b.(uint64))
	case arrow.MonthInterval:
		return cmp.Compare(a, b.(arrow.MonthInterval))
	case arrowtest.Bits:
		x, y := a.Float64(), b.(arrowtest.Bits).Float64()
		return cmp.Or(compareBools(math.IsNaN(x), math.IsNaN(y)), cmp.Compare(x, y))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case string:
		if !arrow.IsDecimal(dt.ID()) {
			return cmp.Compare(a, b.(string))
		}
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b.(string))
		return x.Cmp(y)
	}
	x, y, fields := a.([]any), b.([]any), dt.(arrow.NestedType).Fields()
	for i := range min(len(x), len(y)) {
		if sign := compare(fields[i%len(fields)].Type, x[i], y[i]); sign != 0 {
			return sign
		}
	}
	return cmp.Compare(len(x), len(y))
}

func compareBools(a, b bool) int {
	number := map[bool]int{true: 1}
	return number[a] - number[b]
}

func hasOrder(dt arrow.DataType) bool {
	dt = arrays.LayoutOf(dt)
	if nested, ok := dt.(arrow.NestedType); ok {
		return dt.ID() != arrow.MAP && !slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return !hasOrder(f.Type) })
	}
	return dt.ID() != arrow.INTERVAL_DAY_TIME && dt.ID() != arrow.INTERVAL_MONTH_DAY_NANO
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkedAllocator(t *testing.T) *memory.CheckedAllocator {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	return mem
}

func readerOf(t *testing.T, s *arrow.Schema, batches ...arrow.RecordBatch) array.RecordReader {
	reader, err := array.NewRecordReader(s, batches)
	check(t, err)
	t.Cleanup(reader.Release)
	return reader
}

func budgetOf(t *testing.T, bytes int64) *pqarrow.Budget {
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: bytes, Threads: 3})
	check(t, err)
	t.Cleanup(func() {
		if budget.InUse() != 0 {
			t.Errorf("%d bytes of the budget are still held", budget.InUse())
		}
	})
	return budget
}

// drain releases the reader, and returns its rows and its error.
func drain(t *testing.T, r *sorter.Reader) (rows [][]any, _ error) {
	t.Helper()
	defer r.Release()
	for r.Next() {
		check(t, arrowtest.ValidateBatch(r.RecordBatch()))
		rows = append(rows, arrowtest.Rows(r.RecordBatch())...)
	}
	return rows, r.Err()
}

func expectRows(t *testing.T, r *sorter.Reader, want [][]any) {
	t.Helper()
	got, err := drain(t, r)
	check(t, err)
	if diff := arrowtest.Diff(want, got); diff != "" {
		t.Fatalf("%s\n%s", r.Schema(), diff)
	}
}
