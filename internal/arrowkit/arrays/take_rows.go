package arrays

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// TakeRows is [Take] for all the columns of one or more batches that lie end to end.
func TakeRows(mem memory.Allocator, batches []arrow.RecordBatch, indices []int32) (arrow.RecordBatch, error) {
	lengths := make([]int, len(batches))
	for i, batch := range batches {
		lengths[i] = int(batch.NumRows())
	}
	spread, chunks := NewSpread(lengths, indices), make([]arrow.ArrayData, len(batches))
	var columns []arrow.Array
	defer func() { ReleaseAll(columns) }()
	for c := range batches[0].Columns() {
		for i, batch := range batches {
			chunks[i] = batch.Column(c).Data()
		}
		data, err := spread.Take(mem, chunks)
		if err != nil {
			return nil, err
		}
		columns = append(columns, array.MakeFromData(data))
		data.Release()
	}
	return array.NewRecordBatch(batches[0].Schema(), columns, int64(len(indices))), nil
}

// A Spread is some rows of chunks that lie end to end.
type Spread struct {
	byChunk [][]int32 // the rows in each
	places  []int32   // of each row among all of those
}

// NewSpread takes the chunks' lengths, and the indices of one or more rows.
func NewSpread(lengths []int, indices []int32) Spread {
	starts := make([]int32, len(lengths))
	for i, length := range lengths[:len(lengths)-1] {
		starts[i+1] = starts[i] + int32(length)
	}
	s, chunks := Spread{make([][]int32, len(lengths)), make([]int32, len(indices))}, make([]int, len(indices))
	for i, index := range indices {
		chunk := sort.Search(len(starts), func(k int) bool { return starts[k] > index }) - 1
		chunks[i], s.places[i] = chunk, int32(len(s.byChunk[chunk]))
		s.byChunk[chunk] = append(s.byChunk[chunk], index-starts[chunk])
	}
	var before int32
	for chunk, rows := range s.byChunk {
		starts[chunk], before = before, before+int32(len(rows))
	}
	for i, chunk := range chunks {
		s.places[i] += starts[chunk]
	}
	return s
}

// Take returns the rows as one array. If they overflow its type, fewer will fit.
func (s Spread) Take(mem memory.Allocator, chunks []arrow.ArrayData) (arrow.ArrayData, error) {
	var parts []arrow.ArrayData
	defer func() { ReleaseAll(parts) }()
	for i, rows := range s.byChunk {
		switch len(rows) {
		case 0:
			continue
		case len(s.places):
			return Take(mem, chunks[i], rows)
		}
		part, err := Take(mem, chunks[i], rows)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	joined, err := Concat(mem, parts)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return Take(mem, joined, s.places)
}
