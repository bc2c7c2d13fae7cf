package bridge

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// match returns the index among fields of each member's column, or -1. A name that is
// spelled exactly so comes before one in another case.
func (n *node) match(fields []arrow.Field, ignoreCase bool) ([]int, error) {
	const ambiguous = -2
	exact, folded := make(map[string]int, len(fields)), map[string]int{}
	add := func(to map[string]int, name string, i int) {
		if _, taken := to[name]; taken {
			i = ambiguous
		}
		to[name] = i
	}
	for i, field := range fields {
		add(exact, field.Name, i)
		if ignoreCase {
			add(folded, strings.ToLower(field.Name), i)
		}
	}
	matches := make([]int, len(n.members))
	for j, m := range n.members {
		i, found := exact[m.name]
		if !found && ignoreCase {
			i, found = folded[strings.ToLower(m.name)]
		}
		switch {
		case !found:
			i = -1
		case i == ambiguous:
			return nil, placeAt(m.path, fmt.Errorf("several columns are named %q", m.name))
		}
		matches[j] = i
	}
	return matches, nil
}

func (b *binding) bindStruct(n *node, src source) (column, error) {
	layout, ok := src.layout.(*arrow.StructType)
	if !ok {
		return column{}, n.mismatch(src.layout)
	}
	matches, err := n.match(layout.Fields(), b.IgnoreCase)
	if err != nil {
		return column{}, err
	}
	var fields struct {
		columns []column
		offsets []uintptr
	}
	for j, m := range n.members {
		if matches[j] < 0 && b.Strict {
			return column{}, placeAt(m.path, fmt.Errorf("no column is named %q", m.name))
		}
		if matches[j] < 0 {
			continue
		}
		c, err := b.bind(m.node, b.child(src, matches[j], src.Offset(), src.Offset()+src.Len()))
		if err != nil {
			return c, err
		}
		if n == b.plan.root {
			c = c.inSmallSlabs() // the fields of a row share no slab
		}
		fields.columns, fields.offsets = append(fields.columns, c), append(fields.offsets, m.at)
	}
	owned := func(from, to int) (bytes int) {
		for _, c := range fields.columns {
			bytes += c.ownedBy(from, to)
		}
		return bytes
	}
	return column{owned: owned, fill: func(s *scratch, from int, to slots) *valueError {
		for i, c := range fields.columns {
			if err := c.fill(s, from, to.field(fields.offsets[i])); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}
