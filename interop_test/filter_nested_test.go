package interop

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
)

func TestNestedFiltersAgreeWithDuckDB(t *testing.T) {
	folder := t.TempDir()
	cases := ask[map[string][]int64](t, peer.Engines, "nested_filters.write_cases", folder, 800)
	table := read(t, filepath.Join(folder, "pyarrow.parquet"), pqarrow.ReadOptions{})
	check(t, pqarrow.WriteFile(t.Context(), filepath.Join(folder, "chevron.parquet"), table, &pqarrow.WriteOptions{
		RowGroupRows: 300, PageRows: 20, Columns: map[string]pqarrow.ColumnOptions{"tags": {Bloom: pqarrow.On}, "attrs": {Bloom: pqarrow.On}},
	}))
	eachFile(t, filepath.Join(folder, "*"), 4, func(t *testing.T, path string) {
		f, err := pqarrow.Open(t.Context(), path, nil)
		check(t, err)
		defer f.Close()
		pruned := 0
		for text, want := range cases {
			filter, err := pqarrow.ParseFilter(text)
			if check(t, err); filepath.Base(path) == "polars.parquet" && slices.Contains(filter.Columns(), "attrs") {
				continue // it has no maps
			}
			options, got := &pqarrow.ReadOptions{Columns: []string{"id"}, Filter: filter}, []int64{}
			for batch, err := range f.Batches(t.Context(), options) {
				check(t, err)
				got = append(got, batch.Column(0).(*array.Int64).Int64Values()...)
			}
			if !slices.Equal(want, got) {
				t.Errorf("%s: %d rows pass, and in DuckDB %d", text, len(got), len(want))
			}
			kept, err := f.KeptRowGroups(t.Context(), options)
			if check(t, err); len(kept) < f.NumRowGroups() && !slices.Contains(filter.Columns(), "name") {
				pruned++
			}
		}
		if pruned == 0 {
			t.Error("no filter on a list pruned a row group")
		}
	})
}
