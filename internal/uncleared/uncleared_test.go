package uncleared

import (
	"reflect"
	"testing"
)

func TestEverySizeIsAligned(t *testing.T) {
	for size := 0; size < 3*pageAligned; size += 1 + size/40 {
		for range 4 {
			if b := Bytes(size); len(b) != size || reflect.ValueOf(b).Pointer()%alignment != 0 {
				t.Fatalf("asked for %d bytes, got %d at %p", size, len(b), b)
			}
		}
	}
}

func TestGrowKeepsTheBytes(t *testing.T) {
	for _, n := range []int{0, 1, 100, 1 << 20, 5 << 20} {
		if b := Grow([]byte("kept"), n); string(b) != "kept" || cap(b)-len(b) < n {
			t.Errorf("room for %d more: got %q with %d", n, b, cap(b)-len(b))
		}
	}
}
