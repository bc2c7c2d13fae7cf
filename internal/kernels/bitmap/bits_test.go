package bitmap

import (
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

// A trial is a length and three bit offsets to try a function with.
type trial struct {
	*guard.Arena
	n, at, from, maskFrom int
}

// eachTrial gives every length every offset in a byte, in changing pairs.
func eachTrial(t *testing.T, test func(*testing.T, trial)) {
	t.Helper()
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for _, n := range guard.Lengths() {
			for i := range 18 {
				test(t, trial{a, n, i % 9, (i + i/9 + n) % 9, a.IntN(70)})
			}
		}
	})
}

// random returns a bitmap of from+n bits, from empty to full, and its last n bits.
func (c trial) random(from, n int) ([]byte, []bool) {
	b, bits := guard.Random[byte](c.Arena, Size(from+n)), make([]bool, n)
	percent := []int{0, 3, 50, 97, 100}[c.IntN(5)]
	for i := range bits {
		bits[i] = c.IntN(100) < percent
		at := from + i
		b[at/8] &^= 1 << (at % 8)
		if bits[i] {
			b[at/8] |= 1 << (at % 8)
		}
	}
	return b, bits
}

// output returns garbage with just the room for bits at bit at, and what it must become.
func (c trial) output(at int, bits []bool) (dst, want []byte) {
	dst = guard.Random[byte](c.Arena, Size(at+len(bits)))
	want = slices.Clone(dst)
	for i := at; i < 8*len(want) && len(bits) > 0; i++ {
		want[i/8] &^= 1 << (i % 8)
		if i-at < len(bits) && bits[i-at] {
			want[i/8] |= 1 << (i % 8)
		}
	}
	return dst, want
}

func (c trial) call(name string) []any { return []any{name, c.n, c.at, c.from, c.maskFrom} }

func TestBitOrder(t *testing.T) {
	b := []byte{0b1111_0000, 0}
	Set(b, 0, true)
	Set(b, 5, false)
	Set(b, 9, true)
	guard.Same(t, []byte{0b1101_0001, 0b10}, b, "Set")
	guard.Same(t, []bool{true, false, false, true}, []bool{Get(b, 0), Get(b, 1), Get(b, 5), Get(b, 9)}, "Get")
}

func TestFillAndCopy(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		v := c.from%2 == 0
		dst, want := c.output(c.at, slices.Repeat([]bool{v}, 3*c.n))
		Fill(dst, c.at, 3*c.n, v)
		guard.Same(t, want, dst, c.call("Fill"))

		src, bits := c.random(c.from, c.n)
		dst, want = c.output(c.at, bits)
		Copy(dst, c.at, src, c.from, c.n)
		guard.Same(t, want, dst, c.call("Copy"))
	})
}

func TestFindingBits(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		b, bits := c.random(c.from, c.n)
		want := []int32{-1}
		for i, set := range bits {
			if set {
				want = append(want, int32(i))
			}
		}
		dst := append(guard.Garbage[int32](c.Arena, len(want))[:0], -1)
		guard.Same(t, want, Positions(dst, b, c.from, c.n), c.call("Positions"))
		guard.Same(t, []int{len(want) - 1}, []int{Count(b, c.from, c.n)}, c.call("Count"))
		for _, v := range []bool{false, true} {
			next := c.from + slices.Index(append(bits[:c.n:c.n], v), v)
			guard.Same(t, []int{next}, []int{Next(b, c.from, c.from+c.n, v)}, c.call("Next"), v)
		}
	})
}

func TestEqualIgnoresPadding(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		if c.n == 0 {
			return
		}
		a := guard.Random[byte](c.Arena, Size(c.n))
		b, flipped := guard.Copy(c.Arena, a), c.IntN(8*len(a))
		b[flipped/8] ^= 1 << (flipped % 8)
		guard.Same(t, []bool{flipped >= c.n}, []bool{Equal(a, b, c.n)}, c.call("Equal"), flipped)
	})
}

func TestLogic(t *testing.T) {
	tests := map[string]struct {
		whole func(dst, src []byte)
		each  func(a, b byte) byte
	}{
		"And":    {And, func(a, b byte) byte { return a & b }},
		"Or":     {Or, func(a, b byte) byte { return a | b }},
		"AndNot": {AndNot, func(a, b byte) byte { return a &^ b }},
		"Not":    {func(dst, _ []byte) { Not(dst) }, func(a, _ byte) byte { return ^a }},
	}
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		for name, test := range tests {
			for _, n := range guard.Lengths() {
				dst, src, want := guard.Random[byte](a, n), guard.Random[byte](a, n), make([]byte, n)
				for i := range want {
					want[i] = test.each(dst[i], src[i])
				}
				test.whole(dst, src)
				guard.Same(t, want, dst, name, n)
			}
		}
	})
}

func TestExtractAndDeposit(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		src, bits := c.random(c.from, c.n)
		mask, chosen := c.random(c.maskFrom, c.n)
		var dense []bool
		for i := range bits {
			if chosen[i] {
				dense = append(dense, bits[i])
			}
			bits[i] = bits[i] && chosen[i]
		}
		dst, want := c.output(c.at, dense)
		count := Extract(dst, c.at, src, c.from, mask, c.maskFrom, c.n)
		guard.Same(t, want, dst, c.call("Extract"))
		guard.Same(t, []int{len(dense)}, []int{count}, c.call("Extract"))

		_, packed := c.output(0, dense)
		dst, want = c.output(c.at, bits)
		Deposit(dst, c.at, guard.Copy(c.Arena, packed), mask, c.maskFrom, c.n)
		guard.Same(t, want, dst, c.call("Deposit"))
	})
}

func TestRanks(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		starts, isStart := c.random(0, c.n)
		items, isItem := c.random(0, c.n)
		base := c.Int32N(1 << 30)
		var want []int32
		for i, rank := 0, base; i < c.n; i++ {
			if isStart[i] {
				want = append(want, rank)
			}
			if isItem[i] {
				rank++
			}
		}
		dst := guard.Garbage[int32](c.Arena, len(want)+c.at)
		guard.Same(t, want, dst[:Ranks(dst, starts, items, c.n, base)], c.call("Ranks"))
	})
}

func TestLevels(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		b, bits := c.random(c.from, c.n)
		base := uint8(c.IntN(255))
		got, want := guard.Garbage[uint8](c.Arena, c.n), slices.Repeat([]uint8{base}, c.n)
		for i, set := range bits {
			if set {
				want[i]++
			}
		}
		Levels(got, b, c.from, base)
		guard.Same(t, want, got, c.call("Levels"))
	})
}

func TestAtLeast(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		levels, least := guard.Random[uint8](c.Arena, c.n), uint8(c.Uint32())
		bits := make([]bool, c.n)
		for i, level := range levels {
			bits[i] = level >= least
		}
		dst, want := c.output(0, bits)
		AtLeast(dst, levels, least)
		guard.Same(t, want, dst, c.call("AtLeast"), least)
	})
}

func TestLookup(t *testing.T) {
	table := []uint8{0, 1, 0, 128, 255, 0}
	eachTrial(t, func(t *testing.T, c trial) {
		indices, bits := guard.Garbage[uint32](c.Arena, c.n), make([]bool, c.n)
		for i := range indices {
			indices[i] = c.Uint32N(uint32(len(table)))
			bits[i] = table[indices[i]] != 0
		}
		dst, want := c.output(c.at, bits)
		Lookup(dst, c.at, table, indices)
		guard.Same(t, want, dst, c.call("Lookup"))
	})
}
