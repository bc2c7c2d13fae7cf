package vector

import "github.com/chevron/chevron/internal/kernels/cast"

// A Number is what [Convert] takes.
type Number interface {
	int | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Convert converts each number as Go does, and returns the part of dst that they fill.
func Convert[To, From Number](dst []To, src []From) []To {
	dst = dst[:len(src)]
	done := 0
	if extend := extension[To, From](); useAVX2 && extend != nil {
		done = len(src) &^ 7
		extend(cast.Bytes(dst[:done]), cast.Bytes(src))
	}
	rest := dst[done:]
	for i, value := range src[done:] {
		rest[i] = To(value)
	}
	return dst
}

type conversion[From, To Number] struct{}

// extension returns the kernel for a conversion, or nil. Parquet has no integers under 32
// bits, and Arrow has offsets of 64.
func extension[To, From Number]() func(dst, src []byte) {
	switch any(conversion[From, To]{}).(type) {
	case conversion[int8, int32]:
		return extendInt8AVX2
	case conversion[int16, int32]:
		return extendInt16AVX2
	case conversion[uint8, int32], conversion[uint8, uint32]:
		return extendUint8AVX2
	case conversion[uint16, int32], conversion[uint16, uint32]:
		return extendUint16AVX2
	case conversion[int32, int64]:
		return extendInt32AVX2
	}
	return nil
}

// ToInt128 extends each integer to 128 bits, with the low word first.
func ToInt128[From int32 | int64](dst [][2]int64, src []From) {
	dst = dst[:len(src)]
	if done := len(src) &^ 3; useAVX2 {
		extend := int64ToInt128AVX2
		if cast.Size[From]() == 4 {
			extend = int32ToInt128AVX2
		}
		extend(cast.Bytes(dst[:done]), cast.Bytes(src))
		dst, src = dst[done:], src[done:]
	}
	for i, value := range src {
		dst[i] = [2]int64{int64(value), int64(value) >> 63}
	}
}
