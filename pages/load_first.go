package pages

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/kernels/snappy"
	"github.com/chevron/chevron/internal/uncleared"
	"github.com/chevron/chevron/thriftlite/format"
)

// LoadFirst is [Reader.Load] for a caller that needs only the values of a page's first n
// levels. Values may then end anywhere after those, and the rest is not decompressed.
func (r *Reader) LoadFirst(n int) error {
	r.needed = n
	defer func() { r.needed = 0 }()
	return r.Load()
}

// inflateFirst decompresses about as much as the needed values take, going by their share of
// the page. It reports false if they are not all there, or at anything unusual.
func (r *Reader) inflateFirst(stored []byte) bool {
	const worthwhile, slack = 512, 128
	c, p := r.chunk, &r.page
	size := int(p.Header.UncompressedPageSize)
	if r.needed <= 0 || r.needed >= p.NumValues || p.Encoding != format.Plain || p.Header.Type != format.DataPage ||
		c.Codec != format.Snappy || !snappy.HasKernel() || size > min(hugePage, c.file.options.Limits.DecompressedBytes) {
		return false
	}
	likely := int(int64(size)*int64(r.needed)/int64(p.NumValues)) + size/32 + slack
	if size-likely < worthwhile {
		return false
	}
	r.inflated = uncleared.Grow(r.inflated[:0], likely)[:likely]
	to, claimed := snappy.DecodeStart(r.inflated, stored)
	p.Values = r.inflated[:to]
	return claimed == uint64(size) && p.splitLevels(c.Leaf, nil) == nil && holdsPlain(p.Values, c.Leaf, r.needed)
}

// holdsPlain reports whether there are n values, or more.
func holdsPlain(values []byte, leaf *format.Node, n int) bool {
	if leaf.Type.Value != format.ByteArray {
		return leaf.Width() > 0 && n <= len(values)/leaf.Width()
	}
	at := int64(0)
	for ; n > 0 && at+lengthSize <= int64(len(values)); n-- {
		at += lengthSize + int64(binary.LittleEndian.Uint32(values[at:]))
	}
	return n == 0 && at <= int64(len(values))
}
