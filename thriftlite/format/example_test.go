package format_test

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"

	"github.com/chevron/chevron/thriftlite/format"
)

func ExampleDecode() {
	file, err := os.ReadFile("../../testdata/sample.parquet")
	if err != nil {
		log.Fatal(err)
	}
	// A file ends with its footer, the footer's length, and "PAR1".
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))

	var footer format.FileMetaData
	if _, err := format.Decode(file[start:end], &footer); err != nil {
		log.Fatal(err)
	}
	fmt.Println(footer.NumRows, "rows")
	// Output: 8 rows
}
