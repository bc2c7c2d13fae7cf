package pqarrow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/chevron/chevron/pqarrow"
)

// A writer that is never closed leaves a file without a footer. Its journal brings back
// the rows that were flushed.
func ExampleRecover() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "recover")
	if err != nil {
		log.Fatal(err)
	}
	path, out := filepath.Join(folder, "events.parquet"), filepath.Join(folder, "rescued.parquet")

	err = func() error {
		table, err := pqarrow.ReadFile(ctx, "../testdata/sample.parquet", nil)
		if err != nil {
			return err
		}
		defer table.Release()

		file, err := os.Create(path)
		if err != nil {
			return err
		}
		defer file.Close()
		w, err := pqarrow.NewWriter(ctx, file, table.Schema(), &pqarrow.WriteOptions{Journal: true})
		if err != nil {
			return err
		}
		defer w.Abort()
		if err := w.WriteTable(table); err != nil {
			return err
		}
		return w.Flush() // the rows so far now survive a crash
	}()
	if err == nil {
		err = func() error {
			found, err := pqarrow.Recover(ctx, path, out, nil)
			if err != nil {
				return err
			}
			fmt.Println(found.Rows, "rows")
			return found.Damage
		}()
	}
	if err := errors.Join(err, os.RemoveAll(folder)); err != nil {
		log.Fatal(err)
	}
	// Output: 8 rows
}
