// Package vector holds the loops over runs of values that reading and writing
// spend their time in. Values of a fixed width are passed as their little-endian
// bytes, with the width beside them.
//
// Outputs need not be cleared, and must be long enough. Nothing here allocates,
// beyond growing a slice that is appended to, or touches memory past a slice's
// length. It imports only bitmap, cast and cpu.
//
// Start at [Gather].
package vector

//go:generate go run -C ../asmgen . vector

import "github.com/chevron/chevron/internal/kernels/cast"

// Values of the common widths are moved as arrays, which need no alignment.
type (
	bytes1  = [1]byte
	bytes2  = [2]byte
	bytes4  = [4]byte
	bytes8  = [8]byte
	bytes12 = [12]byte
	bytes16 = [16]byte
)

// vectorBytes is the size of an AVX2 register.
const vectorBytes = 32

// Fill repeats value over dst.
func Fill(dst, value []byte) {
	var filled int
	switch len(value) {
	case 0:
		return
	case 4:
		filled = fillStart[bytes4](dst, value)
	case 8:
		filled = fillStart[bytes8](dst, value)
	default:
		filled = copy(dst, value)
	}
	// Stop doubling while the part that is copied still fits the first cache.
	const maxPattern = 4096
	for pattern := filled; filled < len(dst); {
		filled += copy(dst[filled:], dst[:pattern])
		if filled <= maxPattern {
			pattern = filled
		}
	}
}

// fillStart stores the first values one by one, which beats short copies.
func fillStart[T any](dst, value []byte) int {
	const most = 32
	out, v := cast.Slice[T](dst), cast.Slice[T](value)[0]
	if len(out) == 0 {
		return copy(dst, value)
	}
	out = out[:min(len(out), most)]
	for i := range out {
		out[i] = v
	}
	return len(out) * len(value)
}

func bit(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}
