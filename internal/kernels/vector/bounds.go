package vector

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// kernelBounds is where a kernel leaves a vector of minima and one of maxima.
type kernelBounds [2 * vectorBytes / 8]uint64

type integer interface {
	int32 | int64 | uint32 | uint64 | uint8
}

// MinMax returns the least and the greatest value, or zeros if there is none.
func MinMax[T integer](values []T) (lo, hi T) {
	if len(values) == 0 {
		return 0, 0
	}
	lo, hi = values[0], values[0]
	if all := cast.Bytes(values); useAVX2 && len(all) >= 8*vectorBytes {
		var out kernelBounds
		bounds := cast.Bytes(out[:])
		switch any(lo).(type) {
		case uint8:
			minMaxUint8AVX2(bounds, all)
		case int32:
			minMaxInt32AVX2(bounds, all)
		case uint32:
			minMaxUint32AVX2(bounds, all)
		case int64:
			minMaxInt64AVX2(bounds, all)
		case uint64:
			minMaxUint64AVX2(bounds, all)
		}
		lo, hi = minMax(cast.Slice[T](bounds), lo, hi)
		values = values[len(all)&^(4*vectorBytes-1)/cast.Size[T]():]
	}
	if cast.Size[T]() == 1 {
		least, greatest := minMaxBytes(cast.Bytes(values), uint8(lo), uint8(hi))
		return T(least), T(greatest)
	}
	return minMax(values, lo, hi)
}

// minMaxBytes passes over words whose bytes are all under 128, and within the bounds so far.
// Nearly all levels are.
func minMaxBytes(values []uint8, lo, hi uint8) (_, _ uint8) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for len(values) > 0 {
		floor, headroom, at := uint64(lo)*ones, uint64(127-hi)*ones, 0
		for ; hi < 128 && at <= len(values)-8; at += 8 {
			word := binary.LittleEndian.Uint64(values[at : at+8])
			if (word|(word+headroom)|(word-floor))&highBits != 0 {
				break
			}
		}
		end := min(at+64, len(values))
		lo, hi = minMax(values[at:end], lo, hi)
		values = values[end:]
	}
	return lo, hi
}

func minMax[T integer](values []T, lo, hi T) (T, T) {
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d := values[0], values[1], values[2], values[3]
		lo, hi = min(lo, min(min(a, b), min(c, d))), max(hi, max(max(a, b), max(c, d)))
	}
	for _, v := range values {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

// MinMaxFloat counts the NaNs and returns the bounds of the other values, with
// -0 below +0. If there are no others, lo is +Inf and hi is -Inf.
func MinMaxFloat[T float32 | float64](values []T) (lo, hi T, nans int) {
	lo, hi = T(math.Inf(1)), T(math.Inf(-1))
	if all := cast.Bytes(values); useAVX2 && len(all) >= 4*vectorBytes {
		var out kernelBounds
		bounds, lanes := cast.Bytes(out[:]), vectorBytes/cast.Size[T]()
		if cast.Size[T]() == 4 {
			nans = minMaxFloat32AVX2(bounds, all)
		} else {
			nans = minMaxFloat64AVX2(bounds, all)
		}
		for i, found := 0, cast.Slice[T](bounds); i < lanes; i++ {
			lo, hi = min(lo, found[i]), max(hi, found[lanes+i])
		}
		values = values[len(values)&^(lanes-1):]
	}
	for _, v := range values {
		switch {
		case lo < v && v < hi:
		case math.IsNaN(float64(v)):
			nans++
		default:
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return lo, hi, nans
}

// Between sets bit i of dst to whether values[i]-lo <= span, and zeroes the rest
// of the last byte. The subtraction wraps, so it serves signed values too.
func Between[T uint32 | uint64](dst []byte, values []T, lo, span T) {
	if useAVX2 {
		whole := len(values) / 8
		if cast.Size[T]() == 4 {
			between32AVX2(dst[:whole], cast.Bytes(values), uint64(lo), uint64(span))
		} else {
			between64AVX2(dst[:whole], cast.Bytes(values), uint64(lo), uint64(span))
		}
		dst, values = dst[whole:], values[8*whole:]
	}
	for ; len(values) >= 8; dst, values = dst[1:], values[8:] {
		dst[0] = byte(bit(values[0]-lo <= span) | bit(values[1]-lo <= span)<<1 |
			bit(values[2]-lo <= span)<<2 | bit(values[3]-lo <= span)<<3 |
			bit(values[4]-lo <= span)<<4 | bit(values[5]-lo <= span)<<5 |
			bit(values[6]-lo <= span)<<6 | bit(values[7]-lo <= span)<<7)
	}
	if len(values) > 0 {
		var last uint64
		for i, v := range values {
			last |= bit(v-lo <= span) << i
		}
		dst[0] = byte(last)
	}
}
