package prune

import (
	"io"
	"sync"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
)

// A Leaf shows one column's statistics as pruning sees them. It is safe for concurrent use.
type Leaf struct {
	// Rules returns those by which the statistics are judged.
	Rules func() stats.Rules

	domain *eval.Domain
	file   cache.File
	node   *schema.Node
	stored *storage // nil without statistics to go by
	trust  stats.Policy
	hashes *Hashes
	zones  *zones // of the row groups, once [Pruner.RowGroups] has needed them
}

// NewLeaf takes one of the file's leaves, in the form that it is read in.
func NewLeaf(file cache.File, node *schema.Node, trust stats.Policy) *Leaf {
	l := newLeaf(file, node, eval.DomainOf(node), trust)
	// Only the declared type says what a bare integer counts.
	if own := eval.DomainOf(node.Declared()); l.stored != nil && l.domain.Unit != nil && own.Unit != nil {
		l.stored.scale.Quo(storedUnit(node.Source, own), l.domain.Unit)
	}
	return l
}

func newLeaf(file cache.File, node *schema.Node, domain *eval.Domain, trust stats.Policy) *Leaf {
	rules := sync.OnceValue(func() stats.Rules { return rulesFor(file, node, trust) })
	return &Leaf{Rules: rules, domain: domain, file: file, node: node, stored: storageOf(node, domain), trust: trust}
}

// canJudge reports whether statistics may tell anything of an atom. Writers do not agree on
// what counts as a null in a list.
func (l *Leaf) canJudge(a *eval.Atom) bool {
	return l.stored != nil && (!a.Nulls || l.node.Source.MaxRep == 0)
}

// Bounds are a summary with its bounds in the leaf's layout.
type Bounds struct {
	Rows                rows.Range // in their row group
	Min, Max            Edge
	Values, Nulls, NaNs int64
}

// An Edge is a bound as one row in Go's memory, or nil if it is unknown.
type Edge struct {
	Value arrow.Array
	Exact bool
}

// Chunks returns what the footer says about some successive row groups together.
func (l *Leaf) Chunks(from, to int) (Bounds, error) {
	var sum pageStatistics
	order, hasValues := l.Rules().Order(), false
	for g := from; g < to; g++ {
		c, err := l.newChunk(nil, g)
		if err != nil {
			return Bounds{}, err
		}
		s := c.summary
		sum.rows.To += c.Rows
		sum.Values, sum.Nulls, sum.NaNs = addCounts(sum.Values, s.Values), addCounts(sum.Nulls, s.Nulls), addCounts(sum.NaNs, s.NaNs)
		if s.Values != stats.Unknown && s.Values <= max(s.Nulls, 0)+max(s.NaNs, 0) {
			continue // it needs no bounds
		}
		if !hasValues || s.Min == nil || sum.Min != nil && order.Compare(s.Min, sum.Min) < 0 {
			sum.Min, sum.MinExact = s.Min, s.MinExact
		}
		if !hasValues || s.Max == nil || sum.Max != nil && order.Compare(s.Max, sum.Max) > 0 {
			sum.Max, sum.MaxExact = s.Max, s.MaxExact
		}
		hasValues = true
	}
	return l.bounds(sum, order), nil
}

func addCounts(a, b int64) int64 {
	if a == stats.Unknown || b == stats.Unknown {
		return stats.Unknown
	}
	return a + b
}

// Pages returns what the page index says, which is nil if there is none.
func (l *Leaf) Pages(src io.ReaderAt, rowGroup int) ([]Bounds, error) {
	c, err := l.newChunk(src, rowGroup)
	if err != nil {
		return nil, err
	}
	index, err := c.readPages()
	var all []Bounds
	for _, p := range index {
		all = append(all, l.bounds(p, c.rules.Order()))
	}
	return all, c.Place(err)
}

func (l *Leaf) bounds(p pageStatistics, order stats.Order) Bounds {
	return Bounds{
		Rows: p.rows, Values: p.Values, Nulls: p.Nulls, NaNs: p.NaNs,
		Min: l.edge(p.Min, order, false, p.MinExact), Max: l.edge(p.Max, order, true, p.MaxExact),
	}
}

func (l *Leaf) edge(bound []byte, order stats.Order, upper, exact bool) Edge {
	if l.stored == nil {
		return Edge{}
	}
	key, ok := l.stored.keyOf(bound, order, upper)
	if !ok || l.domain.IsText() && !utf8.ValidString(key) {
		return Edge{}
	}
	inwards, _ := l.stored.keyOf(bound, order, !upper)
	return Edge{l.domain.ArrayOf(l.domain.ValueOf(key)), exact && key == inwards}
}

// MayContain reports whether a row group's bloom filter allows a Go value. It is
// true where there is no filter to go by.
func (l *Leaf) MayContain(src io.ReaderAt, rowGroup int, value any) (bool, error) {
	c, err := l.newChunk(src, rowGroup)
	if err != nil {
		return false, err
	}
	sought, err := expr.LiteralOf(value)
	if err != nil {
		return false, c.Place(err)
	}
	keys, err := l.domain.Equal(sought)
	if err != nil {
		return false, c.Place(err)
	}
	// NaN equals nothing, and so has no keys, but the chunk may well hold one.
	if sought == (expr.Literal{Kind: expr.NumberKind, Text: expr.NaNText}) {
		return true, nil
	}
	absent, err := c.probe(func() ([]uint64, bool) { return l.stored.hashes(keys) })
	return !absent, c.Place(err)
}
