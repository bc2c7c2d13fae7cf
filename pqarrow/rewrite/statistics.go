package rewrite

import (
	"github.com/chevron/chevron/internal/createdby"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// trustedSummary has both bounds or neither, and only in the order that the output declares.
func (c *column) trustedSummary(rules stats.Rules, chunk *pages.Chunk) stats.Summary {
	s := rules.Chunk(chunk.ColumnMetaData)
	if s.Min == nil || s.Max == nil || rules.Order() != stats.OrderOf(c.Leaf, c.order) {
		s.Min, s.Max = nil, nil
	}
	return s
}

// keepTrusted sets the info to what the source says of itself, as far as that is trusted.
// A damaged index or bloom filter counts as absent, as it does in a read.
func (o *output) keepTrusted() error {
	s := o.source
	trusts := func(kind stats.Kind) bool { return s.rules.Trusts(kind, s.ColumnMetaData) }
	o.info = &pages.ChunkInfo{KeyValueMetadata: s.KeyValueMetadata, SkipPageIndex: true}
	if s.Statistics.Set {
		o.info.Statistics = format.Some(o.trustedStatistics())
	}
	if trusts(stats.NullCount) {
		o.info.SizeStatistics = s.SizeStatistics
	}
	if trusts(stats.BoundingBox) {
		o.info.GeospatialStatistics = s.GeospatialStatistics
	}
	if trusts(stats.BloomFilter) {
		bloom, err := s.Bloom(s.bytes)
		if fault.UnlessDamaged(err) != nil {
			return err
		}
		if bloom != nil {
			o.info.Bloom = bloom.Bytes()
		}
	}
	return fault.UnlessDamaged(o.keepPageIndex())
}

func (o *output) trustedStatistics() (kept format.Statistics) {
	s := o.source
	summary := o.trustedSummary(s.rules, s.Chunk)
	kept.NullCount = format.Optional[int64]{Value: summary.Nulls, Set: summary.Nulls != stats.Unknown}
	kept.NaNCount = format.Optional[int64]{Value: summary.NaNs, Set: summary.NaNs != stats.Unknown && s.Statistics.Value.NaNCount.Set}
	if createdby.Of(s.in.footer()).Application == createdby.Chevron {
		kept.DistinctCount = s.Statistics.Value.DistinctCount
	}
	if summary.Min == nil {
		return kept
	}
	kept.MinValue, kept.IsMinValueExact = summary.Min, format.Some(summary.MinExact)
	kept.MaxValue, kept.IsMaxValueExact = summary.Max, format.Some(summary.MaxExact)
	if order := s.rules.Order(); s.Statistics.Value.Min != nil && (order == stats.Signed || order == stats.Float && s.Type != format.FixedLenByteArray) {
		kept.Min, kept.Max = summary.Min, summary.Max // for old readers
	}
	return kept
}

func (o *output) keepPageIndex() error {
	s := o.source
	trusts := func(kind stats.Kind) bool { return s.rules.Trusts(kind, s.ColumnMetaData) }
	// The rows in the pages of a list are known only on the index's word.
	if s.Leaf.MaxRep > 0 && !trusts(stats.PageIndex) {
		return nil
	}
	offsets, err := s.OffsetIndex(s.bytes)
	if offsets == nil {
		return err
	}
	o.info.SkipPageIndex = false
	for _, page := range offsets.PageLocations {
		o.firstRows = append(o.firstRows, page.FirstRowIndex)
	}
	if len(offsets.UnencodedByteArrayDataBytes) == len(o.firstRows) {
		o.info.UnencodedPageBytes = offsets.UnencodedByteArrayDataBytes
	}
	// An index cannot say that a bound is not exact, and those of fixed width are taken to be.
	order := stats.OrderOf(o.Leaf, o.order)
	if s.rules.Order() != order || !trusts(stats.Exactness) && (s.Type != format.ByteArray || order == stats.Decimal) {
		return nil
	}
	// Outside lists, a writer that miscounts nulls may also miss that a page has nothing else.
	if !trusts(stats.NullCount) && s.Leaf.MaxRep == 0 && s.Leaf.MaxDef > 0 {
		return nil
	}
	index, err := s.ColumnIndex(s.bytes)
	if index == nil {
		return err
	}
	summaries, err := s.rules.Pages(s.ColumnMetaData, index, offsets.PageLocations, s.Rows)
	if summaries == nil || !trustsBounds(index, summaries, order) {
		return err
	}
	if !trusts(stats.NullCount) {
		index.NullCounts, index.RepetitionLevelHistograms, index.DefinitionLevelHistograms = nil, nil, nil
	}
	if !trusts(stats.NaNCount) {
		index.NaNCounts = nil
	}
	o.info.ColumnIndex = index
	return nil
}

// trustsBounds reports whether every page with values has trusted bounds. It withdraws an
// order that they are not in, since other readers search by it.
func trustsBounds(index *format.ColumnIndex, pages []stats.Summary, order stats.Order) bool {
	var last *stats.Summary
	for i := range pages {
		page := &pages[i]
		switch {
		case index.NullPages[i]:
			continue
		case page.Min == nil || page.Max == nil:
			return false
		case last != nil:
			byMin, byMax := order.Compare(page.Min, last.Min), order.Compare(page.Max, last.Max)
			if index.BoundaryOrder == format.Ascending && min(byMin, byMax) < 0 || index.BoundaryOrder == format.Descending && max(byMin, byMax) > 0 {
				index.BoundaryOrder = format.Unordered
			}
		}
		last = page
	}
	return true
}
