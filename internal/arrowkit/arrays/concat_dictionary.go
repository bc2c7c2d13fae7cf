package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
)

func (all sections) dictionary(d *draft, dt *arrow.DictionaryType, rows int) (err error) {
	// Sections that follow each other with one dictionary are merged as one.
	var groups []sections
	for i, s := range all {
		if i == 0 || !sameEntries(Entries(s.data), Entries(all[i-1].data)) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	if len(groups) == 1 {
		all.fixed(d, 1, byteWidth(dt), rows)
		Hold(&d.dictionary, EntriesOrNone(all[0].data))
		return nil
	}
	m := &entryUnion{dt: dt, byKey: map[string]uint32{}}
	indices := make([]uint32, 0, rows)
	for _, group := range groups {
		if indices, err = m.appendIndices(indices, group); err != nil {
			return err
		}
	}
	addIntegers(d, indices, byteWidth(dt))
	d.dictionary, err = m.entries.concat(d.mem, dt.ValueType)
	return err
}

func sameEntries(a, b arrow.ArrayData) bool {
	return a == b || a != nil && b != nil && a.Len() == b.Len() && StartsWith(a, b)
}

// An entryUnion has each entry of some dictionaries once, in the order in which they appear.
type entryUnion struct {
	dt      *arrow.DictionaryType
	entries sections
	byKey   map[string]uint32
	key     []byte
}

// appendIndices adds the dictionary of some sections, and appends their rows' places in the union.
func (m *entryUnion) appendIndices(dst []uint32, group sections) ([]uint32, error) {
	entries, start := Entries(group[0].data), len(dst)
	for _, s := range group {
		first := len(dst)
		dst = Indices(dst, s.data, s.from, s.to)
		for i, hasNulls := s.from, maskedCount(s.data) > 0; hasNulls && i < s.to; i++ {
			if maskedAt(s.data, i) {
				dst[first+i-s.from] = math.MaxUint32
			}
		}
	}
	added := dst[start:]
	if entries == nil {
		clear(added)
		return dst, nil
	}

	// An entry is marked if it is used, and is then given its place. The last is for nulls.
	places, null := make([]uint32, entries.Len()+1), uint32(entries.Len())
	for _, index := range added {
		places[min(index, null)] = 1
	}
	places[null] = 0
	keepsAll, previous := m.dt.Ordered || entries.Len() <= min(mostMergedEntries, MaxEntries(m.dt.IndexType)-len(m.byKey)), uint32(0)
	for i := range entries.Len() {
		if places[i] == 0 && !keepsAll {
			continue
		}
		places[i] = m.placeOf(entries, i)
		if len(m.byKey) > MaxEntries(m.dt.IndexType) || m.dt.Ordered && places[i] < previous {
			return nil, ErrOverflow
		}
		previous = places[i]
	}
	for i, index := range added {
		added[i] = places[min(index, null)]
	}
	return dst, nil
}

func (m *entryUnion) placeOf(entries arrow.ArrayData, i int) uint32 {
	m.key = AppendKey(m.key[:0], entries, i)
	place, known := m.byKey[string(m.key)]
	if known {
		return place
	}
	place = uint32(len(m.byKey))
	m.byKey[string(m.key)] = place
	if last := len(m.entries) - 1; last >= 0 && m.entries[last].data == entries && m.entries[last].to == i {
		m.entries[last].to++
	} else {
		m.entries = append(m.entries, section{entries, i, i + 1})
	}
	return place
}
