package encode

import (
	"sync"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A sealer is the scratch memory for sealing one page.
type sealer struct {
	encoder encoding.Encoder
	encoded []byte
}

var idleSealers = sync.Pool{New: func() any { return new(sealer) }}

func (s *sealer) release() {
	s.encoded = s.encoded[:0]
	if cap(s.encoded) <= keptBytes {
		idleSealers.Put(s)
	}
}

// seal measures, encodes and compresses the page. It touches nothing else of
// its chunk's, so the values of an indexed page must have been measured already.
func (p *pageBuilder) seal() {
	if !p.indexed {
		p.err = p.measurePlain()
		if p.err != nil {
			return
		}
	}
	p.measureLevels()
	data := pages.DataPage{NumValues: p.levels, NumNulls: p.levels - p.values, NumRows: p.rows}
	s := idleSealers.Get().(*sealer)
	defer s.release()
	s.encodeLevels(p, &data)
	p.err = s.encodeValues(p, &data)
	if p.err == nil {
		p.sealed, p.err = p.out.Seal(&data)
	}
}

func (p *pageBuilder) measurePlain() error {
	c := p.column
	if err := c.checkPlain(p.plain); err != nil {
		return err
	}
	if c.Statistics {
		p.stats.Add(p.plain, p.values)
	}
	if c.BloomRate > 0 {
		p.hashes = stats.AppendHashes(reserve(p.hashes, p.values), c.Leaf, p.plain)
	}
	p.plainSize = len(p.plain)
	return nil
}

func (p *pageBuilder) measureLevels() {
	if !p.column.Statistics {
		return
	}
	leaf := p.column.Leaf
	p.stats.Nulls = int64(p.levels - p.values)
	if leaf.MaxRep > 0 {
		p.repCounts = countLevels(p.repCounts, p.rep, leaf.MaxRep, p.levels, 0, p.rows)
	}
	if leaf.MaxDef > 0 {
		p.defCounts = countLevels(p.defCounts, p.def, leaf.MaxDef, p.levels, leaf.MaxDef, p.values)
	}
}

// countLevels returns the histogram of n levels, given how many have one known
// level. That often settles it without a look at them.
func countLevels(counts []int64, levels []uint8, highest uint8, n int, known uint8, knownCount int) []int64 {
	counts = append(counts, make([]int64, int(highest)+1)...)
	switch {
	case knownCount == n:
		counts[known] = int64(n)
	case highest == 1:
		counts[known], counts[1-known] = int64(knownCount), int64(n-knownCount)
	default:
		stats.CountLevels(counts, levels)
	}
	return counts
}

func (s *sealer) encodeLevels(p *pageBuilder, data *pages.DataPage) {
	leaf := p.column.Leaf
	if leaf.MaxRep > 0 {
		s.encoded = encoding.AppendLevels(s.encoded, p.rep, leaf.MaxRep)
	}
	split := len(s.encoded)
	switch {
	case leaf.MaxDef == 0:
	case p.values == p.levels:
		s.encoded = encoding.AppendLevelRun(s.encoded, leaf.MaxDef, p.levels, leaf.MaxDef)
	case leaf.MaxDef == 1:
		s.encoded = encoding.AppendLevelBits(s.encoded, p.def, 0, p.levels)
	default:
		s.encoded = encoding.AppendLevels(s.encoded, p.def, leaf.MaxDef)
	}
	data.Rep, data.Def = s.encoded[:split], s.encoded[split:]
}

func (s *sealer) encodeValues(p *pageBuilder, data *pages.DataPage) (err error) {
	c, start := p.column, len(s.encoded)
	data.Encoding = c.Encoding
	switch {
	case p.indexed:
		data.Encoding = format.RLEDictionary
		s.encoded = encoding.AppendIndices(s.encoded, p.indices, p.entries)
	case c.physical() == format.Boolean:
		s.encoded = encoding.AppendBooleans(s.encoded, c.Encoding, p.plain, p.values)
	case c.Encoding == format.Plain:
		data.Values = p.plain
		return nil
	default:
		s.encoded, err = s.encoder.Append(s.encoded, c.Encoding, c.physical(), c.Leaf.Width(), p.plain)
		if err != nil {
			return err
		}
	}
	data.Values = s.encoded[start:]
	return nil
}
