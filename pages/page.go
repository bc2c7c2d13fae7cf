package pages

import (
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Page is a dictionary page or a data page, as a [Reader] found it. It belongs
// to the Reader, and is valid until the Reader moves.
type Page struct {
	Header format.PageHeader
	// Offset and Size place the page, with its header, in the file.
	Offset int64
	Size   int
	// Ordinal counts the data pages before this one.
	Ordinal int
	// NumValues counts a data page's levels, so nulls too, or a dictionary's entries.
	NumValues int

	Encoding, RepEncoding, DefEncoding format.Encoding
	// Rep, Def and Values are set by [Reader.Load]. The levels have no length
	// prefix, and are empty where the leaf's maximum is 0.
	Rep, Def, Values []byte
}

// IsDictionary reports whether the page is its chunk's dictionary.
func (p *Page) IsDictionary() bool { return p.Header.Type == format.DictionaryPage }

func (p *Page) isData() bool {
	return p.Header.Type == format.DataPage || p.Header.Type == format.DataPageV2
}

// describe fills the page from the inner header that goes with its type.
func (p *Page) describe() error {
	h := &p.Header
	present := true
	switch h.Type {
	case format.DictionaryPage:
		inner := &h.DictionaryPageHeader.Value
		present, p.NumValues, p.Encoding = h.DictionaryPageHeader.Set, int(inner.NumValues), inner.Encoding
	case format.DataPage:
		inner := &h.DataPageHeader.Value
		present, p.NumValues, p.Encoding = h.DataPageHeader.Set, int(inner.NumValues), inner.Encoding
		p.RepEncoding, p.DefEncoding = inner.RepetitionLevelEncoding, inner.DefinitionLevelEncoding
	case format.DataPageV2:
		inner := &h.DataPageHeaderV2.Value
		present, p.NumValues, p.Encoding = h.DataPageHeaderV2.Set, int(inner.NumValues), inner.Encoding
		p.RepEncoding, p.DefEncoding = format.RLE, format.RLE
		if err := p.checkV2(inner); err != nil {
			return err
		}
	default:
	}
	switch {
	case !present:
		return fault.Format("the header is of type %s, but does not describe one", h.Type)
	case h.CompressedPageSize < 0:
		return fault.Format("the header claims %d bytes", h.CompressedPageSize)
	case p.NumValues < 0:
		return fault.Format("the header claims %d values", p.NumValues)
	}
	return nil
}

// checkV2 leaves the counts of rows and nulls alone: the levels give both.
func (p *Page) checkV2(h *format.DataPageHeaderV2) error {
	rep, def := int64(h.RepetitionLevelsByteLength), int64(h.DefinitionLevelsByteLength)
	if size := p.Header.CompressedPageSize; rep < 0 || def < 0 || rep+def > int64(size) {
		return fault.Format("the header claims %d and %d bytes of levels in a page of %d", rep, def, size)
	}
	return nil
}

// levelBytes returns the bytes that precede the compressed part of the body.
func (p *Page) levelBytes() int {
	if p.Header.Type != format.DataPageV2 {
		return 0
	}
	h := &p.Header.DataPageHeaderV2.Value
	return int(h.RepetitionLevelsByteLength + h.DefinitionLevelsByteLength)
}

func (p *Page) end() int64 { return p.Offset + int64(p.Size) }

func (p *Page) bodyOffset() int64 { return p.end() - int64(p.Header.CompressedPageSize) }

// place names the page in an error. Without a header, the chunk's metadata says what it is.
func (p *Page) place(c *Chunk, err error) error {
	if d := c.DictionaryRange(); p.IsDictionary() || (p.Size == 0 && d.Length > 0 && p.Offset == d.Offset) {
		return fault.At(err, "dictionary page")
	}
	return fault.At(err, "page %d", p.Ordinal)
}
