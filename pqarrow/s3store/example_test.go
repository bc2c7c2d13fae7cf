package s3store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/s3store"
)

// The examples that need a bucket are compiled and not run.

func ExampleLocate() {
	ctx := context.Background()
	bucket, name, err := s3store.Locate(ctx, "s3://my-bucket/trips/year=*/*.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	trips, err := dataset.Open(ctx, name, &dataset.Options{Store: bucket})
	if err != nil {
		log.Fatal(err)
	}
	defer trips.Close()
	fmt.Println(trips.Partitions())
}

// A public bucket needs no credentials.
func ExampleNew() {
	client := s3.New(s3.Options{Region: "eu-west-1", Credentials: aws.AnonymousCredentials{}})
	bucket := s3store.New(client, "my-public-bucket", nil)
	fmt.Println(bucket.List(context.Background(), "trips", nil))
}

// Locating makes no request.
func ExampleLocate_key() {
	_, key, err := s3store.Locate(context.Background(), "s3://my-bucket/trips/city=A%2FB/", &s3store.Options{Anonymous: true})
	fmt.Println(key, err)
	// Output: trips/city=A%2FB/ <nil>
}
