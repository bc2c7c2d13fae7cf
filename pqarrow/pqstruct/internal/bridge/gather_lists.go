package bridge

import (
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
)

// inListOf returns an item's error as that of the slot which holds the item. The ends
// are those of the slots, and the last of them ends so many new items.
func (e *valueError) inListOf(ends []int32, items int) *valueError {
	if e != nil {
		item := int(ends[len(ends)-1]) - items + e.index
		e.index = sort.Search(len(ends), func(i int) bool { return int(ends[i]) > item })
	}
	return e
}

// addEach adds a row for each slot, and returns the new ends, and by how much they grew.
func (b *offsetBuffer) addEach(from slots, length func(at address) int) (ends []int32, added int64) {
	ends, before := b.extend(len(from.bases)), b.total
	for i, base := range from.bases {
		if base != nil {
			b.total += int64(length(advance(base, from.offset)))
		}
		ends[i] = int32(b.total)
	}
	return ends, b.total - before
}

func (d *draft) lists(n *node) body {
	items, size := d.builderOf(n.inner), n.inner.goType.Size()
	offsets := &offsetBuffer{buffer: buffer{draft: d}}
	b := body{buffers: []finisher{offsets}, children: []builder{items}}
	addLengths, itemsAt := offsets.addLengths, func(at address) sliceHeader { return *valueAt[sliceHeader](at, 0) }
	if n.kind == arrayKind {
		length := n.goType.Len()
		itemsAt = func(at address) sliceHeader { return sliceHeader{first: at, len: length} }
		addLengths = func(from slots) ([]int32, int64) { return offsets.addEach(from, func(address) int { return length }) }
	}
	if n.field.Type.ID() == arrow.FIXED_SIZE_LIST {
		// Nothing above it is null, so each slot has all its items, and the offsets are not kept.
		b.buffers = nil
	}
	b.add = func(s *scratch, from slots) *valueError {
		if b.buffers == nil {
			d.bytes -= len(offsets.data)
			offsets.data, offsets.total = offsets.data[:0], 0
		}
		ends, count := addLengths(from)
		if offsets.overflows() {
			return n.failure(0, errOffsets)
		}
		if items.addVerbatim != nil {
			for _, base := range from.bases {
				if base != nil {
					some := itemsAt(advance(base, from.offset))
					items.addVerbatim(bytesAt(some.first, some.len*int(size)))
				}
			}
			return nil
		}
		bases := s.push(int(count))
		defer s.pop(bases)
		rest := bases
		for _, base := range from.bases {
			if base != nil {
				some := itemsAt(advance(base, from.offset))
				elements(rest[:some.len], some.first, size)
				rest = rest[some.len:]
			}
		}
		return items.add(s, slots{bases: bases}).inListOf(ends, len(bases))
	}
	return b
}

// A reusedSlab is memory for values that are needed only during one call.
type reusedSlab struct {
	slabMaker
	first address
	count int
}

func (s *reusedSlab) reserve(n int) address {
	if n > s.count || s.first == nil {
		s.first, s.count = s.make(n+n/4), n+n/4
	}
	return s.first
}

func (d *draft) maps(n *node) body {
	keys, values := d.builderOf(n.key), d.builderOf(n.inner)
	pairs := d.withNulls(n.field.Type.(*arrow.MapType).ElemField(), body{
		children: []builder{keys, values},
		add:      func(*scratch, slots) *valueError { return nil }, // they lie apart, and are added below
	})
	offsets, access, order := &offsetBuffer{buffer: buffer{draft: d}}, mapAccessOf(n.goType), keyOrder(n.key.goType)
	keySlab, valueSlab := reusedSlab{slabMaker: slabsOf(n.key.goType)}, reusedSlab{slabMaker: slabsOf(n.inner.goType)}
	return body{buffers: []finisher{offsets}, children: []builder{pairs}, add: func(s *scratch, from slots) *valueError {
		first := offsets.total
		ends, added := offsets.addEach(from, access.length)
		if offsets.overflows() {
			return n.failure(0, errOffsets)
		}
		bases := s.push(int(added))
		defer s.pop(bases)
		elements(bases, keySlab.reserve(len(bases)), keySlab.size)
		valueSlab.reserve(len(bases))
		start := 0
		for i, base := range from.bases {
			end := int(int64(ends[i]) - first)
			if end > start {
				access.list(advance(base, from.offset), keySlab.first, valueSlab.first, start, end)
			}
			if end > start+1 && order != nil {
				slices.SortFunc(bases[start:end], order)
			}
			start = end
		}
		pairs.add(s, slots{bases: bases})
		if err := keys.add(s, slots{bases: bases}); err != nil {
			return err.inListOf(ends, len(bases))
		}
		for i, key := range bases {
			bases[i] = element(valueSlab.first, valueSlab.size, indexOf(key, keySlab.first, keySlab.size))
		}
		return values.add(s, slots{bases: bases}).inListOf(ends, len(bases))
	}}
}
