package pages

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/chevron/chevron/internal/kernels/snappy"
	"github.com/chevron/chevron/internal/uncleared"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/thriftlite/format"
)

// Locate returns where each data page lies and which row it starts at: from the
// offset index if that is sound, and else from the pages' headers, where a page
// may hold no rows. It returns nil if a row spans pages, or if only decompressing
// them would tell, as for a repeated leaf in most version 1 pages.
func (c *Chunk) Locate(src io.ReaderAt) ([]format.PageLocation, error) {
	index, err := c.OffsetIndex(src)
	if index != nil {
		return index.PageLocations, nil
	}
	if err != nil && !errors.Is(err, ErrFormat) {
		return nil, err
	}
	var locations []format.PageLocation
	var row int64
	all, err := c.everyDataPage(src, func(r *Reader, p *Page) (bool, error) {
		rows, known, err := r.countRows()
		if !known || p.Size > math.MaxInt32 {
			return false, err
		}
		locations = append(locations, format.PageLocation{Offset: p.Offset, CompressedPageSize: int32(p.Size), FirstRowIndex: row})
		row += rows
		return true, nil
	})
	if !all || row != c.Rows {
		return nil, err
	}
	return locations, nil
}

// countRows returns the rows of the current page, if that shows without decompressing
// much and the page starts with one. The count in a version 2 header may be wrong.
func (r *Reader) countRows() (rows int64, known bool, err error) {
	p, maxLevel := &r.page, r.chunk.Leaf.MaxRep
	if maxLevel == 0 || p.NumValues == 0 {
		return int64(p.NumValues), true, nil
	}
	stored, err := r.peekRepetitions()
	if stored == nil {
		return 0, false, p.place(r.chunk, err)
	}
	var decoder encoding.LevelDecoder
	decoder.Reset(stored, p.RepEncoding, maxLevel)
	var space [4096]uint8
	if first := decoder; first.Decode(space[:1]) != nil || space[0] != 0 {
		return 0, false, nil
	}
	for left, n := p.NumValues, 0; left > 0; left -= n {
		var continued int
		if maxLevel == 1 {
			n = min(left, 8*len(space))
			continued, err = decoder.Bits(space[:], 0, n)
		} else {
			n = min(left, len(space))
			err = decoder.Decode(space[:n])
			continued = n - bytes.Count(space[:n], []byte{0})
		}
		if damaged := err != nil; damaged {
			return 0, false, nil
		}
		rows += int64(n - continued)
	}
	return rows, true, nil
}

// peekRepetitions returns the current page's repetition levels, or nil if they are not cheap
// to get at. Those of version 1 are, at the start of large pages of long lists.
func (r *Reader) peekRepetitions() ([]byte, error) {
	const firstBytes, largePage = 32 << 10, 512 << 10
	p, c := &r.page, r.chunk
	size, isV2 := min(int64(p.Header.CompressedPageSize), firstBytes), p.Header.Type == format.DataPageV2
	switch {
	case isV2:
		size = int64(p.Header.DataPageHeaderV2.Value.RepetitionLevelsByteLength)
	case c.Codec != format.Snappy && c.Codec != format.Uncompressed || c.TotalUncompressedSize < largePage*c.DataPages() || c.DataPages() == 0:
		return nil, nil
	}
	if c.cipher != nil || c.checkStored("page", size) != nil {
		return nil, nil
	}
	stored, err := r.window.cover(p.bodyOffset(), p.bodyOffset()+size, 0)
	switch {
	case err != nil:
		return nil, err
	case isV2:
		return stored[:size], nil
	}
	p.Values = stored[:size]
	if c.Codec == format.Snappy {
		r.inflated = uncleared.Grow(r.inflated[:0], firstBytes)[:firstBytes]
		to, _ := snappy.DecodeStart(r.inflated, p.Values)
		p.Values = r.inflated[:to]
	}
	levels, _ := p.cutLevels("repetition", p.RepEncoding, c.Leaf.MaxRep) // nil if they go on
	return levels, nil
}

// AllDictionary reports whether every data page holds dictionary indices, which
// is so of a chunk with no data page. Where the footer does not settle it, the
// pages' headers do; with a nil src the answer is then false.
func (c *Chunk) AllDictionary(src io.ReaderAt) (bool, error) {
	if all, settled := c.allDictionaryByFooter(); settled || src == nil {
		return all, nil
	}
	return c.everyDataPage(src, func(_ *Reader, p *Page) (bool, error) {
		return p.Encoding.IsDictionary() || p.NumValues == 0, nil
	})
}

func (c *Chunk) allDictionaryByFooter() (all, settled bool) {
	if c.NumValues == 0 && c.Rows == 0 {
		return true, true
	}
	for _, s := range c.EncodingStats {
		if (s.PageType == format.DataPage || s.PageType == format.DataPageV2) && s.Count > 0 {
			if !s.Encoding.IsDictionary() {
				return false, true
			}
			settled = true
		}
	}
	if settled {
		return true, true
	}
	// In the list, PLAIN may stand for the dictionary page alone.
	indices := slices.ContainsFunc(c.Encodings, format.Encoding.IsDictionary)
	others := slices.ContainsFunc(c.Encodings, func(e format.Encoding) bool {
		return !e.IsDictionary() && e != format.BitPacked && (e != format.RLE || c.Type == format.Boolean)
	})
	return indices && !others, indices != others
}

// everyDataPage walks the headers for as long as the test holds.
func (c *Chunk) everyDataPage(src io.ReaderAt, test func(*Reader, *Page) (bool, error)) (bool, error) {
	var r Reader
	r.Reset(src, c)
	for {
		p, err := r.Next()
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if p.isData() {
			if ok, err := test(&r, p); !ok {
				return false, err
			}
		}
	}
}
