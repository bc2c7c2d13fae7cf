package arrays

import (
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
