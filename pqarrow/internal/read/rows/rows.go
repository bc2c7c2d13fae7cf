// Package rows holds sets of row numbers as sorted ranges. It imports nothing
// of Chevron's. No function changes its arguments.
package rows

import (
	"cmp"
	"slices"
)

// A Range is the rows from From up to, but not including, To.
type Range struct{ From, To int64 }

// Ranges are sorted and not empty, and no two of them touch.
type Ranges []Range

// All returns the first n rows.
func All(n int64) Ranges { return Ranges(nil).Append(Range{0, n}) }

// Normalize returns the rows that are in any of the ranges.
func Normalize(ranges []Range) Ranges {
	sorted := slices.Clone(ranges)
	slices.SortFunc(sorted, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	var result Ranges
	for _, r := range sorted {
		result = result.Append(r)
	}
	return result
}

// Append adds a range that starts no earlier than the last one. Like the
// built-in, it may write to the receiver's memory.
func (s Ranges) Append(r Range) Ranges {
	if r.From >= r.To {
		return s
	}
	if last := len(s) - 1; last >= 0 && r.From <= s[last].To {
		s[last].To = max(s[last].To, r.To)
		return s
	}
	return append(s, r)
}

// Count returns the number of rows.
func (s Ranges) Count() int64 {
	var n int64
	for _, r := range s {
		n += r.To - r.From
	}
	return n
}

// Intersect returns the rows that are in both.
func (s Ranges) Intersect(other Ranges) Ranges {
	var result Ranges
	for len(s) > 0 && len(other) > 0 {
		result = result.Append(Range{max(s[0].From, other[0].From), min(s[0].To, other[0].To)})
		if s[0].To > other[0].To {
			s, other = other, s
		}
		s = s[1:]
	}
	return result
}

// Union returns the rows that are in either.
func (s Ranges) Union(other Ranges) Ranges {
	var result Ranges
	for len(s) > 0 || len(other) > 0 {
		if len(s) == 0 || len(other) > 0 && other[0].From < s[0].From {
			s, other = other, s
		}
		result, s = result.Append(s[0]), s[1:]
	}
	return result
}

// Subtract returns the rows that are not in other.
func (s Ranges) Subtract(other Ranges) Ranges {
	var result Ranges
	for _, r := range s {
		for len(other) > 0 && other[0].From < r.To {
			result = result.Append(Range{r.From, other[0].From})
			r.From = max(r.From, other[0].To)
			if other[0].To > r.To {
				break
			}
			other = other[1:]
		}
		result = result.Append(r)
	}
	return result
}
