// Package guard gives tests memory that touches a protected page, so that an
// access outside a slice faults even in assembly. It imports only cast, cmp and unix.
//
// Start at [Run].
package guard

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// An Arena hands out a few areas in turn, so only the last eight slices from it
// are valid. Each area lies between two protected pages, where the system has them.
type Arena struct {
	*rand.Rand // seeded alike in every arena

	areas   [8][]byte
	next    int
	atStart bool
}

const areaBytes = 1 << 18

var garbage = bytes.Repeat([]byte{0xa5}, areaBytes)

// Run calls test with slices that end at a protected page, and with slices that
// start at one. If *assembly is true, it does so again with it turned off.
func Run(t *testing.T, assembly *bool, test func(*testing.T, *Arena)) {
	t.Helper()
	run := func(name string) {
		t.Run(name+" at the end", func(t *testing.T) { test(t, newArena(t, false)) })
		t.Run(name+" at the start", func(t *testing.T) { test(t, newArena(t, true)) })
	}
	if *assembly {
		run("assembly")
		*assembly = false
		defer func() { *assembly = true }()
	}
	run("Go")
}

func newArena(t *testing.T, atStart bool) *Arena {
	t.Helper()
	a := &Arena{Rand: rand.New(rand.NewPCG(1, 2)), atStart: atStart}
	for i := range a.areas {
		a.areas[i] = allocate(t, areaBytes)
	}
	return a
}

// Garbage returns n values, none of whose bytes is zero.
func Garbage[T any](a *Arena, n int) []T {
	area, size := a.areas[a.next%len(a.areas)], n*cast.Size[T]()
	a.next++
	if a.atStart {
		area = area[:size]
	} else {
		area = area[len(area)-size:]
	}
	copy(area, garbage)
	return cast.Slice[T](area)
}

// Copy returns a copy of values.
func Copy[T any](a *Arena, values []T) []T {
	placed := Garbage[T](a, len(values))
	copy(placed, values)
	return placed
}

// Random returns n values made of random bytes.
func Random[T any](a *Arena, n int) []T {
	values := Garbage[T](a, n)
	var word [8]byte
	for b := cast.Bytes(values); len(b) > 0; b = b[copy(b, word[:]):] {
		binary.LittleEndian.PutUint64(word[:], a.Uint64())
	}
	return values
}

// Lengths are the numbers of values to try a kernel with: every one around its
// first steps, and a few longer ones.
func Lengths() []int {
	var lengths []int
	for n := range 140 {
		lengths = append(lengths, n)
	}
	return append(lengths, 191, 192, 255, 256, 257, 383, 511, 512, 513, 1031)
}

// Same ends the test unless the slices are equal. call says what gave got.
func Same[T comparable](t *testing.T, want, got []T, call ...any) {
	// cmp is too slow to ask first.
	if !slices.Equal(want, got) {
		t.Helper()
		t.Fatalf("%v (-want +got):\n%s", call, cmp.Diff(want, got))
	}
}

// Benchmark times work, which handles n values, with assembly if there is any and without.
func Benchmark(b *testing.B, assembly *bool, name string, n int, work func()) {
	b.Helper()
	run := func(b *testing.B) {
		for range b.N {
			work()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/value")
	}
	if *assembly {
		b.Run(name+"/assembly", run)
		*assembly = false
		defer func() { *assembly = true }()
	}
	b.Run(name+"/Go", run)
}
