package filter

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/schema"
)

const (
	defaultTerms = 1 << 20
	defaultDepth = 200
)

// BindOptions say how names match, how large a filter may be, and which statistics
// prune. A limit of 0 is the default.
type BindOptions struct {
	IgnoreCase         bool
	MaxTerms, MaxDepth int
	Trust              Trust
}

// A Bound is a predicate on one schema. It is safe for concurrent use.
type Bound struct {
	expr    Expr
	root    *clause
	clauses int
	paths   [][]*schema.Node
}

// A clause is an atom, or an "and" or "or" of clauses. With "not" pushed into
// the atoms, unknown and false need not be told apart. An "and" of nothing is
// true, and an "or" of nothing false.
type clause struct {
	id    int
	atom  *atom
	all   bool
	parts []*clause
}

// An atom is a test of one column.
type atom struct {
	*column
	nulls bool // whether they pass
	// Which values pass: those with one of the keys, or else, where there is a
	// function, those for which it differs from negated.
	keys    set
	matches func(value []byte) bool
	negated bool
	box     *box // that matches stands for

	kernel kernel
	hashes func() ([]uint64, bool)
}

type column struct {
	*domain
	index  int // in Bound.Columns
	node   *schema.Node
	stored *storage // nil without statistics to go by

	trust              Trust
	declaredDictionary bool
}

func newColumn(node *schema.Node, index int) *column {
	d := domainOf(node)
	return &column{domain: d, index: index, node: node, stored: storageOf(node, d), declaredDictionary: isDictionary(node.Field.Type)}
}

// Bind checks a predicate against a schema, and converts its literals.
func Bind(e Expr, tree *schema.Tree, opts BindOptions) (*Bound, error) {
	if err := e.measure().check(cmp.Or(opts.MaxTerms, defaultTerms), cmp.Or(opts.MaxDepth, defaultDepth)); err != nil {
		return nil, err
	}
	if err := opts.Trust.check(); err != nil {
		return nil, err
	}
	b := binder{Bound: &Bound{expr: e}, tree: tree, trust: opts.Trust, ignoreCase: opts.IgnoreCase, named: map[string]*column{}, columns: map[*schema.Node]*column{}}
	root, err := b.bind(e, false)
	if err != nil {
		return nil, err
	}
	b.root = root
	b.compile(root)
	return b.Bound, nil
}

// Columns returns the path to each column that the predicate reads. All but a
// path's last node are structs. The caller must not change them.
func (b *Bound) Columns() [][]*schema.Node { return b.paths }

func (b *Bound) String() string { return b.expr.String() }

func (b *Bound) compile(c *clause) {
	c.id = b.clauses
	b.clauses++
	if a := c.atom; a != nil {
		a.kernel, a.hashes = a.newKernel(), a.lazyHashes()
	}
	for _, part := range c.parts {
		b.compile(part)
	}
}

type binder struct {
	*Bound
	tree       *schema.Tree
	ignoreCase bool
	trust      Trust
	named      map[string]*column
	columns    map[*schema.Node]*column
}

func (b *binder) bind(e Expr, negated bool) (*clause, error) {
	switch e := e.(type) {
	case constant:
		return &clause{all: bool(e) != negated}, nil
	case *negation:
		return b.bind(e.operand, !negated)
	case *test:
		col, err := b.column(e.column)
		if err != nil {
			return nil, fault.At(err, "filter")
		}
		c, err := col.bind(e, negated)
		return c, e.place(err)
	case *junction:
		var parts []*clause
		for _, operand := range e.operands() {
			part, err := b.bind(operand, negated)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return combine(e.all != negated, parts), nil
	}
	return nil, e.(*invalid).err
}

func (b *binder) column(name string) (*column, error) {
	if c := b.named[name]; c != nil {
		return c, nil
	}
	path, err := Find(b.tree, name, b.ignoreCase)
	if err != nil {
		return nil, err
	}
	node := path[len(path)-1]
	if b.columns[node] == nil {
		b.columns[node] = newColumn(node, len(b.paths))
		b.columns[node].trust = b.trust
		b.paths = append(b.paths, path)
	}
	b.named[name] = b.columns[node]
	return b.columns[node], nil
}

// Find returns the path to a column that has one value in each row.
func Find(tree *schema.Tree, name string, ignoreCase bool) ([]*schema.Node, error) {
	path, err := tree.Find(name, ignoreCase)
	if err != nil {
		return nil, err
	}
	for _, parent := range path[:len(path)-1] {
		if parent.Layout.ID() != arrow.STRUCT {
			return nil, fmt.Errorf("column %q is inside the list or map %q, so a row has many of it", name, parent.Field.Name)
		}
	}
	return path, nil
}

func (c *column) bind(t *test, negated bool) (*clause, error) {
	switch t.op {
	case IsNull:
		result := c.within(nil, negated)
		result.atom.nulls = !negated
		return result, nil
	case Like, Intersects:
		if c.dataType.ID() == arrow.NULL {
			return &clause{}, nil
		}
		if c.class != bytesClass || !c.isOrdered() || c.isUUID {
			return nil, fmt.Errorf("type %v is neither text nor binary", c.dataType)
		}
		if t.op == Like {
			return c.like(t.literals[0], negated)
		}
		return c.intersects(t.literals, negated)
	}
	keys, err := c.compare(t.op, t.literals)
	return c.within(keys, negated), err
}

func (c *column) within(keys set, negated bool) *clause {
	if negated {
		keys = keys.complement(c.least())
	}
	return &clause{atom: &atom{column: c, keys: keys}}
}

func (c *column) isText() bool {
	binary, ok := c.dataType.(arrow.BinaryDataType)
	return ok && binary.IsUtf8()
}

func (c *column) like(l literal, negated bool) (*clause, error) {
	if l.kind != textKind && l.kind != bytesKind {
		return nil, fmt.Errorf("like expects a pattern in single quotes, not %.60q", l.String())
	}
	p, err := parsePattern(l.text)
	if err != nil {
		return nil, err
	}
	keys, exact := p.keys()
	if exact {
		return c.within(keys, negated), nil
	}
	isText := c.isText()
	rest := &atom{column: c, negated: negated, matches: func(value []byte) bool { return p.matches(value, isText) }}
	return combine(!negated, []*clause{c.within(keys, negated), {atom: rest}}), nil
}

func (c *column) intersects(corners []literal, negated bool) (*clause, error) {
	if c.isText() {
		return nil, fmt.Errorf("type %v is not well-known binary", c.dataType)
	}
	query, err := parseBox(corners)
	if err != nil {
		return nil, err
	}
	return &clause{atom: &atom{column: c, negated: negated, matches: query.touches, box: query}}, nil
}

// combine joins clauses, and makes one atom of all the sets on each column.
func combine(all bool, parts []*clause) *clause {
	result := &clause{all: all}
	alike := map[*column][]*atom{}
	for _, part := range parts {
		flat := []*clause{part}
		if part.atom == nil && part.all == all {
			flat = part.parts
		}
		for _, c := range flat {
			if a := c.atom; a != nil && a.matches == nil {
				if alike[a.column] = append(alike[a.column], a); len(alike[a.column]) > 1 {
					continue
				}
			}
			result.parts = append(result.parts, c)
		}
	}
	for _, atoms := range alike {
		atoms[0].absorb(atoms[1:], all)
	}
	if len(result.parts) == 1 {
		return result.parts[0]
	}
	return result
}

func (a *atom) absorb(others []*atom, all bool) {
	sets, least := []set{a.keys}, 1
	for _, other := range others {
		sets = append(sets, other.keys)
		if all {
			a.nulls, least = a.nulls && other.nulls, least+1
		} else {
			a.nulls = a.nulls || other.nulls
		}
	}
	a.keys = overlap(sets, least)
}
