package encode

import (
	"slices"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A chunkBuilder is one leaf's sealed pages in a row group, and what is known of them.
type chunkBuilder struct {
	column *Column
	out    pages.ChunkWriter
	info   pages.ChunkInfo
	pages  int
	values int64 // that are not null
	// distinct is how many of them differ, or 0 if that is not known.
	distinct int

	stats  *stats.Accumulator
	index  stats.IndexBuilder
	sizes  format.SizeStatistics
	hashes []uint64
	// indexMemory is about what index and info hold for the pages so far.
	indexMemory int64
}

func newChunk(c *Column) (*chunkBuilder, error) {
	k := &chunkBuilder{column: c, stats: stats.NewAccumulator(c.Leaf, c.Order)}
	return k, k.out.Reset(c.Leaf, c.ChunkOptions)
}

// indexEntryBytes is a page's counts, and two bounds of the default length.
const indexEntryBytes = 256

// add takes the next page, once it is sealed.
func (k *chunkBuilder) add(p *pageBuilder) error {
	if p.err != nil {
		return p.err
	}
	k.count(p)
	return k.out.Append(p.sealed)
}

// count takes what is known of the next page.
func (k *chunkBuilder) count(p *pageBuilder) {
	c := k.column
	k.pages++
	k.values += int64(p.values)
	k.addHashes(p.hashes)
	if !c.Statistics {
		return
	}
	k.stats.Merge(p.stats)
	k.sizes.RepetitionLevelHistogram = addCounts(k.sizes.RepetitionLevelHistogram, p.repCounts)
	k.sizes.DefinitionLevelHistogram = addCounts(k.sizes.DefinitionLevelHistogram, p.defCounts)
	if c.physical() == format.ByteArray {
		size := int64(p.plainSize - prefix*p.values)
		k.sizes.UnencodedByteArrayDataBytes = format.Some(k.sizes.UnencodedByteArrayDataBytes.Value + size)
		k.info.UnencodedPageBytes = append(k.info.UnencodedPageBytes, size)
	}
	if c.PageIndex {
		k.index.Add(p.stats, c.BoundBytes, p.repCounts, p.defCounts)
		k.indexMemory += indexEntryBytes + 8*int64(len(p.repCounts)+len(p.defCounts))
	}
}

func addCounts(total, counts []int64) []int64 {
	if total == nil {
		return append(total, counts...)
	}
	for i, count := range counts {
		total[i] += count
	}
	return total
}

// manyHashes is the number past which repeated hashes are worth a sort to drop.
const manyHashes = 1 << 21

func (k *chunkBuilder) addHashes(hashes []uint64) {
	if n := len(k.hashes); n > manyHashes && n+len(hashes) > cap(k.hashes) {
		slices.Sort(k.hashes)
		k.hashes = slices.Compact(k.hashes)
		k.hashes = slices.Grow(k.hashes, len(k.hashes))
	}
	k.hashes = append(k.hashes, hashes...)
}

// addDictionary takes the chunk's dictionary page.
func (k *chunkBuilder) addDictionary(d *dictionary) error {
	c := k.column
	if err := c.checkPlain(d.plain); err != nil {
		return err
	}
	if c.BloomRate > 0 {
		k.hashes = stats.AppendHashes(k.hashes, c.Leaf, d.plain)
	}
	return k.out.WriteDictionary(d.plain, d.n)
}

// lacksBounds reports whether a finished chunk has statistics and values, but no bounds.
func (k *chunkBuilder) lacksBounds() bool {
	return k.column.Statistics && k.values > 0 && k.info.Statistics.Value.MinValue == nil
}

// addOtherZero lets a bloom filter that has one float zero have both. They are equal, but
// DuckDB and Spark look for the bits of only one.
func (k *chunkBuilder) addOtherZero() {
	leaf := k.column.Leaf
	if stats.OrderOf(leaf, format.TypeDefinedOrder) != stats.Float {
		return
	}
	zero := make([]byte, leaf.Width())
	positive := stats.Hash(zero)
	zero[len(zero)-1] = 0x80
	if negative := stats.Hash(zero); slices.Contains(k.hashes, positive) || slices.Contains(k.hashes, negative) {
		k.hashes = append(k.hashes, positive, negative)
	}
}

// finish fills in info, after the last page.
func (k *chunkBuilder) finish() {
	c := k.column
	k.info.KeyValueMetadata, k.info.SkipPageIndex = c.Metadata, !c.PageIndex
	if c.Statistics {
		k.info.Statistics = format.Some(k.stats.Statistics(c.BoundBytes))
		k.info.GeospatialStatistics = k.stats.Geospatial()
		k.info.ColumnIndex = k.index.Finish()
		if s := &k.info.Statistics.Value; k.stats.NaNs > 0 && c.Order == format.TypeDefinedOrder {
			// Spark and DuckDB put NaN above all numbers and ignore its count, so bounds would cost them rows.
			*s, k.info.ColumnIndex = format.Statistics{NullCount: s.NullCount, NaNCount: s.NaNCount}, nil
		}
		if k.distinct > 0 && k.stats.NaNs == 0 {
			k.info.Statistics.Value.DistinctCount = format.Some(int64(k.distinct))
		}
		if c.Leaf.MaxDef > 0 || c.physical() == format.ByteArray {
			k.info.SizeStatistics = format.Some(k.sizes)
		}
	}
	if c.BloomRate > 0 {
		k.addOtherZero()
		bloom := stats.NewBloom(int64(len(k.hashes)), c.BloomRate)
		bloom.Insert(k.hashes...)
		bloom.Shrink(c.BloomRate)
		k.info.Bloom, k.hashes = bloom.Bytes(), nil
	}
}
