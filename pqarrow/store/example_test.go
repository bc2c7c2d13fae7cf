package store_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/chevron/chevron/pqarrow/store"
)

func ExampleFS() {
	files := store.FS(fstest.MapFS{"trips/year=2024/a.parquet": {Data: []byte("PAR1")}, "notes.txt": {}})
	entries, err := files.List(context.Background(), "trips", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(entries)
	// Output: [{trips/year=2024/a.parquet 4}]
}
