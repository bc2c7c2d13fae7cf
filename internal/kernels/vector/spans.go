package vector

import (
	"encoding/binary"
	"math"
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
	// tinyValue is the length up to which the first values suggest that a word holds any.
	tinyValue = 6
	// Slack is what CopySpans would like to find after its last byte, in both buffers.
	Slack = 64
	// sampledValues is the number of lengths by which a kernel is chosen.
	sampledValues = 16
)

// SpanBytes is the sum of the spans' lengths.
func SpanBytes(spans []Span) int {
	var sums [4]int64
	if done := len(spans) &^ 7; useAVX2 {
		spanBytesAVX2(cast.Bytes(sums[:]), cast.Bytes(spans))
		spans = spans[done:]
	}
	total := int(sums[0] + sums[1] + sums[2] + sums[3])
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
// rest of dst, which must not overlap src. It is fastest when both have [Slack].
func CopySpans(dst []byte, ends []int32, base int32, src []byte, spans []Span) {
	ends = ends[:len(spans)]
	var longest uint32
	for _, span := range spans[:min(len(spans), sampledValues)] {
		longest = max(longest, span.Len)
	}
	copyAll := forLength(int(longest), copySpans16AVX2, copySpans32AVX2, copySpans64AVX2)
	copySome := forLength(int(longest), copyShortSpans[bytes16], copyShortSpans[[2]bytes16], copyShortSpans[[4]bytes16])
	if longest <= tinyValue {
		copyAll = copySpans8AVX2
	}
	if useAVX2 && copyAll(dst, ends, int(base), src, cast.Bytes(spans)) {
		return
	}
	for i, at := 0, 0; ; i++ {
		n, size := copySome(dst[at:], ends[i:], base+int32(at), src, spans[i:])
		if i, at = i+n, at+size; i == len(spans) {
			return
		}
		start, size := int(spans[i].Start), int(spans[i].Len)
		at += copy(dst[at:at+size], src[start:start+size])
		ends[i] = base + int32(at)
	}
}

// forLength chooses among routines whose one fixed copy is of 16, 32 and 64 bytes, by the
// longest of the first values. A branch on the length that is often guessed wrong costs
// more than copying twice the bytes.
func forLength[F any](longest int, of16, of32, of64 F) F {
	switch {
	case longest <= 16:
		return of16
	case longest <= 32:
		return of32
	}
	return of64
}

// copyShortSpans goes on while each span takes one copy of the size of Reach, and returns
// how many it did and their bytes. It makes no calls, so that its state stays in registers.
func copyShortSpans[Reach any](dst []byte, ends []int32, base int32, src []byte, spans []Span) (n, at int) {
	reach, ends := cast.Size[Reach](), ends[:len(spans)]
	for i, span := range spans {
		start, size := int(span.Start), int(span.Len)
		if uint(size) > uint(reach) || at > len(dst)-reach || start < 0 || start > len(src)-reach {
			return i, at
		}
		to, from := dst[at:at+reach:at+reach], src[start:start+reach:start+reach]
		*(*bytes16)(to) = bytes16(from)
		if reach > 16 {
			*(*bytes16)(to[16:]) = bytes16(from[16:])
		}
		if reach > 32 {
			copyShort(to[32:], from[32:])
		}
		at += size
		ends[i] = base + int32(at)
	}
	return len(spans), at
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
	if useAVX2 && offsets[n] <= math.MaxInt32 && writePlainBulk(dst[at:], data, offsets) {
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

func writePlainBulk[O int32 | int64](dst, data []byte, offsets []O) bool {
	var longest O
	for i := range min(len(offsets)-1, sampledValues) {
		longest = max(longest, offsets[i+1]-offsets[i])
	}
	write := forLength(int(longest), writePlain16AVX2, writePlain32AVX2, writePlain64AVX2)
	return write(dst, data, cast.Bytes(offsets), len(offsets)-1, cast.Size[O]())
}
