package encode

import (
	"math/bits"
	"math/rand/v2"
)

// slots is an open-addressing index over a dictionary's keys. A slot holds an
// entry's number, and 0 if it is empty. So an empty slot points at entry 0,
// which is in no slot, and a lookup that hits at once makes one comparison.
//
// Entries are numbered as they first appear, so hashes never show in a file.
type slots struct {
	entries    []uint32
	multiplier uint64
	shift      uint
}

const (
	firstSlots = 1024
	// goldenRatio spreads small integers with no collision at all.
	goldenRatio = 0x9e3779b97f4a7c15
	// sparseSlots is the size up to which a table is at most a quarter full. Past it,
	// cache misses cost more than collisions, and it is at most half full.
	sparseSlots = 1 << 14
	// longProbe is more steps than chance explains at a load of a quarter.
	longProbe = 24
)

func (s *slots) start() {
	s.multiplier = goldenRatio
	s.resize(firstSlots)
}

func (s *slots) resize(n int) {
	s.entries, _ = extend(s.entries[:0], n)
	s.shift = uint(64 - bits.TrailingZeros(uint(n)))
	clear(s.entries)
}

// home returns the first slot to try for a word.
func (s *slots) home(word uint64) int { return home(word, s.multiplier, s.shift) }

func home(word, multiplier uint64, shift uint) int {
	return int((word ^ word>>32) * multiplier >> (shift & 63))
}

func (s *slots) after(slot int) int { return (slot + 1) & (len(s.entries) - 1) }

// place puts an entry that is in no slot into one.
func (s *slots) place(entry int, word uint64) {
	slot := s.home(word)
	for s.entries[slot] != 0 {
		slot = s.after(slot)
	}
	s.entries[slot] = uint32(entry)
}

// renew reports whether the slots were emptied, to be placed again: because
// they are too full, or because the keys defeat the multiplier.
func (s *slots) renew(entries, probes int) bool {
	switch n := len(s.entries); {
	case entries*4 > n && n < sparseSlots:
		s.resize(4 * n)
	case entries*2 > n:
		s.resize(2 * n)
	case probes > longProbe && (entries*4 <= n || probes > 4*longProbe):
		s.multiplier = rand.Uint64() | 1
		s.resize(n)
	default:
		return false
	}
	return true
}
