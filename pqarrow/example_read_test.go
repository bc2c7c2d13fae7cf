package pqarrow_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
)

const planets = "../testdata/sample.parquet"

func Example() {
	ctx, in := context.Background(), planets
	out := filepath.Join(os.TempDir(), fmt.Sprint("giants-", os.Getpid(), ".parquet"))

	table, err := pqarrow.ReadFile(ctx, in, &pqarrow.ReadOptions{
		Columns:      []string{"planet", "moons"},
		Filter:       pqarrow.Col("radius_km").Gt(10_000),
		Dictionaries: pqarrow.Declared,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer table.Release()

	err = pqarrow.WriteFile(ctx, out, table, &pqarrow.WriteOptions{Codec: codecs.Zstd})

	fmt.Println(table.Column(0).Data().Chunk(0), err, os.Remove(out))
	// Output: ["Jupiter" "Saturn" "Uranus" "Neptune"] <nil> <nil>
}

func ExampleFile_Batches() {
	ctx, path := context.Background(), planets
	err := func() error {
		f, err := pqarrow.Open(ctx, path, nil)
		if err != nil {
			return err
		}
		defer f.Close()
		for batch, err := range f.Batches(ctx, &pqarrow.ReadOptions{Columns: []string{"id"}, BatchRows: 3, Limit: 4}) {
			if err != nil {
				return err
			}
			fmt.Println(batch.Column(0))
		}
		return nil
	}()
	fmt.Println(err)
	// Output:
	// [1 2 3]
	// [4]
	// <nil>
}

func ExampleReadOptions_target() {
	target := arrow.NewSchema([]arrow.Field{{Name: "planet", Type: arrow.BinaryTypes.StringView}}, nil)
	table, err := pqarrow.ReadFile(context.Background(), planets, &pqarrow.ReadOptions{Target: target})
	if err != nil {
		log.Fatal(err)
	}
	defer table.Release()
	fmt.Println(table.Schema().Field(1).Type)
	// Output: string_view
}

func ExampleFile_Layers() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, planets, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	for batch, err := range f.Layers(ctx, "moons", &pqarrow.ReadOptions{Limit: 4, Dictionaries: pqarrow.Declared}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(batch.Layers[0].Offsets, batch.Values)
	}
	// Output: [0 0 0 1 3] ["Moon" "Phobos" "Deimos"]
}

func ExampleBudget() {
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: 4, Memory: 512 << 20})
	if err != nil {
		log.Fatal(err)
	}
	table, err := pqarrow.ReadFile(context.Background(), planets, &pqarrow.ReadOptions{Budget: budget})
	if err != nil {
		log.Fatal(err)
	}
	defer table.Release()
	fmt.Println(table.NumRows(), "rows;", budget.InUse(), "bytes still held")
	// Output: 8 rows; 0 bytes still held
}

func ExampleFile_Take() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, planets, &pqarrow.OpenOptions{Cache: pqarrow.NewCache(256 << 20)})
	if err != nil {
		log.Panic(err)
	}
	defer f.Close()
	table, err := f.Take(ctx, []int64{7, 2, 7}, &pqarrow.ReadOptions{Columns: []string{"planet"}, Dictionaries: pqarrow.Declared})
	if err != nil {
		log.Panic(err)
	}
	defer table.Release()
	fmt.Println(table.Column(0).Data().Chunks())
	// Output: [["Neptune" "Earth" "Neptune"]]
}
