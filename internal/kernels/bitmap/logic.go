package bitmap

import "encoding/binary"

// And keeps the bits of dst that are set in src, which is at least as long.
func And(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(dst)&binary.LittleEndian.Uint64(src))
	}
	for i := range dst {
		dst[i] &= src[i]
	}
}

// Or sets the bits of dst that are set in src, which is at least as long.
func Or(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(dst)|binary.LittleEndian.Uint64(src))
	}
	for i := range dst {
		dst[i] |= src[i]
	}
}

// AndNot clears the bits of dst that are set in src, which is at least as long.
func AndNot(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(dst)&^binary.LittleEndian.Uint64(src))
	}
	for i := range dst {
		dst[i] &^= src[i]
	}
}

// Not flips every bit of dst, the padding in its last byte too.
func Not(dst []byte) {
	for ; len(dst) >= 8; dst = dst[8:] {
		binary.LittleEndian.PutUint64(dst, ^binary.LittleEndian.Uint64(dst))
	}
	for i := range dst {
		dst[i] = ^dst[i]
	}
}
