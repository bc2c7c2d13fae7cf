package bitmap

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Positions appends the positions of the set bits among n, counted from from.
func Positions(dst []int32, b []byte, from, n int) []int32 {
	k, count := len(dst), Count(b, from, n)
	dst = slices.Grow(dst, count)[:k+count]
	done := 0
	// The kernel's cost follows the bits, and the loop's follows the set bits.
	if useAVX2 && n >= wordBits && count > n/8 {
		head := -from & 7
		k += positions(dst[k:], b, from, 0, head)
		read, written := positionsAVX2(dst[k:], b[Size(from):(from+n)/8], head)
		done, k = head+8*read, k+written
	}
	positions(dst[k:], b, from, done, n)
	return dst
}

// positions writes those from i up to n, and returns their number.
func positions(dst []int32, b []byte, from, i, n int) (k int) {
	for size := 0; i < n; i += size {
		// After the first word, the others start at a byte.
		size = min(n-i, wordBits-(from+i)&7)
		var word uint64
		if size == wordBits {
			word = binary.LittleEndian.Uint64(b[(from+i)>>3:])
		} else {
			word = Word(b, from+i, size)
		}
		for ; word != 0; word &= word - 1 {
			dst[k] = int32(i + bits.TrailingZeros64(word))
			k++
		}
	}
	return k
}

// Ranks writes, for each set bit among the first n of starts, base plus the
// number of bits of items that are set before it. These are the offsets of lists.
// It returns how many it wrote, and may leave garbage in the rest of dst.
func Ranks(dst []int32, starts, items []byte, n int, base int32) int {
	i, k := 0, 0
	if useAVX2 && Count(starts, 0, n) > n/wordBits {
		read, written, next := ranksAVX2(dst, starts[:n/8], items[:n/8], int(base))
		i, k, base = 8*read, written, int32(next)
	}
	for ; i < n; i += wordBits {
		size := min(n-i, wordBits)
		counted := Word(items, i, size)
		for word := Word(starts, i, size); word != 0; word &= word - 1 {
			dst[k] = base + int32(bits.OnesCount64(counted&(word-1)&^word))
			k++
		}
		base += int32(bits.OnesCount64(counted))
	}
	return k
}
