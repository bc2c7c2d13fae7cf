//go:build !purego

package uncleared

import (
	"bytes"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// If this fails, a new Go has changed strings.Builder. Reads are then right but slower,
// until fromBuilder is fitted to it.
func TestABuilderIsOnlyItsSlice(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[strings.Builder]().Fields() {
		fields = append(fields, field.Name+" "+field.Type.String())
	}
	if got, want := strings.Join(fields, "; "), "addr *strings.Builder; buf []uint8"; got != want {
		t.Errorf("a Builder has the fields %s, want %s", got, want)
	}
}

func TestUnclearedBuffersAreTheCallersAlone(t *testing.T) {
	var buffers [][]byte
	for i := range 64 {
		size := pageAligned + 1 + i*5000
		buffer := fromBuilder(size)
		if len(buffer) != size || cap(buffer) != size || reflect.ValueOf(buffer).Pointer()%alignment != 0 {
			t.Fatalf("asked for %d bytes, got %d of %d at %p", size, len(buffer), cap(buffer), buffer)
		}
		copy(buffer, bytes.Repeat([]byte{byte(i)}, size))
		buffers = append(buffers, buffer)
		if i%8 == 0 {
			runtime.GC()
		}
	}
	for i, buffer := range buffers {
		if bytes.Count(buffer, []byte{byte(i)}) != len(buffer) {
			t.Errorf("buffer %d was overwritten", i)
		}
	}
}
