package rows

import (
	"math"
	"slices"

	"github.com/chevron/chevron/internal/kernels/bitmap"
)

// shortRun is the length below which a run's rows are cheaper listed one by one.
const shortRun = 32

// A Selection is the rows to read, in order: long runs as runs, and scattered
// rows as lists. It is built by appending, and shared once built.
type Selection []step

type step struct {
	base, count int64
	picks       []int32 // counted from base; nil for the count rows that start there
	mask        []byte  // the picks as bits, if they are dense; it may hold others before and after
}

// AppendRanges adds rows that come after all of s.
func (s Selection) AppendRanges(ranges ...Range) Selection {
	for _, r := range ranges {
		if r.To-r.From >= shortRun {
			s = append(s, step{base: r.From, count: r.To - r.From})
			continue
		}
		for row := r.From; row < r.To; row++ {
			s = s.AppendRow(row)
		}
	}
	return s
}

// AppendRow adds a row that comes after all of s.
func (s Selection) AppendRow(row int64) Selection {
	if n := len(s); n == 0 || s[n-1].picks == nil || s[n-1].mask != nil || row-s[n-1].base > math.MaxInt32 {
		s = append(s, step{base: row})
	}
	last := &s[len(s)-1]
	last.picks, last.count = append(last.picks, int32(row-last.base)), last.count+1
	return s
}

// AppendPassing adds those of the cursor's next n rows whose bit in passing is
// set, and moves the cursor past all n. They must come after all of s.
func (s Selection) AppendPassing(c *Cursor, passing []byte, n int) Selection {
	for done := 0; done < n; {
		from := c.steps[0].slice(c.used, min(int64(n-done), c.steps[0].count-c.used))
		length := int(from.count)
		switch count := bitmap.Count(passing, done, length); {
		case count == length:
			s = append(s, from)
		case count > 0:
			picks := bitmap.Positions(make([]int32, 0, count), passing, done, length)
			for i := 0; from.picks != nil && i < count; i++ {
				picks[i] = from.picks[picks[i]]
			}
			var mask []byte
			if from.picks == nil && count > length/shortRun {
				mask = make([]byte, bitmap.Size(length))
				bitmap.Copy(mask, 0, passing, done, length)
			}
			s = append(s, step{from.base, int64(count), slices.Clip(picks), mask})
		}
		c.advance(from.count)
		done += length
	}
	return s
}

func (s step) slice(skip, count int64) step {
	if s.picks == nil {
		return step{base: s.base + skip, count: count}
	}
	return step{s.base, count, s.picks[skip : skip+count : skip+count], s.mask}
}

func (s step) row(i int64) int64 {
	if s.picks == nil {
		return s.base + i
	}
	return s.base + int64(s.picks[i])
}

// Count returns the number of rows.
func (s Selection) Count() (n int64) {
	for _, step := range s {
		n += step.count
	}
	return n
}

// Last returns the last row of a selection that has one.
func (s Selection) Last() int64 {
	last := s[len(s)-1]
	return last.row(last.count - 1)
}

// Slice returns at most count rows, after the first skip.
func (s Selection) Slice(skip, count int64) Selection {
	var part Selection
	for _, step := range s {
		if n := min(step.count-skip, count); n > 0 {
			part = append(part, step.slice(skip, n))
			count -= n
		}
		if skip = max(skip-step.count, 0); count == 0 {
			break
		}
	}
	return part
}

// Before returns how many of the rows come before a row.
func (s Selection) Before(row int64) (n int64) {
	for _, step := range s {
		n += step.before(row)
	}
	return n
}

func (s step) before(row int64) int64 {
	if s.picks == nil || row <= s.base {
		return min(max(row-s.base, 0), s.count)
	}
	if row-s.base > math.MaxInt32 {
		return s.count
	}
	n, _ := slices.BinarySearch(s.picks, int32(row-s.base))
	return int64(n)
}

// A Cursor walks a Selection.
type Cursor struct {
	steps Selection
	used  int64 // of the first step
}

// Cursor returns a cursor at the first row.
func (s Selection) Cursor() Cursor { return Cursor{steps: s} }

// Done reports whether no row is left.
func (c *Cursor) Done() bool { return len(c.steps) == 0 }

// Row returns the next row.
func (c *Cursor) Row() int64 { return c.steps[0].row(c.used) }

func (c *Cursor) advance(n int64) {
	c.used += n
	if c.used == c.steps[0].count {
		c.steps, c.used = c.steps[1:], 0
	}
}

// Take moves past some of the selected rows among the span that start at Row:
// at least one, and no more than most. It returns their count, and their reach
// from the first to the last. If those differ, keep gets one bit for each row of
// the reach.
func (c *Cursor) Take(keep []byte, span, most int) (count, reach int) {
	s := &c.steps[0]
	count = int(min(int64(span), int64(most), s.count-c.used))
	reach = count
	if s.picks != nil {
		picks := s.picks[c.used:][:count]
		count, _ = slices.BinarySearch(picks, int32(min(int64(picks[0])+int64(span), math.MaxInt32)))
		count = max(count, 1)
		reach = int(picks[count-1]-picks[0]) + 1
		switch {
		case reach == count:
		case s.mask != nil:
			bitmap.Copy(keep, 0, s.mask, int(picks[0]), reach)
		default:
			clear(keep[:bitmap.Size(reach)])
			for _, pick := range picks[:count] {
				at := uint32(pick - picks[0])
				keep[at/8] |= 1 << (at % 8)
			}
		}
	}
	c.advance(int64(count))
	return count, reach
}

// SkipTo moves to the first selected row that is not before row.
func (c *Cursor) SkipTo(row int64) {
	for !c.Done() && c.Row() < row {
		c.advance(c.steps[0].before(row) - c.used)
	}
}

// Fill moves past len(dst) rows, and writes first plus the number of each.
func (c *Cursor) Fill(dst []int64, first int64) {
	for i := range dst {
		dst[i] = first + c.Row()
		c.advance(1)
	}
}
