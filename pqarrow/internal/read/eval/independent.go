package eval

import (
	"maps"
	"slices"
)

// Columns returns the numbers of those that a clause tests, in order.
func (c *Clause) Columns() []int {
	tested := map[int]bool{}
	c.EachAtom(func(a *Atom) { tested[a.Index] = true })
	return slices.Sorted(maps.Keys(tested))
}

// Independent returns as many clauses as it can that have no column in common, and that
// give this one when they are joined as its parts are. An atom has none.
func (c *Clause) Independent() (clauses []*Clause) {
	// Parts that share a column are linked, and the links lead to the first of them.
	links, owners := make([]int, len(c.Parts)), map[int]int{}
	first := func(part int) int {
		for ; links[part] != part; part = links[part] {
			links[part] = links[links[part]]
		}
		return part
	}
	for i, part := range c.Parts {
		links[i] = i
		part.EachAtom(func(a *Atom) {
			if owner, seen := owners[a.Index]; seen {
				x, y := first(owner), first(i)
				links[max(x, y)] = min(x, y)
			}
			owners[a.Index] = i
		})
	}
	groups := make([][]*Clause, len(c.Parts))
	for i, part := range c.Parts {
		groups[first(i)] = append(groups[first(i)], part)
	}
	for _, parts := range groups {
		if len(parts) == 1 {
			clauses = append(clauses, parts[0])
		} else if parts != nil {
			clauses = append(clauses, &Clause{ID: c.ID, All: c.All, Parts: parts})
		}
	}
	return clauses
}
