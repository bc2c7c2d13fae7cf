// Package expr holds filters as they were written: it builds, parses and prints them. It
// knows no schema, and imports only fault.
//
// Start at [Expr].
package expr

import (
	"cmp"
	"slices"

	"github.com/chevron/chevron/internal/fault"
)

// No option lifts a limit above these, which keep every recursion short.
const (
	depthCeiling = 10_000
	termsCeiling = 1 << 24
)

// An Expr is an immutable predicate. Its String is text that Parse accepts.
type Expr interface {
	String() string
	measure() size
}

// size counts the tests and list values in an Expr, and its levels of nesting.
type size struct{ terms, depth int }

func (s size) measure() size { return s }

func (s size) check(maxTerms, maxDepth int) error {
	if s.terms > maxTerms {
		return fault.Limit("the filter has over %d terms (%v)", maxTerms, fault.Option("Limits.FilterTerms"))
	}
	if s.depth > maxDepth {
		return fault.Limit("the filter is nested over %d deep (%v)", maxDepth, fault.Option("Limits.FilterDepth"))
	}
	return nil
}

// A Constant is [True] or [False].
type Constant bool

func (Constant) measure() size { return size{1, 1} }

// The constants, which can be compared with ==.
var (
	True  Expr = Constant(true)
	False Expr = Constant(false)
)

// An Invalid carries a builder's error to where the filter is bound.
type Invalid struct {
	size
	Err error
}

// An Op is a way to test an operand.
type Op uint8

// The tests, with the literals that each takes.
const (
	Eq         Op = iota // one
	Ne                   // one
	Lt                   // one
	Le                   // one
	Gt                   // one
	Ge                   // one
	In                   // any number
	Between              // the least and the greatest
	IsNull               // none
	Like                 // a pattern
	Intersects           // xmin, ymin, xmax, ymax
	ILike                // a pattern
	Matches              // a regular expression
	Contains             // one, which is sought in a list
	Any                  // none, but a test of the items
)

// An Operand is what a test looks at: a column, or a value in a map.
type Operand struct {
	Column  string
	Lookups []Lookup
	err     error // of a key that cannot be a literal
}

// A Lookup leads from a map to the value of one key, and then to a field of that, if it names one.
type Lookup struct {
	Key   Literal
	Field string
}

// Key returns the value of a key in the map that o is.
func (o Operand) Key(key any) Operand {
	l, err := LiteralOf(key)
	return Operand{o.Column, append(slices.Clip(o.Lookups), Lookup{Key: l}), cmp.Or(o.err, err)}
}

// Field returns a field of the struct that the last lookup gives, or else that the column is.
func (o Operand) Field(name string) Operand {
	o.Lookups = slices.Clone(o.Lookups)
	path := &o.Column
	if last := len(o.Lookups) - 1; last >= 0 {
		path = &o.Lookups[last].Field
	}
	if *path != "" {
		*path += "."
	}
	*path += name
	return o
}

// A Test is one of an operand.
type Test struct {
	Operand
	Op       Op
	Literals []Literal
	// Items is what one item of the list must pass, for Any. Its names are the item's fields.
	Items Expr
	at    int // the position in the text, from 1, or 0 if it was built
}

func (t *Test) measure() size {
	s := size{len(t.Literals), 0}
	if t.Items != nil {
		s = t.Items.measure()
	}
	return size{max(s.terms, 1) + len(t.Lookups), s.depth + 1 + len(t.Lookups)}
}

// NewTest returns a test against Go values. A value that cannot be a literal makes an [Invalid].
func NewTest(o Operand, op Op, values ...any) Expr {
	t, err := &Test{Operand: o, Op: op, Literals: make([]Literal, len(values))}, o.err
	for i := 0; i < len(values) && err == nil; i++ {
		t.Literals[i], err = LiteralOf(values[i])
	}
	if err != nil {
		return &Invalid{Err: t.Place(err)}
	}
	return checked(t)
}

// NewAny is true where an item of a list passes a test.
func NewAny(list Operand, items Expr) Expr {
	if list.err != nil {
		return NewTest(list, Any)
	}
	if _, ok := items.(*Invalid); ok {
		return items
	}
	return checked(&Test{Operand: list, Op: Any, Items: items})
}

// Place names the test in an error.
func (t *Test) Place(err error) error {
	if t.at > 0 {
		return fault.At(err, "filter, position %d, column %q", t.at, t.Column)
	}
	return fault.At(err, "filter, column %q", t.Column)
}

// A Negation is what [Not] returns.
type Negation struct {
	size
	Operand Expr
}

// Not is true where e is false. Where e is unknown, so is Not.
func Not(e Expr) Expr {
	switch e := e.(type) {
	case Constant:
		return !e
	case *Negation:
		return e.Operand
	case *Invalid:
		return e
	}
	s := e.measure()
	return checked(&Negation{size{s.terms, s.depth + 1}, e})
}

// A Junction may hold others of its kind, so that a long chain is built in
// linear time. Those add no depth, since Operands lays them flat.
type Junction struct {
	size
	All   bool // "and", not "or"
	parts []Expr
}

// And is true where all the parts are, and so everywhere if there are none.
func And(parts ...Expr) Expr { return join(true, parts) }

// Or is true where any of the parts is.
func Or(parts ...Expr) Expr { return join(false, parts) }

func join(all bool, parts []Expr) Expr {
	switch len(parts) {
	case 0:
		return Constant(all)
	case 1:
		return parts[0]
	}
	j := &Junction{All: all, parts: slices.Clone(parts)}
	for _, part := range parts {
		if _, ok := part.(*Invalid); ok {
			return part
		}
		s := part.measure()
		if inner, ok := part.(*Junction); !ok || inner.All != all {
			s.depth++
		}
		j.size = size{j.terms + s.terms, max(j.depth, s.depth)}
	}
	return checked(j)
}

func checked(e Expr) Expr {
	if err := e.measure().check(termsCeiling, depthCeiling); err != nil {
		return &Invalid{Err: err}
	}
	return e
}

// Operands returns the parts, with those of inner junctions of the same kind laid flat.
func (j *Junction) Operands() []Expr {
	var flat []Expr
	for stack := []Expr{j}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if inner, ok := top.(*Junction); ok && inner.All == j.All {
			stack = append(stack, inner.parts...)
		} else {
			flat = append(flat, top)
		}
	}
	slices.Reverse(flat)
	return flat
}

// CheckSize returns an ErrLimit for a filter that has more terms or levels than these.
func CheckSize(e Expr, terms, depth int) error { return e.measure().check(terms, depth) }

// Names returns the columns that e tests, once each, as they were written.
func Names(e Expr) (names []string) {
	seen := map[string]bool{}
	var visit func(Expr)
	visit = func(e Expr) {
		switch e := e.(type) {
		case *Test:
			if !seen[e.Column] {
				seen[e.Column], names = true, append(names, e.Column)
			}
		case *Negation:
			visit(e.Operand)
		case *Junction:
			for _, operand := range e.Operands() {
				visit(operand)
			}
		}
	}
	visit(e)
	return names
}
