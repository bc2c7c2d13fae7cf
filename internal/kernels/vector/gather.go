package vector

import (
	"math"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// Gather copies the table's entry for each index to dst. It reports false, and
// leaves garbage in dst, if an index is past the table.
func Gather(dst, table []byte, indices []uint32, width int) bool {
	dst = dst[:len(indices)*width]
	if useAVX2 && len(indices) >= 16 && len(table) >= width {
		done := gatherBulk(dst, table, indices, width)
		dst, indices = dst[done*width:], indices[done:]
	}
	switch width {
	case 1:
		return gather[bytes1](dst, table, indices)
	case 2:
		return gather[bytes2](dst, table, indices)
	case 4:
		return gather[bytes4](dst, table, indices)
	case 8:
		return gather[bytes8](dst, table, indices)
	case 12:
		return gather[bytes12](dst, table, indices)
	case 16:
		return gather[bytes16](dst, table, indices)
	}
	for i, index := range indices {
		start := uint64(index) * uint64(width)
		if start+uint64(width) > uint64(len(table)) {
			return false
		}
		copy(dst[i*width:(i+1)*width], table[start:])
	}
	return true
}

func gather[T any](dst, table []byte, indices []uint32) bool {
	out, entries := cast.Slice[T](dst)[:len(indices)], cast.Slice[T](table)
	for i, index := range indices {
		if uint(index) >= uint(len(entries)) {
			return false
		}
		out[i] = entries[index]
	}
	return true
}

// gatherBulk does what the kernels can, and returns the number of indices done.
func gatherBulk(dst, table []byte, indices []uint32, width int) int {
	last := func(width int) uint64 { return min(uint64(len(table)/width-1), math.MaxUint32) }
	// A table of up to eight entries is looked up in registers.
	var tiny [8 * 8]byte
	switch {
	case width == 4 && last(4) < 8:
		copy(tiny[:], table)
		return gatherTiny4AVX2(dst, tiny[:], indices, last(4))
	case width == 8 && last(8) < 8:
		copy(tiny[:], table)
		return gatherTiny8AVX2(dst, tiny[:], indices, last(8))
	case width == 1:
		return gather1AVX2(dst, table, indices, last(1))
	case width == 2:
		return gather2AVX2(dst, table, indices, last(2))
	case width == 4:
		return gather4AVX2(dst, table, indices, last(4))
	case width == 8:
		return gather8AVX2(dst, table, indices, last(8))
	case width == 16:
		return gather16AVX2(dst, table, indices, last(16))
	}
	return 0
}

// Mark sets to 1 the bytes that indices name.
func Mark(marks []byte, indices []uint32) {
	// Some processors hold a load back until they know where all earlier stores go.
	for ; len(indices) >= 8; indices = indices[8:] {
		a, b, c, d, e, f, g, h := indices[0], indices[1], indices[2], indices[3], indices[4], indices[5], indices[6], indices[7]
		marks[a], marks[b], marks[c], marks[d], marks[e], marks[f], marks[g], marks[h] = 1, 1, 1, 1, 1, 1, 1, 1
	}
	for _, i := range indices {
		marks[i] = 1
	}
}
