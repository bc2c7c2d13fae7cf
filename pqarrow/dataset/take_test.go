package dataset_test

import (
	"testing"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow/dataset"
)

func TestTakeCountsThroughTheFiles(t *testing.T) {
	d, _ := open(t, numbered(t, 5, "k=a/0.parquet", "k=b/0.parquet", "k=c/0.parquet"), "", dataset.Options{})
	table, err := d.Take(t.Context(), []int64{14, 0, 7, 14, 4, 5}, nil)
	check(t, err)
	defer table.Release()
	want := [][]any{{int64(14), "c"}, {int64(0), "a"}, {int64(7), "b"}, {int64(14), "c"}, {int64(4), "a"}, {int64(5), "b"}}
	same(t, want, arrowtest.TableRows(table))

	_, err = d.Take(t.Context(), []int64{15}, nil)
	failsWith(t, err, "index 15", "outside the 15 rows")
}
