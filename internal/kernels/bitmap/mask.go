package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// Extract looks at n bits of src, writes those whose bit in mask is set back to
// back, and returns their number.
func Extract(dst []byte, at int, src []byte, from int, mask []byte, maskFrom, n int) int {
	count := Count(mask, maskFrom, n)
	if count == n {
		Copy(dst, at, src, from, n)
		return n
	}
	w := newWriter(dst, at, count)
	i := 0
	for ; from|maskFrom == 0 && i+wordBits <= n; i += wordBits {
		chosen := binary.LittleEndian.Uint64(mask[i>>3:])
		w.put(extractWord(binary.LittleEndian.Uint64(src[i>>3:]), chosen), bits.OnesCount64(chosen))
	}
	for ; i < n; i += wordBits {
		size := min(n-i, wordBits)
		chosen := Word(mask, maskFrom+i, size)
		w.put(extractWord(Word(src, from+i, size), chosen), bits.OnesCount64(chosen))
	}
	w.flush()
	return count
}

// Deposit undoes Extract. It writes n bits: the next one of src, from bit 0,
// where mask is set, and zero elsewhere. src must not overlap dst.
func Deposit(dst []byte, at int, src, mask []byte, maskFrom, n int) {
	w, from := newWriter(dst, at, n), 0
	for i := 0; i < n; i += wordBits {
		size := min(n-i, wordBits)
		chosen := Word(mask, maskFrom+i, size)
		count := bits.OnesCount64(chosen)
		w.put(depositWord(Word(src, from, count), chosen), size)
		from += count
	}
	w.flush()
}

// extractWord takes one step for each run of set bits in mask.
func extractWord(word, mask uint64) (dense uint64) {
	if useAVX2 {
		return extractBMI2(word, mask)
	}
	for at := 0; mask != 0; {
		start, end, rest := firstRun(mask)
		dense |= word & (mask ^ rest) >> ((start - at) & 63)
		at, mask = at+end-start, rest
	}
	return dense
}

func depositWord(dense, mask uint64) (word uint64) {
	if useAVX2 {
		return depositBMI2(dense, mask)
	}
	for at := 0; mask != 0; {
		start, end, rest := firstRun(mask)
		word |= dense << ((start - at) & 63) & (mask ^ rest)
		at, mask = at+end-start, rest
	}
	return word
}

// firstRun finds the lowest run of set bits, and returns mask without it.
func firstRun(mask uint64) (start, end int, rest uint64) {
	carried := mask + mask&-mask
	return bits.TrailingZeros64(mask), bits.TrailingZeros64(carried), mask & carried
}
