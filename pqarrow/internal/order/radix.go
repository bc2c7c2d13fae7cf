package order

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

// The sort is a stable radix sort, most significant bits first. Each item carries one word
// of its row's keys. Items are spread into buckets by the top bits in which their words
// differ, and those that tie on the whole word go on to the next:
//
//	load ─→ spread ─→ spread … ─→ insertion sort ─→ ties ─→ load …
//
// So a later key, or the rest of a long string, is only looked at where it decides.
type item struct {
	word uint64
	row  int
}

// SortBytes is the memory that sorting takes for each row.
const SortBytes = 2*16 + 4

const (
	radixBits = 11
	fewItems  = 24 // are sorted by insertion
	// forkItems is the least work that is worth handing to another thread.
	forkItems = 1 << 15
	// wordBytes of a string fit a word. Its last byte says how many there are, or moreBytes.
	wordBytes, moreBytes = 7, 8
)

// A Runner calls work, which may call fork with more work, and returns when all is done.
type Runner func(work func(fork func(func())))

// Sort returns the rows in order. Equal ones keep theirs. Without a runner, all the work is
// done on the caller's goroutine.
func (r *Rows) Sort(run Runner) []int32 {
	memory := recycle.Scratch.Allocate(2 * r.n * cast.Size[item]())
	defer recycle.Scratch.Free(memory)
	both := cast.Slice[item](memory)
	s := &sorting{digits: r.digits, items: both[:r.n], spare: both[r.n:], fork: func(work func()) { work() }}
	for row := range s.items {
		s.items[row].row = row
	}
	if run == nil {
		s.sortFrom(0, r.n, place{})
	} else {
		run(func(fork func(func())) {
			s.fork = fork
			s.sortFrom(0, r.n, place{})
		})
	}
	rows := make([]int32, r.n)
	for i, it := range s.items {
		rows[i] = int32(it.row)
	}
	return rows
}

type sorting struct {
	digits       []digit
	items, spare []item
	fork         func(func())
}

// A place is a digit, and how many of its bytes have been used.
type place struct{ digit, offset int }

// sortFrom sorts a range of items that are equal up to a place.
func (s *sorting) sortFrom(from, to int, at place) {
	items := s.items[from:to]
	for ; len(items) > 1 && at.digit < len(s.digits); at = s.after(at, items[0].word) {
		if d := &s.digits[at.digit]; d.load(items, at.offset) {
			s.sortWords(from, to, at)
			return
		}
	}
}

// after returns the place that follows a word.
func (s *sorting) after(at place, word uint64) place {
	if d := &s.digits[at.digit]; d.bytes != nil && byte(word^d.invert) == moreBytes {
		return place{at.digit, at.offset + wordBytes}
	}
	return place{digit: at.digit + 1}
}

// load sets the items' words, and reports whether any two differ.
func (d *digit) load(items []item, offset int) (differ bool) {
	switch {
	case d.null != nil && d.null(items[0].row):
		items[0].word = 0
		return false
	case d.word != nil:
		for i := range items {
			items[i].word = d.word(items[i].row) ^ d.invert
		}
	default:
		for i := range items {
			items[i].word = wordOf(d.bytes(items[i].row)[offset:]) ^ d.invert
		}
	}
	for _, it := range items {
		if it.word != items[0].word {
			return true
		}
	}
	return false
}

func wordOf(rest []byte) uint64 {
	if len(rest) > wordBytes {
		return binary.BigEndian.Uint64(rest)&^0xff | moreBytes
	}
	word := uint64(len(rest))
	for i, b := range rest {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// sortWords sorts a range of items whose words are those of a place.
func (s *sorting) sortWords(from, to int, at place) {
	items := s.items[from:to]
	if len(items) <= fewItems {
		insertionSort(items)
		s.sortBuckets(from, to, at, buckets{})
		return
	}
	b := bucketsFor(items)
	if b.count > 1 {
		b.spread(s.spare[from:to], items)
		copy(items, s.spare[from:to])
	}
	for to-from > 2*forkItems {
		start, end := from, s.endOfBucket(from+forkItems, to, b)
		if end == to {
			break
		}
		s.fork(func() { s.sortBuckets(start, end, at, b) })
		from = end
	}
	s.sortBuckets(from, to, at, b)
}

// sortBuckets sorts within each bucket of a range.
func (s *sorting) sortBuckets(from, to int, at place, b buckets) {
	if b.shift == 0 && at.digit+1 == len(s.digits) && s.digits[at.digit].bytes == nil {
		return
	}
	for from < to {
		end := s.endOfBucket(from, to, b)
		switch {
		case end-from == 1:
		case b.shift == 0:
			s.sortFrom(from, end, s.after(at, s.items[from].word))
		default:
			s.sortWords(from, end, at)
		}
		from = end
	}
}

func (s *sorting) endOfBucket(i, to int, b buckets) int {
	items := s.items[:to]
	bucket := b.of(items[i].word)
	for i++; i < len(items) && b.of(items[i].word) == bucket; i++ {
	}
	return i
}

// buckets divide a range of words evenly. With a shift of 0, each has one word.
type buckets struct {
	least uint64
	shift uint
	count int
}

func (b buckets) of(word uint64) uint64 { return (word - b.least) >> (b.shift & 63) }

func bucketsFor(items []item) buckets {
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for _, it := range items {
		least, greatest = min(least, it.word), max(greatest, it.word)
	}
	shift := max(bits.Len64(greatest-least)-min(bits.Len(uint(len(items)))+1, radixBits), 0)
	return buckets{least, uint(shift), int((greatest-least)>>shift) + 1}
}

// spread is not inlined, so that its counts are not in every frame of the recursion.
//
//go:noinline
func (b buckets) spread(dst, src []item) {
	var all [1 << radixBits]uint32
	starts := all[:b.count]
	for _, it := range src {
		starts[b.of(it.word)]++
	}
	var sum uint32
	for i, count := range starts {
		starts[i], sum = sum, sum+count
	}
	for _, it := range src {
		bucket := b.of(it.word)
		dst[starts[bucket]] = it
		starts[bucket]++
	}
}

func insertionSort(items []item) {
	for i, it := range items {
		for ; i > 0 && items[i-1].word > it.word; i-- {
			items[i] = items[i-1]
		}
		items[i] = it
	}
}
