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

// interleaveFour takes four values at a time from four streams, and returns how many it did.
// It transposes their bytes in two words: first single bytes change places, then pairs.
func interleaveFour(dst, a, b, c, d []byte, width int) (done int) {
	const evenBytes, evenPairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	le := binary.LittleEndian
	for ; done <= len(a)-4; done += 4 {
		ac := uint64(le.Uint32(a[done:done+4])) | uint64(le.Uint32(c[done:done+4]))<<32
		bd := uint64(le.Uint32(b[done:done+4])) | uint64(le.Uint32(d[done:done+4]))<<32
		even, odd := ac&evenBytes|bd&evenBytes<<8, ac>>8&evenBytes|bd&^evenBytes
		first, third := even&evenPairs, even>>16&evenPairs
		second, fourth := odd&evenPairs, odd>>16&evenPairs
		out := dst[done*width:][:3*width+4]
		le.PutUint32(out, uint32(first|first>>16))
		le.PutUint32(out[width:], uint32(second|second>>16))
		le.PutUint32(out[2*width:], uint32(third|third>>16))
		le.PutUint32(out[3*width:], uint32(fourth|fourth>>16))
	}
	return done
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
