package pages

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// ChunkInfo is what only a chunk's encoder knows about it. Every field is optional.
type ChunkInfo struct {
	Statistics           format.Optional[format.Statistics]
	SizeStatistics       format.Optional[format.SizeStatistics]
	GeospatialStatistics format.Optional[format.GeospatialStatistics]
	KeyValueMetadata     []format.KeyValue
	// ColumnIndex has an entry for each data page.
	ColumnIndex *format.ColumnIndex
	// UnencodedPageBytes has each data page's bytes of BYTE_ARRAY values, for the offset index.
	UnencodedPageBytes []int64
	// SkipPageIndex leaves out the offset index, and with it the column index.
	SkipPageIndex bool
	// Bloom is the bitset of a split-block bloom filter.
	Bloom []byte
}

// A writtenChunk waits for the end of its row group, where its bloom filter goes.
type writtenChunk struct {
	of          *ChunkWriter
	entry       format.ColumnChunk // its index offsets count from the start of their kind
	start, rows int64
	bloom       []byte
	cipher      *crypt.ChunkCipher
}

// WriteChunk writes the next leaf's chunk, and encrypts it if it is to be. It
// leaves the ChunkWriter empty, ready for the leaf's next chunk, and keeps
// nothing of it or of info, which may be nil.
func (w *Writer) WriteChunk(chunk *ChunkWriter, info *ChunkInfo) error {
	info = cmp.Or(info, &ChunkInfo{})
	return w.stepInChunk(chunk, info, func() error { return w.writeChunk(chunk, info) })
}

// WritePages writes the pages that the next leaf's chunk has so far, and frees their memory.
// Its dictionary must be among the first. [Writer.WriteChunk] still ends the chunk.
func (w *Writer) WritePages(chunk *ChunkWriter) error {
	return w.stepInChunk(chunk, &ChunkInfo{}, func() error { return w.writePages(chunk) })
}

func (w *Writer) stepInChunk(chunk *ChunkWriter, info *ChunkInfo, call func() error) error {
	return w.step(func() error {
		if len(w.open) == len(w.schema.Leaves) {
			return errors.New("the row group has all its chunks: call EndRowGroup")
		}
		leaf := w.schema.Leaves[len(w.open)]
		err := checkChunk(leaf, chunk, info)
		if err == nil {
			err = call()
		}
		return fault.At(err, "row group %d, column %q", len(w.footer.RowGroups), leaf)
	})
}

func (w *Writer) writeChunk(chunk *ChunkWriter, info *ChunkInfo) error {
	described, err := chunk.metadata()
	if err == nil {
		err = w.writePages(chunk)
	}
	if err != nil {
		return err
	}
	written, m := w.begun, &w.begun.entry.MetaData.Value
	described.DictionaryPageOffset, described.DataPageOffset = m.DictionaryPageOffset, m.DataPageOffset
	described.TotalCompressedSize, described.TotalUncompressedSize = m.TotalCompressedSize, m.TotalUncompressedSize
	info.copyTo(&described)
	written.entry.MetaData, written.bloom = format.Some(described), bytes.Clone(info.Bloom)
	if !info.SkipPageIndex && len(chunk.pages) > 0 {
		err = w.keepPageIndex(written, info)
	}
	w.open, w.begun = append(w.open, *written), nil
	chunk.clear()
	return err
}

func checkChunk(leaf *format.Node, chunk *ChunkWriter, info *ChunkInfo) error {
	if chunk == nil || chunk.leaf == nil {
		return errNoLeaf
	}
	if got := chunk.leaf; got.Column != leaf.Column || got.Type != leaf.Type || got.Width() != leaf.Width() ||
		got.MaxDef != leaf.MaxDef || got.MaxRep != leaf.MaxRep {
		return fmt.Errorf("its turn has come, but the chunk was made for %q", got)
	}
	pages := len(chunk.pages)
	if n := len(info.UnencodedPageBytes); n > 0 && n != pages {
		return fmt.Errorf("there are %d page sizes for %d pages", n, pages)
	}
	if n := len(info.Bloom); n%bloomBlockSize != 0 || n > math.MaxInt32-4*headerRoom {
		return fmt.Errorf("a bloom filter cannot have %d bytes", n)
	}
	if x := info.ColumnIndex; x != nil && (len(x.NullPages) != pages || len(x.MinValues) != pages || len(x.MaxValues) != pages) {
		return fmt.Errorf("the column index does not have one entry for each of the %d pages", pages)
	}
	return nil
}

// copyTo copies deeply, as the metadata is encoded only when the row group ends.
func (info *ChunkInfo) copyTo(m *format.ColumnMetaData) {
	m.Statistics, m.SizeStatistics, m.GeospatialStatistics = info.Statistics, info.SizeStatistics, info.GeospatialStatistics
	s, sizes, shapes := &m.Statistics.Value, &m.SizeStatistics.Value, &m.GeospatialStatistics.Value
	ownBounds(s)
	sizes.RepetitionLevelHistogram = slices.Clone(sizes.RepetitionLevelHistogram)
	sizes.DefinitionLevelHistogram = slices.Clone(sizes.DefinitionLevelHistogram)
	shapes.GeospatialTypes = slices.Clone(shapes.GeospatialTypes)
	m.KeyValueMetadata = append(m.KeyValueMetadata, info.KeyValueMetadata...)
}

// writePages writes those that have not been, and notes their places in w.begun and w.locations.
func (w *Writer) writePages(chunk *ChunkWriter) error {
	if w.begun == nil {
		if err := w.beginChunk(chunk); err != nil {
			return err
		}
	}
	written, m := w.begun, &w.begun.entry.MetaData.Value
	if written.of != chunk || m.DictionaryPageOffset.Set != (chunk.dictionary != nil) || len(chunk.pages) < len(w.locations) {
		return errors.New("the chunk is not the one whose first pages were written, or its dictionary came after them")
	}
	for _, page := range chunk.pages[len(w.locations):] {
		start := w.out.offset
		if err := w.writePage(page, len(w.locations), m, written.cipher); err != nil {
			return err
		}
		w.locations = append(w.locations, format.PageLocation{Offset: start, CompressedPageSize: int32(w.out.offset - start), FirstRowIndex: written.rows})
		written.rows += int64(page.rows)
		chunk.memory -= int64(cap(page.buffer.data))
		page.buffer.release()
	}
	return nil
}

func (w *Writer) beginChunk(chunk *ChunkWriter) (err error) {
	w.begun, w.locations = &writtenChunk{of: chunk, start: w.out.offset}, w.locations[:0]
	m := &w.begun.entry.MetaData.Value
	if w.encryptor != nil {
		w.begun.cipher, err = w.encryptor.cipher(len(w.footer.RowGroups), chunk.leaf.Column)
	}
	if chunk.dictionary != nil && err == nil {
		m.DictionaryPageOffset = format.Some(w.out.offset)
		err = w.writePage(chunk.dictionary, 0, m, w.begun.cipher)
	}
	m.DataPageOffset = w.out.offset
	return err
}

func (w *Writer) writePage(page *SealedPage, ordinal int, m *format.ColumnMetaData, cipher *crypt.ChunkCipher) (err error) {
	stored, headerSize := page.stored(), headerRoom-page.start
	if cipher != nil {
		if stored, headerSize, err = w.encryptor.encryptPage(cipher, page, ordinal); err != nil {
			return err
		}
	}
	w.out.write(stored)
	m.TotalCompressedSize += int64(len(stored))
	m.TotalUncompressedSize += int64(headerSize + page.rawSize)
	return w.out.err
}

func (w *Writer) writeBloom(chunk *writtenChunk) (err error) {
	header := format.BloomFilterHeader{
		NumBytes:  int32(len(chunk.bloom)),
		Algorithm: format.BloomSplitBlock, Hash: format.BloomXXHash, Compression: format.BloomUncompressed,
	}
	w.scratch, err = appendStructure(w.scratch[:0], &header, chunk.cipher, crypt.BloomHeader)
	if err != nil {
		return err
	}
	bitset := chunk.bloom
	if chunk.cipher != nil {
		if bitset, err = chunk.cipher.Seal(nil, bitset, crypt.BloomBitset, 0); err != nil {
			return err
		}
	}
	m := &chunk.entry.MetaData.Value
	m.BloomFilterOffset, m.BloomFilterLength = format.Some(w.out.offset), format.Some(int32(len(w.scratch)+len(bitset)))
	w.out.write(w.scratch)
	w.out.write(bitset)
	return nil
}

// appendStructure appends a structure, encrypted unless the cipher is nil.
func appendStructure(dst []byte, s format.Structure, cipher *crypt.ChunkCipher, module crypt.Module) ([]byte, error) {
	if cipher == nil {
		return format.Append(dst, s), nil
	}
	return cipher.Seal(dst, format.Append(nil, s), module, 0)
}
