package verify

import (
	"math"
	"slices"

	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A tally is what a page or a chunk really holds.
type tally struct {
	*stats.Accumulator
	levels, bytes int64
	rep, def      []int64 // how often each level occurs
}

func newTally(leaf *format.Node, order format.ColumnOrder) *tally {
	return &tally{
		Accumulator: stats.NewAccumulator(leaf, order),
		rep:         make([]int64, int(leaf.MaxRep)+1),
		def:         make([]int64, int(leaf.MaxDef)+1),
	}
}

func (t *tally) rows() int64 { return t.rep[0] }

func (t *tally) merge(page *tally) {
	t.Merge(page.Accumulator)
	t.levels += page.levels
	t.bytes += page.bytes
	for level, n := range page.rep {
		t.rep[level] += n
	}
	for level, n := range page.def {
		t.def[level] += n
	}
}

// wellFormed leaves out the bounds that the format tells readers to ignore.
func (c *chunkCheck) wellFormed(claimed format.Statistics) stats.Summary {
	metadata := *c.chunk.ColumnMetaData
	metadata.NumValues, metadata.Statistics = stats.Unknown, format.Some(claimed)
	return c.rules.Chunk(&metadata)
}

func (c *chunkCheck) checkStatistics(s site, t *tally, claimed *format.Statistics) {
	leaf := c.chunk.Leaf
	if claimed.NullCount.Set {
		c.about(stats.NullCount, s).count("nulls", claimed.NullCount.Value, t.Nulls)
	}
	if claimed.NaNCount.Set {
		c.about(stats.NaNCount, s).count("NaNs", claimed.NaNCount.Value, t.NaNs)
	}
	found := t.Statistics(math.MaxInt)
	lo, hi := bound{"minimum", -1, found.MinValue}, bound{"maximum", 1, found.MaxValue}
	// One at a time, as neither is trusted if the minimum is above the maximum.
	below := c.wellFormed(format.Statistics{MinValue: claimed.MinValue, IsMinValueExact: claimed.IsMinValueExact})
	above := c.wellFormed(format.Statistics{MaxValue: claimed.MaxValue, IsMaxValueExact: claimed.IsMaxValueExact})
	if c.checkBound(s, lo, below.Min, below.MinExact) {
		lo.name = "deprecated minimum"
		c.checkBound(s, lo, c.wellFormed(format.Statistics{Min: claimed.Min}).Min, false)
	}
	if c.checkBound(s, hi, above.Max, above.MaxExact) {
		hi.name = "deprecated maximum"
		c.checkBound(s, hi, c.wellFormed(format.Statistics{Max: claimed.Max}).Max, false)
	}
	for _, value := range [][]byte{claimed.MinValue, claimed.MaxValue} {
		// Byte arrays of a fixed length may be shortened too.
		if width := leaf.Width(); value != nil && width > 0 && len(value) != width && leaf.Type.Value != format.FixedLenByteArray {
			c.about(stats.Bounds, s).faultf("a bound of %d bytes is no %s", len(value), leaf.Type.Value)
		}
	}
}

func (c *chunkCheck) checkSizes(s site, t *tally, claimed *format.SizeStatistics) {
	// parquet-cpp counts too few where values share prefixes.
	if size := claimed.UnencodedByteArrayDataBytes; size.Set && !slices.Contains(c.chunk.Encodings, format.DeltaByteArray) {
		s.count("bytes in byte arrays", size.Value, t.bytes)
	}
	histogram := func(kind string, claimed, found []int64) {
		if len(claimed) > 0 && !slices.Equal(claimed, found) {
			s.faultf("it counts the %s levels as %d, but they are %d", kind, claimed[:min(len(claimed), len(found)+1)], found)
		}
	}
	histogram("repetition", claimed.RepetitionLevelHistogram, t.rep)
	histogram("definition", claimed.DefinitionLevelHistogram, t.def)
}

func (t *tally) checkShapes(s site, claimed *format.GeospatialStatistics) {
	found := t.Geospatial().Value
	for _, code := range found.GeospatialTypes {
		if len(claimed.GeospatialTypes) > 0 && !slices.Contains(claimed.GeospatialTypes, code) {
			s.faultf("its geospatial types leave out %d", code)
		}
	}
	if !claimed.BBox.Set || !found.BBox.Set {
		return
	}
	// A box whose XMin is above its XMax wraps around, and the extremes say nothing about it.
	outer, inner := claimed.BBox.Value, found.BBox.Value
	if outer.YMin > inner.YMin || outer.YMax < inner.YMax || outer.XMin <= outer.XMax && (outer.XMin > inner.XMin || outer.XMax < inner.XMax) {
		s.faultf("its bounding box leaves out points of (%g %g, %g %g)", inner.XMin, inner.YMin, inner.XMax, inner.YMax)
	}
}
