package codecs_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/chevron/chevron/codecs"
)

func Example() {
	page := bytes.Repeat([]byte("parquet "), 1000)
	compressed, err := codecs.Zstd.Compress(nil, page, 0)
	if err != nil {
		log.Fatal(err)
	}
	restored, err := codecs.Zstd.Decompress(nil, compressed, len(page))
	fmt.Println(len(compressed) < 100, bytes.Equal(page, restored), err)
	// Output: true true <nil>
}
