package stats

import (
	"bytes"
	"slices"

	"github.com/chevron/chevron/internal/createdby"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// Unknown stands for a count that a file does not give, or gives wrongly.
const Unknown = -1

// A Summary is what can be relied on about a chunk or a page.
type Summary struct {
	// Min and Max enclose the values that are not NaN, and are nil if unknown.
	// They are PLAIN, without a length prefix, and must not be changed.
	Min, Max []byte
	// An exact bound equals one of the values. In the Float order, that may be
	// the zero of the other sign.
	MinExact, MaxExact bool
	// Values includes the nulls and NaNs. Any of the three may be Unknown.
	Values, Nulls, NaNs int64
}

// Rules say which of one leaf's statistics can be relied on. They are safe for
// concurrent use.
type Rules struct {
	leafFacts
	policy Policy
	writer createdby.Writer
	// Whether min_value and max_value, and min and max, are in the leaf's order.
	current, deprecated bool
	// Whether a bound claims to be exact when the file does not say.
	exact bool
}

// Trust returns the rules for a leaf under [TrustProven].
func Trust(file *format.FileMetaData, leaf *format.Node) Rules { return TrustProven.Rules(file, leaf) }

// Rules returns the rules for a leaf, given who wrote the file and the column
// order that they declared. A policy that is none of the three trusts nothing.
func (p Policy) Rules(file *format.FileMetaData, leaf *format.Node) Rules {
	r := Rules{leafFacts: leafFacts{leaf: leaf, order: typeOrder(leaf)}, policy: p, writer: createdby.Of(file)}
	// Before column orders, everything was compared as signed.
	signed := r.order == Signed || r.order == Float && leaf.Type.Value != format.FixedLenByteArray
	r.current, r.deprecated = signed, signed
	if leaf.Column < len(file.ColumnOrders) {
		r.order = OrderOf(leaf, file.ColumnOrders[leaf.Column])
		r.current = r.order != Unordered
		r.deprecated = signed && r.current && r.order != TotalFloat
	}
	// Only byte arrays are worth shortening, and parquet-cpp never does it.
	r.exact = leaf.Type.Value != format.ByteArray || r.order == Decimal || r.writer.Application == createdby.ParquetCpp
	return r
}

// FromArrow returns the rules for a leaf that is known to have been written from
// Arrow's dictionary arrays, or known not to. Some writers err only on those.
func (r Rules) FromArrow(dictionary bool) Rules {
	r.fromDense = !dictionary
	return r
}

// Order returns the order of the bounds.
func (r Rules) Order() Order { return r.order }

// Trusts reports whether a kind of statistic can be relied on in a chunk, if the
// chunk has it. [Rules.Chunk] and [Rules.Pages] have already taken that into
// account. Ask before using a bloom filter or a bounding box.
func (r Rules) Trusts(kind Kind, chunk *format.ColumnMetaData) bool {
	return r.policy == TrustAll || r.policy == TrustProven && r.faultIn(kind, chunk) == nil
}

// Doubt says why a kind of statistic is not relied on in a chunk, in words that
// may change. It is empty if there is no reason.
func (r Rules) Doubt(kind Kind, chunk *format.ColumnMetaData) string {
	switch s := &chunk.Statistics.Value; {
	case r.Trusts(kind, chunk):
		if kind == Bounds && !r.deprecated && (!r.current || s.MinValue == nil && s.MaxValue == nil) {
			return "the file does not give them in the order of the column's type"
		}
		return ""
	case r.policy == TrustProven:
		return writers[r.writer.Application].name + " " + r.faultIn(kind, chunk).reason
	}
	return "statistics are turned off"
}

// faultIn returns the first of the writer's faults that may spoil a statistic, or nil.
func (r Rules) faultIn(kind Kind, chunk *format.ColumnMetaData) *writerFault {
	faults := writers[r.writer.Application].faults
	for i := range faults {
		f := &faults[i]
		if f.kind == kind && (f.fixedIn == unfixed || r.writer.Version.Before(f.fixedIn)) && f.where.includes(r.leafFacts, chunk) {
			return f
		}
	}
	return nil
}

// chunkRules are the rules as they apply to one chunk and its pages.
type chunkRules struct {
	Rules
	bounds, exactness, nulls, nans bool // which are trusted
}

func (r Rules) in(chunk *format.ColumnMetaData) chunkRules {
	return chunkRules{r, r.Trusts(Bounds, chunk), r.Trusts(Exactness, chunk), r.Trusts(NullCount, chunk), r.Trusts(NaNCount, chunk)}
}

// Chunk returns what a chunk's statistics prove.
func (r Rules) Chunk(chunk *format.ColumnMetaData) Summary {
	c, s := r.in(chunk), &chunk.Statistics.Value
	sum := c.counted(max(chunk.NumValues, Unknown), known(s.NullCount), known(s.NaNCount))
	switch {
	case s.NullCount.Set && s.NullCount.Value == chunk.NumValues && r.leaf.MaxDef > 0:
		// Some writers make bounds up for a chunk that is all null.
	case r.current && (s.MinValue != nil || s.MaxValue != nil):
		c.bound(&sum, s.MinValue, s.MaxValue, s.IsMinValueExact.Or(r.exact), s.IsMaxValueExact.Or(r.exact))
	case r.deprecated:
		c.bound(&sum, s.Min, s.Max, true, true)
	}
	return sum
}

// Pages returns what a column index proves about each data page of a chunk with
// the given rows, or nil if the index is not trusted. If it contradicts the rest,
// the error is an ErrFormat.
func (r Rules) Pages(chunk *format.ColumnMetaData, index *format.ColumnIndex, pages []format.PageLocation, rows int64) ([]Summary, error) {
	if !r.Trusts(PageIndex, chunk) {
		return nil, nil
	}
	if err := CheckIndex(index, r.leaf, chunk); err != nil {
		return nil, err
	}
	if len(index.NullPages) != len(pages) {
		return nil, fault.Format("the column index has %d pages, and the offset index %d", len(index.NullPages), len(pages))
	}
	c, whole, summaries := r.in(chunk), r.Chunk(chunk), make([]Summary, len(pages))
	for i, page := range slices.Backward(pages) {
		values := int64(Unknown)
		if r.leaf.MaxRep == 0 {
			values, rows = rows-page.FirstRowIndex, page.FirstRowIndex
		}
		var err error
		if summaries[i], err = c.page(index, i, values); err != nil {
			return nil, err
		}
		if r.below(summaries[i].Max, whole.Min) || r.below(whole.Max, summaries[i].Min) {
			return nil, fault.Format("the column index puts page %d outside its chunk's bounds", i)
		}
	}
	return summaries, nil
}

func (r chunkRules) page(index *format.ColumnIndex, i int, values int64) (Summary, error) {
	nulls, allNull := countAt(index.NullCounts, i), index.NullPages[i]
	if values != Unknown && nulls != Unknown && (nulls > values || allNull != (nulls == values)) {
		return Summary{}, fault.Format("the column index contradicts itself on page %d: %d of %d values are null", i, nulls, values)
	}
	if allNull {
		if r.nulls {
			values = max(values, nulls)
		}
		return r.counted(values, values, 0), nil
	}
	sum := r.counted(values, nulls, countAt(index.NaNCounts, i))
	if r.current {
		r.bound(&sum, index.MinValues[i], index.MaxValues[i], r.exact, r.exact)
	}
	return sum, nil
}

func known(count format.Optional[int64]) int64 { return max(count.Or(Unknown), Unknown) }

func (r chunkRules) counted(values, nulls, nans int64) Summary {
	switch {
	case r.leaf.MaxDef == 0:
		nulls = 0
	case !r.nulls || values != Unknown && nulls > values:
		nulls = Unknown
	}
	physical := r.leaf.Type.Value
	switch {
	case physical != format.Float && physical != format.Double && r.leaf.Annotation().Kind != format.LogicalFloat16:
		nans = 0
	case values != Unknown && nulls == values:
		nans = 0
	case !r.nans || values != Unknown && nans > values-max(nulls, 0):
		nans = Unknown
	}
	return Summary{Values: values, Nulls: nulls, NaNs: nans}
}

// bound sets the bounds that are sound. One that is NaN or out of order shows
// that the writer compared wrongly, which spoils the other too.
func (r chunkRules) bound(s *Summary, lo, hi []byte, loExact, hiExact bool) {
	lo, hi = r.wellFormed(lo), r.wellFormed(hi)
	switch {
	case !r.bounds || s.Nulls != Unknown && s.Nulls == s.Values:
		return
	case r.order.isFloat() && (lo != nil && isNaN(lo) || hi != nil && isNaN(hi)):
		return
	case r.below(hi, lo):
		return
	case r.order == Bytes && lo != nil && hi != nil && bytes.Equal(lo, hi):
		loExact, hiExact = true, true
	}
	// In the type's order, a zero stands for either sign.
	if r.order == Float && lo != nil && isZero(lo) {
		lo = signedZero(len(lo), true)
	}
	if r.order == Float && hi != nil && isZero(hi) {
		hi = signedZero(len(hi), false)
	}
	s.Min, s.MinExact = lo, lo != nil && loExact && r.exactness
	s.Max, s.MaxExact = hi, hi != nil && hiExact && r.exactness
}

// below is false if either bound is unknown.
func (r Rules) below(a, b []byte) bool { return a != nil && b != nil && r.order.Compare(a, b) < 0 }

// wellFormed returns nil for a bound that is not a value of the leaf's type.
func (r Rules) wellFormed(bound []byte) []byte {
	ok := len(bound) == r.leaf.Width()
	switch r.leaf.Type.Value {
	case format.Boolean:
		ok = len(bound) == 1 && bound[0] <= 1
	case format.ByteArray:
		ok = len(bound) > 0 || r.order != Decimal
	}
	if !ok {
		return nil
	}
	return bound
}
