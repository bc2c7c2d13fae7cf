package rewrite

import (
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A sortOrder is what a row group says of its order, and the bounds of its first key.
type sortOrder struct {
	columns []format.SortingColumn
	order   stats.Order
	first   stats.Summary
}

// sortOrderOf returns the keys of the latest sources, up to the first that is gone.
func (j *job) sortOrderOf(g *rowGroup, declared []format.SortingColumn) (s sortOrder) {
	for _, key := range declared {
		i := 0
		for i < j.kept && (j.columns[i].from != int(key.ColumnIdx) || j.columns[i].nulled != nil) {
			i++
		}
		if i == j.kept {
			break
		}
		if o := &g.outputs[i]; s.columns == nil {
			s.order, s.first = o.source.rules.Order(), o.trustedSummary(o.source.rules, o.source.Chunk)
		}
		key.ColumnIdx = int32(i)
		s.columns = append(s.columns, key)
	}
	return s
}

// follow keeps the keys that the bounds prove to hold across one more source.
func (s *sortOrder) follow(next sortOrder, isFirst bool) {
	if isFirst {
		*s = next
		return
	}
	shared := 0
	for shared < min(len(s.columns), len(next.columns)) && s.columns[shared] == next.columns[shared] {
		shared++
	}
	isBounded := func(b stats.Summary) bool { return b.Min != nil && b.Nulls == 0 && b.NaNs == 0 }
	if shared == 0 || !isBounded(s.first) || !isBounded(next.first) {
		s.columns = nil
		return
	}
	gap := s.order.Compare(next.first.Min, s.first.Max)
	if s.columns[0].Descending {
		gap = s.order.Compare(s.first.Min, next.first.Max)
	}
	switch {
	case gap < 0:
		s.columns = nil
	case gap == 0: // rows on both sides may tie on the first key
		s.columns = s.columns[:1]
	default:
		s.columns = s.columns[:shared]
	}
	s.first = next.first
}
