package thriftlite_test

import (
	"fmt"

	"github.com/chevron/chevron/thriftlite"
)

func Example() {
	var w thriftlite.Writer
	written := w.Struct()
	written.I32(1, 7)
	written.Text(2, "moons")
	written.End()

	var r thriftlite.Reader
	r.Reset(w.Bytes())
	for fields := r.Struct(); fields.Next(); {
		if fields.ID() == 2 { // A field that is not read is skipped.
			fmt.Println(fields.Text())
		}
	}
	fmt.Printf("% x, %v\n", w.Bytes(), r.Err())
	// Output:
	// moons
	// 15 0e 18 05 6d 6f 6f 6e 73 00, <nil>
}
