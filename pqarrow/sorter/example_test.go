package sorter_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

func Example() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, "../../testdata/sample.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	var out bytes.Buffer
	if err := writeSorted(ctx, f, &out); err != nil {
		log.Fatal(err)
	}

	written, err := pqarrow.NewFile(ctx, bytes.NewReader(out.Bytes()), int64(out.Len()), nil)
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range written.Batches(ctx, &pqarrow.ReadOptions{Columns: []string{"planet"}, Dictionaries: pqarrow.Declared}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batch.Column(0))
	}
	// Output:
	// ["Saturn" "Jupiter" "Uranus" "Neptune" "Venus" "Mercury" "Mars" "Earth"]
}

func writeSorted(ctx context.Context, f *pqarrow.File, out io.Writer) error {
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: 256 << 20})
	if err != nil {
		return err
	}
	keys := []pqarrow.SortKey{{Column: "kind"}, {Column: "planet", Descending: true}}
	sorted, err := sorter.Read(ctx, f, &pqarrow.ReadOptions{Budget: budget}, keys, &sorter.Options{Budget: budget})
	if err != nil {
		return err
	}
	defer sorted.Release()

	options := &pqarrow.WriteOptions{Budget: budget}
	options.SortedBy = sorted.SortedBy(options)
	w, err := pqarrow.NewWriter(ctx, out, sorted.Schema(), options)
	if err != nil {
		return err
	}
	defer w.Abort()
	for err == nil && sorted.Next() {
		err = w.Write(sorted.RecordBatch())
	}
	if err := errors.Join(err, sorted.Err()); err != nil {
		return err
	}
	return w.Close()
}
