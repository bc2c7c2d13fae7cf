package verify

import (
	"errors"
	"io"
	"slices"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A pageIndex has the parts of a chunk's index that are present and well-formed.
type pageIndex struct {
	offsets *format.OffsetIndex
	columns *format.ColumnIndex
	last    stats.Summary // of the last page that had bounds
}

func (c *chunkCheck) loadIndex() {
	var err error
	c.index.offsets, err = c.chunk.OffsetIndex(c.src)
	absent := c.index.offsets == nil && err == nil
	c.site(err)
	c.index.columns, err = c.chunk.ColumnIndex(c.src)
	if errors.Is(err, pages.ErrFormat) && c.indexIsBlank() {
		return
	}
	s := c.about(stats.PageIndex, c.site)
	s(err)
	if absent && c.index.columns != nil {
		within(s, "column index").faultf("it has no offset index to go with it")
	}
}

// indexIsBlank knows the column index that parquet-java writes when it has no
// statistics: each page is called null, and its count of nulls is -1.
func (c *chunkCheck) indexIsBlank() bool {
	at := c.chunk.ColumnIndexRange()
	data, err := io.ReadAll(io.NewSectionReader(c.src, at.Offset, at.Length))
	if err != nil {
		c.site(err)
		return false
	}
	var x format.ColumnIndex
	_, err = format.Decode(data, &x)
	return err == nil && len(x.NullCounts) > 0 && slices.Max(x.NullCounts) == stats.Unknown && !slices.Contains(x.NullPages, false)
}

func (c *chunkCheck) checkLocation(page *pages.Page) {
	if c.index.offsets == nil || page.Ordinal >= len(c.index.offsets.PageLocations) {
		return
	}
	at, s := c.index.offsets.PageLocations[page.Ordinal], within(c.site, "offset index, page %d", page.Ordinal)
	if at.Offset != page.Offset || int(at.CompressedPageSize) != page.Size {
		s.faultf("it claims %d bytes at offset %d, but the page has %d at %d", at.CompressedPageSize, at.Offset, page.Size, page.Offset)
	}
	if row := c.total.rows(); c.damaged == 0 && at.FirstRowIndex != row {
		s.faultf("it claims to start at row %d, but starts at %d", at.FirstRowIndex, row)
	}
}

// checkIndexEntry holds what both indexes say of a page to its values.
func (c *chunkCheck) checkIndexEntry(page int, t *tally) {
	if x := c.index.offsets; x != nil {
		c.checkSizes(within(c.site, "offset index, page %d", page), t,
			&format.SizeStatistics{UnencodedByteArrayDataBytes: entry(x.UnencodedByteArrayDataBytes, page)})
	}
	x := c.index.columns
	if x == nil || page >= len(x.NullPages) {
		return
	}
	s := within(c.about(stats.PageIndex, c.site), "column index, page %d", page)
	if values := t.levels - t.Nulls; x.NullPages[page] != (values == 0) {
		c.about(stats.NullCount, s).faultf("its null_pages entry is %t, but %d values are not null", x.NullPages[page], values)
	}
	// The index has no way to say that a bound is exact.
	claimed := format.Statistics{
		NullCount: entry(x.NullCounts, page), NaNCount: entry(x.NaNCounts, page),
		IsMinValueExact: format.Some(false), IsMaxValueExact: format.Some(false),
	}
	if !x.NullPages[page] {
		claimed.MinValue, claimed.MaxValue = x.MinValues[page], x.MaxValues[page]
	}
	c.checkStatistics(s, t, &claimed)
	c.checkSizes(s, t, &format.SizeStatistics{
		RepetitionLevelHistogram: histogram(x.RepetitionLevelHistograms, page, len(t.rep)),
		DefinitionLevelHistogram: histogram(x.DefinitionLevelHistograms, page, len(t.def)),
	})
	c.checkBoundaryOrder(c.about(stats.Bounds, s), c.wellFormed(claimed))
}

func (c *chunkCheck) checkBoundaryOrder(s site, page stats.Summary) {
	if page.Min == nil || page.Max == nil {
		return
	}
	last, declared, order := c.index.last, c.index.columns.BoundaryOrder, c.rules.Order()
	c.index.last = page
	if last.Min == nil {
		return
	}
	byMin, byMax := order.Compare(page.Min, last.Min), order.Compare(page.Max, last.Max)
	if declared == format.Ascending && min(byMin, byMax) < 0 || declared == format.Descending && max(byMin, byMax) > 0 {
		s.faultf("its bounds break the index's %s order", declared)
	}
}

func (c *chunkCheck) checkIndexLengths() {
	n, leaf := int64(c.dataPages), c.chunk.Leaf
	optional := func(s site, what string, list []int64, each int64) {
		if len(list) > 0 {
			s.count(what, int64(len(list)), n*each)
		}
	}
	if x, s := c.index.offsets, within(c.site, "offset index"); x != nil {
		s.count("pages", int64(len(x.PageLocations)), n)
		optional(s, "sizes of pages", x.UnencodedByteArrayDataBytes, 1)
	}
	if x, s := c.index.columns, within(c.about(stats.PageIndex, c.site), "column index"); x != nil {
		s.count("pages", int64(len(x.NullPages)), n)
		optional(s, "counts of repetition levels", x.RepetitionLevelHistograms, int64(leaf.MaxRep)+1)
		optional(s, "counts of definition levels", x.DefinitionLevelHistograms, int64(leaf.MaxDef)+1)
	}
}

// entry returns a page's count. Some writers give a negative one for an unknown one.
func entry(counts []int64, page int) format.Optional[int64] {
	if page >= len(counts) || counts[page] < 0 {
		return format.Optional[int64]{}
	}
	return format.Some(counts[page])
}

func histogram(all []int64, page, levels int) []int64 {
	if (page+1)*levels > len(all) {
		return nil
	}
	return all[page*levels:][:levels]
}
