package prune

import (
	"io"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// smallRead is a number of bytes that costs little more than the request.
const smallRead = 64 << 10

// A chunkStatistics answers for each stage of pruning, and reads each structure once.
type chunkStatistics struct {
	*pages.Chunk
	leaf       *Leaf
	src        io.ReaderAt
	groupBytes int64
	rules      stats.Rules
	summary    stats.Summary

	// Each is found when it is first needed.
	zone     *zone
	bloom    *stats.Bloom
	pages    *pageZones
	hasBloom bool
}

func (l *Leaf) newChunk(src io.ReaderAt, rowGroup int) (*chunkStatistics, error) {
	inner, err := l.file.Chunk(rowGroup, l.node.Source.Column)
	if err != nil {
		return nil, err
	}
	group := &l.file.Metadata().RowGroups[rowGroup]
	c := &chunkStatistics{Chunk: inner, src: src, leaf: l, rules: l.Rules()}
	c.groupBytes = group.TotalCompressedSize.Or(group.TotalByteSize)
	c.summary = c.rules.Chunk(inner.ColumnMetaData)
	return c, nil
}

func (c *chunkStatistics) trusts(kind stats.Kind) bool { return c.rules.Trusts(kind, c.ColumnMetaData) }

// record adds a range of rows to a verdict.
func (v *Verdict) record(r rows.Range, pass, fail bool) {
	if pass {
		v.Maybe = v.Maybe.Append(r)
	}
	if pass && !fail {
		v.Sure = v.Sure.Append(r)
	}
}

func (c *chunkStatistics) byBounds(v *Verdict, a *eval.Atom) {
	if c.zone == nil {
		c.zone = new(c.leaf.zoneOf(c.summary))
	}
	pass, fail := c.zone.judge(a)
	if a.Box != nil && c.trusts(stats.BoundingBox) && misses(a.Box, &c.GeospatialStatistics.Value, c.Leaf.Annotation().Kind == format.LogicalGeography) {
		pass, fail = pass && a.Negated, !a.Negated || c.summary.Nulls != 0
	}
	*v = Verdict{}
	v.record(rows.Range{To: c.Rows}, pass, fail)
}

// mayLack reports whether it is worth asking if no value passes: it is not when
// nulls pass anyway, or when a bound does.
func (c *chunkStatistics) mayLack(a *eval.Atom) bool {
	if a.Nulls && c.summary.Nulls != 0 {
		return false
	}
	z := c.zone
	boundPasses := z.values && (c.summary.Min != nil && a.Keys.Contains(z.lo) || !z.hi.End && a.Keys.Contains([]byte(z.hi.Key)))
	return !boundPasses
}

func (c *chunkStatistics) absentFromBloom(a *eval.Atom) (bool, error) {
	if !c.BloomFilterOffset.Set || int64(c.BloomFilterLength.Value) > max(c.groupBytes, smallRead) || !c.mayLack(a) {
		return false, nil
	}
	return c.probe(func() ([]uint64, bool) { return c.leaf.hashesOf(a) })
}

func (c *chunkStatistics) probe(sought func() ([]uint64, bool)) (absent bool, err error) {
	if !c.trusts(stats.BloomFilter) {
		return false, nil
	}
	hashes, listed := sought()
	if !listed {
		return false, nil
	}
	if !c.hasBloom {
		c.bloom, err = cache.Get(c.leaf.file.Scope, cache.KeyOf(cache.BloomFilter, c.Chunk), c.readBloom)
		c.hasBloom = true
	}
	return c.bloom != nil && !slices.ContainsFunc(hashes, c.bloom.MayContain), err
}

// readBloom returns nil for a filter that lacks a value which the chunk is known
// to hold: it is damaged, or its writer hashed other bytes.
func (c *chunkStatistics) readBloom() (_ *stats.Bloom, bytes int64, _ error) {
	bloom, err := c.Bloom(c.src)
	if bloom == nil || err != nil {
		return nil, 0, fault.UnlessDamaged(err)
	}
	lacks := func(bound []byte) bool {
		eitherZero := c.rules.Order() == stats.Float && stats.Float.Compare(bound, make([]byte, len(bound))) == 0
		return !eitherZero && !bloom.MayContain(stats.Hash(bound))
	}
	if s := c.summary; bloom.Empty() && s.Nulls != s.Values || s.MinExact && lacks(s.Min) || s.MaxExact && lacks(s.Max) {
		return nil, 0, nil
	}
	return bloom, int64(len(bloom.Bytes())), nil
}

func (c *chunkStatistics) absentFromDictionary(a *eval.Atom) (bool, error) {
	// That every page uses the dictionary is the word of the footer too.
	if c.leaf.trust == stats.TrustNone {
		return false, nil
	}
	// A dictionary that is most of its chunk saves less than it costs to read twice.
	extent := c.Range()
	if c.DataPageOffset-extent.Offset > max(extent.Length/2, smallRead) || a.Box != nil || !c.mayLack(a) {
		return false, nil
	}
	if all, err := c.AllDictionary(nil); !all || err != nil {
		return false, fault.UnlessDamaged(err)
	}
	entries, err := assemble.Dictionary(c.leaf.node, c.Chunk, c.src, c.leaf.file.Scope)
	if entries == nil || err != nil {
		return false, fault.UnlessDamaged(err)
	}
	defer entries.Release()
	return entries.Len() > 0 && !a.PassesAny(entries), nil
}

func (c *chunkStatistics) byPages(v *Verdict, a *eval.Atom) (err error) {
	if a.Matches != nil && c.summary.Nulls == 0 || c.ColumnIndexRange().Length == 0 {
		return nil
	}
	if c.pages == nil {
		c.pages, err = cache.Get(c.leaf.file.Scope, cache.KeyOf(cache.PageZones, c.Chunk), c.readPageZones)
	}
	if err != nil || c.pages.zones == nil {
		return err
	}
	*v = Verdict{}
	c.pages.visit(a, func(i int, fail bool) { v.record(c.pages.rows[i], true, fail) })
	return nil
}

// pageZones has no zones for a chunk whose page index is damaged, or is not trusted.
type pageZones struct {
	*zones
	rows []rows.Range
}

func (c *chunkStatistics) readPageZones() (_ *pageZones, bytes int64, _ error) {
	index, err := c.readPages()
	if index == nil || err != nil {
		return &pageZones{}, 0, fault.UnlessDamaged(err)
	}
	each, ranges := make([]zone, len(index)), make([]rows.Range, len(index))
	for i, page := range index {
		each[i], ranges[i] = c.leaf.zoneOf(page.Summary), page.rows
	}
	z := newZones(each)
	return &pageZones{z, ranges}, z.bytes(), nil
}

// A pageStatistics is what the page index says about a data page.
type pageStatistics struct {
	stats.Summary
	rows rows.Range // in its row group
}

// readPages returns nil for a chunk without a page index that is trusted.
func (c *chunkStatistics) readPages() ([]pageStatistics, error) {
	if !c.trusts(stats.PageIndex) {
		return nil, nil
	}
	bounds, err := c.ColumnIndex(c.src)
	if bounds == nil || err != nil {
		return nil, err
	}
	locations, err := c.leaf.file.OffsetIndex(c.Chunk, c.src)
	if locations == nil || err != nil {
		return nil, err
	}
	summaries, err := c.rules.Pages(c.ColumnMetaData, bounds, locations, c.Rows)
	if len(summaries) == 0 {
		return nil, err
	}
	index, to := make([]pageStatistics, len(summaries)), c.Rows
	for i, location := range slices.Backward(locations) {
		index[i] = pageStatistics{summaries[i], rows.Range{From: location.FirstRowIndex, To: to}}
		to = location.FirstRowIndex
	}
	return index, nil
}
