package pages

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/chevron/chevron/internal/kernels/snappy"
	"github.com/chevron/chevron/internal/uncleared"
	"github.com/chevron/chevron/thriftlite/format"
)

// Pages of images or embeddings run to tens of megabytes, and Snappy leaves them about as
// large. Such a page is read in pieces that stay in cache, so it is in memory only once.
const hugePage, pieceOfPage = 4 << 20, 256 << 10

func (r *Reader) isHuge() bool {
	c, h := r.chunk, &r.page.Header
	stored, size, limits := int(h.CompressedPageSize), int(h.UncompressedPageSize), c.file.options.Limits
	return stored >= hugePage && size > 0 && size/2 < stored && stored <= limits.PageBytes && size <= limits.DecompressedBytes &&
		c.Codec == format.Snappy && snappy.HasKernel() && c.cipher == nil && h.Type != format.DataPageV2 && r.locations == nil
}

// inflateInPieces reports false at anything unusual, which loading the page whole then
// decodes or explains.
func (r *Reader) inflateInPieces() (ok bool, err error) {
	p := &r.page
	p.ownBounds()
	size := int(p.Header.UncompressedPageSize)
	r.inflated = uncleared.Grow(r.inflated[:0], size)[:size]
	stored, verifies := p.Header.CRC, p.Header.CRC.Set && !r.chunk.file.options.SkipChecksums
	var sum uint32
	var to int
	for at := p.bodyOffset(); at < p.end(); {
		end := min(at+pieceOfPage, p.end())
		piece, err := r.window.cover(at, end, 0)
		if err != nil {
			return false, err
		}
		piece = piece[:end-at]
		var from int
		if at == p.bodyOffset() {
			var claimed uint64
			if claimed, from = binary.Uvarint(piece); from <= 0 || claimed != uint64(size) {
				return false, nil
			}
		}
		if to, from = snappy.DecodeSome(r.inflated, piece, to, from); from == 0 {
			return false, nil
		}
		if verifies {
			sum = crc32.Update(sum, crc32.IEEETable, piece[:from])
		}
		at += int64(from)
	}
	return to == size && (!verifies || sum == uint32(stored.Value)), nil
}
