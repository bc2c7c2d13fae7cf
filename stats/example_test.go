package stats_test

import (
	"fmt"

	"github.com/chevron/chevron/stats"
)

func ExampleBloom() {
	bloom := stats.NewBloom(100, 0.001)
	bloom.Insert(stats.Hash([]byte("Oslo")), stats.Hash([]byte("Lima")))
	fmt.Println(bloom.MayContain(stats.Hash([]byte("Oslo"))), bloom.MayContain(stats.Hash([]byte("Pune"))))
	// Output: true false
}
