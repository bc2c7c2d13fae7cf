package filter

import (
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/assemble"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/rows"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// smallRead is a number of bytes that costs little more than the request.
const smallRead = 64 << 10

// A chunk answers for each stage of pruning, and reads each structure once.
type chunk struct {
	*pages.Chunk
	src        io.ReaderAt
	groupBytes int64
	rules      stats.Rules
	summary    stats.Summary
	bloom      func() (*stats.Bloom, error)
	pages      func() ([]page, error)
}

func newChunk(file *pages.File, src io.ReaderAt, rowGroup int, col *column) (*chunk, error) {
	if err := col.trust.check(); err != nil {
		return nil, err
	}
	inner, err := file.Chunk(rowGroup, col.node.Source.Column)
	if err != nil {
		return nil, err
	}
	group := &file.Metadata().RowGroups[rowGroup]
	c := &chunk{Chunk: inner, src: src, rules: col.rules(file)}
	c.groupBytes = group.TotalCompressedSize.Or(group.TotalByteSize)
	c.summary = c.rules.Chunk(inner.ColumnMetaData)
	c.bloom = sync.OnceValues(c.readBloom)
	c.pages = sync.OnceValues(c.readPages)
	return c, nil
}

func (c *chunk) trusts(kind stats.Kind) bool { return c.rules.Trusts(kind, c.ColumnMetaData) }

func isDictionary(dt arrow.DataType) bool {
	return dt != nil && (dt.ID() == arrow.DICTIONARY || isDictionary(schema.Unwrap(dt)))
}

// judge says whether any of the values that a summary covers may pass, and
// whether any may fail.
func (a *atom) judge(s stats.Summary, order stats.Order) (pass, fail bool) {
	if s.Nulls != 0 {
		pass, fail = a.nulls, !a.nulls
	}
	counted := s.Values != stats.Unknown
	if counted && s.Nulls == s.Values {
		return pass, fail
	}
	if a.matches != nil {
		return true, true
	}
	if a.class == floatClass && s.NaNs != 0 {
		passes := a.keys.contains(a.nanKey())
		pass, fail = pass || passes, fail || !passes
		if counted && s.NaNs != stats.Unknown && max(s.Nulls, 0)+s.NaNs == s.Values {
			return pass, fail
		}
	}
	// An unknown bound leaves the keys of NaN in, which is only cautious.
	lo, hi := a.least(), end
	if key, ok := a.stored.keyOf(s.Min, order, false); ok {
		lo = key
	}
	if key, ok := a.stored.keyOf(s.Max, order, true); ok {
		hi = cut{key: key}
	}
	members, others := a.keys.meets([]byte(lo), hi)
	return pass || members, fail || others
}

// record adds a range of rows to a verdict.
func (v *Verdict) record(r rows.Range, pass, fail bool) {
	if pass {
		v.Maybe = v.Maybe.Append(r)
	}
	if pass && !fail {
		v.Sure = v.Sure.Append(r)
	}
}

func (c *chunk) byBounds(v *Verdict, a *atom) {
	pass, fail := a.judge(c.summary, c.rules.Order())
	if a.box != nil && c.trusts(stats.BoundingBox) && a.box.misses(&c.GeospatialStatistics.Value, c.Leaf.Annotation().Kind == format.LogicalGeography) {
		pass, fail = pass && a.negated, !a.negated || c.summary.Nulls != 0
	}
	*v = Verdict{}
	v.record(rows.Range{To: c.Rows}, pass, fail)
}

// mayLack reports whether it is worth asking if no value passes: it is not when
// nulls pass anyway, or when a bound does.
func (c *chunk) mayLack(a *atom) bool {
	if a.nulls && c.summary.Nulls != 0 {
		return false
	}
	for _, bound := range [][]byte{c.summary.Min, c.summary.Max} {
		if key, ok := a.stored.keyOf(bound, c.rules.Order(), false); ok && a.keys.contains([]byte(key)) {
			return false
		}
	}
	return true
}

func (c *chunk) absentFromBloom(a *atom) (bool, error) {
	if !c.BloomFilterOffset.Set || int64(c.BloomFilterLength.Value) > max(c.groupBytes, smallRead) || !c.mayLack(a) {
		return false, nil
	}
	return c.probe(a)
}

func (c *chunk) probe(a *atom) (absent bool, err error) {
	hashes, listed := a.hashes()
	if !listed || !c.trusts(stats.BloomFilter) {
		return false, nil
	}
	bloom, err := c.bloom()
	return bloom != nil && !slices.ContainsFunc(hashes, bloom.MayContain), err
}

// readBloom returns nil for a filter that lacks a value which the chunk is known
// to hold: it is damaged, or its writer hashed other bytes.
func (c *chunk) readBloom() (*stats.Bloom, error) {
	bloom, err := c.Bloom(c.src)
	if bloom == nil || err != nil {
		return nil, unlessDamaged(err)
	}
	lacks := func(bound []byte) bool {
		eitherZero := c.rules.Order() == stats.Float && stats.Float.Compare(bound, make([]byte, len(bound))) == 0
		return !eitherZero && !bloom.MayContain(stats.Hash(bound))
	}
	if s := c.summary; bloom.Empty() && s.Nulls != s.Values || s.MinExact && lacks(s.Min) || s.MaxExact && lacks(s.Max) {
		return nil, nil
	}
	return bloom, nil
}

func (c *chunk) absentFromDictionary(a *atom) (bool, error) {
	// That every page uses the dictionary is the word of the footer too.
	if a.trust.Policy == stats.TrustNone {
		return false, nil
	}
	// A dictionary that is most of its chunk saves less than it costs to read twice.
	extent := c.Range()
	if c.DataPageOffset-extent.Offset > max(extent.Length/2, smallRead) || a.box != nil || !c.mayLack(a) {
		return false, nil
	}
	if all, err := c.AllDictionary(nil); !all || err != nil {
		return false, unlessDamaged(err)
	}
	entries, err := assemble.Dictionary(memory.DefaultAllocator, a.node, c.Chunk, c.src)
	if entries == nil || err != nil {
		return false, unlessDamaged(err)
	}
	defer entries.Release()
	n := entries.Len()
	if n == 0 {
		return false, nil
	}
	passing := make([]byte, bitmap.Size(n))
	a.kernel(&Evaluator{}, passing, entries, n)
	return bitmap.Count(passing, 0, n) == 0, nil
}

func (c *chunk) byPages(v *Verdict, a *atom) error {
	if a.matches != nil && c.summary.Nulls == 0 {
		return nil
	}
	index, err := c.pages()
	if index == nil || err != nil {
		return unlessDamaged(err)
	}
	*v = Verdict{}
	for _, p := range index {
		pass, fail := a.judge(p.Summary, c.rules.Order())
		v.record(p.rows, pass, fail)
	}
	return nil
}

// A page is what the page index says about a data page.
type page struct {
	stats.Summary
	rows rows.Range // in its row group
}

// readPages returns nil for a chunk without a page index that is trusted.
func (c *chunk) readPages() ([]page, error) {
	if !c.trusts(stats.PageIndex) {
		return nil, nil
	}
	bounds, err := c.ColumnIndex(c.src)
	if bounds == nil || err != nil {
		return nil, err
	}
	offsets, err := c.OffsetIndex(c.src)
	if offsets == nil || err != nil {
		return nil, err
	}
	summaries, err := c.rules.Pages(c.ColumnMetaData, bounds, offsets.PageLocations, c.Rows)
	if len(summaries) == 0 {
		return nil, err
	}
	index, to := make([]page, len(summaries)), c.Rows
	for i, location := range slices.Backward(offsets.PageLocations) {
		index[i] = page{summaries[i], rows.Range{From: location.FirstRowIndex, To: to}}
		to = location.FirstRowIndex
	}
	return index, nil
}
