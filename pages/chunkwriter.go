package pages

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/thriftlite/format"
)

var errNoLeaf = errors.New("the ChunkWriter has no column: call Reset first")

// ChunkOptions say how a chunk's pages are stored. The zero value gives Snappy,
// version 1 pages and checksums.
type ChunkOptions struct {
	Codec codecs.Codec
	// Level is the codec's level, or 0 for its default.
	Level int
	// V2 writes version 2 data pages.
	V2            bool
	SkipChecksums bool
}

// A ChunkWriter collects one chunk's pages in memory, for [Writer.WriteChunk].
// It knows nothing of its place in the file, so chunks can be built in any order
// and on any goroutine. Only [ChunkWriter.Seal] is safe for concurrent use.
type ChunkWriter struct {
	leaf    *format.Node
	options ChunkOptions

	dictionary         *SealedPage
	pages              []*SealedPage
	size, values, rows int64
	memory             int64
}

// Reset drops any pages, and starts a chunk of a leaf of the file's schema.
func (c *ChunkWriter) Reset(leaf *format.Node, options ChunkOptions) error {
	c.clear()
	c.leaf, c.options = nil, options
	if err := options.Codec.Check(options.Level); err != nil {
		return err
	}
	if leaf == nil || !leaf.IsLeaf() {
		return errors.New("only a leaf has chunks")
	}
	c.leaf = leaf
	return nil
}

// clear hands the pages' memory on to later chunks.
func (c *ChunkWriter) clear() {
	if c.dictionary != nil {
		c.dictionary.buffer.release()
	}
	for _, p := range c.pages {
		p.buffer.release()
	}
	clear(c.pages)
	c.dictionary, c.pages, c.size, c.values, c.rows, c.memory = nil, c.pages[:0], 0, 0, 0, 0
}

// WritePage seals a page and appends it.
func (c *ChunkWriter) WritePage(page *DataPage) error {
	sealed, err := c.Seal(page)
	if err != nil {
		return err
	}
	return c.Append(sealed)
}

// Append takes over a page that this ChunkWriter sealed, as its next data page.
func (c *ChunkWriter) Append(page *SealedPage) error {
	if page == nil || page.owner != c {
		return errors.New("the page was appended before, or sealed for another chunk")
	}
	page.owner = nil
	c.pages = append(c.pages, page)
	c.size += int64(page.Size())
	c.memory += page.memory()
	c.values += int64(page.values)
	c.rows += int64(page.rows)
	return nil
}

// WriteDictionary seals the dictionary page from its PLAIN entries. It may come
// before, between or after the data pages, and is stored first.
func (c *ChunkWriter) WriteDictionary(plain []byte, entries int) error {
	switch {
	case c.leaf == nil:
		return errNoLeaf
	case c.dictionary != nil:
		return errors.New("the chunk already has a dictionary")
	case entries < 0 || entries > math.MaxInt32:
		return fmt.Errorf("a dictionary cannot hold %d entries", entries)
	}
	if err := checkValues(plain, format.Plain, c.leaf, entries); err != nil {
		return err
	}
	header := format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: format.Some(format.DictionaryPageHeader{
		NumValues: int32(entries), Encoding: format.Plain,
	})}
	sealed := &SealedPage{encoding: format.Plain}
	if err := c.seal(sealed, &header, nil, plain); err != nil {
		return err
	}
	c.setDictionary(sealed)
	return nil
}

func (c *ChunkWriter) setDictionary(sealed *SealedPage) {
	c.dictionary, c.size, c.memory = sealed, c.size+int64(sealed.Size()), c.memory+sealed.memory()
}

// Size returns the stored bytes of the pages so far, before any encryption.
func (c *ChunkWriter) Size() int64 { return c.size }

// InUse returns the bytes of memory that the pages so far take.
func (c *ChunkWriter) InUse() int64 { return c.memory }

// Rows returns the rows in the pages so far.
func (c *ChunkWriter) Rows() int64 { return c.rows }

// Values returns the levels in the pages so far, so nulls too.
func (c *ChunkWriter) Values() int64 { return c.values }

// metadata describes the pages, but for their offsets and sizes.
func (c *ChunkWriter) metadata() (format.ColumnMetaData, error) {
	m := format.ColumnMetaData{
		Type: c.leaf.Type.Value, PathInSchema: c.leaf.Path(), Codec: c.options.Codec.ID(), NumValues: c.values,
		Encodings: append(make([]format.Encoding, 0, 3), format.RLE),
	}
	if c.dictionary != nil {
		countPage(&m, c.dictionary)
	}
	for _, p := range c.pages {
		if p.encoding.IsDictionary() && c.dictionary == nil {
			return m, errors.New("the chunk has dictionary indices, but no dictionary")
		}
		if p.bitPacked {
			m.Encodings = append(m.Encodings, format.BitPacked)
		}
		countPage(&m, p)
	}
	slices.Sort(m.Encodings)
	m.Encodings = slices.Compact(m.Encodings)
	return m, nil
}

func countPage(m *format.ColumnMetaData, p *SealedPage) {
	for i := range m.EncodingStats {
		if s := &m.EncodingStats[i]; s.PageType == p.kind && s.Encoding == p.encoding {
			s.Count++
			return
		}
	}
	m.EncodingStats = append(m.EncodingStats, format.PageEncodingStats{PageType: p.kind, Encoding: p.encoding, Count: 1})
	m.Encodings = append(m.Encodings, p.encoding)
}
