package prune

import (
	"slices"

	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
)

func rulesFor(file cache.File, node *schema.Node, trust stats.Policy) stats.Rules {
	const rulesBytes = 512
	rules, _ := cache.Get(file.Scope, cache.Key{Kind: cache.Rules, Column: node.Source.Column}, func() (stats.Rules, int64, error) {
		return trust.Rules(file.Metadata(), node.Source), rulesBytes, nil
	})
	return node.Refine(rules)
}

// A Doubt is a statistic that a chunk has, and that is not relied on.
type Doubt struct {
	Column string
	Kind   stats.Kind
	Reason string
}

// Doubts returns those about the statistics by which a row group could be pruned.
func (p *Pruner) Doubts(rowGroup int) (doubts []Doubt) {
	p.Root.EachAtom(func(a *eval.Atom) {
		if leaf := p.leaves[a.Index]; leaf.canJudge(a) {
			doubts = leaf.appendDoubts(doubts, rowGroup, leaf.kinds(a))
		}
	})
	return doubts
}

// kinds returns those that can help to judge an atom.
func (l *Leaf) kinds(a *eval.Atom) []stats.Kind {
	kinds := []stats.Kind{stats.NullCount, stats.PageIndex}
	if a.Box != nil {
		return append(kinds, stats.BoundingBox)
	}
	if len(a.Keys) == 0 || len(a.Keys.Complement(a.Least())) == 0 {
		return kinds // values all fail, or all pass
	}
	if _, listed := l.hashesOf(a); listed {
		kinds = append(kinds, stats.BloomFilter)
	}
	return append(kinds, stats.Bounds, stats.NaNCount)
}

// AggregateDoubts adds those about what could answer for a row group: with a count
// of its values, or else with the least or the greatest.
func (l *Leaf) AggregateDoubts(doubts []Doubt, rowGroup int, count bool) []Doubt {
	kinds := []stats.Kind{stats.Bounds, stats.Exactness}
	if count {
		kinds = []stats.Kind{stats.NullCount}
	}
	return l.appendDoubts(doubts, rowGroup, kinds)
}

func (l *Leaf) appendDoubts(doubts []Doubt, rowGroup int, kinds []stats.Kind) []Doubt {
	chunk, err := l.newChunk(nil, rowGroup)
	if err != nil {
		return doubts // it has no statistics to speak of, and a read reports it
	}
	for _, kind := range kinds {
		doubt := Doubt{chunk.Leaf.String(), kind, chunk.rules.Doubt(kind, chunk.ColumnMetaData)}
		if doubt.Reason != "" && chunk.has(kind) && !slices.Contains(doubts, doubt) {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// has reports whether the file gives a kind of statistic that would tell something.
func (c *chunkStatistics) has(kind stats.Kind) bool {
	switch s := &c.Statistics.Value; kind {
	case stats.Bounds:
		return s.MinValue != nil || s.MaxValue != nil || s.Min != nil || s.Max != nil
	case stats.Exactness:
		return c.summary.Min != nil && s.IsMinValueExact.Or(true) || c.summary.Max != nil && s.IsMaxValueExact.Or(true)
	case stats.NullCount:
		return s.NullCount.Set && c.Leaf.MaxDef > 0
	case stats.NaNCount:
		return s.NaNCount.Set
	case stats.PageIndex:
		return c.ColumnIndexRange().Length > 0
	case stats.BloomFilter:
		return c.BloomFilterOffset.Set
	default:
		return c.GeospatialStatistics.Value.BBox.Set
	}
}
