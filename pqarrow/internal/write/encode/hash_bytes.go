package encode

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/chevron/chevron/internal/kernels/vector"
)

// A bytesTable numbers distinct byte arrays, or values wider than 8 bytes.
type bytesTable struct {
	slots
	keys   []vector.BytesKey
	plain  []byte
	starts []int // of each entry in plain, and then the end
}

const (
	// longKey marks the key of a long value, which is only a hash: the bytes must be compared.
	longKey = math.MaxUint64
	prefix  = 4 // the bytes of a PLAIN byte array's length
)

var seed = maphash.MakeSeed()

func keyOf(value []byte) vector.BytesKey {
	if len(value) >= vector.LongBytes {
		return vector.BytesKey{Lo: maphash.Bytes(seed, value), Hi: longKey}
	}
	var padded [vector.LongBytes]byte
	copy(padded[:], value)
	return vector.ShortKey(&padded, len(value))
}

func (t *bytesTable) release() {
	t.Entries, t.keys, t.plain, t.starts = recycle(t.Entries), recycle(t.keys), recycle(t.plain), recycle(t.starts)
}

// entry returns an entry as PLAIN.
func (t *bytesTable) entry(i uint32) []byte { return t.plain[t.starts[i]:t.starts[i+1]] }

// number sets dst to the entries of the values at some spans, and adds those that are new.
// Each entry has so many bytes of length before it.
func (t *bytesTable) number(dst []uint32, src []byte, spans []vector.Span, lengthBytes int) {
	if len(t.keys) == 0 {
		t.start()
		t.starts = push(t.starts, 0)
	}
	for i := 0; i < len(spans); {
		value := src[spans[i].Start:][:spans[i].Len]
		dst[i] = t.probe(value, lengthBytes)
		if i++; len(value) < vector.LongBytes {
			i += vector.FindBytes(dst[i:], src, spans[i:], t.keys, &t.Slots)
		}
	}
}

func (t *bytesTable) probe(value []byte, lengthBytes int) uint32 {
	key := keyOf(value)
	slot, probes := t.Home(key.Word(t.Multiplier)), 0
	for ; len(t.keys) > 0; slot, probes = t.after(slot), probes+1 {
		entry := t.Entries[slot]
		if t.keys[entry] == key && (key.Hi != longKey || bytes.Equal(t.entry(entry)[lengthBytes:], value)) {
			return entry
		}
		if entry == 0 {
			break
		}
	}
	entry := uint32(len(t.keys))
	t.Entries[slot], t.keys = entry, append(reserve(t.keys, 1), key)
	t.plain = reserve(t.plain, prefix+len(value))
	t.plain = append(binary.LittleEndian.AppendUint32(t.plain, uint32(len(value)))[:len(t.plain)+lengthBytes], value...)
	t.starts = append(reserve(t.starts, 1), len(t.plain))
	if t.renew(len(t.keys), probes) {
		for i, key := range t.keys[1:] {
			t.place(i+1, key.Word(t.Multiplier))
		}
	}
	return entry
}
