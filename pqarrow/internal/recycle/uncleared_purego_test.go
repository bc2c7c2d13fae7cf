//go:build purego

package recycle

import (
	"bytes"
	"runtime"
	"testing"
)

func TestPureGoZeroesEveryBuffer(t *testing.T) {
	ones := bytes.Repeat([]byte{1}, 1<<20)
	for range 20 {
		buffer := Heap{}.Allocate(len(ones))
		if bytes.Count(buffer, []byte{0}) != len(ones) {
			t.Fatal("a buffer holds what an earlier one did")
		}
		copy(buffer, ones)
		runtime.GC()
	}
}
