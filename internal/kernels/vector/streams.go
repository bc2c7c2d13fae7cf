package vector

import "encoding/binary"

// Interleave fills dst with values whose bytes lie in separate streams: byte k
// of value i is src[k*stride+i].
func Interleave(dst, src []byte, stride, width int) {
	if width == 0 || len(dst) < width {
		return
	}
	if done := kernelValues(len(dst), width); done > 0 {
		streams := src[:(width-1)*stride+done]
		switch width {
		case 2:
			interleave2AVX2(dst, streams, stride)
		case 4:
			interleave4AVX2(dst, streams, stride)
		case 8:
			interleave8AVX2(dst, streams, stride)
		}
		dst, src = dst[done*width:], src[done:]
	}
	n, k := len(dst)/width, 0
	for ; n > 0 && k+4 <= width; k += 4 {
		a, b, c, d := src[k*stride:][:n], src[(k+1)*stride:][:n], src[(k+2)*stride:][:n], src[(k+3)*stride:][:n]
		done := interleaveFour(dst[k:], a, b, c, d, width)
		for i, at := done, k+done*width; i < n; i, at = i+1, at+width {
			binary.LittleEndian.PutUint32(dst[at:at+4], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	}
	for ; k < width; k++ {
		for i, b := range src[k*stride:][:n] {
			dst[i*width+k] = b
		}
	}
}

// interleaveFour takes eight values at a time from four streams, and returns how many it did.
// It transposes their bytes in words: first single bytes change places, then pairs.
func interleaveFour(dst, a, b, c, d []byte, width int) (done int) {
	const evenBytes, evenPairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	le, n := binary.LittleEndian, len(a)
	b, c, d = b[:n:n], c[:n:n], d[:n:n]
	for at := 0; done+8 <= n; done, at = done+8, at+8*width {
		v0, v1 := swapParts(le.Uint64(a[done:done+8]), le.Uint64(b[done:done+8]), 8, evenBytes)
		v2, v3 := swapParts(le.Uint64(c[done:done+8]), le.Uint64(d[done:done+8]), 8, evenBytes)
		v0, v2 = swapParts(v0, v2, 16, evenPairs)
		v1, v3 = swapParts(v1, v3, 16, evenPairs)
		// Word i now has values i and i+4.
		putHalves(dst, at, 4*width, v0)
		putHalves(dst, at+width, 4*width, v1)
		putHalves(dst, at+2*width, 4*width, v2)
		putHalves(dst, at+3*width, 4*width, v3)
	}
	return done
}

// swapParts exchanges the odd parts of x with the even parts of y.
func swapParts(x, y uint64, bits uint, even uint64) (_, _ uint64) {
	differ := (x>>bits ^ y) & even
	return x ^ differ<<bits, y ^ differ
}

func putHalves(dst []byte, at, apart int, word uint64) {
	binary.LittleEndian.PutUint32(dst[at:at+4:at+4], uint32(word))
	binary.LittleEndian.PutUint32(dst[at+apart:at+apart+4:at+apart+4], uint32(word>>32))
}

// Deinterleave splits the values of src into width streams, back to back in dst.
func Deinterleave(dst, src []byte, width int) {
	if width == 0 {
		return
	}
	stride, done := len(src)/width, kernelValues(len(src), width)
	if done > 0 {
		streams := dst[:stride*width]
		switch width {
		case 2:
			deinterleave2AVX2(streams, src, stride)
		case 4:
			deinterleave4AVX2(streams, src, stride)
		case 8:
			deinterleave8AVX2(streams, src, stride)
		}
	}
	deinterleave(dst[done:], src[done*width:], stride, width)
}

func deinterleave(dst, src []byte, stride, width int) {
	n, k := len(src)/width, 0
	for ; k+4 <= width; k += 4 {
		a, b, c, d := dst[k*stride:][:n], dst[(k+1)*stride:][:n], dst[(k+2)*stride:][:n], dst[(k+3)*stride:][:n]
		for i, at := 0, k; i < n; i, at = i+1, at+width {
			v := binary.LittleEndian.Uint32(src[at : at+4])
			a[i], b[i], c[i], d[i] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24)
		}
	}
	for ; k < width; k++ {
		stream := dst[k*stride:][:n]
		for i := range stream {
			stream[i] = src[i*width+k]
		}
	}
}

// kernelValues is how many of the values in size bytes a kernel takes.
func kernelValues(size, width int) int {
	if useAVX2 && (width == 2 || width == 4 || width == 8) {
		return size / width &^ (vectorBytes - 1)
	}
	return 0
}
