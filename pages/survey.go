package pages

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/thriftlite/format"
)

// Locate returns where each data page lies and which row it starts at: from the
// offset index if that is sound, and else from the pages' headers, where a page
// may hold no rows. It returns nil if the headers do not say, as for a repeated
// leaf in version 1 pages, or if a row spans pages.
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
// and the page starts with one. The count in a version 2 header may be wrong.
func (r *Reader) countRows() (rows int64, known bool, err error) {
	p, maxLevel := &r.page, r.chunk.Leaf.MaxRep
	if maxLevel == 0 || p.NumValues == 0 {
		return int64(p.NumValues), true, nil
	}
	size := int64(p.Header.DataPageHeaderV2.Value.RepetitionLevelsByteLength)
	if p.Header.Type != format.DataPageV2 || r.chunk.cipher != nil || r.chunk.checkStored("page", size) != nil {
		return 0, false, nil
	}
	stored, err := r.window.cover(p.bodyOffset(), p.bodyOffset()+size, 0)
	if err != nil {
		return 0, false, p.place(r.chunk, err)
	}
	var decoder encoding.LevelDecoder
	decoder.Reset(stored[:size], format.RLE, maxLevel)
	var space [4096]uint8
	for left := p.NumValues; left > 0; left -= len(space) {
		levels := space[:min(left, len(space))]
		if damaged := decoder.Decode(levels) != nil; damaged || left == p.NumValues && levels[0] != 0 {
			return 0, false, nil
		}
		rows += int64(bytes.Count(levels, []byte{0}))
	}
	return rows, true, nil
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
