package pages

import (
	"fmt"
	"slices"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Chunk is one leaf's pages in one row group. It is read-only, so safe for
// concurrent use. Errors from its methods and from a [Reader] do not name it:
// pass them through [Chunk.Place] once.
type Chunk struct {
	*format.ColumnMetaData
	Leaf     *format.Node
	RowGroup int
	Rows     int64

	file   *File
	entry  *format.ColumnChunk
	start  int64
	cipher *crypt.ChunkCipher // nil unless the chunk is encrypted
}

// Chunk decodes, decrypts and checks a chunk's metadata, without reading from
// the file. Its errors name the chunk.
func (f *File) Chunk(rowGroup, column int) (*Chunk, error) {
	groups, leaves := f.metadata.RowGroups, f.schema.Leaves
	if rowGroup < 0 || rowGroup >= len(groups) || column < 0 || column >= len(leaves) {
		return nil, fmt.Errorf("no row group %d, column %d in a file of %d row groups and %d columns",
			rowGroup, column, len(groups), len(leaves))
	}
	c := &Chunk{Leaf: leaves[column], RowGroup: rowGroup, Rows: groups[rowGroup].NumRows, file: f}
	if err := c.decode(&groups[rowGroup]); err != nil {
		return nil, c.Place(err)
	}
	return c, nil
}

func (c *Chunk) decode(group *format.RowGroup) (err error) {
	c.entry, err = group.Columns.At(c.Leaf.Column)
	if err != nil {
		return err
	}
	if path := c.entry.FilePath.Value; path != "" {
		return fault.Unsupported("the chunk's file_path puts it in another file, %q, which is not supported", path)
	}
	if c.entry.CryptoMetaData.Set {
		if err := c.unlock(group); err != nil {
			return err
		}
	}
	if !c.entry.MetaData.Set {
		return fault.Format("the chunk has no metadata")
	}
	c.ColumnMetaData = &c.entry.MetaData.Value
	c.start = c.DataPageOffset
	// Writers leave the data offset 0 in a chunk that is only a dictionary.
	if at := c.DictionaryPageOffset.Value; at > 0 && (at < c.start || c.start == 0) {
		c.start = at
	}
	return c.check()
}

func (c *Chunk) check() error {
	switch {
	case c.Type != c.Leaf.Type.Value:
		return fault.Format("the chunk holds %s, but the schema says %s", c.Type, c.Leaf.Type.Value)
	case c.NumValues < 0:
		return fault.Format("the chunk claims %d values", c.NumValues)
	case c.TotalCompressedSize == 0 && c.Rows == 0:
		c.start = magicSize // an empty chunk's offset can be anything
	case !c.file.holds(c.Range()):
		return fault.Format("the chunk claims %d bytes at offset %d, but the file's data ends at %d",
			c.TotalCompressedSize, c.start, c.file.dataEnd)
	}
	return nil
}

// Place adds the row group and the column to an error, and passes nil through.
func (c *Chunk) Place(err error) error {
	if err == nil {
		return nil
	}
	return fault.At(err, "row group %d, column %q", c.RowGroup, c.Leaf)
}

// Range returns where the chunk's pages lie.
func (c *Chunk) Range() Range { return Range{c.start, c.TotalCompressedSize} }

// DictionaryRange returns where the metadata puts the dictionary page, or zero.
// A chunk may begin with one even so.
func (c *Chunk) DictionaryRange() Range {
	if size := c.DataPageOffset - c.start; size > 0 && size <= c.TotalCompressedSize {
		return Range{c.start, size}
	}
	return Range{}
}

// DataPages returns how many the metadata counts, or 0 if it does not.
func (c *Chunk) DataPages() (count int64) {
	for _, s := range c.EncodingStats {
		if s.PageType != format.DictionaryPage {
			count += int64(s.Count)
		}
	}
	return count
}

// Encrypted reports whether the chunk's pages are encrypted.
func (c *Chunk) Encrypted() bool { return c.cipher != nil }

// Sequential reports whether a page's values may depend on the page before it,
// so that none can be skipped. Old parquet-mr wrote DELTA_BYTE_ARRAY so.
func (c *Chunk) Sequential() bool {
	return c.file.quirks.carriesPrefix && slices.Contains(c.Encodings, format.DeltaByteArray)
}

// limit returns the offset that no page may pass.
func (c *Chunk) limit() int64 {
	if c.file.quirks.shortChunks {
		return min(c.Range().end()+dictionaryHeaderSlack, c.file.dataEnd)
	}
	return c.Range().end()
}

// values returns how many values, nulls included, the pages must hold.
func (c *Chunk) values() int64 {
	if c.Leaf.MaxRep == 0 {
		return c.Rows
	}
	return c.NumValues
}

func (c *Chunk) decompress(dst, src []byte, size int) ([]byte, error) {
	if most := c.file.options.Limits.DecompressedBytes; size > most {
		return dst, fault.Limit("the page decompresses to %d bytes, more than %v (%d)", size, fault.Option("Limits.DecompressedBytes"), most)
	}
	codec, err := codecs.For(c.Codec)
	if err != nil {
		return dst, err
	}
	return codec.Decompress(dst, src, size)
}

// checkStored holds something that is about to be read to Limits.PageBytes.
func (c *Chunk) checkStored(what string, size int64) error {
	if most := c.file.options.Limits.PageBytes; size > int64(most) {
		return fault.Limit("the %s has %d bytes, more than %v (%d)", what, size, fault.Option("Limits.PageBytes"), most)
	}
	return nil
}
