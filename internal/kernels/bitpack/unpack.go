package bitpack

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// Unpack8 is [Unpack32] for widths up to 8.
func Unpack8(dst []uint8, src []byte, width int) {
	if useAVX2 && width > 0 && width <= 8 {
		groups := groupsWithin(len(dst), len(src), width, laneBytes) &^ 3
		unpack8AVX2(dst[:groups*group], src, width)
		dst, src = dst[groups*group:], src[groups*width:]
	}
	unpack(dst, src, width, routines8)
}

// Unpack32 fills dst with values of a width from 0 to 32. src must hold them
// all. It is faster if src goes on for some bytes after them.
func Unpack32(dst []uint32, src []byte, width int) {
	if useAVX2 && width > 0 && width <= 32 {
		groups := groupsWithin(len(dst), len(src), width, laneBytes)
		if width <= 25 {
			unpack32AVX2(dst[:groups*group], src, width)
		} else {
			unpack32WideAVX2(dst[:groups*group], src, width)
		}
		dst, src = dst[groups*group:], src[groups*width:]
	}
	unpack(dst, src, width, routines32)
}

// Unpack64 is [Unpack32] for widths up to 64.
func Unpack64(dst []uint64, src []byte, width int) {
	if useAVX2 && width > 0 && width <= maxWordWidth {
		groups := groupsWithin(len(dst), len(src), width, laneBytes)
		unpack64AVX2(dst[:groups*group], src, width)
		dst, src = dst[groups*group:], src[groups*width:]
	}
	unpack(dst, src, width, routines64)
}

func unpack[T unsigned](dst []T, src []byte, width int, r *routines[T]) {
	if width == 0 || len(dst) == 0 {
		clear(dst)
		return
	}
	if width <= maxConstantWidth {
		groups := groupsWithin(len(dst), len(src), width, wordBytes)
		r.unpack[width-1](dst[:groups*group], src)
		dst, src = dst[groups*group:], src[groups*width:]
	} else if width <= maxWordWidth {
		groups := groupsWithin(len(dst), len(src), width, wordBytes)
		for i := range dst[:groups*group] {
			dst[i] = T(field(src, uint(i*width), uint(width)%64))
		}
		dst, src = dst[groups*group:], src[groups*width:]
	}
	unpackEach(dst, src, uint(width))
}

// unpackGroups unpacks whole groups, and loads up to a word past the last.
func unpackGroups[Width any, T unsigned](dst []T, src []byte) {
	width := uint(cast.Size[Width]())
	for ; len(dst) >= group; dst, src = dst[group:], src[width:] {
		in := src[: width+wordBytes : width+wordBytes]
		dst[0] = T(field(in, 0*width, width))
		dst[1] = T(field(in, 1*width, width))
		dst[2] = T(field(in, 2*width, width))
		dst[3] = T(field(in, 3*width, width))
		dst[4] = T(field(in, 4*width, width))
		dst[5] = T(field(in, 5*width, width))
		dst[6] = T(field(in, 6*width, width))
		dst[7] = T(field(in, 7*width, width))
	}
}

// field is the value at a bit position, which must lie within one word.
func field(src []byte, at, width uint) uint64 {
	return binary.LittleEndian.Uint64(src[at/8:at/8+wordBytes]) >> (at % 8) & (1<<width - 1)
}

// unpackEach takes any width and count, and needs no bytes after the values.
func unpackEach[T unsigned](dst []T, src []byte, width uint) {
	mask := uint64(1)<<width - 1
	var word uint64 // bits that are loaded and not yet used
	var held uint
	for i := range dst {
		if held >= width {
			dst[i] = T(word & mask)
			word, held = word>>(width%64), held-width
			continue
		}
		var next uint64
		if len(src) >= wordBytes {
			next, src = binary.LittleEndian.Uint64(src), src[wordBytes:]
		} else {
			next, src = shortWord(src), nil
		}
		dst[i] = T((word | next<<(held%64)) & mask)
		word, held = next>>(width-held), held+64-width
	}
}

func shortWord(src []byte) (word uint64) {
	for i, b := range src {
		word |= uint64(b) << (8 * uint(i) % 64)
	}
	return word
}
