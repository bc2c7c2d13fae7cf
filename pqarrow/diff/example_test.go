package diff_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/diff"
)

func Example() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, "../../testdata/sample.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	a, err := f.NewReader(ctx, &pqarrow.ReadOptions{Columns: []string{"planet", "id"}, Limit: 3})
	if err != nil {
		log.Fatal(err)
	}
	defer a.Release()
	b, err := f.NewReader(ctx, &pqarrow.ReadOptions{Columns: []string{"planet"}, Rows: []pqarrow.RowRange{{From: 0, To: 2}, {From: 3, To: 4}}})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Release()

	for _, field := range diff.Schemas(a.Schema(), b.Schema()) {
		fmt.Println(field.Name, field.Kind == diff.OnlyInA)
	}
	for row, err := range diff.Rows(ctx, a, b) {
		if err != nil {
			log.Fatal(err)
		}
		for _, cell := range row.Cells {
			fmt.Println(row.Index, cell.A.Field.Name, cell.A.Array.ValueStr(cell.A.Index), cell.B.Array.ValueStr(cell.B.Index))
		}
	}
	// Output:
	// id true
	// 2 planet Earth Mars
}
