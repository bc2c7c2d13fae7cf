package bitmap

import "encoding/binary"

// Words taken as eight bytes.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
	// diagonal has bit k set in byte k.
	diagonal = 0x8040201008040201
	// gatherHighBits, as a factor, moves the high bit of byte k to bit 56+k.
	gatherHighBits = 0x0002040810204081
)

// AtLeast sets bit i of dst to whether levels[i] >= least.
func AtLeast(dst []byte, levels []uint8, least uint8) {
	dst = dst[:Size(len(levels))]
	if useAVX2 {
		done := len(levels) &^ 31
		atLeastAVX2(dst, levels, uint64(least))
		dst, levels = dst[done/8:], levels[done:]
	}
	bound := uint64(least) * lowBits
	for ; len(levels) >= 32 && len(dst) >= 4; dst, levels = dst[4:], levels[32:] {
		dst[0], dst[1] = eightAtLeast(levels[0:8], bound), eightAtLeast(levels[8:16], bound)
		dst[2], dst[3] = eightAtLeast(levels[16:24], bound), eightAtLeast(levels[24:32], bound)
	}
	for ; len(levels) >= 8; dst, levels = dst[1:], levels[8:] {
		dst[0] = eightAtLeast(levels, bound)
	}
	if len(levels) > 0 {
		var last uint64
		for i, level := range levels {
			last |= bit(level >= least) << i
		}
		dst[0] = byte(last)
	}
}

// eightAtLeast compares eight levels with the bytes of bound.
func eightAtLeast(levels []uint8, bound uint64) byte {
	word := binary.LittleEndian.Uint64(levels)
	// The high bits decide where they differ, and the low seven elsewhere.
	byLowSeven := word | highBits - bound&^highBits
	passing := word&^bound | byLowSeven&^(word^bound)
	return byte(passing & highBits * gatherHighBits >> 56)
}

// Levels sets dst[i] to base plus bit from+i of b. base must be below 255.
func Levels(dst []uint8, b []byte, from int, base uint8) {
	if useAVX2 && len(dst) >= wordBits {
		head := -from & 7
		done := head + (len(dst)-head)&^31
		expand(dst[:head], b, from, base)
		levelsAVX2(dst[head:done], b[Size(from):Size(from+done)], uint64(base))
		dst, from = dst[done:], from+done
	}
	expand(dst, b, from, base)
}

func expand(dst []uint8, b []byte, from int, base uint8) {
	bases := uint64(base) * lowBits
	for ; len(dst) >= wordBits; dst, from = dst[wordBits:], from+wordBits {
		word := Word(b, from, wordBits)
		for i := 0; i < wordBits; i, word = i+8, word>>8 {
			binary.LittleEndian.PutUint64(dst[i:], bases+bytePerBit(byte(word)))
		}
	}
	word := Word(b, from, len(dst))
	for i := range dst {
		dst[i], word = base+byte(word&1), word>>1
	}
}

// bytePerBit has bit k of b as its byte k.
func bytePerBit(b byte) uint64 {
	return (uint64(b)*lowBits&diagonal + ^uint64(highBits)) >> 7 & lowBits
}

// Lookup writes one bit for each index: whether table[index] is not zero.
func Lookup(dst []byte, at int, table []uint8, indices []uint32) {
	var found [512]uint8
	var packed [len(found) / 8]byte
	for len(indices) > 0 {
		n := min(len(indices), len(found))
		for i, index := range indices[:n] {
			found[i] = table[index]
		}
		AtLeast(packed[:], found[:n], 1)
		Copy(dst, at, packed[:], 0, n)
		at, indices = at+n, indices[n:]
	}
}
