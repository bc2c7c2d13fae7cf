package verify

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// maxDamagedPages ends a chunk's check. Each costs a walk from the chunk's start.
const maxDamagedPages = 100

// A chunkCheck holds one chunk's metadata, indexes and bloom filter to its pages.
type chunkCheck struct {
	*verifier
	chunk   *pages.Chunk
	site    site
	order   format.ColumnOrder
	rules   stats.Rules     // that take every claim at its word
	noted   map[string]bool // by topic
	decoder decoder
	index   pageIndex
	bloom   *stats.Bloom

	total          *tally
	kinds          map[pageKind]int64
	dataPages      int
	firstData, end int64 // offsets

	// Past a damaged page the totals and the row numbers are unknown.
	damaged       int
	badDictionary bool
}

type pageKind struct {
	dictionary bool
	encoding   format.Encoding
}

// kindOf does not tell apart the two names of dictionary encoding, as writers do not.
func kindOf(t format.PageType, e format.Encoding) pageKind {
	switch {
	case t == format.DictionaryPage:
		return pageKind{dictionary: true}
	case e.IsDictionary():
		return pageKind{encoding: format.RLEDictionary}
	default:
		return pageKind{encoding: e}
	}
}

// checkChunk reports whether the chunk's pages decode, and to the right number of rows.
func (v *verifier) checkChunk(chunk *pages.Chunk) bool {
	footer := v.file.Metadata()
	c := chunkCheck{
		verifier: v, chunk: chunk, noted: map[string]bool{},
		order: format.TypeDefinedOrder, rules: stats.TrustAll.Rules(footer, chunk.Leaf),
		decoder: decoder{chunk: chunk, sources: map[format.Encoding]valueDecoder{}}, kinds: map[pageKind]int64{},
	}
	c.site = c.take
	if column := chunk.Leaf.Column; column < len(footer.ColumnOrders) {
		c.order = footer.ColumnOrders[column]
	}
	c.total = newTally(chunk.Leaf, c.order)
	c.loadIndex()
	var err error
	c.bloom, err = chunk.Bloom(v.src)
	c.about(stats.BloomFilter, c.site)(err)
	if !c.walk() {
		return false
	}
	c.checkIndexLengths()
	c.checkPlacement()
	if c.damaged > 0 {
		return false
	}
	c.checkTotals()
	return c.total.rows() == chunk.Rows
}

// walk checks each page, and reports whether it reached the end.
func (c *chunkCheck) walk() bool {
	r := &c.pages
	r.Reset(c.src, c.chunk)
	for !c.stopped() {
		page, err := r.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				c.site(err)
			}
			return errors.Is(err, io.EOF)
		}
		if page.Offset < c.end {
			continue // seen before the last reset
		}
		c.notePage(page)
		if err = r.Load(); err == nil {
			err = c.checkPage(page)
		}
		if err == nil {
			continue
		}
		c.site(err)
		c.badDictionary = c.badDictionary || page.IsDictionary()
		c.damaged++
		if c.damaged == maxDamagedPages || errors.Is(err, fault.ErrUnsupported) {
			c.site(fault.Unsupported("the rest of the chunk is not checked"))
			return false
		}
		r.Reset(c.src, c.chunk) // a reader stops at its first error
	}
	return false
}

// notePage takes what the header says.
func (c *chunkCheck) notePage(page *pages.Page) {
	c.end = page.Offset + int64(page.Size)
	c.kinds[kindOf(page.Header.Type, page.Encoding)]++
	if page.IsDictionary() {
		return
	}
	c.dataPages++
	if c.dataPages == 1 {
		c.firstData = page.Offset
	}
	c.checkLocation(page)
}

// checkPage returns what keeps a loaded page from being decoded, and reports the rest.
func (c *chunkCheck) checkPage(page *pages.Page) error {
	if page.IsDictionary() {
		return fault.At(c.decoder.readDictionary(page), "dictionary page")
	}
	if c.badDictionary && page.Encoding.IsDictionary() {
		return nil
	}
	s, t := within(c.site, "page %d", page.Ordinal), newTally(c.chunk.Leaf, c.order)
	startsRow, err := c.decoder.readData(c.ctx, page, t, func(value []byte) {
		t.AddValue(value)
		if c.chunk.Type == format.ByteArray {
			t.bytes += int64(len(value))
		}
		if c.bloom != nil && !c.bloom.MayContain(stats.Hash(value)) {
			c.bloomLacks(value, page.Ordinal)
		}
	})
	if err != nil {
		return fault.At(err, "page %d", page.Ordinal)
	}
	if !startsRow && page.Ordinal > 0 && c.index.offsets != nil {
		s.faultf("it does not start a row, as the offset index requires")
	}
	claimed := &page.Header.DataPageHeader.Value.Statistics.Value
	if page.Header.Type == format.DataPageV2 {
		header := &page.Header.DataPageHeaderV2.Value
		unneeded := s.unused("header", "the levels say it")
		unneeded.count("rows", int64(header.NumRows), t.rows())
		unneeded.count("nulls", int64(header.NumNulls), t.Nulls)
		claimed = &header.Statistics.Value
	}
	c.checkStatistics(within(s, "statistics"), t, claimed)
	c.checkIndexEntry(page.Ordinal, t)
	c.total.merge(t)
	return nil
}

func (c *chunkCheck) bloomLacks(value []byte, page int) {
	s := c.about(stats.BloomFilter, within(c.site, "bloom filter"))
	s.faultf("it rules out %s, which is in page %d", show(c.rules.Order(), c.chunk.Leaf, value), page)
	c.bloom = nil // one value says it all
}

// checkPlacement holds the metadata to the pages' headers.
func (c *chunkCheck) checkPlacement() {
	s, chunk := within(c.site, "metadata"), c.chunk
	if path := chunk.Leaf.Path(); !slices.Equal(chunk.PathInSchema, path) {
		s.faultf("its path is %.100q, but the schema's is %q", chunk.PathInSchema, path)
	}
	if c.end == 0 {
		return
	}
	start := chunk.Range().Offset
	s.count("bytes in its pages", chunk.TotalCompressedSize, c.end-start)
	// Some writers count a dictionary page as the start of the data.
	if at := chunk.DataPageOffset; c.dataPages > 0 && at != c.firstData && at != start {
		s.faultf("it puts the first data page at offset %d, but that is at %d", at, c.firstData)
	}
	listed, claimed := map[pageKind]bool{{dictionary: true}: true}, map[pageKind]int64{}
	for _, e := range chunk.Encodings {
		listed[kindOf(format.DataPage, e)] = true
	}
	for _, entry := range chunk.EncodingStats {
		if entry.Count != 0 && entry.PageType != format.IndexPage {
			claimed[kindOf(entry.PageType, entry.Encoding)] += int64(entry.Count)
		}
	}
	if len(claimed) > 0 && !maps.Equal(claimed, c.kinds) {
		s.faultf("its encoding_stats do not count the pages that there are")
	}
	for _, kind := range slices.SortedFunc(maps.Keys(c.kinds), func(a, b pageKind) int { return int(a.encoding) - int(b.encoding) }) {
		if len(chunk.Encodings) > 0 && !listed[kind] {
			s.faultf("its encodings leave out %s", kind.encoding)
		}
	}
}

// checkTotals holds the metadata to the values.
func (c *chunkCheck) checkTotals() {
	s, chunk := within(c.site, "metadata"), c.chunk
	if rows := c.total.rows(); rows != chunk.Rows {
		c.site.faultf("the chunk has %d rows, but its row group %d", rows, chunk.Rows)
	}
	s.count("values", chunk.NumValues, c.total.levels)
	c.checkStatistics(within(c.site, "statistics"), c.total, &chunk.Statistics.Value)
	c.checkSizes(within(c.site, "size statistics"), c.total, &chunk.SizeStatistics.Value)
	c.total.checkShapes(c.about(stats.BoundingBox, within(c.site, "geospatial statistics")), &chunk.GeospatialStatistics.Value)
}
