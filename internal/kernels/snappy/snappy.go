// Package snappy decodes the elements of a Snappy block. It imports only cpu.
//
// A column's pages compress to short literals and short copies in no pattern, so
// a decoder that branches on which comes next is mostly waiting. The kernel takes
// both through the same instructions.
//
// An element starts with a tag, whose low two bits give its kind:
//
//	| size-1 : 6 | 00 |  bytes                      a literal of up to 60 bytes
//	| 59+n   : 6 | 00 |  size-1 in n bytes | bytes  a longer literal
//	| offset's high 3 bits | size-4 : 3 | 01 |  offset's low byte
//	| size-1 : 6 | 10 |  offset in 2 bytes
//	| size-1 : 6 | 11 |  offset in 4 bytes
package snappy

import "encoding/binary"

//go:generate go run -C ../asmgen . snappy

// longestInTag is the longest literal whose size is in its tag.
const longestInTag = 60

// HasKernel reports whether Decode has assembly. Without it, it is not fast.
func HasKernel() bool { return useAVX2 }

// Decode reports whether the elements in src give exactly the bytes of dst.
func Decode(dst, src []byte) bool {
	to, from := DecodeSome(dst, src, 0, 0)
	return to == len(dst) && from == len(src)
}

// DecodeStart decodes as much as dst has room for, of a block that may be cut short. It
// returns how many bytes that gave, and how many the whole block claims to hold.
func DecodeStart(dst, block []byte) (n int, claimed uint64) {
	claimed, from := binary.Uvarint(block)
	if from <= 0 {
		return 0, 0
	}
	if n, from = DecodeSome(dst, block, 0, from); from < len(block) && block[from]&3 == 0 {
		from += 1 + max(int(block[from]>>2)+1-longestInTag, 0)
		n += copy(dst[n:], block[min(from, len(block)):])
	}
	return n, claimed
}

// DecodeSome decodes from src[from] to dst[to], and returns both ends. It stops before an
// element that is wrong or cut short.
func DecodeSome(dst, src []byte, to, from int) (_, _ int) {
	for from < len(src) {
		if useAVX2 {
			to, from = decodeAVX2(dst, src, to, from)
		}
		nextTo, nextFrom, ok := decodeOne(dst, src, to, from)
		if !ok {
			break
		}
		to, from = nextTo, nextFrom
	}
	return to, from
}

// decodeOne decodes the element at src[from] to dst[to], and returns both ends.
func decodeOne(dst, src []byte, to, from int) (_, _ int, ok bool) {
	kind, size := src[from]&3, int64(src[from]>>2)+1
	fieldBytes := 1 << kind >> 1
	if kind == 0 {
		fieldBytes = max(int(size)-longestInTag, 0)
	}
	end := from + 1 + fieldBytes
	if end > len(src) {
		return 0, 0, false
	}
	var field int64
	for i, b := range src[from+1 : end] {
		field |= int64(b) << (8 * i)
	}
	switch {
	case kind == 1:
		size, field = (size-1)&7+4, field|(size-1)>>3<<8
	case kind == 0 && fieldBytes > 0:
		size = field + 1
	}
	switch {
	case size > int64(len(dst)-to):
		return 0, 0, false
	case kind == 0:
		n := copy(dst[to:to+int(size)], src[end:])
		return to + n, end + n, n == int(size)
	case field == 0 || field > int64(to):
		return 0, 0, false
	}
	// A copy that overlaps itself repeats a pattern, which doubles with each turn.
	start, stop := to-int(field), to+int(size)
	for to < stop {
		to += copy(dst[to:stop], dst[start:to])
	}
	return to, end, true
}
