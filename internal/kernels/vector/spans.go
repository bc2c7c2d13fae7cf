package vector

import (
	"encoding/binary"
	"slices"

	"github.com/chevron/chevron/internal/kernels/cast"
	public "github.com/chevron/chevron/internal/vector"
)

// A Span is the place of a value in a buffer of less than 4 GiB.
type Span = public.Span

const (
	// prefixBytes is the size of the length before a PLAIN byte array.
	prefixBytes = 4
	// shortValue is the size of the one fixed copy that moves a short value.
	shortValue = 32
	// sampledValues is the number of lengths by which a kernel is chosen.
	sampledValues = 16
)

// SpanBytes is the sum of the spans' lengths.
func SpanBytes(spans []Span) int {
	total := 0
	for ; len(spans) >= 4; spans = spans[4:] {
		total += int(spans[0].Len) + int(spans[1].Len) + int(spans[2].Len) + int(spans[3].Len)
	}
	for _, span := range spans {
		total += int(span.Len)
	}
	return total
}

// ScanPlain fills spans with the length-prefixed values that start at src[pos],
// and returns the position after them. If src ends too soon, it returns the
// position of the value that is cut short, and false.
func ScanPlain(spans []Span, src []byte, pos int) (next int, ok bool) {
	spans, pos = scanSameSize(spans, src, pos)
	for i := range spans {
		start := pos + prefixBytes
		if start > len(src) {
			return pos, false
		}
		size := binary.LittleEndian.Uint32(src[pos:start])
		if uint(size) > uint(len(src)-start) {
			return pos, false
		}
		spans[i] = Span{Start: uint32(start), Len: size}
		pos = start + int(size)
	}
	return pos, true
}

// scanSameSize takes the leading values that are as long as the first. Their
// positions do not depend on what is loaded, so the processor can run ahead.
func scanSameSize(spans []Span, src []byte, pos int) (rest []Span, next int) {
	if pos+prefixBytes > len(src) {
		return spans, pos
	}
	size := binary.LittleEndian.Uint32(src[pos:])
	if uint(size) > uint(len(src)) {
		return spans, pos
	}
	step := prefixBytes + int(size)
	for i := range spans {
		if step > len(src)-pos || binary.LittleEndian.Uint32(src[pos:pos+prefixBytes]) != size {
			return spans[i:], pos
		}
		spans[i] = Span{Start: uint32(pos + prefixBytes), Len: size}
		pos += step
	}
	return nil, pos
}

// CopySpans copies the spans of src to dst, back to back, and sets ends[i] to
// base plus the bytes copied up to the end of span i. It may leave garbage in the
// rest of dst, which must not overlap src. It is fastest when both have 64 bytes
// to spare at their ends.
func CopySpans(dst []byte, ends []int32, base int32, src []byte, spans []Span) {
	ends = ends[:len(spans)]
	if useAVX2 && copySpansBulk(dst, ends, base, src, spans) {
		return
	}
	at := 0
	for i, span := range spans {
		start, size := int(span.Start), int(span.Len)
		if size <= shortValue && at+shortValue <= len(dst) && start+shortValue <= len(src) {
			copyShort(dst[at:at+shortValue], src[start:start+shortValue])
		} else {
			copy(dst[at:at+size], src[start:start+size])
		}
		at += size
		ends[i] = base + int32(at)
	}
}

// copySpansBulk chooses a kernel by the first lengths: a branch on the length
// that is often guessed wrong costs more than copying twice the bytes.
func copySpansBulk(dst []byte, ends []int32, base int32, src []byte, spans []Span) bool {
	var longest uint32
	for _, span := range spans[:min(len(spans), sampledValues)] {
		longest = max(longest, span.Len)
	}
	if longest <= shortValue {
		return copySpans32AVX2(dst, ends, int(base), src, cast.Bytes(spans))
	}
	return copySpans64AVX2(dst, ends, int(base), src, cast.Bytes(spans))
}

// copyShort moves halves, because the compiler calls memmove for anything longer.
func copyShort(dst, src []byte) {
	*(*bytes16)(dst) = bytes16(src)
	*(*bytes16)(dst[16:]) = bytes16(src[16:])
}

// AppendPlain appends the values of data between successive offsets, each after
// its length. The offsets must not decrease.
func AppendPlain[O int32 | int64](dst, data []byte, offsets []O) []byte {
	n := len(offsets) - 1
	if n <= 0 {
		return dst
	}
	at, added := len(dst), n*prefixBytes+int(offsets[n]-offsets[0])
	dst = slices.Grow(dst, added)[:at+added]
	if useAVX2 && cast.Size[O]() == 4 && writePlainBulk(dst[at:], data, cast.Slice[int32](cast.Bytes(offsets))) {
		return dst
	}
	start := int(offsets[0])
	for _, end := range offsets[1:] {
		size := int(end) - start
		binary.LittleEndian.PutUint32(dst[at:at+prefixBytes], uint32(size))
		at += prefixBytes
		if size <= shortValue && at+shortValue <= len(dst) && start+shortValue <= len(data) {
			copyShort(dst[at:at+shortValue], data[start:start+shortValue])
		} else {
			copy(dst[at:at+size], data[start:end])
		}
		at, start = at+size, int(end)
	}
	return dst
}

// writePlainBulk chooses a kernel as copySpansBulk does.
func writePlainBulk(dst, data []byte, offsets []int32) bool {
	var longest int32
	for i := range min(len(offsets)-1, sampledValues) {
		longest = max(longest, offsets[i+1]-offsets[i])
	}
	if longest <= shortValue {
		return writePlain32AVX2(dst, data, offsets)
	}
	return writePlain64AVX2(dst, data, offsets)
}
