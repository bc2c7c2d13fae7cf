package main

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/render"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A leaf is a stored column, with its statistics in its Arrow type.
type leaf struct {
	*filter.Leaf
	node *schema.Node
}

func (l leaf) name() string { return l.node.Source.String() }
func (l leaf) index() int   { return l.node.Source.Column }

// leavesOf returns the leaves that some names stand for, or all of them.
func leavesOf(f *pqarrow.File, open *pqarrow.OpenOptions, names []string) (leaves []leaf, err error) {
	file := f.Pages()
	chunk := func(rowGroup, column int) *format.ColumnMetaData { return chunkMetadata(file, rowGroup, column) }
	types := schema.ReadOptions{IgnoreHint: open.IgnoreArrowSchema, TextAsBinary: open.TextAsBinary, Int96Unit: open.Int96Unit}
	tree := schema.FromParquet(schema.Footer{FileMetaData: file.Metadata(), Root: file.Schema().Root, Chunk: chunk}, types)
	chosen := tree.Fields
	if names != nil {
		chosen = nil
		for _, name := range names {
			path, err := tree.Find(name, false)
			if err != nil {
				return nil, err
			}
			chosen = append(chosen, path[len(path)-1])
		}
	}
	trust := filter.TrustIn(file, open.TrustStatistics, types)
	for _, field := range chosen {
		for _, node := range field.Leaves() {
			if node.Source != nil && node.Source.IsLeaf() {
				leaves = append(leaves, leaf{filter.NewLeaf(file, node, node, trust), node})
			}
		}
	}
	return leaves, nil
}

// A bound is a least or greatest value, ready to print. Nil is an unknown one.
type bound struct {
	Value json.RawMessage `json:"value"`
	Exact bool            `json:"exact"`
	cell  string
}

func (b *bound) String() string {
	switch {
	case b == nil:
		return ""
	case !b.Exact:
		return "~" + b.cell
	}
	return b.cell
}

// A summary is what statistics say about a column, a chunk or a page.
type summary struct {
	Nulls *int64 `json:"nulls"`
	Min   *bound `json:"min"`
	Max   *bound `json:"max"`
}

func (l leaf) summarize(parts ...filter.Bounds) (s summary) {
	var (
		nulls       int64
		lows, highs []filter.Edge
	)
	for _, part := range parts {
		nulls += part.Nulls
		if part.Values == stats.Unknown || part.Values > max(part.Nulls, 0)+max(part.NaNs, 0) {
			lows, highs = append(lows, part.Min), append(highs, part.Max)
		}
	}
	if !slices.ContainsFunc(parts, func(part filter.Bounds) bool { return part.Nulls == stats.Unknown }) {
		s.Nulls = &nulls
	}
	s.Min, s.Max = l.outermost(lows, false), l.outermost(highs, true)
	return s
}

func (l leaf) outermost(edges []filter.Edge, greatest bool) *bound {
	extreme, err := filter.NewExtreme(l.node.Layout, greatest)
	if err != nil || len(edges) == 0 {
		return nil
	}
	var best filter.Edge
	for _, edge := range edges {
		if edge.Value == nil {
			return nil
		}
		if best.Value == nil || extreme.Improves(edge.Value.Data()) {
			extreme.Add(edge.Value.Data())
			best = edge
		}
	}
	return newBound(l.node.Field, best.Value, best.Exact)
}

func newBound(field arrow.Field, value arrow.Array, exact bool) *bound {
	b := &bound{Exact: exact}
	b.cell, b.Value = render.Value(field, value, 0)
	return b
}
