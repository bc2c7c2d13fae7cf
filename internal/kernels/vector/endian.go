package vector

import "encoding/binary"

// FromBigEndian turns signed big-endian integers into little-endian ones of
// another width, as many as both slices hold. It reports false if one does not
// fit. Widths are at least 1, and the slices must not overlap.
func FromBigEndian(dst, src []byte, dstWidth, srcWidth int) bool {
	n := min(len(dst)/dstWidth, len(src)/srcWidth)
	i := 0
	if useAVX2 && dstWidth == 16 && srcWidth <= 16 {
		i = kernelPairs(n, srcWidth)
		widenAVX2(dst[:16*i], src, srcWidth)
	}
	if srcWidth <= dstWidth {
		i += widen(dst[i*dstWidth:n*dstWidth], src[i*srcWidth:], dstWidth, srcWidth)
	}
	for ; i < n; i++ {
		out, in := dst[i*dstWidth:][:dstWidth], src[i*srcWidth:][:srcWidth]
		kept := min(dstWidth, srcWidth)
		dropped, in := in[:srcWidth-kept], in[srcWidth-kept:]
		if !resize(out[:kept], in, out[kept:], dropped, in[0]) {
			return false
		}
	}
	return true
}

// widen converts the values that whole words can move, and returns their number.
func widen(dst, src []byte, dstWidth, srcWidth int) (n int) {
	shift := uint(-8*srcWidth) % 64
	switch {
	case dstWidth == 4:
		for ; len(dst) >= 4 && len(src) >= 8; dst, src, n = dst[4:], src[srcWidth:], n+1 {
			binary.LittleEndian.PutUint32(dst, uint32(int64(binary.BigEndian.Uint64(src))>>shift))
		}
	case dstWidth == 8:
		for ; len(dst) >= 8 && len(src) >= 8; dst, src, n = dst[8:], src[srcWidth:], n+1 {
			binary.LittleEndian.PutUint64(dst, uint64(int64(binary.BigEndian.Uint64(src))>>shift))
		}
	case dstWidth == 16 && srcWidth <= 8:
		for ; len(dst) >= 16 && len(src) >= 8; dst, src, n = dst[16:], src[srcWidth:], n+1 {
			v := int64(binary.BigEndian.Uint64(src)) >> shift
			binary.LittleEndian.PutUint64(dst, uint64(v))
			binary.LittleEndian.PutUint64(dst[8:], uint64(v>>63))
		}
	case dstWidth == 16:
		for ; len(dst) >= 16; dst, src, n = dst[16:], src[srcWidth:], n+1 {
			binary.LittleEndian.PutUint64(dst, binary.BigEndian.Uint64(src[srcWidth-8:]))
			binary.LittleEndian.PutUint64(dst[8:], uint64(int64(binary.BigEndian.Uint64(src))>>shift))
		}
	}
	return n
}

// ToBigEndian is the reverse of [FromBigEndian].
func ToBigEndian(dst, src []byte, dstWidth, srcWidth int) bool {
	n := min(len(dst)/dstWidth, len(src)/srcWidth)
	i := 0
	if useAVX2 && srcWidth == 16 && dstWidth <= 16 {
		i = kernelPairs(n, dstWidth)
		if !narrowAVX2(dst, src[:16*i], dstWidth) {
			return false
		}
	}
	if dstWidth <= srcWidth {
		i += narrow(dst[i*dstWidth:n*dstWidth], src[i*srcWidth:n*srcWidth], dstWidth, srcWidth)
	}
	for ; i < n; i++ {
		out, in := dst[i*dstWidth:][:dstWidth], src[i*srcWidth:][:srcWidth]
		kept := min(dstWidth, srcWidth)
		if !resize(out[dstWidth-kept:], in[:kept], out[:dstWidth-kept], in[kept:], in[kept-1]) {
			return false
		}
	}
	return true
}

// narrow converts the values that whole words can move, up to the first that
// does not fit, and returns their number.
func narrow(dst, src []byte, dstWidth, srcWidth int) (n int) {
	shift := uint(-8*dstWidth) % 64
	switch {
	case srcWidth == 4:
		for ; len(dst) >= 8 && len(src) >= 4; dst, src, n = dst[dstWidth:], src[4:], n+1 {
			if !putHigh(dst, int64(int32(binary.LittleEndian.Uint32(src))), shift) {
				break
			}
		}
	case srcWidth == 8:
		for ; len(dst) >= 8 && len(src) >= 8; dst, src, n = dst[dstWidth:], src[8:], n+1 {
			if !putHigh(dst, int64(binary.LittleEndian.Uint64(src)), shift) {
				break
			}
		}
	case srcWidth == 16 && dstWidth <= 8:
		for ; len(dst) >= 8 && len(src) >= 16; dst, src, n = dst[dstWidth:], src[16:], n+1 {
			v := int64(binary.LittleEndian.Uint64(src))
			if !putHigh(dst, v, shift) || int64(binary.LittleEndian.Uint64(src[8:])) != v>>63 {
				break
			}
		}
	case srcWidth == 16:
		for ; len(src) >= 16; dst, src, n = dst[dstWidth:], src[16:], n+1 {
			if !putHigh(dst, int64(binary.LittleEndian.Uint64(src[8:])), shift) {
				break
			}
			binary.BigEndian.PutUint64(dst[dstWidth-8:], binary.LittleEndian.Uint64(src))
		}
	}
	return n
}

// putHigh stores v without its top shift bits, and reports whether it fits.
func putHigh(dst []byte, v int64, shift uint) bool {
	binary.BigEndian.PutUint64(dst, uint64(v<<shift))
	return v<<shift>>shift == v
}

// resize reverses in into out and fills added with the sign of top, the highest
// byte of in. It reports whether dropped holds nothing but that sign.
func resize(out, in, added, dropped []byte, top byte) bool {
	for i, b := range in {
		out[len(out)-1-i] = b
	}
	sign := byte(int8(top) >> 7)
	for i := range added {
		added[i] = sign
	}
	for _, b := range dropped {
		if b != sign {
			return false
		}
	}
	return true
}

// kernelPairs is how many of n big-endian values a kernel takes. It takes them in
// pairs, and touches 16 bytes for each.
func kernelPairs(n, width int) int { return max(n-15/width, 0) &^ 1 }
