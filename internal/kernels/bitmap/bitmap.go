// Package bitmap works on bitmaps laid out as in Arrow and Parquet: bit i is bit
// i%8 of byte i/8. Positions are in bits: from is where reading starts, and at is
// where writing starts.
//
// A function that writes a run of bits keeps the bits before it, zeroes the rest
// of its last byte, and needs no cleared output. Nothing here allocates, beyond
// growing a slice that is appended to, or touches memory past a slice's length.
// It imports only cpu.
//
// Start at [Word], through which most functions read 64 bits at a time.
package bitmap

//go:generate go run -C ../asmgen . bitmap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Size is the number of bytes that hold n bits.
func Size(n int) int { return (n + 7) >> 3 }

// Get reports whether bit i is set.
func Get(b []byte, i int) bool { return b[i>>3]>>(i&7)&1 != 0 }

// Set changes bit i and no other.
func Set(b []byte, i int, v bool) {
	b[i>>3] = b[i>>3]&^(1<<(i&7)) | byte(bit(v))<<(i&7)
}

// Fill writes n bits of value v.
func Fill(dst []byte, at, n int, v bool) {
	if n == 0 {
		return
	}
	out, value := dst[at>>3:Size(at+n)], -byte(bit(v))
	before := byte(low(at & 7))
	first := out[0]&before | value&^before
	if v {
		for i := copy(out, allSet); i < len(out); {
			i += copy(out[i:], out[:i])
		}
	} else {
		clear(out)
	}
	out[0] = first
	trim(dst, at+n)
}

var allSet = bytes.Repeat([]byte{0xff}, 256)

// Copy copies n bits.
func Copy(dst []byte, at int, src []byte, from, n int) {
	if n > 0 && (at|from)&7 == 0 {
		copy(dst[at>>3:Size(at+n)], src[from>>3:Size(from+n)])
		trim(dst, at+n)
		return
	}
	w := newWriter(dst, at, n)
	for i := 0; i < n; i += wordBits {
		k := min(n-i, wordBits)
		w.put(Word(src, from+i, k), k)
	}
	w.flush()
}

// Count is the number of set bits among n.
func Count(b []byte, from, n int) int {
	head := min(-from&7, n)
	count := bits.OnesCount64(Word(b, from, head))
	b, n = b[Size(from):], n-head
	if whole := n >> 3 &^ 31; useAVX2 && whole > 0 {
		count, b, n = count+countPOPCNT(b[:whole]), b[whole:], n-8*whole
	}
	for ; n >= wordBits; b, n = b[8:], n-wordBits {
		count += bits.OnesCount64(binary.LittleEndian.Uint64(b))
	}
	return count + bits.OnesCount64(Word(b, 0, n))
}

// Equal reports whether the first n bits of a and b are the same.
func Equal(a, b []byte, n int) bool {
	return bytes.Equal(a[:n>>3], b[:n>>3]) && Word(a, n&^7, n&7) == Word(b, n&^7, n&7)
}

// Next is the first position in [from, end) whose bit is v, or else end.
func Next(b []byte, from, end int, v bool) int {
	flip := bit(v) - 1
	for ; from < end; from += wordBits {
		if word := Word(b, from, min(end-from, wordBits)) ^ flip; word != 0 {
			return min(from+bits.TrailingZeros64(word), end)
		}
	}
	return end
}
