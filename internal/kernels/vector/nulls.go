package vector

import (
	"math/bits"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
)

const (
	wordBits = 64
	allValid = 1<<wordBits - 1
)

// Spread fills the slots of dst: with the next value of src where valid is set,
// starting at bit from, and with zeros elsewhere. src must not overlap dst.
func Spread(dst, src, valid []byte, from, width int) {
	if useAVX2 && (width == 4 || width == 8) && len(dst) >= wordBits*width {
		head, whole := wholeBytes(valid, from, len(dst)/width)
		spreadRuns(dst[:head*width], src, valid, from, width)
		dst, src = dst[head*width:], src[bitmap.Count(valid, from, head)*width:]
		var read, values int
		if width == 4 {
			read, values = spread4AVX2(dst, src, whole)
		} else {
			read, values = spread8AVX2(dst, src, whole)
		}
		dst, src, from = dst[8*read*width:], src[values*width:], from+head+8*read
	}
	switch width {
	case 0:
	case 1:
		spread[bytes1](dst, src, valid, from)
	case 2:
		spread[bytes2](dst, src, valid, from)
	case 4:
		spread[bytes4](dst, src, valid, from)
	case 8:
		spread[bytes8](dst, src, valid, from)
	case 16:
		spread[bytes16](dst, src, valid, from)
	default:
		spreadRuns(dst, src, valid, from, width)
	}
}

func spread[T any](dst, src, valid []byte, from int) {
	slots, values := cast.Slice[T](dst), cast.Slice[T](src)
	k := 0
	for i := 0; i < len(slots); i += wordBits {
		out := slots[i:min(i+wordBits, len(slots))]
		word := bitmap.Word(valid, from+i, len(out))
		if word == allValid {
			k += copy(out, values[k:k+wordBits])
			continue
		}
		clear(out)
		for ; word != 0; word &= word - 1 {
			out[bits.TrailingZeros64(word)] = values[k]
			k++
		}
	}
}

func spreadRuns(dst, src, valid []byte, from, width int) {
	end := from + len(dst)/width
	for at := from; at < end; {
		start := bitmap.Next(valid, at, end, true)
		clear(dst[(at-from)*width : (start-from)*width])
		at = bitmap.Next(valid, start, end, false)
		src = src[copy(dst[(start-from)*width:], src[:(at-start)*width]):]
	}
}

// Compact undoes Spread: it copies the slots of src where valid is set to dst,
// back to back, and returns their number. It may leave garbage in the rest of
// dst. dst may start where src does.
func Compact(dst, src, valid []byte, from, width int) int {
	if !useAVX2 || width != 4 && width != 8 || len(src) < wordBits*width {
		return compactAny(dst, src, valid, from, width)
	}
	head, whole := wholeBytes(valid, from, len(src)/width)
	n := compactAny(dst, src[:head*width], valid, from, width)
	var read, values int
	if width == 4 {
		read, values = compact4AVX2(dst[n*width:], src[head*width:], whole)
	} else {
		read, values = compact8AVX2(dst[n*width:], src[head*width:], whole)
	}
	n, done := n+values, head+8*read
	return n + compactAny(dst[n*width:], src[done*width:], valid, from+done, width)
}

func compactAny(dst, src, valid []byte, from, width int) int {
	switch width {
	case 0:
		return 0
	case 1:
		return compact[bytes1](dst, src, valid, from)
	case 2:
		return compact[bytes2](dst, src, valid, from)
	case 4:
		return compact[bytes4](dst, src, valid, from)
	case 8:
		return compact[bytes8](dst, src, valid, from)
	case 16:
		return compact[bytes16](dst, src, valid, from)
	}
	return compactRuns(dst, src, valid, from, width)
}

func compact[T any](dst, src, valid []byte, from int) int {
	values, slots := cast.Slice[T](dst), cast.Slice[T](src)
	k := 0
	for i := 0; i < len(slots); i += wordBits {
		in := slots[i:min(i+wordBits, len(slots))]
		word := bitmap.Word(valid, from+i, len(in))
		if word == allValid {
			k += copy(values[k:k+wordBits], in)
			continue
		}
		for ; word != 0; word &= word - 1 {
			values[k] = in[bits.TrailingZeros64(word)]
			k++
		}
	}
	return k
}

func compactRuns(dst, src, valid []byte, from, width int) int {
	end, size := from+len(src)/width, 0
	for at := from; at < end; {
		start := bitmap.Next(valid, at, end, true)
		at = bitmap.Next(valid, start, end, false)
		run := src[(start-from)*width : (at-from)*width]
		size += copy(dst[size:size+len(run)], run)
	}
	return size / width
}

// wholeBytes returns the bytes of valid that lie wholly among n bits, of which
// there are at least 8, and the number of bits before them.
func wholeBytes(valid []byte, from, n int) (head int, whole []byte) {
	return -from & 7, valid[bitmap.Size(from) : (from+n)/8]
}
