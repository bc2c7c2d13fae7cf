package encode

import "github.com/chevron/chevron/stats"

// Totals are what a leaf's written chunks hold together. Unlike the footer they keep
// the bounds of a column that has a NaN.
type Totals struct {
	// Values counts those that are not null.
	Values int64
	// Statistics is nil if the leaf has none.
	Statistics *stats.Accumulator
}

func newTotals(columns []*Column) []Totals {
	totals := make([]Totals, len(columns))
	for i, c := range columns {
		if c.Statistics {
			totals[i].Statistics = stats.NewAccumulator(c.Leaf, c.Order)
		}
	}
	return totals
}

func (t *Totals) add(k *chunkBuilder) {
	t.Values += k.values
	if t.Statistics != nil {
		t.Statistics.Merge(k.stats)
	}
}

// Totals returns those of each leaf.
func (w *Writer) Totals() []Totals { return w.totals }
