package bridge

import (
	"fmt"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
)

// A list is the rows of any list or map.
type list struct {
	starts offsets
	first  int // the start that stands for item 0
}

// item returns the index of a row's first item.
func (l list) item(row int) int { return l.starts.at(row) - l.first }

// owned returns what rows own whose items take so many bytes each, and own more.
func (l list) owned(size uintptr, parts ...column) func(from, to int) int {
	return func(from, to int) int {
		from, to = l.item(from), l.item(to)
		bytes := (to - from) * int(size)
		for _, part := range parts {
			bytes += part.ownedBy(from, to)
		}
		return bytes
	}
}

// fillItems fills the items of the rows from one on. Those of a row lie one after
// another, from the address that place returns for its slot.
func (l list) fillItems(s *scratch, items column, size uintptr, from int, to slots, place func(slot, item int) address) *valueError {
	first := l.item(from)
	bases := s.push(l.item(from+len(to.bases)) - first)
	defer s.pop(bases)
	start := 0
	for i, base := range to.bases {
		end := l.item(from+i+1) - first
		switch {
		case end == start:
		case base == nil:
			clear(bases[start:end])
		default:
			elements(bases[start:end], place(i, start), size)
		}
		start = end
	}
	err := items.fill(s, first, slots{bases: bases})
	if err != nil {
		err.index = sort.Search(len(to.bases), func(i int) bool { return l.item(from+i+1) > first+err.index })
	}
	return err
}

// fillSlab returns a slab with the items of some rows.
func (l list) fillSlab(s *scratch, items column, slabs slabMaker, from int, to slots) (address, *valueError) {
	first, size := l.item(from), slabs.size
	count := l.item(from+len(to.bases)) - first
	slab := slabs.make(count)
	if items.verbatim != nil {
		copy(bytesAt(slab, count*int(size)), items.verbatim[first*int(size):])
		return slab, nil
	}
	return slab, l.fillItems(s, items, size, from, to, func(_, item int) address { return element(slab, size, item) })
}

func (b *binding) bindList(n *node, src source) (column, error) {
	if _, ok := src.layout.(arrow.ListLikeType); !ok {
		return column{}, n.mismatch(src.layout)
	}
	starts, values, err := b.items(src)
	if err != nil {
		return column{}, placeAt(n.path, err)
	}
	l := list{starts, starts.at(0)}
	if n.kind == mapKind {
		return b.bindMap(n, l, values)
	}
	items, err := b.bind(n.inner, values)
	if n.kind == arrayKind {
		return n.arrayColumn(l, items), err
	}
	return n.sliceColumn(l, items), err
}

func (n *node) sliceColumn(l list, items column) column {
	slabs := slabsOf(n.inner.goType)
	return column{owned: l.owned(slabs.size, items), fill: func(s *scratch, from int, to slots) *valueError {
		slab, err := l.fillSlab(s, items, slabs, from, to)
		first, start := l.item(from), 0
		for i, base := range to.bases {
			end := l.item(from+i+1) - first
			switch {
			case base == nil:
			case end == start:
				*valueAt[sliceHeader](base, to.offset) = sliceHeader{first: noElements}
			default:
				*valueAt[sliceHeader](base, to.offset) = sliceHeader{element(slab, slabs.size, start), end - start, end - start}
			}
			start = end
		}
		return err
	}}
}

func (n *node) arrayColumn(l list, items column) column {
	length, size := n.goType.Len(), n.inner.goType.Size()
	return column{owned: l.owned(0, items), fill: func(s *scratch, from int, to slots) *valueError {
		for i, base := range to.bases {
			first := l.item(from + i)
			switch count := l.item(from+i+1) - first; {
			case base == nil:
			case count != length:
				return n.failure(i, fmt.Errorf("a list of %d does not fit in %v", count, n.goType))
			case items.verbatim != nil:
				copy(bytesAt(advance(base, to.offset), length*int(size)), items.verbatim[first*int(size):])
			}
		}
		if items.verbatim != nil {
			return nil
		}
		return l.fillItems(s, items, size, from, to, func(slot, _ int) address { return advance(to.bases[slot], to.offset) })
	}}
}

func (b *binding) bindMap(n *node, l list, pairs source) (column, error) {
	if layout, ok := pairs.layout.(*arrow.StructType); !ok || layout.NumFields() != 2 || pairs.validity() != nil {
		return column{}, n.mismatch(arrow.ListOf(pairs.layout))
	}
	first, last := pairs.Offset(), pairs.Offset()+pairs.Len()
	keys, err := b.bind(n.key, b.child(pairs, 0, first, last))
	if err != nil {
		return column{}, err
	}
	values, err := b.bind(n.inner, b.child(pairs, 1, first, last))
	keySlabs, valueSlabs, access := slabsOf(n.key.goType), slabsOf(n.inner.goType), mapAccessOf(n.goType)
	return column{owned: l.owned(keySlabs.size+valueSlabs.size, keys, values), fill: func(s *scratch, from int, to slots) *valueError {
		keySlab, err := l.fillSlab(s, keys, keySlabs, from, to)
		if err != nil {
			return err
		}
		valueSlab, err := l.fillSlab(s, values, valueSlabs, from, to)
		if err != nil {
			return err
		}
		for i, base := range to.bases {
			if base != nil {
				access.make(advance(base, to.offset), keySlab, valueSlab, l.item(from+i)-l.item(from), l.item(from+i+1)-l.item(from))
			}
		}
		return nil
	}}, err
}
