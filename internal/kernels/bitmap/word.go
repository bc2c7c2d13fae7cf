package bitmap

import "encoding/binary"

const wordBits = 64

// Word returns n bits, at most 64, as the low bits of a word.
func Word(b []byte, from, n int) uint64 {
	b, shift := b[from>>3:], uint(from&7)
	if len(b) > 8 {
		return (binary.LittleEndian.Uint64(b)>>shift | uint64(b[8])<<1<<(63-shift)) & low(n)
	}
	var word uint64
	for i := range Size(int(shift) + n) {
		word |= uint64(b[i]) << (8 * i & 63)
	}
	return word >> shift & low(n)
}

// low is a word whose n low bits are set.
func low(n int) uint64 { return 1<<uint(n) - 1 }

func bit(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}

// trim zeroes the bits from end to the next byte boundary.
func trim(b []byte, end int) {
	if end&7 != 0 {
		b[end>>3] &= byte(low(end & 7))
	}
}

// A writer appends bits to a bitmap, storing each word as it fills.
type writer struct {
	dst  []byte // from the unfinished word on
	word uint64
	held int
}

// newWriter starts a run of n bits. An empty run leaves dst alone.
func newWriter(dst []byte, at, n int) writer {
	if n == 0 {
		return writer{}
	}
	w := writer{dst: dst[at>>3:], held: at & 7}
	if w.held != 0 {
		w.word = uint64(w.dst[0]) & low(w.held)
	}
	return w
}

// put appends the n low bits of word, whose other bits must be zero.
func (w *writer) put(word uint64, n int) {
	w.word |= word << (w.held & 63)
	w.held += n
	if w.held >= wordBits {
		binary.LittleEndian.PutUint64(w.dst, w.word)
		w.held -= wordBits
		w.dst, w.word = w.dst[8:], word>>uint(n-w.held)
	}
}

func (w *writer) flush() {
	for i := range Size(w.held) {
		w.dst[i] = byte(w.word >> (8 * i & 63))
	}
}
