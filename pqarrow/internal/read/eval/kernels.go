package eval

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A kernel sets a bit of dst for each of n slots whose value passes. What it
// says of a null does not matter.
type kernel func(e *Evaluator, dst []byte, data arrow.ArrayData, n int)

// Up to this many ranges, a vector pass for each beats a look at each value.
const maxPasses = 6

func (a *Atom) newKernel() kernel {
	switch {
	case a.pattern != nil:
		return a.likeKernel
	case a.Matches != nil:
		return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
			values := ValuesOf(data)
			mark(dst, n, func(i int) bool { return values.isValid(i) && a.Matches(values.At(i)) != a.Negated })
		}
	case len(a.Keys) == 0 || len(a.Keys) == 1 && a.Keys[0] == a.Least():
		return func(_ *Evaluator, dst []byte, _ arrow.ArrayData, n int) { bitmap.Fill(dst, 0, n, len(a.Keys) == 1) }
	case a.DataType.ID() == arrow.BOOL:
		return booleanKernel(a.Keys.Contains([]byte{0}), a.Keys.Contains([]byte{1}))
	case a.Class == BytesClass:
		return a.bytesKernel()
	}
	switch a.Width {
	case 1:
		return narrowKernel[uint8](a.bitRanges())
	case 2:
		return narrowKernel[uint16](a.bitRanges())
	case 4:
		return wordKernel[uint32](a.bitRanges())
	case 8:
		return wordKernel[uint64](a.bitRanges())
	case 16:
		return decimal128Kernel(a.Keys)
	}
	return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
		values, key := ValuesOf(data), make([]byte, 0, a.Width)
		mark(dst, n, func(i int) bool { return a.Keys.Contains(a.AppendKey(key, values.At(i))) })
	}
}

// mark is small enough to be inlined along with its function.
func mark(dst []byte, n int, passes func(i int) bool) {
	var bits byte
	for i := n - 1; i >= 0; i-- {
		if bits <<= 1; passes(i) {
			bits |= 1
		}
		dst[i>>3] = bits
	}
}

func booleanKernel(falsePasses, truePasses bool) kernel {
	return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
		if falsePasses == truePasses {
			bitmap.Fill(dst, 0, n, truePasses)
			return
		}
		bitmap.Copy(dst, 0, data.Buffers()[1].Bytes(), data.Offset(), n)
		if falsePasses {
			bitmap.Not(dst)
		}
	}
}

func (a *Atom) bytesKernel() kernel {
	points, finite := a.Keys.Points(a.Next)
	negated := !finite
	if negated {
		points, finite = a.Keys.Complement("").Points(a.Next)
	}
	switch {
	case !finite:
		return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
			values := ValuesOf(data)
			mark(dst, n, func(i int) bool { return a.Keys.Contains(values.At(i)) })
		}
	case len(points) == 1:
		point := points[0]
		return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
			values := ValuesOf(data)
			mark(dst, n, func(i int) bool { return (string(values.At(i)) == point) != negated })
		}
	}
	listed := make(map[string]bool, len(points))
	for _, point := range points {
		listed[point] = true
	}
	return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
		values := ValuesOf(data)
		mark(dst, n, func(i int) bool { return listed[string(values.At(i))] != negated })
	}
}

// A bitRange holds the values whose bits, read as unsigned, are from lo to hi.
type bitRange struct{ lo, hi uint64 }

// bitRanges restates the keys in terms of the values' own bits, so that rows
// need no converting. The ranges are sorted, and no two touch.
func (a *Atom) bitRanges() []bitRange {
	sign := uint64(1) << (8*a.Width - 1)
	word := func(key string) uint64 { return binary.BigEndian.Uint64(append(make([]byte, 8-a.Width), key...)) }
	var ranges []bitRange
	for i := 0; i < len(a.Keys); i += 2 {
		lo, hi := word(a.Keys[i]), sign<<1-1
		if i+1 < len(a.Keys) {
			hi = word(a.Keys[i+1]) - 1
		}
		if a.Class == UnsignedClass {
			ranges = append(ranges, bitRange{lo, hi})
			continue
		}
		if hi >= sign {
			ranges = append(ranges, bitRange{max(lo, sign) ^ sign, hi ^ sign})
		}
		if hi = min(hi, sign-1); lo < sign && a.Class == FloatClass {
			ranges = append(ranges, bitRange{hi ^ (sign<<1 - 1), lo ^ (sign<<1 - 1)})
		} else if lo < sign {
			ranges = append(ranges, bitRange{lo ^ sign, hi ^ sign})
		}
	}
	slices.SortFunc(ranges, func(a, b bitRange) int { return cmp.Compare(a.lo, b.lo) })
	merged := ranges[:1]
	for _, r := range ranges[1:] {
		if last := &merged[len(merged)-1]; last.hi+1 == r.lo {
			last.hi = r.hi
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func wordKernel[T uint32 | uint64](ranges []bitRange) kernel {
	test := rangeTest[T](ranges)
	return func(e *Evaluator, dst []byte, data arrow.ArrayData, n int) { test(e, dst, Numbers[T](data, n)) }
}

func narrowKernel[T uint8 | uint16](ranges []bitRange) kernel {
	test := rangeTest[uint32](ranges)
	return func(e *Evaluator, dst []byte, data arrow.ArrayData, n int) {
		e.indices = slices.Grow(e.indices[:0], n)[:n]
		wide := e.indices
		for i, value := range Numbers[T](data, n) {
			wide[i] = uint32(value)
		}
		test(e, dst, wide)
	}
}

func rangeTest[T uint32 | uint64](ranges []bitRange) func(e *Evaluator, dst []byte, values []T) {
	if len(ranges) <= maxPasses {
		return func(e *Evaluator, dst []byte, values []T) { markRanges(e, dst, values, ranges) }
	}
	// Statistics may leave nothing to test.
	sieve := sync.OnceValue(func() *sieve { return newSieve(ranges, uint64(^T(0))) })
	return func(_ *Evaluator, dst []byte, values []T) {
		if s := sieve(); s != nil {
			markSieved(dst, values, s)
		} else {
			mark(dst, len(values), func(i int) bool { return inRanges(ranges, uint64(values[i])) })
		}
	}
}

func markRanges[T uint32 | uint64](e *Evaluator, dst []byte, values []T, ranges []bitRange) {
	first, rest := ranges[0], ranges[1:]
	if last := len(rest) - 1; last >= 0 && first.lo == 0 && T(rest[last].hi) == ^T(0) {
		first.lo, rest = rest[last].lo, rest[:last] // one range that wraps around
	}
	vector.Between(dst, values, T(first.lo), T(first.hi-first.lo))
	part := e.borrow(len(values))
	defer e.giveBack(part)
	for _, r := range rest {
		vector.Between(part, values, T(r.lo), T(r.hi-r.lo))
		bitmap.Or(dst, part)
	}
}

// inRanges searches without a branch that depends on the value.
func inRanges(ranges []bitRange, value uint64) bool {
	at := 0
	for n := len(ranges); n > 1; n -= n / 2 {
		_, below := bits.Sub64(value, ranges[at+n/2].lo, 0)
		at += n / 2 & (int(below) - 1)
	}
	return value-ranges[at].lo <= ranges[at].hi-ranges[at].lo
}

func decimal128Kernel(keys Set) kernel {
	cuts := make([][2]uint64, len(keys))
	for i, key := range keys {
		cuts[i] = [2]uint64{binary.BigEndian.Uint64([]byte(key[8:])), binary.BigEndian.Uint64([]byte(key))}
	}
	below := func(value, cut *[2]uint64) int {
		_, borrow := bits.Sub64(value[0], cut[0], 0)
		_, borrow = bits.Sub64(value[1]^1<<63, cut[1], borrow)
		return int(borrow)
	}
	return func(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
		values := Numbers[[2]uint64](data, n)
		mark(dst, n, func(i int) bool {
			at := 0
			for n := len(cuts); n > 1; n -= n / 2 {
				at += n / 2 & (below(&values[i], &cuts[at+n/2]) - 1)
			}
			return (at+1-below(&values[i], &cuts[at]))&1 == 1
		})
	}
}
