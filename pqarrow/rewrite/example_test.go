package rewrite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
)

func Example() {
	ctx, inputs := context.Background(), []string{"../../testdata/sample.parquet"}
	output := filepath.Join(os.TempDir(), fmt.Sprint("rewritten-", os.Getpid(), ".parquet"))

	report, err := rewrite.Files(ctx, inputs, output, &rewrite.Options{
		Columns: []string{"id", "planet"},
		Rename:  map[string]string{"planet": "name"},
		Filter:  pqarrow.Col("planet").Ne("Mars"),
	})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(report.Rows, os.Remove(output))
	// Output: 7 <nil>
}
