package bridge

// spread gives each present slot an element of a new slab, and returns their addresses.
func spread(s *scratch, to slots, slabs slabMaker) []address {
	bases, slab, used := s.push(len(to.bases)), slabs.make(to.countPresent()), 0
	for i, base := range to.bases {
		if base != nil {
			base = element(slab, slabs.size, used)
			used++
		}
		bases[i] = base
	}
	return bases
}

func (n *node) pointerColumn(inner column) column {
	slabs := slabsOf(n.inner.goType)
	owned := func(from, to int) int { return (to-from)*int(slabs.size) + inner.ownedBy(from, to) }
	return column{owned: owned, fill: func(s *scratch, from int, to slots) *valueError {
		targets := spread(s, to, slabs)
		defer s.pop(targets)
		for i, base := range to.bases {
			if base != nil {
				*valueAt[address](base, to.offset) = targets[i]
			}
		}
		return inner.fill(s, from, slots{bases: targets})
	}}
}

// embeddedPerSlab is small, since no column knows what the struct's other fields own.
const embeddedPerSlab = 16

// embeddedColumn makes the embedded struct when the first of its fields has a value.
func (n *node) embeddedColumn(inner column) column {
	slabs := slabsOf(n.goType.Elem())
	return column{owned: inner.owned, fill: func(s *scratch, from int, to slots) *valueError {
		targets := s.push(len(to.bases))
		defer s.pop(targets)
		var (
			slab address
			left int
		)
		for i, base := range to.bases {
			if base == nil {
				targets[i] = nil
				continue
			}
			pointer := valueAt[address](base, to.offset)
			if *pointer == nil {
				if left == 0 {
					left = min(len(to.bases)-i, embeddedPerSlab)
					slab = slabs.make(left)
				}
				left--
				*pointer = element(slab, slabs.size, left)
			}
			targets[i] = *pointer
		}
		return inner.fill(s, from, slots{targets, n.offset})
	}}
}

func (n *node) flaggedColumn(inner column) column {
	return column{owned: inner.owned, fill: func(s *scratch, from int, to slots) *valueError {
		for _, base := range to.bases {
			if base != nil {
				*valueAt[bool](base, to.offset+n.offset) = true
			}
		}
		return inner.fill(s, from, to)
	}}
}

func (n *node) convertedColumn(inner column) column {
	slabs := slabsOf(n.inner.goType)
	return column{owned: inner.owned, fill: func(s *scratch, from int, to slots) *valueError {
		stored := spread(s, to, slabs)
		defer s.pop(stored)
		if err := inner.fill(s, from, slots{bases: stored}); err != nil {
			return err
		}
		for i, base := range to.bases {
			if base == nil {
				continue
			}
			if err := n.conversion.fromStored(advance(base, to.offset), stored[i]); err != nil {
				return n.failure(i, err)
			}
		}
		return nil
	}}
}
