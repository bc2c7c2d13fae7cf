package eval

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// Items is a test of the items of a list, or of the entries of a map. Its clauses pass
// items, and it makes a verdict on each list of theirs.
type Items struct {
	Test *Clause
	// Key is set for a lookup, where the last entry that passes it is tested. Without a
	// Key, it is enough that any item passes.
	Key *Clause
	// Otherwise is the verdict where no item is found. Without a Key, finding one gives the
	// opposite, and a null list fails either way.
	Otherwise bool

	// list tests for null. It is read only if no other column tells the lists apart.
	list *Clause
}

// clauses may be called on nil.
func (s *Items) clauses() []*Clause {
	switch {
	case s == nil:
		return nil
	case s.Key == nil:
		return []*Clause{s.list, s.Test}
	}
	return []*Clause{s.list, s.Key, s.Test}
}

func (b *binder) bindAny(t *expr.Test, list *column, negated bool) (*Clause, error) {
	isMap := list.DataType.ID() == arrow.MAP
	if !list.node.IsList() && list.DataType.ID() != arrow.NULL {
		return nil, t.Place(fmt.Errorf("type %v is not a list", list.DataType))
	}
	s := &Items{Otherwise: negated, list: list.within(nil, true)}
	var err error
	switch {
	case t.Op == expr.Any:
		s.Test, err = b.bind(t.Items, list, false)
	case isMap:
		s.Test, err = b.bindEqual(t, list, "key", t.Literals[0])
	default:
		s.Test, err = b.bindEqual(t, list, "", t.Literals[0])
	}
	if err != nil {
		return nil, err
	}
	return s.clause(), nil
}

func (b *binder) bindLookup(t *expr.Test, list *column, lookups []expr.Lookup, negated bool) (*Clause, error) {
	if id := list.DataType.ID(); id != arrow.MAP && id != arrow.NULL {
		return nil, t.Place(fmt.Errorf("type %v is not a map", list.DataType))
	}
	key, err := b.bindEqual(t, list, "key", lookups[0].Key)
	if err != nil {
		return nil, err
	}
	name := "value"
	if field := lookups[0].Field; field != "" {
		name += "." + field
	}
	value, err := b.column(list, name)
	if err != nil {
		return nil, t.Place(err)
	}
	test, err := b.bindTest(t, value, lookups[1:], negated)
	if err != nil {
		return nil, err
	}
	return (&Items{Test: test, Key: key, Otherwise: test.passesNull(), list: list.within(nil, true)}).clause(), nil
}

func (b *binder) bindEqual(t *expr.Test, list *column, field string, l expr.Literal) (*Clause, error) {
	c, err := b.column(list, field)
	if err != nil {
		return nil, t.Place(err)
	}
	keys, err := c.Equal(l)
	return c.within(keys, false), t.Place(err)
}

// clause returns a constant for a column of the null type, which has no lists to look into.
func (s *Items) clause() *Clause {
	c := &Clause{Items: s}
	if s.list.Atom.DataType.ID() == arrow.NULL {
		return &Clause{All: c.passesNull()}
	}
	return c
}

// passesNull reports whether a clause passes where all its columns are null.
func (c *Clause) passesNull() bool {
	switch {
	case c.Atom != nil:
		return c.Atom.Nulls
	case c.Items != nil:
		return c.Items.Key != nil && c.Items.Otherwise
	}
	for _, part := range c.Parts {
		if part.passesNull() != c.All {
			return !c.All
		}
	}
	return c.All
}

func (s *Items) settle(c *Clause, constants []Outcomes) *Clause {
	if constants[s.list.Atom.Index] != nil { // a file lacks the list
		return &Clause{ID: c.ID, All: c.passesNull()}
	}
	left := *s
	if left.Test = s.Test.settle(constants); s.Key != nil {
		left.Key = s.Key.settle(constants)
	}
	return &Clause{ID: c.ID, Items: &left}
}

func (s *Items) eachAtom(visit func(*Atom)) {
	found := false
	for _, c := range s.clauses()[1:] {
		c.EachAtom(func(a *Atom) {
			found = true
			visit(a)
		})
	}
	if !found {
		visit(s.list.Atom)
	}
}

// A List is the slots of a list or a map.
type List struct {
	Offsets  []int32 // from 0
	Validity []byte  // nil without nulls
}

// items sets a bit for each of n lists.
func (e *Evaluator) items(dst []byte, s *Items, columns []Input, n int) {
	var list List
	s.eachAtom(func(a *Atom) { list = columns[a.Index].Lists[s.list.Atom.lists] })
	offsets, count := list.Offsets[:n+1], int(list.Offsets[n])
	passing, keys := e.borrow(count), e.borrow(count)
	defer e.giveBack(passing)
	defer e.giveBack(keys)
	e.Evaluate(passing, s.Test, columns, count)
	sought := passing
	if s.Key != nil {
		e.Evaluate(keys, s.Key, columns, count)
		sought = keys
	}

	bitmap.Fill(dst, 0, n, s.Otherwise)
	for i, item := 0, bitmap.Next(sought, 0, count, true); item < count; {
		for int(offsets[i+1]) <= item {
			i++
		}
		if s.Key != nil {
			bitmap.Set(dst, i, bitmap.Get(passing, item))
			item++
		} else {
			bitmap.Set(dst, i, !s.Otherwise)
			item = int(offsets[i+1])
		}
		item = bitmap.Next(sought, item, count, true)
	}
	if s.Key == nil && list.Validity != nil {
		bitmap.And(dst, list.Validity)
	}
}
