package pqarrow_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/thriftlite/format"
)

// A mutator damages files: blindly, or by their structure, which gets further.
type mutator struct{ *rand.Rand }

func mutate(t *testing.T, files [][]byte, random *rand.Rand) []byte {
	t.Helper()
	m := mutator{random}
	data := oneOf(m, files...)
	if m.IntN(4) == 0 {
		return m.bytes(bytes.Clone(data))
	}
	f, other := forge.Parse(t, data), forge.Parse(t, oneOf(m, files...))
	for range 1 + m.IntN(2) {
		group := oneOf(m, f.Groups...)
		switch chunk := oneOf(m, group.Chunks...); m.IntN(10) {
		case 0:
			f.Footer.KeyValueMetadata = other.Footer.KeyValueMetadata // a stale ARROW:schema
		case 1, 2:
			m.field(f, oneOf(m, other.Footer.Schema...))
		case 3:
			group.Rows = m.number(group.Rows)
		case 4, 5:
			m.chunk(chunk, other.Groups[0].Chunks[0])
		default:
			m.page(oneOf(m, chunk.Pages...))
		}
	}
	return f.Bytes()
}

func oneOf[T any](m mutator, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m mutator) number(n int64) int64 {
	return oneOf(m, n-1, n+1, n-1, n+1, 2*n, n/2, 0, -1, math.MaxInt32, math.MaxInt64)
}

func (m mutator) change(n *int32) { *n = int32(m.number(int64(*n))) }

func (m mutator) bytes(data []byte) []byte {
	for n := 1 + m.IntN(3); n > 0 && len(data) > 0; n-- {
		// Levels and the encodings' headers are at the front.
		switch at := m.IntN(oneOf(m, len(data), min(len(data), 16))); m.IntN(8) {
		case 0:
			data = slices.Delete(data, at, oneOf(m, at+1, len(data)))
		case 1:
			data = slices.Insert(data, at, 0xff, 0xff, 0xff, 0x7f)
		case 2, 3:
			data[at] = oneOf[byte](m, 0, 1, 0x7f, 0x80, 0xff)
		default:
			data[at] ^= 1 << m.IntN(8)
		}
	}
	return data
}

func (m mutator) field(f *forge.File, other format.SchemaElement) {
	switch e := &f.Footer.Schema[m.IntN(len(f.Footer.Schema))]; m.IntN(5) {
	case 0:
		e.RepetitionType = format.Some(format.Repetition(m.IntN(3)))
	case 1:
		m.change(oneOf(m, &e.TypeLength.Value, &e.LogicalType.Precision, &e.LogicalType.Scale))
	case 2:
		e.Type.Value, e.TypeLength = format.Type(m.IntN(9)), format.Some(1+m.Int32N(40))
		for _, group := range f.Groups {
			group.Chunks[0].Type = e.Type.Value
		}
	default:
		e.LogicalType, e.ConvertedType = other.LogicalType, other.ConvertedType
	}
}

func (m mutator) chunk(c, other *forge.Chunk) {
	switch i := m.IntN(len(c.Pages)); m.IntN(8) {
	case 0:
		c.Pages = slices.Insert(c.Pages, i, oneOf(m, c.Pages...))
	case 1:
		c.Pages[i] = oneOf(m, other.Pages...)
	case 2:
		c.Pages = c.Pages[min(1, len(c.Pages)-1):]
	case 3:
		size := oneOf(m, &c.NumValues, &c.TotalUncompressedSize, &c.SizeStatistics.Value.UnencodedByteArrayDataBytes.Value)
		*size = m.number(*size)
	case 4:
		c.Statistics, c.ColumnIndex, c.Bloom = other.Statistics, other.ColumnIndex, other.Bloom
	case 5:
		c.Encodings, c.EncodingStats = other.Encodings, oneOf(m, nil, other.EncodingStats)
	default:
		if c.OffsetIndex != nil {
			row := &c.OffsetIndex.PageLocations[m.IntN(len(c.OffsetIndex.PageLocations))].FirstRowIndex
			*row = m.number(*row)
		}
	}
}

func (m mutator) page(p *forge.Page) {
	v1, v2 := &p.DataPageHeader.Value, &p.DataPageHeaderV2.Value
	switch m.IntN(8) {
	case 0:
		m.change(&v1.NumValues)
		m.change(oneOf(m, &v2.NumValues, &v2.NumRows, &v2.DefinitionLevelsByteLength, &v2.RepetitionLevelsByteLength))
		m.change(&p.DictionaryPageHeader.Value.NumValues)
	case 1:
		v2.Encoding = format.Encoding(m.IntN(12))
		*oneOf(m, &v1.Encoding, &v1.Encoding, &v1.DefinitionLevelEncoding, &v1.RepetitionLevelEncoding) = v2.Encoding
	default:
		p.Body = m.bytes(p.Body)
	}
}
