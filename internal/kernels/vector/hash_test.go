package vector

import (
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

// slotsOf places all keys but the first in 64 slots, so that many share their first one.
func slotsOf(a *guard.Arena, keys int, word func(key int, multiplier uint64) uint64) *Slots {
	s := &Slots{Entries: guard.Copy(a, make([]uint32, 64)), Multiplier: a.Uint64() | 1, Shift: 58}
	for key := 1; key < keys; key++ {
		slot := s.Home(word(key, s.Multiplier))
		for s.Entries[slot] != 0 {
			slot = (slot + 1) % len(s.Entries)
		}
		s.Entries[slot] = uint32(key)
	}
	return s
}

// checkFinding goes through values that have the wanted numbers, or -1 where none may be found.
func checkFinding(t *testing.T, a *guard.Arena, want []int, find func(dst []uint32, from int) int) (found int) {
	t.Helper()
	dst := guard.Garbage[uint32](a, len(want))
	for from := 0; from < len(want); from++ {
		for end := from + find(dst[from:], from); from < end; from, found = from+1, found+1 {
			if int(dst[from]) != want[from] {
				t.Fatalf("value %d has the number %d, want %d", from, dst[from], want[from])
			}
		}
		if useAVX2 && from < len(want) && want[from] >= 0 {
			t.Fatalf("value %d was not found", from)
		}
	}
	return found
}

func testFindWords[K uint32 | uint64](t *testing.T, a *guard.Arena) {
	const keyCount = 40
	found := 0
	for _, n := range guard.Lengths() {
		all := guard.Random[K](a, keyCount+4)
		s := slotsOf(a, keyCount, func(key int, _ uint64) uint64 { return uint64(all[key]) })
		keys, values, want := guard.Copy(a, all[:keyCount]), guard.Garbage[K](a, n), make([]int, n)
		for i := range values {
			want[i] = a.IntN(len(all))
			if values[i] = all[want[i]]; want[i] >= keyCount {
				want[i] = -1
			}
		}
		found += checkFinding(t, a, want, func(dst []uint32, from int) int { return FindWords(dst, values[from:], keys, s) })
	}
	if found == 0 {
		t.Error("no value was found")
	}
}

func TestFindWords(t *testing.T) {
	guard.Run(t, &useAVX2, testFindWords[uint32])
	guard.Run(t, &useAVX2, testFindWords[uint64])
}

func TestFindBytes(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		found := 0
		for _, n := range guard.Lengths() {
			src, numbers, keys := guard.Garbage[byte](a, 40), map[string]int{}, []BytesKey(nil)
			for i := range src {
				src[i] = byte(a.IntN(2)) // so that values differ only in their lengths, or in one byte
			}
			spans, want := guard.Garbage[Span](a, n), make([]int, n)
			for i := range spans {
				size := a.IntN(LongBytes + 2)
				start := a.IntN(len(src) - size + 1)
				value, fits := string(src[start:][:size]), size < LongBytes && start+LongBytes <= len(src)
				if _, known := numbers[value]; !known && fits && len(keys) < 50 {
					numbers[value], keys = len(keys), append(keys, ShortKey((*[LongBytes]byte)(src[start:]), size))
				}
				spans[i], want[i] = Span{Start: uint32(start), Len: uint32(size)}, -1
				if number, known := numbers[value]; known && fits {
					want[i] = number
				}
			}
			if len(keys) > 0 {
				s, keys := slotsOf(a, len(keys), func(key int, multiplier uint64) uint64 { return keys[key].Word(multiplier) }), guard.Copy(a, keys)
				found += checkFinding(t, a, want, func(dst []uint32, from int) int { return FindBytes(dst, src, spans[from:], keys, s) })
			}
		}
		if found == 0 {
			t.Error("no value was found")
		}
	})
}
