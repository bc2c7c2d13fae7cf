package encode

// A wordTable numbers distinct values of up to 8 bytes.
type wordTable[K uint32 | uint64] struct {
	slots
	keys []K
}

func (t *wordTable[K]) release() { t.entries, t.keys = recycle(t.entries), recycle(t.keys) }

// number sets dst to the entries of one value or more, and adds those that are new.
func (t *wordTable[K]) number(dst []uint32, values []K) {
	if len(t.keys) == 0 {
		t.start()
		t.keys = push(t.keys, values[0])
	}
	for i := 0; ; i++ {
		if i += t.hits(dst[i:], values[i:]); i == len(values) {
			return
		}
		dst[i] = t.probe(values[i])
	}
}

// hits numbers values until one is not in its first slot. It makes no calls, so
// that all of its state stays in registers.
//
//go:noinline
func (t *wordTable[K]) hits(dst []uint32, values []K) int {
	entries, keys, multiplier, shift := t.entries, t.keys, t.multiplier, t.shift
	dst = dst[:len(values)]
	for i, key := range values {
		entry := entries[home(uint64(key), multiplier, shift)]
		if keys[entry] != key {
			return i
		}
		dst[i] = entry
	}
	return len(values)
}

func (t *wordTable[K]) probe(key K) uint32 {
	slot, probes := t.home(uint64(key)), 0
	for ; t.entries[slot] != 0; slot, probes = t.after(slot), probes+1 {
		if entry := t.entries[slot]; t.keys[entry] == key {
			return entry
		}
	}
	if key == t.keys[0] {
		return 0
	}
	entry := uint32(len(t.keys))
	t.entries[slot], t.keys = entry, append(reserve(t.keys, 1), key)
	if t.renew(len(t.keys), probes) {
		for i, key := range t.keys[1:] {
			t.place(i+1, uint64(key))
		}
	}
	return entry
}
