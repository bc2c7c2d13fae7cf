package sorter_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

type keys = []pqarrow.SortKey

func randomKey(g *arrowtest.Generator, column string) pqarrow.SortKey {
	return pqarrow.SortKey{Column: column, Descending: g.IntN(2) == 0, NullsFirst: g.IntN(2) == 0}
}

func expectSorted(t *testing.T, batches []arrow.RecordBatch, by keys, options *sorter.Options) {
	t.Helper()
	defer arrays.ReleaseAll(batches)
	s := batches[0].Schema()
	r, err := sorter.Sort(t.Context(), readerOf(t, s, batches...), by, options)
	check(t, err)
	expectRows(t, r, sortedRows(s, arrowtest.Rows(batches...), by))
}

func TestEveryTypeSortsByValueOrIsRefused(t *testing.T) {
	mem := checkedAllocator(t)
	for i, field := range arrowtest.Fields() {
		g := arrowtest.New(uint64(i), mem)
		s := arrow.NewSchema([]arrow.Field{field, {Name: "payload", Type: arrow.PrimitiveTypes.Int64}}, nil)
		by := keys{randomKey(g, field.Name)}
		if hasOrder(field.Type) {
			expectSorted(t, []arrow.RecordBatch{g.Batch(s, 30), g.Batch(s, g.IntN(2)*20)}, by, &sorter.Options{Allocator: mem})
		} else if _, err := sorter.Sort(t.Context(), readerOf(t, s), by, nil); !errors.Is(err, pqarrow.ErrUnsupported) {
			t.Errorf("%s: got %v", field.Type, err)
		}
	}
}

func TestRandomTablesSortAlikeInAnyMemory(t *testing.T) {
	for seed := range uint64(80) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			mem := checkedAllocator(t)
			g := arrowtest.New(seed, mem)
			s := arrow.NewSchema(append(g.Schema().Fields(), arrow.Field{Name: "flag", Type: arrow.FixedWidthTypes.Boolean, Nullable: true}), nil)
			by := keys{randomKey(g, "flag")}
			for _, field := range s.Fields() {
				if hasOrder(field.Type) && g.IntN(2) == 0 {
					by = append(by, randomKey(g, field.Name))
				}
			}
			g.Shuffle(len(by), func(i, j int) { by[i], by[j] = by[j], by[i] })
			batches := make([]arrow.RecordBatch, 1+g.IntN(20))
			for i := range batches {
				batches[i] = g.Batch(s, g.IntN(100))
			}
			expectSorted(t, batches, by, &sorter.Options{Allocator: mem, Budget: budgetOf(t, int64(g.IntN(3))), TempDir: t.TempDir()})
		})
	}
}

var numbered = arrow.NewSchema([]arrow.Field{
	{Name: "n", Type: arrow.PrimitiveTypes.Int64},
	{Name: "text", Type: arrow.BinaryTypes.String},
	{Name: "row", Type: arrow.PrimitiveTypes.Int64},
}, nil)

// numberedBatches have n(row), a text of it after a long prefix, and the row.
func numberedBatches(rows int, n func(row int) int64) (batches []arrow.RecordBatch) {
	b := array.NewRecordBuilder(memory.DefaultAllocator, numbered)
	for row := range rows {
		value := n(row)
		b.Field(0).(*array.Int64Builder).Append(value)
		b.Field(1).(*array.StringBuilder).Append(fmt.Sprint("confidential\x00", value%1000))
		b.Field(2).(*array.Int64Builder).Append(int64(row))
		if row%500 == 499 || row == rows-1 {
			batches = append(batches, b.NewRecordBatch())
		}
	}
	return batches
}

func scrambled(row int) int64 { return int64(row) * 7919 % 5003 }

func TestLargeSortsAreStable(t *testing.T) {
	g := arrowtest.New(1, memory.DefaultAllocator)
	skewed := func(int) int64 { return int64(g.Uint64()) >> g.IntN(64) }
	expectSorted(t, numberedBatches(80_000, skewed), keys{{Column: "n"}}, &sorter.Options{Threads: 3})
	for _, bytes := range []int64{1, 1 << 20} { // several passes of merging, and one
		options := &sorter.Options{Budget: budgetOf(t, bytes), TempDir: t.TempDir()}
		expectSorted(t, numberedBatches(20_000, scrambled), keys{{Column: "text", Descending: true}}, options)
	}
}

func batchFromJSON(t *testing.T, rows string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	check(t, err)
	return batch
}

var (
	id    = arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	score = arrow.Field{Name: "score", Type: arrow.PrimitiveTypes.Float64}
	user  = arrow.Field{Name: "user", Type: arrow.StructOf(id), Nullable: true}
)

func TestAFieldOfANullStructIsNull(t *testing.T) {
	batch := batchFromJSON(t, `[{"user": {"id": 2}}, {"user": null}, {"user": {"id": -1}}, {"user": {"id": null}}]`, user)
	r, err := sorter.Sort(t.Context(), readerOf(t, batch.Schema(), batch), keys{{Column: "USER.id", NullsFirst: true}}, &sorter.Options{IgnoreCase: true})
	check(t, err)
	expectRows(t, r, [][]any{{nil}, {[]any{nil}}, {[]any{int64(-1)}}, {[]any{int64(2)}}})
}

func TestTotalOrderTellsZerosAndNaNsApart(t *testing.T) {
	want := []float64{math.Copysign(math.NaN(), -1), math.Inf(-1), math.Copysign(0, -1), 0, math.Inf(1), math.NaN()}
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{score}, nil))
	var rows [][]any
	for i, value := range want {
		b.Field(0).(*array.Float64Builder).Append(want[len(want)-1-i])
		rows = append(rows, []any{arrowtest.Float(value)})
	}
	r, err := sorter.Sort(t.Context(), readerOf(t, b.Schema(), b.NewRecordBatch()), keys{{Column: "score"}}, &sorter.Options{TotalOrder: true})
	check(t, err)
	expectRows(t, r, rows)
}

func TestSortedByStatesOnlyWhatAFooterCan(t *testing.T) {
	s := arrow.NewSchema([]arrow.Field{id, score, user}, nil)
	byID, byScore, byUserID := pqarrow.SortKey{Column: "id", Descending: true}, pqarrow.SortKey{Column: "score"}, pqarrow.SortKey{Column: "user.id"}
	for _, c := range []struct {
		by, want    keys
		write       *pqarrow.WriteOptions
		partitionBy []string
	}{
		{by: keys{byID, byScore, {Column: "id"}, byUserID}, want: keys{byID, byScore, byUserID}},
		{by: keys{byID, {Column: "user"}, byScore}, want: keys{byID}},
		{by: keys{byID, byScore, byUserID}, write: &pqarrow.WriteOptions{TotalOrder: true}, want: keys{byID}},
		{by: keys{byID, byScore}, partitionBy: []string{"id"}, want: keys{byScore}},
	} {
		r, err := sorter.Sort(t.Context(), readerOf(t, s), c.by, nil)
		check(t, err)
		if diff := cmp.Diff(c.want, r.SortedBy(c.write, c.partitionBy...)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.by, diff)
		}
		expectRows(t, r, nil)
	}
}

func TestBadKeysAreNamed(t *testing.T) {
	s := arrow.NewSchema([]arrow.Field{id, {Name: "users", Type: arrow.ListOf(user.Type)}}, nil)
	for want, by := range map[string]keys{
		"no keys":            nil,
		`sort key "idd"`:     {{Column: "idd"}},
		"a row has many of ": {{Column: "users.id"}},
	} {
		if _, err := sorter.Sort(t.Context(), readerOf(t, s), by, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
