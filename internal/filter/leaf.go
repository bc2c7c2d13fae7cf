package filter

import (
	"io"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/rows"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
)

// A Leaf shows one column's statistics as pruning sees them.
type Leaf struct {
	*column
	file *pages.File
}

// NewLeaf takes one of the file's leaves as it is declared, and as a read's target
// has it.
func NewLeaf(file *pages.File, declared, read *schema.Node, trust Trust) *Leaf {
	l := &Leaf{newColumn(read, 0), file}
	l.trust, l.declaredDictionary = trust, isDictionary(declared.Field.Type)
	// Only the declared type says what a bare integer counts.
	if own := domainOf(declared); l.stored != nil && l.unit != nil && own.unit != nil {
		l.stored.scale.Quo(storedUnit(declared.Source, own), l.unit)
	}
	return l
}

// Rules returns those by which the leaf's statistics are judged.
func (l *Leaf) Rules() stats.Rules { return l.rules(l.file) }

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

// Chunk returns what the footer says about a row group.
func (l *Leaf) Chunk(rowGroup int) (Bounds, error) {
	c, err := newChunk(l.file, nil, rowGroup, l.column)
	if err != nil {
		return Bounds{}, err
	}
	return l.bounds(page{c.summary, rows.Range{To: c.Rows}}, c.rules.Order()), nil
}

// Pages returns what the page index says, which is nil if there is none.
func (l *Leaf) Pages(src io.ReaderAt, rowGroup int) ([]Bounds, error) {
	c, err := newChunk(l.file, src, rowGroup, l.column)
	if err != nil {
		return nil, err
	}
	index, err := c.pages()
	var all []Bounds
	for _, p := range index {
		all = append(all, l.bounds(p, c.rules.Order()))
	}
	return all, c.Place(err)
}

func (l *Leaf) bounds(p page, order stats.Order) Bounds {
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
	if !ok || l.isText() && !utf8.ValidString(key) {
		return Edge{}
	}
	inwards, _ := l.stored.keyOf(bound, order, !upper)
	return Edge{l.arrayOf(l.valueOf(key)), exact && key == inwards}
}

// MayContain reports whether a row group's bloom filter allows a Go value. It is
// true where there is no filter to go by.
func (l *Leaf) MayContain(src io.ReaderAt, rowGroup int, value any) (bool, error) {
	c, err := newChunk(l.file, src, rowGroup, l.column)
	if err != nil {
		return false, err
	}
	sought, err := literalOf(value)
	if err != nil {
		return false, c.Place(err)
	}
	a := &atom{column: l.column}
	if a.keys, err = a.compare(Eq, []literal{sought}); err != nil {
		return false, c.Place(err)
	}
	// NaN equals nothing, and so has no keys, but the chunk may well hold one.
	if sought == (literal{numberKind, nanText}) {
		return true, nil
	}
	a.hashes = a.lazyHashes()
	absent, err := c.probe(a)
	return !absent, c.Place(err)
}
