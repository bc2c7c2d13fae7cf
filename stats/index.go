package stats

import (
	"bytes"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// An IndexBuilder makes one chunk's column index. The zero value is ready for
// use, by one goroutine.
type IndexBuilder struct {
	index       format.ColumnIndex
	lo, hi      []byte // of the last page that had values
	rose, fell  bool
	lacksABound bool
}

// Add takes the next data page's statistics and its level histograms, which are
// nil for all pages or for none. Limit is as in [Accumulator.Statistics].
func (b *IndexBuilder) Add(page *Accumulator, limit int, repetition, definition []int64) {
	s := page.Statistics(limit)
	if page.order == Unordered || page.hasValues && s.MinValue == nil {
		b.lacksABound = true
		return
	}
	if page.hasValues {
		b.follow(page.order, s.MinValue, s.MaxValue)
	} else {
		s.MinValue, s.MaxValue = []byte{}, []byte{}
	}
	x := &b.index
	x.NullPages = append(x.NullPages, !page.hasValues)
	x.MinValues = append(x.MinValues, s.MinValue)
	x.MaxValues = append(x.MaxValues, s.MaxValue)
	x.NullCounts = append(x.NullCounts, page.Nulls)
	if s.NaNCount.Set {
		x.NaNCounts = append(x.NaNCounts, page.NaNs)
	}
	x.RepetitionLevelHistograms = append(x.RepetitionLevelHistograms, repetition...)
	x.DefinitionLevelHistograms = append(x.DefinitionLevelHistograms, definition...)
}

func (b *IndexBuilder) follow(order Order, lo, hi []byte) {
	if b.lo != nil {
		byMin, byMax := order.Compare(lo, b.lo), order.Compare(hi, b.hi)
		b.rose = b.rose || byMin > 0 || byMax > 0
		b.fell = b.fell || byMin < 0 || byMax < 0
	}
	b.lo, b.hi = lo, hi
}

// Finish hands over the index and empties the builder. It returns nil where the
// format allows no index: the leaf has no order, or a page has no bounds.
func (b *IndexBuilder) Finish() *format.ColumnIndex {
	defer func() { *b = IndexBuilder{} }()
	index := b.index
	switch {
	case b.lacksABound || len(index.NullPages) == 0:
		return nil
	case !b.fell:
		index.BoundaryOrder = format.Ascending
	case !b.rose:
		index.BoundaryOrder = format.Descending
	}
	return &index
}

// CountLevels adds levels to a histogram, which has an entry for each of them.
func CountLevels(histogram []int64, levels []uint8) {
	// A vector pass for each of a few levels beats one counter after another.
	for level := range min(len(histogram), math.MaxUint8+1) {
		histogram[level] += int64(bytes.Count(levels, []byte{byte(level)}))
	}
}

// CheckIndex returns an ErrFormat if a column index contradicts itself, its
// leaf, or its chunk's metadata.
func CheckIndex(index *format.ColumnIndex, leaf *format.Node, chunk *format.ColumnMetaData) error {
	n := len(index.NullPages)
	if len(index.MinValues) != n || len(index.MaxValues) != n ||
		len(index.NullCounts) > 0 && len(index.NullCounts) != n || len(index.NaNCounts) > 0 && len(index.NaNCounts) != n {
		return fault.Format("the column index's lists differ in length")
	}
	var nulls int64
	for i, allNull := range index.NullPages {
		count := countAt(index.NullCounts, i)
		if leaf.MaxDef == 0 && (allNull || count > 0) {
			return fault.Format("the column index has nulls in page %d of a required column", i)
		}
		if allNull && count == 0 && leaf.MaxRep == 0 {
			return fault.Format("the column index calls page %d all null, but counts no nulls in it", i)
		}
		if count == Unknown || nulls == Unknown {
			nulls = Unknown
		} else {
			nulls += count
		}
	}
	claimed := known(chunk.Statistics.Value.NullCount)
	if leaf.MaxRep == 0 && nulls != Unknown && claimed != Unknown && nulls != claimed {
		return fault.Format("the column index counts %d nulls, and the chunk %d", nulls, claimed)
	}
	return nil
}

func countAt(counts []int64, i int) int64 {
	if len(counts) == 0 {
		return Unknown
	}
	return max(counts[i], Unknown)
}
