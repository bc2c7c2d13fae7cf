package sorter

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/order"
)

const (
	defaultRoom, leastRoom = 1 << 30, 64 << 10
	// mostRuns is the most that are merged at a time.
	mostRuns = 64
	// mergeCopies is how many times a merge holds a run's batch: two wait, and are then joined.
	mergeCopies = 4
	// arrayBytes is about what an array takes besides its buffers.
	arrayBytes = 256
)

// room returns the bytes that the job may hold now. It leaves some of the budget to the
// read before it, or to the write after it.
func (j *job) room() int64 {
	const unlimited = 1 << 50
	if allowance := j.account.Allowance(); allowance < unlimited {
		return max(allowance-allowance/4, leastRoom)
	}
	return defaultRoom
}

// hold sets what the job has of the budget.
func (j *job) hold(bytes int64) {
	j.account.Charge(bytes - j.held)
	j.held = bytes
}

// outputBytes is the size of the batches that the Reader returns.
func (j *job) outputBytes() int64 { return max(min(j.room()/16, 8<<20), j.spillBytes()) }

// spillBytes is the size of the batches of a run, such that the most runs fit half of the
// room. Many columns make for larger batches and fewer runs, as each array has its cost.
func (j *job) spillBytes() int64 {
	return max(min(j.room()/(2*mergeCopies*mostRuns), 512<<10), min(j.leaves*128*arrayBytes, j.room()/(4*mergeCopies)))
}

// readerBytes is a guess at what a reader of Parquet holds: a page and a dictionary for each leaf.
func (j *job) readerBytes() int64 { return j.leaves * (384 << 10) }

// A footprint adds up the memory of batches.
type footprint struct {
	rows, values, dictionaries int64
	counted                    map[arrow.ArrayData]bool // batches share dictionaries
}

func footprintOf(batches ...arrow.RecordBatch) (f footprint) {
	for _, batch := range batches {
		f.add(batch)
	}
	return f
}

func (f *footprint) add(batch arrow.RecordBatch) {
	f.rows += batch.NumRows()
	for _, column := range batch.Columns() {
		f.values += arrayBytes + arrays.Size(column.Data(), 0, column.Len())
		f.addDictionaries(column.Data())
	}
}

func (f *footprint) addDictionaries(data arrow.ArrayData) {
	for _, child := range data.Children() {
		f.addDictionaries(child)
	}
	if data.Len() == 0 || arrays.Storage(data.DataType()).ID() != arrow.DICTIONARY || f.counted[data.Dictionary()] {
		return
	}
	if f.counted == nil {
		f.counted = map[arrow.ArrayData]bool{}
	}
	entries := data.Dictionary()
	f.counted[entries] = true
	f.dictionaries += arrays.Size(entries, 0, entries.Len())
}

func (f *footprint) bytes() int64 { return f.values + f.dictionaries }

// toSort adds what sorting takes. Some columns are held twice while their chunks are joined.
func (f *footprint) toSort() int64 { return f.bytes() + f.bytes()/2 + f.rows*order.SortBytes }

// rowsIn returns how many of the rows make about so many bytes.
func (f *footprint) rowsIn(bytes int64) int {
	const mostRows = 1 << 17
	return int(min(max(bytes*f.rows/max(f.values, 1), 1), mostRows))
}
