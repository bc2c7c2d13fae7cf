package pqstruct_test

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

const planets = "../../testdata/sample.parquet"

func Example() {
	ctx, in := context.Background(), planets
	out := filepath.Join(os.TempDir(), fmt.Sprint("planets-", os.Getpid(), ".parquet"))

	type Planet struct {
		Name  string   `parquet:"planet"`
		Moons []string `parquet:"moons,list"`
	}
	rows, err := pqstruct.ReadFile[Planet](ctx, in, &pqarrow.ReadOptions{Filter: pqarrow.Col("radius_km").Lt(4000)})
	if err != nil {
		log.Fatal(err)
	}
	err = pqstruct.WriteFile(ctx, out, rows, nil)

	fmt.Println(rows, err, os.Remove(out))
	// Output: [{Mercury []} {Mars [Phobos Deimos]}] <nil> <nil>
}

type Planet struct {
	ID   int    `parquet:"id"`
	Name string `parquet:"planet"`
}

func ExampleRows() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, planets, nil)
	if err != nil {
		log.Panic(err)
	}
	defer f.Close()

	options, err := pqstruct.Project[Planet](ctx, f, &pqarrow.ReadOptions{Limit: 2})
	if err != nil {
		log.Panic(err)
	}
	batches, err := f.NewReader(ctx, options)
	if err != nil {
		log.Panic(err)
	}
	defer batches.Release()
	for planet, err := range pqstruct.Rows[Planet](ctx, batches) {
		fmt.Println(planet, err)
	}
	// Output:
	// {1 Mercury} <nil>
	// {2 Venus} <nil>
}

func ExampleTake() {
	ctx := context.Background()
	f, err := pqarrow.Open(ctx, planets, nil)
	if err != nil {
		log.Panic(err)
	}
	defer f.Close()
	fmt.Println(pqstruct.Take[Planet](ctx, f, []int64{7, 2, 7}, nil))
	// Output: [{8 Neptune} {3 Earth} {8 Neptune}] <nil>
}

func ExampleRegister() {
	pqstruct.Register(func(u *url.URL) (string, error) { return u.String(), nil }, url.Parse)

	type Visit struct {
		Page *url.URL
		At   time.Time `parquet:",timestamp(microsecond)"`
	}
	fmt.Println(pqstruct.SchemaOf[Visit]())
	// Output:
	// schema:
	//   fields: 2
	//     - Page: type=utf8
	//     - At: type=timestamp[us, tz=UTC] <nil>
}
