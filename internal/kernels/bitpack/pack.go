package bitpack

import (
	"encoding/binary"
	"slices"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// Append8 is [Append32] for widths up to 8.
func Append8(dst []byte, src []uint8, width int) []byte {
	dst, out := extend(dst, packedSize(len(src), width))
	if useAVX2 && width > 0 && width <= 8 {
		groups := groupsWithin(len(src), len(out), width, laneBytes) &^ 1
		pack8AVX2(out, src[:groups*group], width)
		out, src = out[groups*width:], src[groups*group:]
	}
	pack(out, src, width, routines8)
	return dst
}

// Append32 appends the low width bits of each value, for a width from 0 to 32,
// and pads the last byte with zeros.
func Append32(dst []byte, src []uint32, width int) []byte {
	dst, out := extend(dst, packedSize(len(src), width))
	if useAVX2 && width > 0 && width <= 16 {
		groups := groupsWithin(len(src), len(out), width, laneBytes) &^ 1
		pack32AVX2(out, src[:groups*group], width)
		out, src = out[groups*width:], src[groups*group:]
	}
	pack(out, src, width, routines32)
	return dst
}

// Append64 is [Append32] for widths up to 64.
func Append64(dst []byte, src []uint64, width int) []byte {
	dst, out := extend(dst, packedSize(len(src), width))
	pack(out, src, width, routines64)
	return dst
}

func extend(dst []byte, n int) (whole, added []byte) {
	whole = slices.Grow(dst, n)[:len(dst)+n]
	return whole, whole[len(dst):]
}

func pack[T unsigned](dst []byte, src []T, width int, r *routines[T]) {
	if width == 0 {
		return
	}
	if width <= maxConstantWidth {
		groups := groupsWithin(len(src), len(dst), width, wordBytes)
		r.pack[width-1](dst, src[:groups*group])
		dst, src = dst[groups*width:], src[groups*group:]
	} else if width < maxWordWidth {
		groups := groupsWithin(len(src), len(dst), width, wordBytes)
		packWide(dst, src[:groups*group], uint(width))
		dst, src = dst[groups*width:], src[groups*group:]
	}
	packEach(dst, src, uint(width))
}

// packGroups packs whole groups, and stores up to a word past the last.
func packGroups[Width any, T unsigned](dst []byte, src []T) {
	width := uint(cast.Size[Width]())
	mask := uint64(1)<<width - 1
	for ; len(src) >= group; dst, src = dst[width:], src[group:] {
		out := dst[: width+wordBytes : width+wordBytes]
		word := put(out, 0, 0*width, width, uint64(src[0])&mask)
		word = put(out, word, 1*width, width, uint64(src[1])&mask)
		word = put(out, word, 2*width, width, uint64(src[2])&mask)
		word = put(out, word, 3*width, width, uint64(src[3])&mask)
		word = put(out, word, 4*width, width, uint64(src[4])&mask)
		word = put(out, word, 5*width, width, uint64(src[5])&mask)
		word = put(out, word, 6*width, width, uint64(src[6])&mask)
		word = put(out, word, 7*width, width, uint64(src[7])&mask)
		binary.LittleEndian.PutUint64(out[width&^7:], word)
	}
}

// put adds a value at a bit position to the unfinished word, stores the word if
// that fills it, and returns the word that is then unfinished.
func put(dst []byte, word uint64, at, width uint, value uint64) uint64 {
	word |= value << (at % 64)
	if at%64+width < 64 {
		return word
	}
	binary.LittleEndian.PutUint64(dst[at/64*8:], word)
	return value >> (64 - at%64)
}

// packWide stores a word for each value, and so needs no branch. It stores up to a
// word past the last.
func packWide[T unsigned](dst []byte, src []T, width uint) {
	mask := uint64(1)<<width - 1
	var word uint64
	var at uint
	for _, value := range src {
		word |= uint64(value) & mask << (at % 8)
		binary.LittleEndian.PutUint64(dst[at/8:at/8+wordBytes], word)
		word >>= (at%8 + width) & 56
		at += width
	}
}

// packEach takes any width and count, into exactly the bytes that they need.
func packEach[T unsigned](dst []byte, src []T, width uint) {
	mask := uint64(1)<<width - 1
	var word uint64
	var at uint
	for _, value := range src {
		word = put(dst, word, at, width, uint64(value)&mask)
		at += width
	}
	for i := int(at / 64 * 8); i < len(dst); i++ {
		dst[i], word = byte(word), word>>8
	}
}
