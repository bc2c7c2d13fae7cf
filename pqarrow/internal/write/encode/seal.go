package encode

import (
	"sync"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

var idleEncoders = sync.Pool{New: func() any { return new(encoding.Encoder) }}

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
	p.encodeLevels(&data)
	p.err = p.encodeValues(&data)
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
		p.hashes = stats.AppendHashes(p.hashes, c.Leaf, p.plain)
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

func (p *pageBuilder) encodeLevels(data *pages.DataPage) {
	leaf := p.column.Leaf
	if leaf.MaxRep > 0 {
		p.encoded = encoding.AppendLevels(p.encoded, p.rep, leaf.MaxRep)
	}
	split := len(p.encoded)
	switch {
	case leaf.MaxDef == 0:
	case p.values == p.levels:
		p.encoded = encoding.AppendLevelRun(p.encoded, leaf.MaxDef, p.levels, leaf.MaxDef)
	case leaf.MaxDef == 1:
		p.encoded = encoding.AppendLevelBits(p.encoded, p.def, 0, p.levels)
	default:
		p.encoded = encoding.AppendLevels(p.encoded, p.def, leaf.MaxDef)
	}
	data.Rep, data.Def = p.encoded[:split], p.encoded[split:]
}

func (p *pageBuilder) encodeValues(data *pages.DataPage) (err error) {
	c, start := p.column, len(p.encoded)
	data.Encoding = c.Encoding
	switch {
	case p.indexed:
		data.Encoding = format.RLEDictionary
		p.encoded = encoding.AppendIndices(p.encoded, p.indices, p.entries)
	case c.physical() == format.Boolean:
		p.encoded = encoding.AppendBooleans(p.encoded, c.Encoding, p.plain, p.values)
	case c.Encoding == format.Plain:
		data.Values = p.plain
		return nil
	default:
		encoder := idleEncoders.Get().(*encoding.Encoder)
		defer idleEncoders.Put(encoder)
		p.encoded, err = encoder.Append(p.encoded, c.Encoding, c.physical(), c.Leaf.Width(), p.plain)
		if err != nil {
			return err
		}
	}
	data.Values = p.encoded[start:]
	return nil
}
