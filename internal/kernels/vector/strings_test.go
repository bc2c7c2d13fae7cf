package vector

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/testkit/guard"
)

// A column is the same byte arrays in each of their forms.
type column struct {
	data, plain []byte
	offsets     []int32
	spans       []Span // into plain
}

func eachColumn(t *testing.T, test func(*testing.T, *guard.Arena, column)) {
	t.Helper()
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, sizes := range [][2]int{{0, 0}, {0, 5}, {7, 7}, {0, 17}, {0, 33}, {30, 66}, {0, 140}} {
			c := column{offsets: []int32{0}}
			for range n {
				value := guard.Random[byte](a, sizes[0]+a.IntN(sizes[1]-sizes[0]+1))
				c.plain = binary.LittleEndian.AppendUint32(c.plain, uint32(len(value)))
				c.spans = append(c.spans, Span{Start: uint32(len(c.plain)), Len: uint32(len(value))})
				c.plain, c.data = append(c.plain, value...), append(c.data, value...)
				c.offsets = append(c.offsets, int32(len(c.data)))
			}
			test(t, a, c)
		}
	})
}

func TestScanPlain(t *testing.T) {
	eachColumn(t, func(t *testing.T, a *guard.Arena, c column) {
		spans, half := guard.Garbage[Span](a, len(c.spans)), len(c.spans)/2
		src := guard.Copy(a, c.plain)
		middle, firstOK := ScanPlain(spans[:half], src, 0)
		next, ok := ScanPlain(spans[half:], src, middle)
		guard.Same(t, []any{len(src), true, true}, []any{next, firstOK, ok})
		guard.Same(t, c.spans, spans)
		guard.Same(t, []int{len(c.data)}, []int{SpanBytes(spans)}, "SpanBytes")
		if len(spans) == 0 {
			return
		}
		if _, ok := ScanPlain(spans, guard.Copy(a, c.plain[:a.IntN(len(src))]), 0); ok {
			t.Fatal("took values that are cut short")
		}
		prefix := int(c.spans[a.IntN(len(spans))].Start) - prefixBytes
		binary.LittleEndian.PutUint32(src[prefix:], 1<<32-4)
		next, ok = ScanPlain(spans, src, 0)
		guard.Same(t, []any{prefix, false}, []any{next, ok}, "a length of nearly 4 GiB")
	})
}

func TestCopySpans(t *testing.T) {
	const base = 1000
	eachColumn(t, func(t *testing.T, a *guard.Arena, c column) {
		a.Shuffle(len(c.spans), func(i, k int) { c.spans[i], c.spans[k] = c.spans[k], c.spans[i] })
		var want []byte
		var wantEnds []int32
		for _, span := range c.spans {
			want = append(want, c.plain[span.Start:][:span.Len]...)
			wantEnds = append(wantEnds, base+int32(len(want)))
		}
		for _, slack := range []int{0, a.IntN(70)} {
			dst, ends := guard.Garbage[byte](a, len(want)+slack), guard.Garbage[int32](a, len(c.spans))
			CopySpans(dst, ends, base, guard.Copy(a, c.plain), guard.Copy(a, c.spans))
			guard.Same(t, want, dst[:len(want)], len(ends))
			guard.Same(t, wantEnds, ends, len(ends))
		}
	})
}

func TestAppendPlain(t *testing.T) {
	eachColumn(t, func(t *testing.T, a *guard.Arena, c column) {
		data, offsets, half := guard.Copy(a, c.data), guard.Copy(a, c.offsets), len(c.spans)/2
		dst := AppendPlain(guard.Garbage[byte](a, len(c.plain))[:0], data, offsets[:half+1])
		guard.Same(t, c.plain, AppendPlain(dst, data, offsets[half:]), len(c.spans))

		var wide []int64
		for _, offset := range offsets {
			wide = append(wide, int64(offset))
		}
		guard.Same(t, c.plain, AppendPlain(nil, data, wide), len(c.spans))
	})
}

func checkUTF8(t *testing.T, b []byte) {
	if got := ValidUTF8(b); got != utf8.Valid(b) {
		t.Helper()
		t.Fatalf("ValidUTF8(%q) = %v", b, got)
	}
}

func TestEveryPairOfBytesInText(t *testing.T) {
	guard.Run(t, &useAVX2, func(t *testing.T, a *guard.Arena) {
		text := guard.Copy(a, bytes.Repeat([]byte("a"), 150))
		for pair := range 1 << 16 {
			for _, rest := range []string{"", "\x80", "\xbf\x80", "\x80\x80\x80"} {
				at := text[a.IntN(len(text)-1):]
				binary.BigEndian.PutUint16(at, uint16(pair))
				copy(at[2:], rest)
				checkUTF8(t, text)
				copy(at, "aaaaa")
			}
		}
	})
}

func TestDamageAnywhereInText(t *testing.T) {
	runes := []rune{'a', 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff}
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		var whole []byte
		for range n {
			whole = utf8.AppendRune(whole, runes[a.IntN(len(runes))])
		}
		text := guard.Copy(a, whole)
		for i := range text {
			checkUTF8(t, text[:i])
			checkUTF8(t, text[i:])
			text[i] = []byte{'a', 0x80, 0xc2, 0xe1, 0xf1, 0xff}[a.IntN(6)]
			checkUTF8(t, text)
			text[i] = whole[i]
		}
	})
}

func FuzzValidUTF8(f *testing.F) {
	f.Add(bytes.Repeat([]byte("plain, naïve, 日本, 🙂"), 8))
	f.Fuzz(checkUTF8)
}

func FuzzScanPlain(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00hi\x00\x00\x00\x00\x01\x00\x00\x00!"), uint8(3))
	f.Fuzz(func(t *testing.T, src []byte, n uint8) {
		spans := make([]Span, n)
		next, ok := ScanPlain(spans, src, 0)
		if !ok {
			return
		}
		data, offsets := make([]byte, SpanBytes(spans)), make([]int32, len(spans)+1)
		CopySpans(data, offsets[1:], 0, src, spans)
		guard.Same(t, src[:next], AppendPlain(nil, data, offsets))
	})
}
