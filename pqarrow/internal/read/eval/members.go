package eval

import (
	"math/bits"

	"github.com/chevron/chevron/internal/kernels/bitmap"
)

// A sieve tests values against many short ranges, as a long "in" gives, with one look
// at a table of bits. Where the ranges lie close together the table has a bit for each
// value. Otherwise values are hashed, and the few that find a bit set are searched for.
type sieve struct {
	table   []uint64
	lowest  uint64 // which has bit 0, if values are not hashed
	shift   int    // of a hash; 0 if values are not hashed
	ranges  []bitRange
	negated bool // the ranges are the values that fail
}

const (
	mostSieveBits   = 1 << 24
	bitsPerValue    = 64
	goldenRatio     = 0x9e3779b97f4a7c15
	mostHashedRange = 16
)

// newSieve returns nil unless the ranges, or the gaps between them up to top, suit one.
func newSieve(ranges []bitRange, top uint64) *sieve {
	if s := sieveOf(ranges); s != nil {
		return s
	}
	s := sieveOf(gaps(ranges, top))
	if s != nil {
		s.negated = true
	}
	return s
}

func gaps(ranges []bitRange, top uint64) (between []bitRange) {
	var next uint64
	for _, r := range ranges {
		if r.lo > next {
			between = append(between, bitRange{next, r.lo - 1})
		}
		next = r.hi + 1
	}
	if ranges[len(ranges)-1].hi < top {
		between = append(between, bitRange{next, top})
	}
	return between
}

func sieveOf(ranges []bitRange) *sieve {
	s := &sieve{lowest: ranges[0].lo, ranges: ranges}
	size := ranges[len(ranges)-1].hi - s.lowest
	if size >= min(mostSieveBits, uint64(len(ranges))<<12) {
		var values uint64
		for _, r := range ranges {
			if values += min(r.hi-r.lo, mostSieveBits) + 1; values > mostHashedRange*uint64(len(ranges)) {
				return nil
			}
		}
		s.shift = bits.LeadingZeros64(min(values*bitsPerValue, mostSieveBits) - 1)
		size = ^uint64(0) >> s.shift
	}
	s.table = make([]uint64, size/64+2) // the last word stays empty
	for _, r := range ranges {
		for i := range r.hi - r.lo + 1 {
			bit := r.lo + i - s.lowest
			if s.shift > 0 {
				bit = (r.lo + i) * goldenRatio >> s.shift
			}
			s.table[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

func markSieved[T uint32 | uint64](dst []byte, values []T, s *sieve) {
	table, lowest, shift, last := s.table, s.lowest, s.shift&63, uint64(len(s.table)-1)
	if shift == 0 {
		mark(dst, len(values), func(i int) bool {
			bit := uint64(values[i]) - lowest
			return table[min(bit/64, last)]>>(bit%64)&1 == 1
		})
	} else {
		mark(dst, len(values), func(i int) bool {
			bit := uint64(values[i]) * goldenRatio >> shift
			return table[bit/64]>>(bit%64)&1 == 1 && inRanges(s.ranges, uint64(values[i]))
		})
	}
	if s.negated {
		bitmap.Not(dst)
	}
}
