package pqstruct_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func TestReadOptionsApply(t *testing.T) {
	rows := orders(5000)
	path := written(t, rows, &pqarrow.WriteOptions{RowGroupRows: 2000})
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: 3, Memory: 1 << 20})
	check(t, err)
	for name, c := range map[string]struct {
		options *pqarrow.ReadOptions
		want    []order
	}{
		"none":       {nil, rows},
		"filter":     {&pqarrow.ReadOptions{Filter: pqarrow.Col("id").Gt(1500)}, rows[1501:]},
		"no rows":    {&pqarrow.ReadOptions{Filter: pqarrow.Col("id").Lt(0)}, nil},
		"window":     {&pqarrow.ReadOptions{Offset: 1990, Limit: 20, Threads: 1}, rows[1990:2010]},
		"row groups": {&pqarrow.ReadOptions{RowGroups: []int{2}, BatchRows: 300}, rows[4000:]},
		"budget":     {&pqarrow.ReadOptions{Budget: budget, Threads: 2, Allocator: pqarrow.NewRecyclingAllocator()}, rows},
		"columns":    {&pqarrow.ReadOptions{Columns: []string{"items.count"}, Offset: 2, Limit: 1}, []order{{Items: []item{{}, {Count: 1}}}}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := pqstruct.ReadFile[order](t.Context(), path, c.options)
			check(t, err)
			sameRows(t, c.want, got)
		})
	}
	same(t, int64(0), budget.InUse())
	fails(t, errorOf(pqstruct.ReadFile[order](t.Context(), path, &pqarrow.ReadOptions{Threads: -1})), "ReadOptions.Threads is -1")

	type loose struct{ Id, Row int }
	got, err := pqstruct.ReadFile[loose](t.Context(), path, &pqarrow.ReadOptions{IgnoreCase: true, RowIndex: "row", Filter: pqarrow.Col("Customer").Eq("customer 7")})
	check(t, err)
	same(t, []loose{{7, 7}}, got)

	type narrow struct {
		ID int8 `parquet:"id"`
	}
	fails(t, errorOf(pqstruct.ReadFile[narrow](t.Context(), path, &pqarrow.ReadOptions{BatchRows: 50})), "rows.parquet: row 128, field ID: 128 does not fit")
	fails(t, errorOf(pqstruct.ReadFile[narrow](t.Context(), path, &pqarrow.ReadOptions{RowGroups: []int{}, Columns: []string{}}, pqstruct.Strict())), `no column is named "id"`)
}

func projects[T any](t *testing.T, f *pqarrow.File, want T, columns ...string) {
	t.Helper()
	options, err := pqstruct.Project[T](t.Context(), f, nil)
	check(t, err)
	same(t, append([]string{}, columns...), options.Columns)
	got, err := pqstruct.Read[T](t.Context(), f, nil)
	check(t, err)
	same(t, []T{want}, got)
}

func TestOnlyTheLeavesOfTheTypeAreFetched(t *testing.T) {
	type (
		ab      struct{ A, B int }
		b       struct{ B int }
		unknown struct{ C int }
		file    struct {
			Struct *ab
			Lists  [][]ab
			Map    map[string]ab
			Dotted int `parquet:"Other.B"`
			Other  ab
		}
	)
	f := opened(t, written(t, []file{{&ab{1, 2}, [][]ab{{{3, 4}, {5, 6}}}, map[string]ab{"k": {7, 8}}, 9, ab{10, 11}}}, nil))
	projects(t, f, unknown{})
	projects(t, f, struct{ Struct ab }{ab{1, 2}}, "Struct")
	projects(t, f, struct{ Struct b }{b{2}}, "Struct.B")
	projects(t, f, struct{ Struct *unknown }{&unknown{}}, "Struct.A")
	projects(t, f, struct{ Lists [][]b }{[][]b{{{4}, {6}}}}, "Lists.B")
	projects(t, f, struct{ Lists [][]unknown }{[][]unknown{{{}, {}}}}, "Lists.A")
	projects(t, f, struct{ Map map[string]b }{map[string]b{"k": {8}}}, "Map.key", "Map.value.B")
	projects(t, f, struct{ Other b }{b{11}}, "Other")
}

func TestAReaderGivesEachRowOnce(t *testing.T) {
	want := orders(1000)
	batches, err := opened(t, written(t, want, nil)).NewReader(t.Context(), &pqarrow.ReadOptions{BatchRows: 300, Allocator: pqarrow.NewRecyclingAllocator()})
	check(t, err)
	defer batches.Release()
	r, err := pqstruct.NewReader[order](t.Context(), batches)
	check(t, err)
	var got []order
	for row, err := range r.All() {
		check(t, err)
		if got = append(got, row); len(got) == 10 {
			break
		}
	}
	for reused := make([]order, 171); err == nil; {
		var n int
		n, err = r.Read(reused)
		got = append(got, reused[:n]...)
	}
	same(t, true, errors.Is(err, io.EOF))
	sameRows(t, want, got)
}

func TestTheIteratorEndsInItsError(t *testing.T) {
	f := opened(t, written(t, orders(1000), nil))
	batches, err := f.NewReader(t.Context(), &pqarrow.ReadOptions{BatchRows: 100})
	check(t, err)
	defer batches.Release()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range pqstruct.Rows[*order](ctx, batches) {
		cancel()
		errs = append(errs, err)
	}
	same(t, 101, len(errs))
	same(t, true, errors.Is(errs[100], context.Canceled))
}

func TestDatasetsAreWrittenAndRead(t *testing.T) {
	rows, folder := orders(6), t.TempDir()
	w, err := pqstruct.NewDatasetWriter[order](t.Context(), folder, &dataset.WriteOptions{PartitionBy: []string{"country"}})
	check(t, err)
	defer w.Abort()
	check(t, w.Write(rows...))
	check(t, w.Close())

	d, err := dataset.Open(t.Context(), folder, &dataset.Options{FileColumn: "File"})
	check(t, err)
	defer d.Close()
	type placed struct {
		order
		File string
	}
	got, err := pqstruct.Read[placed](t.Context(), d, &pqarrow.ReadOptions{Filter: pqarrow.Col("country").Eq("country 1")}, pqstruct.Strict())
	check(t, err)
	same(t, 2, len(got))
	same(t, []order{rows[1], rows[4]}, []order{got[0].order, got[1].order})
	same(t, "country=country%201", filepath.Base(filepath.Dir(got[0].File)))

	table, err := d.ReadTable(t.Context(), nil)
	check(t, err)
	defer table.Release()
	all, err := pqstruct.FromTable[order](t.Context(), table)
	check(t, err)
	same(t, []order{rows[0], rows[3], rows[1], rows[4], rows[2], rows[5]}, all)
}
