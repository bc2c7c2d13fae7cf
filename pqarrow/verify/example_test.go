package verify_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
)

func ExampleFile() {
	ctx := context.Background()
	data, err := os.ReadFile("../../testdata/sample.parquet")
	if err != nil {
		log.Fatal(err)
	}
	data[100] ^= 0xff
	src := bytes.NewReader(data)
	f, err := pqarrow.NewFile(ctx, src, src.Size(), nil)
	if err != nil {
		log.Fatal(err)
	}
	sound := true
	if err := verify.File(ctx, f, src, func(error) { sound = false }); err != nil {
		log.Fatal(err)
	}
	fmt.Println("sound:", sound)
	// Output: sound: false
}
