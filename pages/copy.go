package pages

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/thriftlite/format"
)

// Copy adds the page at which a Reader stands, without decoding its levels or values. A data
// page counts for so many rows. One without values is left out.
//
// The page is compressed again if the ChunkWriter has another codec or a level. It loses any
// statistics in its header, and keeps its version and any checksum.
func (c *ChunkWriter) Copy(r *Reader, rows int) error {
	p := &r.page
	switch {
	case c.leaf == nil:
		return errNoLeaf
	case !r.current || r.err != nil:
		return errors.New("there is no page to copy: call Next first")
	case rows < 0 || p.IsDictionary() && c.dictionary != nil:
		return fmt.Errorf("a page cannot have %d rows, nor a chunk two dictionaries", rows)
	case p.isData() && p.NumValues == 0:
		return nil
	}
	sealed := &SealedPage{encoding: p.Encoding, values: p.NumValues, rows: rows}
	sealed.bitPacked = p.RepEncoding == format.BitPacked && c.leaf.MaxRep > 0 || p.DefEncoding == format.BitPacked && c.leaf.MaxDef > 0
	if err := c.reseal(sealed, r); err != nil {
		return p.place(r.chunk, err)
	}
	if p.IsDictionary() {
		c.setDictionary(sealed)
		return nil
	}
	return c.Append(sealed)
}

func (c *ChunkWriter) reseal(sealed *SealedPage, r *Reader) error {
	r.loaded, r.copying = false, true
	body, levels, err := r.compressedBody()
	if err != nil {
		return err
	}
	header := r.page.bareHeader()
	if c.options.Codec.ID() != r.chunk.Codec || c.options.Level != 0 {
		rest, err := r.inflate(body[levels:], int(header.UncompressedPageSize)-levels)
		if err != nil {
			return err
		}
		header.DataPageHeaderV2.Value.IsCompressed = format.Some(c.options.Codec != codecs.Uncompressed)
		return c.seal(sealed, &header, body[:levels], rest)
	}
	if len(body) > maxBody {
		return errLargePage(len(body))
	}
	isVerified := header.CRC.Set && r.chunk.cipher == nil && !r.chunk.file.options.SkipChecksums
	if !isVerified && (header.CRC.Set || !c.options.SkipChecksums) {
		header.CRC = format.Some(int32(crc32.ChecksumIEEE(body)))
	}
	header.CompressedPageSize = int32(len(body))
	b := newBuffer(headerRoom + len(body))
	b.data = append(b.data[:headerRoom], body...)
	c.frame(sealed, &header, b)
	return nil
}

// bareHeader returns the header without statistics, or any part that is not of its type.
func (p *Page) bareHeader() format.PageHeader {
	h := p.Header
	h.DictionaryPageHeader.Set, h.DataPageHeader.Set, h.DataPageHeaderV2.Set = p.IsDictionary(), h.Type == format.DataPage, h.Type == format.DataPageV2
	h.DataPageHeader.Value.Statistics.Set, h.DataPageHeaderV2.Value.Statistics.Set = false, false
	return h
}
