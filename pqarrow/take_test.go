package pqarrow_test

import (
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

// takenRows takes a valid table of the promised schema, and fails if memory is left over.
func takenRows(t *testing.T, f *pqarrow.File, options pqarrow.ReadOptions, indices ...int64) [][]any {
	t.Helper()
	promised, err := f.Schema(t.Context(), &options)
	succeed(t, err)
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	options.Allocator = mem
	table, err := f.Take(t.Context(), indices, &options)
	succeed(t, err)
	defer table.Release()
	expectEqual(t, "schema", "", arrowtest.DiffSchemas(promised, table.Schema()))
	for i := range int(table.NumCols()) {
		for _, chunk := range table.Column(i).Data().Chunks() {
			succeed(t, arrowtest.Validate(chunk.Data()))
		}
	}
	return arrowtest.TableRows(table)
}

func TestTakeEqualsIndexingAFullRead(t *testing.T) {
	eachRandomFile(t, func(t *testing.T, f *randomFile) {
		for range 8 {
			indices := make([]int64, arrowtest.Pick(f.Generator, 0, 1, 2, 30, 400))
			for i := range indices {
				indices[i] = f.Int64N(f.NumRows())
			}
			if f.IntN(3) == 0 {
				slices.Sort(indices)
			}
			o, passes := pqarrow.ReadOptions{
				RowIndex: "row", BatchRows: arrowtest.Pick(f.Generator, 0, 7), Threads: 1 + f.IntN(3),
				Dictionaries: arrowtest.Pick(f.Generator, pqarrow.KeepStrings, pqarrow.KeepAll, pqarrow.Declared),
			}, func([]any) truth { return isTrue }
			if f.IntN(3) == 0 {
				p := f.predicate(1)
				o.Filter, passes = p.Filter, p.holds
			}
			var want [][]any
			for _, i := range indices {
				if passes(f.rows[i]) == isTrue {
					want = append(want, append(slices.Clone(f.rows[i]), i))
				}
			}
			if diff := arrowtest.Diff(want, takenRows(t, f.File, o, indices...)); diff != "" {
				t.Fatalf("%v\n%v\n%+v\n%s", f.schema, indices, o, diff)
			}
		}
	})
}

func TestTakeCountsOffsetAndLimitInTheOrderAsked(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	got := takenRows(t, f, pqarrow.ReadOptions{Columns: []string{"a"}, Offset: 1, Limit: 3}, 399, 7, 3, 7, 0)
	expectEqual(t, "rows", [][]any{{int64(7)}, {int64(3)}, {int64(7)}}, got)

	table, err := f.Take(t.Context(), []int64{7, 3, 7}, &pqarrow.ReadOptions{Columns: []string{}})
	succeed(t, err)
	defer table.Release()
	expectEqual(t, "rows without columns", 3, table.NumRows())
}

func TestTakeRefusesAnIndexOutOfRange(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	for _, index := range []int64{-1, 400, math.MinInt64, math.MaxInt64} {
		_, err := f.Take(t.Context(), []int64{5, index}, nil)
		expectError(t, err, "at position 1", "outside the 400 rows")
	}
}

func TestTakeDecodesEachPageOnce(t *testing.T) {
	for column, pages := range map[string]int64{"a": 3, "c": 3 + 2, "d": 3} {
		var counters pqarrow.Counters
		options := pqarrow.ReadOptions{Columns: []string{column}, Counters: &counters, BatchRows: 2}
		takenRows(t, fileOfBytes(t, prunableBytes(t)), options, 12, 395, 11, 17, 12, 31, 391, 35)
		expectEqual(t, column+": data and dictionary pages", pages, counters.PagesRead())
	}
}
