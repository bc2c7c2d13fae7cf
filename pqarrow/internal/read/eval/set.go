package eval

import (
	"slices"
	"strings"
)

// A Set of keys is the sorted list of the keys at which membership changes.
//
//	x >= 3 and x < 7    [3, 7]
//	x = 3 or x > 7      [3, 4, 8]
//	x != 3              [least, 3, 4]
//
// So a key is a member if an odd number of these cuts are at or below it.
type Set []string

// A Cut is a place between keys: just below Key, or above all of them.
type Cut struct {
	Key string
	End bool
}

// End is the cut above all keys.
var End = Cut{End: true}

// span returns the keys between two cuts.
func span(from, to Cut) Set {
	switch {
	case from.End || !to.End && from.Key >= to.Key:
		return nil
	case to.End:
		return Set{from.Key}
	}
	return Set{from.Key, to.Key}
}

// rank counts the cuts at or below key.
func (s Set) rank(key []byte) int {
	lo, hi := 0, len(s)
	for lo < hi {
		if mid := (lo + hi) / 2; s[mid] <= string(key) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// Contains reports whether a key is a member.
func (s Set) Contains(key []byte) bool { return s.rank(key)%2 == 1 }

// Meets reports whether the keys from lo to hi include members, and others.
func (s Set) Meets(lo []byte, hi Cut) (members, others bool) {
	first, last := s.rank(lo), len(s)
	if !hi.End {
		last = s.rank([]byte(hi.Key))
	}
	return first != last || first%2 == 1, first != last || first%2 == 0
}

// Complement needs the least key that there is.
func (s Set) Complement(least string) Set {
	if len(s) > 0 && s[0] == least {
		return s[1:]
	}
	return append(Set{least}, s...)
}

// overlap returns the keys that are in at least the given number of the sets:
// one for their union, and all for their intersection.
func overlap(sets []Set, least int) Set {
	type step struct {
		key    string
		change int
	}
	var steps []step
	for _, s := range sets {
		for i, key := range s {
			steps = append(steps, step{key, 1 - i%2*2})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return strings.Compare(a.key, b.key) })
	var result Set
	depth := 0
	for i, s := range steps {
		depth += s.change
		lastOfKey := i+1 == len(steps) || steps[i+1].key != s.key
		if lastOfKey && (depth >= least) != (len(result)%2 == 1) {
			result = append(result, s.key)
		}
	}
	return result
}

// Points lists the members, if no run of them is longer than a few keys.
func (s Set) Points(next func(string) Cut) ([]string, bool) {
	const longestRun = 8
	var keys []string
	for i := 0; i < len(s); i += 2 {
		stop := End
		if i+1 < len(s) {
			stop = Cut{Key: s[i+1]}
		}
		for at, n := (Cut{Key: s[i]}), 0; at != stop; at, n = next(at.Key), n+1 {
			if n == longestRun {
				return nil, false
			}
			keys = append(keys, at.Key)
		}
	}
	return keys, true
}
