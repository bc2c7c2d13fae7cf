package encode

import (
	"math/bits"
	"math/rand/v2"

	"github.com/chevron/chevron/internal/kernels/vector"
)

// slots index a dictionary's keys. Entries are numbered as they first appear, so hashes
// never show in a file.
type slots struct{ vector.Slots }

const (
	firstSlots = 1024
	// goldenRatio spreads small integers with no collision at all.
	goldenRatio = 0x9e3779b97f4a7c15
	// sparseSlots is the size up to which a table is at most an eighth full. Past it,
	// cache misses cost more than collisions, and it is at most half full.
	sparseSlots = 1 << 14
	// longProbe is more steps than chance explains at a load of a quarter.
	longProbe = 24
)

func (s *slots) start() {
	s.Multiplier = goldenRatio
	s.resize(firstSlots)
}

func (s *slots) resize(n int) {
	s.Entries, _ = extend(s.Entries[:0], n)
	s.Shift = uint(64 - bits.TrailingZeros(uint(n)))
	clear(s.Entries)
}

func (s *slots) after(slot int) int { return (slot + 1) & (len(s.Entries) - 1) }

// place puts an entry that is in no slot into one.
func (s *slots) place(entry int, word uint64) {
	slot := s.Home(word)
	for s.Entries[slot] != 0 {
		slot = s.after(slot)
	}
	s.Entries[slot] = uint32(entry)
}

// renew reports whether the slots were emptied, to be placed again: because
// they are too full, or because the keys defeat the multiplier.
func (s *slots) renew(entries, probes int) bool {
	switch n := len(s.Entries); {
	case entries*8 > n && n < sparseSlots:
		s.resize(4 * n)
	case entries*2 > n:
		s.resize(2 * n)
	case probes > longProbe && (entries*4 <= n || probes > 4*longProbe):
		s.Multiplier = rand.Uint64() | 1
		s.resize(n)
	default:
		return false
	}
	return true
}
