package pqarrow_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
)

// writeFares writes four rides in two row groups.
func writeFares(ctx context.Context) (path string, remove func()) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "fare", Type: arrow.PrimitiveTypes.Float64},
		{Name: "user", Type: arrow.StructOf(arrow.Field{Name: "country", Type: arrow.BinaryTypes.String})},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"id": 1, "fare": 4, "user": {"country": "NO"}}, {"id": 2, "fare": 7.5, "user": {"country": "PE"}},
		{"id": 3, "fare": 12, "user": {"country": "PE"}}, {"id": 4, "fare": 19.5, "user": {"country": "JP"}}]`))
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "fares")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(dir, "fares.parquet")
	if err := pqarrow.WriteFile(ctx, path, array.NewTableFromRecords(schema, []arrow.RecordBatch{batch}), &pqarrow.WriteOptions{RowGroupRows: 2}); err != nil {
		log.Fatal(err)
	}
	return path, func() { _ = os.RemoveAll(dir) }
}

func ExampleParseFilter() {
	ctx := context.Background()
	path, remove := writeFares(ctx)
	defer remove()

	filter, err := pqarrow.ParseFilter("fare between 10 and 20.5 and user.country in ('NO', 'PE')")
	if err != nil {
		panic(err)
	}
	table, err := pqarrow.ReadFile(ctx, path, &pqarrow.ReadOptions{Columns: []string{"id"}, Filter: filter})
	if err != nil {
		panic(err)
	}
	defer table.Release()
	fmt.Println(table.Column(0).Data().Chunks())
	// Output: [[3]]
}

func ExampleCol() {
	filter := pqarrow.Col("fare").Between(10, 20.5).And(pqarrow.Col("user.country").In("NO", "PE"))
	fmt.Println(filter)
	// Output: fare between 10 and 20.5 and user.country in ('NO', 'PE')
}

func ExampleFile_Aggregate() {
	ctx := context.Background()
	path, remove := writeFares(ctx)
	defer remove()
	f, err := pqarrow.Open(ctx, path, nil)
	if err != nil {
		panic(err)
	}
	defer f.Close()

	answers, err := f.Aggregate(ctx, &pqarrow.ReadOptions{Filter: pqarrow.Col("id").Ge(2)},
		pqarrow.Aggregate{Func: pqarrow.Count},
		pqarrow.Aggregate{Func: pqarrow.Max, Column: "fare"})
	if err != nil {
		panic(err)
	}
	fmt.Println(answers)
	// Output: [count(*) = 3 max(fare) = 19.5]
}

func ExampleFile_Explain() {
	ctx := context.Background()
	path, remove := writeFares(ctx)
	defer remove()
	f, err := pqarrow.Open(ctx, path, nil)
	if err != nil {
		panic(err)
	}
	defer f.Close()

	explanation, err := f.Explain(ctx, &pqarrow.ReadOptions{Columns: []string{"id"}, Filter: pqarrow.Col("fare").Gt(15)})
	if err != nil {
		panic(err)
	}
	fmt.Println(explanation)
	// Output:
	// column id: int64
	// filter: fare > 15
	// row groups: 1 of 2 kept
	// rows: 2 of 4 kept, 0 of them proven to pass
	// pruned by bounds: 2 rows (row groups: 1 whole, 0 in part)
}

func ExampleCol_Any() {
	filter := pqarrow.AllOf(
		pqarrow.Col("tags").Contains("new"),
		pqarrow.Col("attrs").Key("os").In([]string{"linux", "bsd"}),
		pqarrow.Col("items").Any(pqarrow.Col("sku").Eq("a").And(pqarrow.Col("count").Gt(1))),
	)
	fmt.Println(filter)
	// Output: 'new' in tags and attrs['os'] in ('linux', 'bsd') and any(items, sku = 'a' and count > 1)
}

func ExamplePredicate() {
	hasEvenID := &pqarrow.Predicate{Columns: []string{"id"}, Keep: func(batch arrow.RecordBatch, keep []bool) error {
		for i, id := range batch.Column(0).(*array.Int64).Int64Values() {
			keep[i] = id%2 == 0
		}
		return nil
	}}
	table, err := pqarrow.ReadFile(context.Background(), planets, &pqarrow.ReadOptions{Predicate: hasEvenID})
	if err != nil {
		panic(err)
	}
	defer table.Release()
	fmt.Println(table.NumRows())
	// Output: 4
}
