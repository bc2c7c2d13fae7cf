package pages

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

const (
	// headerRoom holds any header that we write, as none has statistics.
	headerRoom = 64
	// maxBody leaves room for a header, and for encryption, in a page's 31-bit size.
	maxBody = math.MaxInt32 - 4*headerRoom
)

// A DataPage is the encoded content of a page that is to be written. It holds
// whole rows, and at least one.
type DataPage struct {
	// NumValues counts levels, so nulls too. NumNulls counts the levels that
	// have no value.
	NumValues, NumNulls, NumRows int
	Encoding                     format.Encoding
	// Rep and Def are RLE levels without a length prefix, and are empty where the
	// leaf's maximum is 0.
	Rep, Def, Values []byte
}

// A SealedPage is a compressed and checksummed page, on its way from
// [ChunkWriter.Seal] to [ChunkWriter.Append].
type SealedPage struct {
	owner    *ChunkWriter
	buffer   *buffer // │ unused │ header │ body │, the body at headerRoom
	start    int     // of the header
	rawSize  int     // of the body, uncompressed
	kind     format.PageType
	encoding format.Encoding
	values   int
	rows     int
	// bitPacked says that the levels are, as in some pages that are copied.
	bitPacked bool
}

// Size returns the page's bytes, with its header.
func (p *SealedPage) Size() int { return len(p.stored()) }

func (p *SealedPage) memory() int64 {
	const structBytes = 112
	return structBytes + int64(cap(p.buffer.data))
}

func (p *SealedPage) stored() []byte { return p.buffer.data[p.start:] }

// Seal checks, compresses and checksums a page, and keeps none of its slices.
// Unlike the other methods it is safe for concurrent use, also with them, up to
// the next Reset.
func (c *ChunkWriter) Seal(page *DataPage) (*SealedPage, error) {
	if c.leaf == nil {
		return nil, errNoLeaf
	}
	if err := page.check(c.leaf); err != nil {
		return nil, err
	}
	sealed := &SealedPage{encoding: page.Encoding, values: page.NumValues, rows: page.NumRows}
	if c.options.V2 {
		return sealed, c.sealV2(sealed, page)
	}
	return sealed, c.sealV1(sealed, page)
}

func (c *ChunkWriter) sealV1(sealed *SealedPage, page *DataPage) error {
	header := format.PageHeader{Type: format.DataPage, DataPageHeader: format.Some(format.DataPageHeader{
		NumValues: int32(page.NumValues), Encoding: page.Encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})}
	if c.leaf.MaxDef == 0 {
		return c.seal(sealed, &header, nil, page.Values)
	}
	size := 2*lengthSize + len(page.Rep) + len(page.Def)
	if c.options.Codec != codecs.Uncompressed {
		size += len(page.Values)
	}
	joined := newBuffer(size)
	defer joined.release()
	for _, levels := range [...][]byte{page.Rep, page.Def} {
		if len(levels) > 0 {
			joined.data = append(binary.LittleEndian.AppendUint32(joined.data, uint32(len(levels))), levels...)
		}
	}
	if c.options.Codec == codecs.Uncompressed {
		return c.seal(sealed, &header, joined.data, page.Values)
	}
	return c.seal(sealed, &header, nil, append(joined.data, page.Values...))
}

func (c *ChunkWriter) sealV2(sealed *SealedPage, page *DataPage) error {
	header := format.PageHeader{Type: format.DataPageV2, DataPageHeaderV2: format.Some(format.DataPageHeaderV2{
		NumValues: int32(page.NumValues), NumNulls: int32(page.NumNulls), NumRows: int32(page.NumRows), Encoding: page.Encoding,
		DefinitionLevelsByteLength: int32(len(page.Def)), RepetitionLevelsByteLength: int32(len(page.Rep)),
		IsCompressed: format.Some(c.options.Codec != codecs.Uncompressed),
	})}
	levels := newBuffer(len(page.Rep) + len(page.Def))
	defer levels.release()
	return c.seal(sealed, &header, append(append(levels.data, page.Rep...), page.Def...), page.Values)
}

// seal stores a body of raw followed by the compressed rest.
func (c *ChunkWriter) seal(sealed *SealedPage, header *format.PageHeader, raw, rest []byte) error {
	rawSize := len(raw) + len(rest)
	if rawSize > maxBody {
		return errLargePage(rawSize)
	}
	b, err := c.compress(raw, rest)
	if err != nil {
		return err
	}
	body := b.data[headerRoom:]
	if len(body) > maxBody {
		return errLargePage(len(body))
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(rawSize), int32(len(body))
	if !c.options.SkipChecksums || header.CRC.Set {
		header.CRC = format.Some(int32(crc32.ChecksumIEEE(body)))
	}
	c.frame(sealed, header, b)
	return nil
}

// frame puts the header right before its body, so that the page reaches the sink in one piece.
func (c *ChunkWriter) frame(sealed *SealedPage, header *format.PageHeader, b *buffer) {
	encoded := format.Append(b.data[:0:headerRoom], header)
	sealed.owner, sealed.buffer, sealed.kind = c, b, header.Type
	sealed.start, sealed.rawSize = headerRoom-len(encoded), int(header.UncompressedPageSize)
	copy(b.data[sealed.start:], encoded)
}

func (c *ChunkWriter) compress(raw, rest []byte) (_ *buffer, err error) {
	// Codecs want room for the worst case, which is a little over the input.
	b := newBuffer(headerRoom + len(raw) + len(rest) + len(rest)/128 + headerRoom)
	b.data = append(b.data[:headerRoom], raw...)
	b.data, err = c.options.Codec.Compress(b.data, rest, c.options.Level)
	if err != nil {
		return nil, fmt.Errorf("compressing a page: %w", err)
	}
	if len(b.data) > cap(b.data)/2 {
		return b, nil
	}
	// The page waits for its whole row group, so it must not hold idle memory.
	defer b.release()
	snug := newBuffer(len(b.data))
	snug.data = append(snug.data, b.data...)
	return snug, nil
}

func errLargePage(size int) error {
	return fault.Unsupported("a page of %d bytes is past the 2 GiB that the format allows", size)
}
