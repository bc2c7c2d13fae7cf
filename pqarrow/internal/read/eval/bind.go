package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

const (
	defaultTerms = 1 << 20
	defaultDepth = 200
)

// Limits say how large a filter may be. Zero means the default.
type Limits struct{ Terms, Depth int }

// A Predicate is a filter on columns of known types. It is safe for concurrent use.
type Predicate struct {
	Root *Clause
	// Clauses is above every clause's ID.
	Clauses int

	columns []*column
}

// A Clause is an atom, a test of a list's items, or an "and" or "or" of clauses. With "not" pushed into
// the atoms, unknown and false need not be told apart. An "and" of nothing is
// true, and an "or" of nothing false.
type Clause struct {
	ID    int
	Atom  *Atom
	Items *Items
	All   bool
	Parts []*Clause
}

func (c *Clause) isJunction() bool { return c.Atom == nil && c.Items == nil }

// An Atom is a test of one column.
type Atom struct {
	*column
	Nulls bool // whether they pass
	// Which values pass: those with one of the keys, or else, where there is a
	// function, those for which it differs from Negated.
	Keys    Set
	Matches func(value []byte) bool
	Negated bool
	Box     *Box // that Matches stands for

	pattern *matcher // that Matches stands for
	kernel  kernel
	ordinal int // among the atoms of its column
}

type column struct {
	*Domain
	Index int // in Predicate.Columns
	node  *schema.Node
	lists int // how many are above it
	atoms []*Atom
}

// A Name is a column as a filter calls it. Inside a list it is a field of the item, or empty
// for the item itself. The items of a map have the fields key and value.
type Name struct {
	List int // among [Predicate.Columns], or InRow
	Name string
}

// InRow is the List of a name that is in none.
const InRow = -1

// A Resolver finds the columns of a filter.
type Resolver func(Name) (*schema.Node, error)

// Bind converts a filter's literals to the types of its columns. Where resolve returns
// no node, the column's tests stay open, and the predicate serves only to be settled.
func Bind(e expr.Expr, resolve Resolver, limits Limits) (*Predicate, error) {
	if err := expr.CheckSize(e, cmp.Or(limits.Terms, defaultTerms), cmp.Or(limits.Depth, defaultDepth)); err != nil {
		return nil, err
	}
	b := binder{Predicate: &Predicate{}, resolve: resolve, named: map[Name]*column{}, byNode: map[*schema.Node]*column{}}
	root, err := b.bind(e, nil, false)
	if err != nil {
		return nil, err
	}
	b.Root = root
	b.compile(root)
	return b.Predicate, nil
}

// Columns returns the node of each column, in the order in which the filter names them.
func (p *Predicate) Columns() []*schema.Node {
	nodes := make([]*schema.Node, len(p.columns))
	for i, c := range p.columns {
		nodes[i] = c.node
	}
	return nodes
}

// Domain returns that of one of the columns.
func (p *Predicate) Domain(column int) *Domain { return p.columns[column].Domain }

func (p *Predicate) compile(c *Clause) {
	c.ID = p.Clauses
	p.Clauses++
	if a := c.Atom; a != nil && a.column != nil {
		a.kernel, a.ordinal = a.newKernel(), len(a.atoms)
		a.atoms = append(a.atoms, a)
	}
	for _, part := range slices.Concat(c.Parts, c.Items.clauses()) {
		p.compile(part)
	}
}

type binder struct {
	*Predicate
	resolve Resolver
	named   map[Name]*column
	byNode  map[*schema.Node]*column
}

// bind takes the list whose items e is about, or nil if it is about rows.
func (b *binder) bind(e expr.Expr, list *column, negated bool) (*Clause, error) {
	switch e := e.(type) {
	case expr.Constant:
		return &Clause{All: bool(e) != negated}, nil
	case *expr.Negation:
		return b.bind(e.Operand, list, !negated)
	case *expr.Test:
		col, err := b.column(list, e.Column)
		if err != nil {
			return nil, fault.At(err, "filter")
		}
		if col == nil {
			return &Clause{Atom: &Atom{}}, nil
		}
		return b.bindTest(e, col, e.Lookups, negated)
	case *expr.Junction:
		var parts []*Clause
		for _, operand := range e.Operands() {
			part, err := b.bind(operand, list, negated)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return combine(e.All != negated, parts), nil
	}
	return nil, e.(*expr.Invalid).Err
}

// bindTest applies a test to what some lookups find in a column.
func (b *binder) bindTest(t *expr.Test, col *column, lookups []expr.Lookup, negated bool) (*Clause, error) {
	switch {
	case len(lookups) > 0:
		return b.bindLookup(t, col, lookups, negated)
	case t.Op == expr.Contains || t.Op == expr.Any:
		return b.bindAny(t, col, negated)
	}
	c, err := col.bind(t, negated)
	return c, t.Place(err)
}

func (b *binder) column(list *column, field string) (*column, error) {
	name, lists := Name{InRow, field}, 0
	if list != nil {
		name.List, lists = list.Index, list.lists+1
	}
	if c, seen := b.named[name]; seen {
		return c, nil
	}
	node, err := b.resolve(name)
	if node == nil && list != nil {
		return list, err // a constant of the null type, all of whose parts are null too
	}
	if node != nil && b.byNode[node] == nil {
		b.byNode[node] = &column{Domain: DomainOf(node), Index: len(b.columns), node: node, lists: lists}
		b.columns = append(b.columns, b.byNode[node])
	}
	b.named[name] = b.byNode[node]
	return b.byNode[node], err
}

func (c *column) bind(t *expr.Test, negated bool) (*Clause, error) {
	switch t.Op {
	case expr.IsNull:
		result := c.within(nil, negated)
		result.Atom.Nulls = !negated
		return result, nil
	case expr.Like, expr.ILike, expr.Matches, expr.Intersects:
		if c.DataType.ID() == arrow.NULL {
			return &Clause{}, nil
		}
		if c.Class != BytesClass || !c.IsOrdered() || c.isUUID {
			return nil, fmt.Errorf("type %v is neither text nor binary", c.DataType)
		}
		if t.Op == expr.Intersects {
			return c.intersects(t.Literals, negated)
		}
		return c.match(t.Op, t.Literals[0], negated)
	}
	keys, err := c.compare(t.Op, t.Literals)
	return c.within(keys, negated), err
}

func (c *column) within(keys Set, negated bool) *Clause {
	if negated {
		keys = keys.Complement(c.Least())
	}
	return &Clause{Atom: &Atom{column: c, Keys: keys}}
}

// IsText reports whether the values are UTF-8.
func (d *Domain) IsText() bool {
	binary, ok := d.DataType.(arrow.BinaryDataType)
	return ok && binary.IsUtf8()
}

func (c *column) intersects(corners []expr.Literal, negated bool) (*Clause, error) {
	if c.IsText() {
		return nil, fmt.Errorf("type %v is not well-known binary", c.DataType)
	}
	query, err := parseBox(corners)
	if err != nil {
		return nil, err
	}
	return &Clause{Atom: &Atom{column: c, Negated: negated, Matches: query.touches, Box: query}}, nil
}

// combine joins clauses, and makes one atom of all the sets on each column.
func combine(all bool, parts []*Clause) *Clause {
	result := &Clause{All: all}
	alike := map[*column][]*Atom{}
	for _, part := range parts {
		flat := []*Clause{part}
		if part.isJunction() && part.All == all {
			flat = part.Parts
		}
		for _, c := range flat {
			if a := c.Atom; a != nil && a.column != nil && a.Matches == nil {
				if alike[a.column] = append(alike[a.column], a); len(alike[a.column]) > 1 {
					continue
				}
			}
			result.Parts = append(result.Parts, c)
		}
	}
	for _, atoms := range alike {
		atoms[0].absorb(atoms[1:], all)
	}
	if len(result.Parts) == 1 {
		return result.Parts[0]
	}
	return result
}

func (a *Atom) absorb(others []*Atom, all bool) {
	sets, least := []Set{a.Keys}, 1
	for _, other := range others {
		sets = append(sets, other.Keys)
		if all {
			a.Nulls, least = a.Nulls && other.Nulls, least+1
		} else {
			a.Nulls = a.Nulls || other.Nulls
		}
	}
	a.Keys = overlap(sets, least)
}
