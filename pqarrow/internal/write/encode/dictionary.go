package encode

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A dictionary holds a chunk's distinct values, in the order of their first
// appearance. Values are compared by their bits.
type dictionary struct {
	width int // 0 for byte arrays
	n     int
	plain []byte // the entries, as the dictionary page holds them

	words4 wordTable[uint32]
	words8 wordTable[uint64] // also for the other widths under 8
	bytes  bytesTable

	packed []byte // the entries of words8, if they are narrower than its keys
}

// release empties the dictionary, and gives up its memory.
func (d *dictionary) release() {
	d.words4.release()
	d.words8.release()
	d.bytes.release()
	d.n, d.plain, d.packed = 0, nil, recycle(d.packed)
}

// appendIndices appends the indices of the first n PLAIN values, and adds the new ones.
func (d *dictionary) appendIndices(dst []uint32, plain []byte, n int) []uint32 {
	if n == 0 {
		return dst
	}
	dst, indices := extend(dst, n)
	switch {
	case d.width == 0 || d.width > 8:
		var spans [512]vector.Span
		for block := range slices.Chunk(indices, len(spans)) {
			size := findPlain(spans[:len(block)], plain, d.width)
			d.numberSpans(block, plain, spans[:len(block)])
			plain = plain[size:]
		}
	case d.width == 4:
		d.words4.number(indices, cast.Slice[uint32](plain)[:n])
		d.n, d.plain = len(d.words4.keys), cast.Bytes(d.words4.keys)
	case d.width == 8:
		d.words8.number(indices, cast.Slice[uint64](plain)[:n])
		d.n, d.plain = len(d.words8.keys), cast.Bytes(d.words8.keys)
	default:
		words := d.pad(plain[:n*d.width], n)
		d.words8.number(indices, words)
		recycle(words)
		d.packed = reserve(d.packed, (len(d.words8.keys)-d.n)*d.width+8)
		for _, key := range d.words8.keys[d.n:] {
			d.packed = binary.LittleEndian.AppendUint64(d.packed, key)[:len(d.packed)+d.width]
		}
		d.n, d.plain = len(d.words8.keys), d.packed
	}
	return dst
}

func (d *dictionary) numberSpans(dst []uint32, src []byte, spans []vector.Span) {
	lengthBytes := 0
	if d.width == 0 {
		lengthBytes = prefix
	}
	d.bytes.number(dst, src, spans, lengthBytes)
	d.n, d.plain = len(d.bytes.keys), d.bytes.plain
}

// findPlain sets the spans of the first PLAIN values, and returns their size.
func findPlain(spans []vector.Span, plain []byte, width int) int {
	if width == 0 {
		size, _ := vector.ScanPlain(spans, plain, 0)
		return size
	}
	for i := range spans {
		spans[i] = vector.Span{Start: uint32(i * width), Len: uint32(width)}
	}
	return len(spans) * width
}

// pad widens values of under 8 bytes to words.
func (d *dictionary) pad(plain []byte, n int) []uint64 {
	words, _ := extend[uint64](nil, n)
	width, mask := d.width, uint64(1)<<(8*d.width)-1
	i := 0
	for ; len(plain) >= 8; i, plain = i+1, plain[width:] {
		words[i] = binary.LittleEndian.Uint64(plain) & mask
	}
	for ; i < n; i, plain = i+1, plain[width:] {
		var word [8]byte
		copy(word[:], plain[:width])
		words[i] = binary.LittleEndian.Uint64(word[:])
	}
	return words
}

// size returns the bytes of the first n entries.
func (d *dictionary) size(n int) int {
	if d.width == 0 && n > 0 {
		return d.bytes.starts[n]
	}
	return n * d.width
}

// cost returns about how many bytes the entries and n indices take.
func (d *dictionary) cost(n int) int { return len(d.plain) + n*bits.Len(uint(max(d.n-1, 0)))/8 }

// truncate keeps the first n entries. No value can be added afterwards.
func (d *dictionary) truncate(n int) { d.n, d.plain = n, d.plain[:d.size(n)] }

// plainSize returns the bytes of the values that indices stand for.
func (d *dictionary) plainSize(indices []uint32) int {
	if d.width > 0 {
		return len(indices) * d.width
	}
	size, starts := 0, d.bytes.starts
	for _, i := range indices {
		size += starts[i+1] - starts[i]
	}
	return size
}

// appendValues appends the PLAIN values that indices stand for.
func (d *dictionary) appendValues(dst []byte, indices []uint32) []byte {
	if d.width > 0 {
		dst, values := extend(dst, len(indices)*d.width)
		vector.Gather(values, d.plain, indices, d.width)
		return dst
	}
	dst = reserve(dst, d.plainSize(indices))
	for _, i := range indices {
		dst = append(dst, d.bytes.entry(i)...)
	}
	return dst
}

// appendDistinct appends each of indices at least once, and seldom more.
func (d *dictionary) appendDistinct(dst, indices []uint32) []uint32 {
	if d.width > 0 && d.n > len(indices) {
		return push(dst, indices...) // repeats cost less than a pass over the entries
	}
	seen, _ := extend[byte](nil, d.n)
	defer recycle(seen)
	clear(seen)
	// A small dictionary is soon all seen, and the other indices add nothing.
	for block := range slices.Chunk(indices, 512+8*d.n) {
		vector.Mark(seen, block)
		if bytes.IndexByte(seen, 0) < 0 {
			break
		}
	}
	// No branch, as it would be guessed wrong where some entries are used and some are not.
	dst, distinct := extend(dst, min(d.n, len(indices))+1)
	n := 0
	for i, used := range seen {
		distinct[n] = uint32(i)
		n += int(used)
	}
	return dst[:len(dst)-len(distinct)+n]
}
