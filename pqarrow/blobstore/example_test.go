package blobstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"gocloud.dev/blob/memblob"

	"github.com/chevron/chevron/pqarrow/blobstore"
	"github.com/chevron/chevron/pqarrow/dataset"
)

func ExampleLocate() {
	ctx := context.Background()
	bucket, name, err := blobstore.Locate(ctx, "gs://my-bucket/trips/", nil)
	if err != nil {
		log.Fatal(err)
	}
	trips, err := dataset.Open(ctx, name, &dataset.Options{Store: bucket})
	if err != nil {
		log.Fatal(err)
	}
	defer trips.Close()
	fmt.Println(trips.Files())
}

func ExampleNew() {
	ctx, blobs := context.Background(), memblob.OpenBucket(nil)
	defer blobs.Close()
	data, err := os.ReadFile("../../testdata/sample.parquet")
	if err == nil {
		err = blobs.WriteAll(ctx, "planets/a.parquet", data, nil)
	}
	if err != nil {
		log.Panic(err)
	}

	planets, err := dataset.Open(ctx, "planets", &dataset.Options{Store: blobstore.New(blobs, nil)})
	if err != nil {
		log.Panic(err)
	}
	defer planets.Close()
	fmt.Println(planets.NumRows(ctx))
	// Output: 8 <nil>
}
