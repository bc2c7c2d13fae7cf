package encode

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
)

// A bytesTable numbers distinct byte arrays, or values wider than 8 bytes.
type bytesTable struct {
	slots
	keys   []bytesKey
	plain  []byte
	starts []int // of each entry in plain, and then the end
}

// A bytesKey is a whole value of under 16 bytes, with its length in the last
// byte. For a longer one it is a hash and longKey, and the bytes must be compared.
type bytesKey struct{ lo, hi uint64 }

const (
	longKey = math.MaxUint64
	prefix  = 4 // the bytes of a PLAIN byte array's length
)

var (
	seed = maphash.MakeSeed()

	keyMasks = func() (masks [16]bytesKey) {
		for n := range masks {
			masks[n] = bytesKey{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
		}
		return masks
	}()
)

// shortKey returns the key of the first n bytes, n being under 16.
func shortKey(b *[16]byte, n int) bytesKey {
	mask := &keyMasks[n&15]
	return bytesKey{binary.LittleEndian.Uint64(b[:]) & mask.lo, binary.LittleEndian.Uint64(b[8:])&mask.hi | uint64(n)<<56}
}

func keyOf(value []byte) bytesKey {
	if len(value) >= 16 {
		return bytesKey{maphash.Bytes(seed, value), longKey}
	}
	var padded [16]byte
	copy(padded[:], value)
	return shortKey(&padded, len(value))
}

func (k bytesKey) word(multiplier uint64) uint64 {
	return k.lo + (k.hi^k.hi>>32)*multiplier
}

func (t *bytesTable) release() {
	t.entries, t.keys, t.plain, t.starts = recycle(t.entries), recycle(t.keys), recycle(t.plain), recycle(t.starts)
}

// entry returns an entry as PLAIN.
func (t *bytesTable) entry(i uint32) []byte { return t.plain[t.starts[i]:t.starts[i+1]] }

// number sets dst to the entries of PLAIN values, and adds those that are new. The
// width is 0 if they have a length prefix.
func (t *bytesTable) number(dst []uint32, plain []byte, width int) {
	if len(t.keys) == 0 {
		t.start()
		t.starts = push(t.starts, 0)
	}
	for len(dst) > 0 {
		stored, value := plain[:width], plain[:width]
		if width == 0 {
			stored = plain[:prefix+binary.LittleEndian.Uint32(plain)]
			value = stored[prefix:]
		}
		dst[0] = t.probe(keyOf(value), stored)
		dst, plain = dst[1:], plain[len(stored):]
		if width == 0 && len(value) < 16 {
			n, size := t.hits(dst, plain)
			dst, plain = dst[n:], plain[size:]
		}
	}
}

// hits numbers byte arrays until one is long or not in its first slot, and
// returns how many they were and their size.
//
//go:noinline
func (t *bytesTable) hits(dst []uint32, plain []byte) (n, size int) {
	entries, keys, multiplier, shift := t.entries, t.keys, t.multiplier, t.shift
	for ; n < len(dst) && size+prefix+16 <= len(plain); n++ {
		stored := (*[prefix + 16]byte)(plain[size : size+prefix+16])
		length := int(binary.LittleEndian.Uint32(stored[:]))
		key := shortKey((*[16]byte)(stored[prefix:]), length)
		entry := entries[home(key.word(multiplier), multiplier, shift)]
		if length >= 16 || keys[entry] != key {
			break
		}
		dst[n] = entry
		size += prefix + length
	}
	return n, size
}

func (t *bytesTable) probe(key bytesKey, stored []byte) uint32 {
	slot, probes := t.home(key.word(t.multiplier)), 0
	for ; len(t.keys) > 0; slot, probes = t.after(slot), probes+1 {
		entry := t.entries[slot]
		if t.keys[entry] == key && (key.hi != longKey || bytes.Equal(t.entry(entry), stored)) {
			return entry
		}
		if entry == 0 {
			break
		}
	}
	entry := uint32(len(t.keys))
	t.entries[slot], t.keys = entry, append(reserve(t.keys, 1), key)
	t.plain = push(t.plain, stored...)
	t.starts = append(reserve(t.starts, 1), len(t.plain))
	if t.renew(len(t.keys), probes) {
		for i, key := range t.keys[1:] {
			t.place(i+1, key.word(t.multiplier))
		}
	}
	return entry
}
