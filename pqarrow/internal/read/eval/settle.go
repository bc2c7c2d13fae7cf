package eval

import "github.com/apache/arrow-go/v18/arrow"

// Outcomes say which of the tests of one column a value passes. They are never nil.
type Outcomes []bool

// Test applies a column's tests to the first row of an array, or to a null for nil.
func (p *Predicate) Test(column int, value arrow.ArrayData) Outcomes {
	atoms := p.columns[column].atoms
	outcomes := make(Outcomes, len(atoms))
	var e Evaluator
	var passing [1]byte
	for i, a := range atoms {
		if outcomes[i] = a.Nulls; value != nil {
			e.atom(passing[:], a, nil, value, 1)
			outcomes[i] = passing[0]&1 == 1
		}
	}
	return outcomes
}

// Settle returns what is left to test where some columns are the same in every row.
// Those have their outcomes, and the others nil. The result shares its atoms and its
// columns with p, so the cost does not grow with the values that a filter lists.
func (p *Predicate) Settle(constants []Outcomes) *Predicate {
	left := *p
	left.Root = p.Root.settle(constants)
	return &left
}

func (c *Clause) settle(constants []Outcomes) *Clause {
	if a := c.Atom; a != nil {
		if a.column == nil || constants[a.Index] == nil {
			return c
		}
		return &Clause{ID: c.ID, All: constants[a.Index][a.ordinal]}
	}
	if c.Items != nil {
		return c.Items.settle(c, constants)
	}
	left := &Clause{ID: c.ID, All: c.All}
	for _, part := range c.Parts {
		switch part = part.settle(constants); {
		case part.is(!c.All):
			return part
		case !part.is(c.All):
			left.Parts = append(left.Parts, part)
		}
	}
	if len(left.Parts) == 1 {
		return left.Parts[0]
	}
	return left
}

// is reports whether the clause is the given constant.
func (c *Clause) is(constant bool) bool {
	return c.isJunction() && len(c.Parts) == 0 && c.All == constant
}

// IsTrue reports whether a settled predicate passes every row.
func (p *Predicate) IsTrue() bool { return p.Root.is(true) }

// IsFalse reports whether a settled predicate passes no row.
func (p *Predicate) IsFalse() bool { return p.Root.is(false) }

// EachAtom visits the tests that are left.
func (c *Clause) EachAtom(visit func(*Atom)) {
	if c.Atom != nil {
		visit(c.Atom)
	}
	if c.Items != nil {
		c.Items.eachAtom(visit)
	}
	for _, part := range c.Parts {
		part.EachAtom(visit)
	}
}
