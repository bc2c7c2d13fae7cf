package vector

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// Slots are an open-addressing index over some keys. A slot holds a key's number, and 0 if
// it is empty. So an empty slot points at key 0, which is in no slot, and a lookup that hits
// at once makes one comparison. A key that is not in its first slot is in one of the next.
type Slots struct {
	Entries    []uint32 // 1<<(64-Shift) of them, and not all in use
	Multiplier uint64
	Shift      uint
}

// Home returns the first slot to try for a word.
func (s *Slots) Home(word uint64) int { return home(word, s.Multiplier, s.Shift) }

func home(word, multiplier uint64, shift uint) int {
	return int((word ^ word>>32) * multiplier >> (shift & 63))
}

// FindWords sets dst to the numbers of the first values among at least one key, and returns
// how many it found. It may stop at any value that is not in its first slot.
func FindWords[K uint32 | uint64](dst []uint32, values, keys []K, s *Slots) int {
	dst = dst[:len(values)]
	entries, multiplier, shift := s.Entries, s.Multiplier, s.Shift
	switch {
	case useAVX2 && cast.Size[K]() == 4:
		return findWords32AVX2(dst, cast.Bytes(values), cast.Bytes(keys), entries, multiplier, uint64(shift))
	case useAVX2:
		return findWords64AVX2(dst, cast.Bytes(values), cast.Bytes(keys), entries, multiplier, uint64(shift))
	}
	for i, key := range values {
		entry := entries[home(uint64(key), multiplier, shift)]
		if keys[entry] != key {
			return i
		}
		dst[i] = entry
	}
	return len(values)
}

// A BytesKey is a whole value of under [LongBytes], with its length in the last byte. Keys
// whose last byte is greater are the caller's to define.
type BytesKey struct{ Lo, Hi uint64 }

// LongBytes is the length from which a value does not fit in a key.
const LongBytes = 16

// Word returns what [Slots.Home] takes.
func (k BytesKey) Word(multiplier uint64) uint64 { return k.Lo + (k.Hi^k.Hi>>32)*multiplier }

var keyMasks = func() (masks [LongBytes]BytesKey) {
	for n := range masks {
		masks[n] = BytesKey{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// ShortKey returns the key of the first n bytes.
func ShortKey(b *[LongBytes]byte, n int) BytesKey {
	mask := &keyMasks[n&(LongBytes-1)]
	return BytesKey{binary.LittleEndian.Uint64(b[:]) & mask.Lo, binary.LittleEndian.Uint64(b[8:])&mask.Hi | uint64(n)<<56}
}

// FindBytes is [FindWords] for the values at some spans. It also stops at one that is long,
// or near the end of src.
func FindBytes(dst []uint32, src []byte, spans []Span, keys []BytesKey, s *Slots) int {
	dst = dst[:len(spans)]
	entries, multiplier, shift := s.Entries, s.Multiplier, s.Shift
	if useAVX2 {
		return findBytesAVX2(dst, src, cast.Bytes(spans), cast.Bytes(keys), entries, multiplier, uint64(shift))
	}
	for i, span := range spans {
		if span.Len >= LongBytes || int64(span.Start) > int64(len(src)-LongBytes) {
			return i
		}
		key := ShortKey((*[LongBytes]byte)(src[span.Start:]), int(span.Len))
		entry := entries[home(key.Word(multiplier), multiplier, shift)]
		if keys[entry] != key {
			return i
		}
		dst[i] = entry
	}
	return len(spans)
}
