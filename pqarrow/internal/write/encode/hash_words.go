package encode

import "github.com/chevron/chevron/internal/kernels/vector"

// A wordTable numbers distinct values of up to 8 bytes.
type wordTable[K uint32 | uint64] struct {
	slots
	keys []K
}

func (t *wordTable[K]) release() { t.Entries, t.keys = recycle(t.Entries), recycle(t.keys) }

// number sets dst to the entries of one value or more, and adds those that are new.
func (t *wordTable[K]) number(dst []uint32, values []K) {
	if len(t.keys) == 0 {
		t.start()
		t.keys = push(t.keys, values[0])
	}
	for i := 0; ; i++ {
		if i += vector.FindWords(dst[i:], values[i:], t.keys, &t.Slots); i == len(values) {
			return
		}
		dst[i] = t.probe(values[i])
	}
}

func (t *wordTable[K]) probe(key K) uint32 {
	slot, probes := t.Home(uint64(key)), 0
	for ; t.Entries[slot] != 0; slot, probes = t.after(slot), probes+1 {
		if entry := t.Entries[slot]; t.keys[entry] == key {
			return entry
		}
	}
	if key == t.keys[0] {
		return 0
	}
	entry := uint32(len(t.keys))
	t.Entries[slot], t.keys = entry, append(reserve(t.keys, 1), key)
	if t.renew(len(t.keys), probes) {
		for i, key := range t.keys[1:] {
			t.place(i+1, uint64(key))
		}
	}
	return entry
}
