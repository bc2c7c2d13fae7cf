package filter

import (
	"fmt"
	"slices"

	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// Trust says how far a file's statistics are relied on.
type Trust struct {
	Policy stats.Policy
	// Hinted says that the declared types come from ARROW:schema, and so show
	// which columns the writer was given as dictionaries.
	Hinted bool
}

// TrustIn returns the trust in a file whose types are read with the given options.
func TrustIn(file *pages.File, policy stats.Policy, types schema.ReadOptions) Trust {
	isHint := func(pair format.KeyValue) bool { return pair.Key == schema.HintKey }
	return Trust{policy, !types.IgnoreHint && !types.TextAsBinary && slices.ContainsFunc(file.Metadata().KeyValueMetadata, isHint)}
}

func (t Trust) check() error {
	if t.Policy > stats.TrustAll {
		return fmt.Errorf("OpenOptions.TrustStatistics is %d, which is no policy", t.Policy)
	}
	return nil
}

func (c *column) rules(file *pages.File) stats.Rules {
	rules := c.trust.Policy.Rules(file.Metadata(), c.node.Source)
	if c.trust.Hinted {
		rules = rules.FromArrow(c.declaredDictionary)
	}
	return rules
}

// A Doubt is a statistic that a chunk has, and that is not relied on.
type Doubt struct {
	Column string
	Kind   stats.Kind
	Reason string
}

// Doubts returns those about the statistics by which a row group could be pruned.
func (b *Bound) Doubts(file *pages.File, rowGroup int) (doubts []Doubt) {
	var visit func(*clause)
	visit = func(c *clause) {
		for _, part := range c.parts {
			visit(part)
		}
		if a := c.atom; a != nil && a.stored != nil {
			doubts = a.appendDoubts(doubts, file, rowGroup, a.kinds())
		}
	}
	visit(b.root)
	return doubts
}

// kinds returns those that can help to judge the atom.
func (a *atom) kinds() []stats.Kind {
	kinds := []stats.Kind{stats.NullCount, stats.PageIndex}
	if a.box != nil {
		return append(kinds, stats.BoundingBox)
	}
	if len(a.keys) == 0 || len(a.keys.complement(a.least())) == 0 {
		return kinds // values all fail, or all pass
	}
	if _, listed := a.hashes(); listed {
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
	return l.appendDoubts(doubts, l.file, rowGroup, kinds)
}

func (c *column) appendDoubts(doubts []Doubt, file *pages.File, rowGroup int, kinds []stats.Kind) []Doubt {
	chunk, err := newChunk(file, nil, rowGroup, c)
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
func (c *chunk) has(kind stats.Kind) bool {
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
