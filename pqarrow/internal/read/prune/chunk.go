package prune

import (
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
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
	bloom      func() (*stats.Bloom, error)
	pages      func() ([]pageStatistics, error)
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
	c.bloom = sync.OnceValues(c.readBloom)
	c.pages = sync.OnceValues(c.readPages)
	return c, nil
}

func (c *chunkStatistics) trusts(kind stats.Kind) bool { return c.rules.Trusts(kind, c.ColumnMetaData) }

func isDictionary(dt arrow.DataType) bool {
	return dt != nil && (dt.ID() == arrow.DICTIONARY || isDictionary(arrays.Unwrap(dt)))
}

// judge says whether any of the values that a summary covers may pass, and
// whether any may fail.
func (c *chunkStatistics) judge(a *eval.Atom, s stats.Summary) (pass, fail bool) {
	if s.Nulls != 0 {
		pass, fail = a.Nulls, !a.Nulls
	}
	counted := s.Values != stats.Unknown
	if counted && s.Nulls == s.Values {
		return pass, fail
	}
	if a.Matches != nil {
		return true, true
	}
	if a.Class == eval.FloatClass && s.NaNs != 0 {
		passes := a.Keys.Contains(a.NaNKey())
		pass, fail = pass || passes, fail || !passes
		if counted && s.NaNs != stats.Unknown && max(s.Nulls, 0)+s.NaNs == s.Values {
			return pass, fail
		}
	}
	// An unknown bound leaves the keys of NaN in, which is only cautious.
	lo, hi := a.Least(), eval.End
	if key, ok := c.leaf.stored.keyOf(s.Min, c.rules.Order(), false); ok {
		lo = key
	}
	if key, ok := c.leaf.stored.keyOf(s.Max, c.rules.Order(), true); ok {
		hi = eval.Cut{Key: key}
	}
	members, others := a.Keys.Meets([]byte(lo), hi)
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

func (c *chunkStatistics) byBounds(v *Verdict, a *eval.Atom) {
	pass, fail := c.judge(a, c.summary)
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
	for _, bound := range [][]byte{c.summary.Min, c.summary.Max} {
		if key, ok := c.leaf.stored.keyOf(bound, c.rules.Order(), false); ok && a.Keys.Contains([]byte(key)) {
			return false
		}
	}
	return true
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
	bloom, err := c.bloom()
	return bloom != nil && !slices.ContainsFunc(hashes, bloom.MayContain), err
}

// readBloom returns nil for a filter that lacks a value which the chunk is known
// to hold: it is damaged, or its writer hashed other bytes.
func (c *chunkStatistics) readBloom() (*stats.Bloom, error) {
	bloom, err := c.Bloom(c.src)
	if bloom == nil || err != nil {
		return nil, fault.UnlessDamaged(err)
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
	entries, err := assemble.Dictionary(memory.DefaultAllocator, c.leaf.node, c.Chunk, c.src)
	if entries == nil || err != nil {
		return false, fault.UnlessDamaged(err)
	}
	defer entries.Release()
	return entries.Len() > 0 && !a.PassesAny(entries), nil
}

func (c *chunkStatistics) byPages(v *Verdict, a *eval.Atom) error {
	if a.Matches != nil && c.summary.Nulls == 0 {
		return nil
	}
	index, err := c.pages()
	if index == nil || err != nil {
		return fault.UnlessDamaged(err)
	}
	*v = Verdict{}
	for _, p := range index {
		pass, fail := c.judge(a, p.Summary)
		v.record(p.rows, pass, fail)
	}
	return nil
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
	offsets, err := c.OffsetIndex(c.src)
	if offsets == nil || err != nil {
		return nil, err
	}
	summaries, err := c.rules.Pages(c.ColumnMetaData, bounds, offsets.PageLocations, c.Rows)
	if len(summaries) == 0 {
		return nil, err
	}
	index, to := make([]pageStatistics, len(summaries)), c.Rows
	for i, location := range slices.Backward(offsets.PageLocations) {
		index[i] = pageStatistics{summaries[i], rows.Range{From: location.FirstRowIndex, To: to}}
		to = location.FirstRowIndex
	}
	return index, nil
}
