package shred

import (
	"math/bits"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A selection is n rows of an array, in the order of their levels. It takes the
// cheapest of three forms: a range, a range under a mask, or a list.
type selection struct {
	n        int
	from, to int
	mask     []byte // bit maskFrom is that of row from
	maskFrom int
	listed   bool
	list     []int
}

func (s *selection) setRange(from, n int) {
	s.n, s.from, s.to, s.mask, s.listed = n, from, from+n, nil, false
}

// setList returns the list of n rows for the caller to fill.
func (s *selection) setList(n int) []int {
	s.n, s.mask, s.listed = n, nil, true
	return sized(&s.list, n)
}

func (s *selection) isRange() bool { return !s.listed && s.mask == nil }

// shift adds an array's offset, so that rows are places in its buffers.
func (s *selection) shift(offset int) {
	s.from, s.to = s.from+offset, s.to+offset
	if s.listed && offset != 0 {
		for i := range s.list {
			s.list[i] += offset
		}
	}
}

// rows turns the selection into a list, and returns it.
func (s *selection) rows() []int {
	if s.listed {
		return s.list
	}
	mask := s.mask
	rows := s.setList(s.n)
	if mask == nil {
		for i := range rows {
			rows[i] = s.from + i
		}
		return rows
	}
	at := 0
	for row := s.from; row < s.to; row += 64 {
		for word := bitmap.Word(mask, s.maskFrom+row-s.from, min(64, s.to-row)); word != 0; word &= word - 1 {
			rows[at] = row + bits.TrailingZeros64(word)
			at++
		}
	}
	return rows
}

// slots returns the selected slots of a buffer, back to back. They are in
// scratch, unless they lie so already.
func (s *selection) slots(scratch *[]byte, src []byte, width int) []byte {
	if s.isRange() {
		return src[s.from*width : s.to*width]
	}
	// A mask over wide slots may keep few of them, and Compact needs room for all.
	// Of a few slots it is quicker to make a list.
	if !s.listed && width <= 32 && s.n > (s.to-s.from)/16 {
		dst := sized(scratch, (s.to-s.from)*width)
		vector.Compact(dst, src[s.from*width:s.to*width], s.mask, s.maskFrom, width)
		return dst[:s.n*width]
	}
	dst, rows := sized(scratch, s.n*width), s.rows()
	switch width {
	case 1:
		gather[uint8](dst, src, rows)
	case 2:
		gather[uint16](dst, src, rows)
	case 4:
		gather[uint32](dst, src, rows)
	case 8:
		gather[uint64](dst, src, rows)
	default:
		for i, row := range rows {
			copy(dst[i*width:][:width], src[row*width:])
		}
	}
	return dst
}

func gather[T any](dstBytes, srcBytes []byte, rows []int) {
	dst, src := cast.Slice[T](dstBytes)[:len(rows)], cast.Slice[T](srcBytes)
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// bits returns the selected bits of a bitmap in scratch, from bit 0.
func (s *selection) bits(scratch *[]byte, src []byte) []byte {
	dst := sized(scratch, bitmap.Size(s.n))
	switch {
	case s.listed:
		clear(dst)
		for i, row := range s.list {
			dst[i>>3] |= byte(bit(src, row)) << (i & 7)
		}
	case s.mask != nil:
		bitmap.Extract(dst, 0, src, s.from, s.mask, s.maskFrom, s.to-s.from)
	default:
		bitmap.Copy(dst, 0, src, s.from, s.n)
	}
	return dst
}

// keep narrows the selection to the n rows whose bits are set, which start at
// bit from. It holds on to present only if the selection was a range.
func (s *selection) keep(present []byte, from, n int) {
	if s.isRange() {
		s.n, s.mask, s.maskFrom = n, present, from
		return
	}
	rows, at := s.rows(), 0
	for i, row := range rows {
		rows[at] = row
		at += bit(present, from+i)
	}
	s.n, s.list = n, rows[:n]
}

func bit(b []byte, i int) int { return int(b[i>>3]>>(i&7)) & 1 }
