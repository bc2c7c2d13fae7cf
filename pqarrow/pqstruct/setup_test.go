package pqstruct_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fails(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func written[T any](t testing.TB, rows []T, options *pqarrow.WriteOptions) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.parquet")
	check(t, pqstruct.WriteFile(t.Context(), path, rows, options))
	return path
}

func opened(t *testing.T, path string) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.Open(t.Context(), path, nil)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

// one is a row of the batches that columnOf makes.
type one[T any] struct{ V T }

// columnOf has arrow-go build a batch with the one column V.
func columnOf(t *testing.T, dt arrow.DataType, json string) arrow.RecordBatch {
	t.Helper()
	values, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(json))
	check(t, err)
	return batchOf(values)
}

func batchOf(values arrow.Array) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{{Name: "V", Type: values.DataType(), Nullable: true}}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
}

type order struct {
	ID       int64     `parquet:"id"`
	Customer string    `parquet:"customer"`
	Country  string    `parquet:"country,dict"`
	Note     *string   `parquet:"note"`
	Placed   time.Time `parquet:"placed"`
	Blob     []byte    `parquet:"blob"`
	Items    []item    `parquet:"items,list"`
}

type item struct {
	SKU   string `parquet:"sku"`
	Count int32  `parquet:"count"`
}

func orders(n int) []order {
	rows := make([]order, n)
	for i := range rows {
		rows[i] = order{int64(i), fmt.Sprint("customer ", i), fmt.Sprint("country ", i%3), nil, time.Unix(int64(i), 0).UTC(), []byte{byte(i)}, []item{}}
		if i%2 == 0 {
			rows[i].Note = new(fmt.Sprint("note ", i))
		}
		for j := range i % 4 {
			rows[i].Items = append(rows[i].Items, item{fmt.Sprint("sku ", i, j), int32(j)})
		}
	}
	return rows
}

// sameRows is same for many rows, which cmp is slow to compare.
func sameRows[T any](t *testing.T, want, got []T) {
	t.Helper()
	if len(want) != len(got) {
		t.Fatalf("there are %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(want[i], got[i]) {
			t.Fatalf("row %d is %+v, want %+v", i, got[i], want[i])
		}
	}
}
