package pages

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// buffers says which of a Reader's buffers a loaded page points into.
type buffers struct{ stored, inflated bool }

// Load fills the current page's Rep, Def and Values: it reads the body, verifies
// its checksum, decrypts it and decompresses it. The bytes are valid until the
// Reader moves, and must not be changed.
func (r *Reader) Load() error {
	switch {
	case r.err != nil:
		return r.err
	case !r.current:
		return errors.New("there is no page to load: call Next first")
	case r.loaded:
		return nil
	}
	if err := r.load(); err != nil {
		r.err = r.page.place(r.chunk, err)
		return r.err
	}
	if p := &r.page; !r.uses.stored && r.window.shared != nil {
		if p.Offset >= r.window.offset {
			p.ownBounds()
		}
		r.window.keepFrom(p.end())
	}
	r.loaded = true
	return nil
}

// Detach gives the loaded page's Rep, Def and Values to the caller for good: the
// Reader will not overwrite them.
func (r *Reader) Detach() {
	if !r.loaded {
		return
	}
	if r.uses.inflated {
		r.inflated = nil
	}
	if r.uses.stored && r.chunk.cipher != nil {
		r.decrypted = nil
	} else if r.uses.stored {
		r.window.given = true
	}
}

func (r *Reader) load() error {
	p := &r.page
	if r.isHuge() {
		switch ok, err := r.inflateInPieces(); {
		case err != nil:
			return err
		case ok:
			p.Values, r.uses = r.inflated, buffers{inflated: true}
			return p.splitLevels(r.chunk.Leaf, nil)
		}
	}
	body, levels, err := r.compressedBody()
	if err != nil {
		return err
	}
	if r.inflateFirst(body) {
		r.uses = buffers{inflated: true}
		return nil
	}
	p.Values, err = r.inflate(body[levels:], int(p.Header.UncompressedPageSize)-levels)
	if err != nil {
		return err
	}
	r.uses.stored = !r.uses.inflated || levels > 0
	return p.splitLevels(r.chunk.Leaf, body[:levels])
}

// compressedBody returns the current page's, verified and decrypted, and how many of its
// first bytes are levels that are not compressed.
func (r *Reader) compressedBody() (body []byte, levels int, err error) {
	p := &r.page
	body, err = r.readBody()
	if err != nil {
		return nil, 0, err
	}
	if stored := p.Header.CRC; stored.Set && !r.chunk.file.options.SkipChecksums {
		if sum := crc32.ChecksumIEEE(body); sum != uint32(stored.Value) {
			return nil, 0, fault.Checksum("checksum mismatch: the header says %08x, the bytes give %08x", uint32(stored.Value), sum)
		}
	}
	if r.chunk.cipher != nil {
		if body, err = r.decryptBody(body); err != nil {
			return nil, 0, err
		}
	}
	if levels = p.levelBytes(); levels > len(body) {
		return nil, 0, fault.Format("the header claims %d bytes of levels in a page of %d", levels, len(body))
	}
	return body, levels, nil
}

// readBody reads the next header along with the body, to save a read.
func (r *Reader) readBody() ([]byte, error) {
	p, c := &r.page, r.chunk
	size := p.Header.CompressedPageSize
	if err := c.checkStored("page", int64(size)); err != nil {
		return nil, err
	}
	if len(r.window.from(p.bodyOffset())) < int(size) {
		p.ownBounds()
	}
	want := min(p.end()+lookahead, c.limit())
	if p.IsDictionary() {
		want = p.end()
	} else if r.copying {
		want = max(want, min(p.bodyOffset()+copyAhead, c.Range().end()))
	}
	data, err := r.window.cover(p.bodyOffset(), p.end(), want)
	if err != nil {
		return nil, err
	}
	return data[:size:size], nil
}

// ownBounds copies the header's bounds, which point into a window that is about to move.
func (p *Page) ownBounds() {
	ownBounds(&p.Header.DataPageHeader.Value.Statistics.Value)
	ownBounds(&p.Header.DataPageHeaderV2.Value.Statistics.Value)
}

// ownBounds replaces the bounds by copies.
func ownBounds(s *format.Statistics) {
	s.Min, s.Max = bytes.Clone(s.Min), bytes.Clone(s.Max)
	s.MinValue, s.MaxValue = bytes.Clone(s.MinValue), bytes.Clone(s.MaxValue)
}

func (r *Reader) inflate(stored []byte, size int) (_ []byte, err error) {
	r.uses.inflated = r.chunk.Codec != format.Uncompressed
	if h := &r.page.Header; h.Type == format.DataPageV2 {
		// A page of nulls may have no value bytes, not even a codec's frame.
		r.uses.inflated = r.uses.inflated && h.DataPageHeaderV2.Value.IsCompressed.Or(true) && len(stored) > 0
	}
	if !r.uses.inflated {
		return stored, nil
	}
	if claimed := r.page.Header.UncompressedPageSize; claimed < 0 {
		return nil, fault.Format("the header claims %d bytes uncompressed", claimed)
	}
	r.inflated, err = r.chunk.decompress(r.inflated[:0], stored, size)
	return r.inflated, err
}

// splitLevels finds the levels: at the start of the values in a version 1 page,
// and in the bytes before them in version 2.
func (p *Page) splitLevels(leaf *format.Node, before []byte) (err error) {
	switch p.Header.Type {
	case format.DataPage:
		p.Rep, err = p.cutLevels("repetition", p.RepEncoding, leaf.MaxRep)
		if err == nil {
			p.Def, err = p.cutLevels("definition", p.DefEncoding, leaf.MaxDef)
		}
	case format.DataPageV2:
		n := p.Header.DataPageHeaderV2.Value.RepetitionLevelsByteLength
		if leaf.MaxRep > 0 {
			p.Rep = before[:n]
		}
		if leaf.MaxDef > 0 {
			p.Def = before[n:]
		}
	default:
	}
	return err
}

func (p *Page) cutLevels(kind string, e format.Encoding, maxLevel uint8) (levels []byte, err error) {
	var size int64
	switch {
	case maxLevel == 0:
		return nil, nil
	case e == format.BitPacked:
		size = (int64(p.NumValues)*int64(bits.Len8(maxLevel)) + 7) / 8
	case e != format.RLE:
		return nil, fault.Unsupported("%s levels in the encoding %s are not supported", kind, e)
	case len(p.Values) == 0 && p.NumValues == 0:
		return nil, nil
	case len(p.Values) < lengthSize:
		return nil, fault.Format("the page ends before its %s levels", kind)
	default:
		size, p.Values = int64(binary.LittleEndian.Uint32(p.Values)), p.Values[lengthSize:]
	}
	if size > int64(len(p.Values)) {
		return nil, fault.Format("the %s levels claim %d bytes, but the page has %d left", kind, size, len(p.Values))
	}
	levels, p.Values = p.Values[:size], p.Values[size:]
	return levels, nil
}
