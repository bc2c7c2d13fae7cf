package scan

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/thriftlite/format"
)

// mostPieceBytes keeps 32-bit offsets from overflowing.
const mostPieceBytes = 1 << 30

// sizes are estimates from the footer, in bytes for each row. They steer the
// work, and no limit rests on them.
type sizes struct {
	chunks            []*assemble.SharedChunk
	output, work      []float64 // by column
	allWork           float64
	fixed, varying    float64 // the output of the columns of each kind
	varyingColumns    int
	batchRows         int64
	spareBytesInBatch float64
}

func (s *Scan) measure(projection *Projection, chunks []*assemble.SharedChunk) sizes {
	z := sizes{chunks: chunks, output: make([]float64, len(chunks)), work: make([]float64, len(chunks))}
	z.fixed = projection.AddedBytes
	if s.RowIndex {
		z.fixed += float64(arrow.Int64SizeBytes)
	}
	for i, chunk := range chunks {
		z.output[i] = outputBytes(chunk)
		z.work[i] = z.output[i] + perRow(chunk, chunk.TotalUncompressedSize)
		z.allWork += z.work[i]
		if chunk.Column.IsFixed() {
			z.fixed += z.output[i]
		} else {
			z.varying += z.output[i]
			z.varyingColumns++
		}
	}
	// Varying columns get room to vary, so that they seldom end a batch early.
	z.batchRows = int64(min(s.BatchRows, projection.MostRows))
	if rowBytes := z.fixed + 1.5*z.varying; rowBytes > 0 {
		z.batchRows = int64(max(min(float64(s.BatchBytes)/rowBytes, float64(z.batchRows), math.MaxInt32), 1))
	}
	z.spareBytesInBatch = max(float64(s.BatchBytes)-float64(z.batchRows)*(z.fixed+z.varying), 0)
	return z
}

// pieceBytes returns a column's share of a batch's bytes. Half of the spare ones go
// by size and half evenly, as an estimate can be far too low.
func (z *sizes) pieceBytes(column int) int {
	if z.chunks[column].Column.IsFixed() {
		return math.MaxInt
	}
	share := (z.output[column]/z.varying + 1/float64(z.varyingColumns)) / 2
	expected := z.output[column] * float64(z.batchRows)
	if z.batchRows == 1 {
		expected = 1 // one row is read whatever it takes
	}
	return int(min(expected+share*z.spareBytesInBatch, mostPieceBytes))
}

// workFor returns the work of reading some rows of a column, each of which may be in a
// page of its own.
func (z *sizes) workFor(column int, rows int64) float64 {
	chunk := z.chunks[column]
	dictionary, page := pageSizes(chunk)
	if chunk.Cache != nil {
		dictionary = 0
	}
	return z.output[column]*float64(rows) + min(float64(chunk.TotalUncompressedSize), dictionary+page*float64(rows))
}

// firstPiece returns what to set aside for a stream of some rows, until one of its
// pieces tells. A footer says little of text that a dictionary expands to.
func (z *sizes) firstPiece(column int, rows int64) int {
	if chunk := z.chunks[column]; chunk.Type == format.ByteArray && !chunk.Column.Indexed {
		return z.pieceBytes(column)
	}
	return int(min(z.output[column]*float64(min(rows, z.batchRows)), mostPieceBytes))
}

// workingSet returns what reading some rows holds at a time: each column's dictionary
// and page, and a batch.
func (z *sizes) workingSet(rows int64, threads int, whole bool) int64 {
	var dictionaries, pages, largest float64
	for _, chunk := range z.chunks {
		dictionary, page := pageSizes(chunk)
		dictionaries, pages, largest = dictionaries+dictionary, pages+page, max(largest, page)
	}
	if whole || rows <= z.batchRows {
		// Each stream then ends before its worker goes on to another.
		pages = min(pages, largest*float64(threads))
	}
	batch := (z.fixed + z.varying) * float64(min(rows, z.batchRows))
	return int64(min(dictionaries+pages+batch, 1<<40))
}

// pageSizes returns the bytes of a chunk's decoded dictionary, and of a data page both
// as stored and decompressed. A chunk that does not count its pages may have just one.
func pageSizes(chunk *assemble.SharedChunk) (dictionary, page float64) {
	stored, decompressed := float64(max(chunk.TotalCompressedSize, 1)), float64(max(chunk.TotalUncompressedSize, 0))
	share := float64(chunk.DictionaryRange().Length) / stored
	count := max(chunk.DataPages(), int64(len(chunk.Locations)), 1)
	return share * decompressed, (1 - share) * (stored + decompressed) / float64(count)
}

func outputBytes(chunk *assemble.SharedChunk) float64 {
	const offset, validity = 4, 1.0 / 8
	column := chunk.Column
	size := float64(column.SlotBytes()) + validity*float64(len(column.Path))
	if lists := chunk.Leaf.MaxRep; lists > 0 {
		size = size*max(perRow(chunk, chunk.NumValues), 1) + offset*float64(lists)
	}
	// A null fixed-size list has one level, and all of its items.
	items := 1.0
	for _, node := range column.Path {
		if list, ok := node.Layout.(*arrow.FixedSizeListType); ok {
			items *= float64(list.Len())
		}
	}
	size = max(size, items*float64(column.SlotBytes()))
	if chunk.Type == format.ByteArray && !column.Indexed {
		size += perRow(chunk, chunk.SizeStatistics.Value.UnencodedByteArrayDataBytes.Or(chunk.TotalUncompressedSize))
	}
	return size
}

func perRow(chunk *assemble.SharedChunk, total int64) float64 {
	return float64(max(total, 0)) / float64(chunk.Rows)
}
