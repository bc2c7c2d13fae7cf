package encoding_test

import (
	"fmt"

	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/thriftlite/format"
)

func ExampleLevelDecoder() {
	const maxLevel = 2
	encoded := encoding.AppendLevels(nil, []uint8{2, 2, 0, 1, 2}, maxLevel)

	var decoder encoding.LevelDecoder
	decoder.Reset(encoded, format.RLE, maxLevel)
	levels := make([]uint8, 5)
	err := decoder.Decode(levels)
	fmt.Printf("%d %v\n", levels, err)
	// Output: [2 2 0 1 2] <nil>
}
