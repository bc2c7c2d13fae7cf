package pqarrow_test

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow"
)

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // pools take two
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func scattered(i int) int64 { return int64(uint64(i) * 0x9e3779b97f4a7c15) }

func TestAWriterCountsWhatTheHeapHoldsForIt(t *testing.T) {
	for name, c := range map[string]struct {
		column  arrow.Array
		copies  int
		options pqarrow.WriteOptions
	}{
		"tables of numbers": {int64sBy(30_000, scattered), 20, pqarrow.WriteOptions{Dictionary: pqarrow.On}},
		"tables of text":    {stringsBy(30_000, func(i int) string { return fmt.Sprint(i) }), 10, pqarrow.WriteOptions{Dictionary: pqarrow.On}},
		"short chunks":      {int64sBy(10, scattered), 2000, pqarrow.WriteOptions{}},
		"small pages":       {int64sBy(20_000, scattered), 10, pqarrow.WriteOptions{PageRows: 20}},
		"hashes":            {int64sBy(200_000, scattered), 1, pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On}}}},
		"metadata":          {int64sBy(400, scattered), 50, pqarrow.WriteOptions{RowGroupRows: 1}},
	} {
		batch := batchOfArrays(slices.Repeat([]arrow.Array{c.column}, c.copies)...)
		budget, err := pqarrow.NewBudget(nil)
		succeed(t, err)
		c.options.Budget = budget
		w, err := pqarrow.NewWriter(t.Context(), io.Discard, batch.Schema(), &c.options)
		succeed(t, err)
		before := liveBytes()
		succeed(t, w.Write(batch))
		held := liveBytes() - before
		most := held * 3 / 2 * 64 / bits.UintSize // structs are counted at their size on 64 bits
		if w.InUse() < held*3/4 || w.InUse() > most {
			t.Errorf("%s: it counts %d bytes, and holds %d", name, w.InUse(), held)
		}
		expectEqual(t, "the budget's count", w.InUse(), budget.InUse())
		w.Abort()
		expectEqual(t, "the budget's count at the end", 0, budget.InUse())
		runtime.KeepAlive(batch)
	}
}

func TestWritersEndRowGroupsWhenTheirBudgetIsShort(t *testing.T) {
	const memory, rows = 8 << 20, 600_000 // half of it is for garbage
	whole := batchOfArrays(int64sBy(rows, scattered))
	for _, batchRows := range []int64{10_000, rows} {
		budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: memory})
		succeed(t, err)
		var (
			sinks   [2]bytes.Buffer
			writers [2]*pqarrow.Writer
		)
		for i := range writers {
			writers[i], err = pqarrow.NewWriter(t.Context(), &sinks[i], whole.Schema(), &pqarrow.WriteOptions{Budget: budget})
			succeed(t, err)
		}
		for from := int64(0); from < rows; from += batchRows {
			for _, w := range writers {
				succeed(t, w.Write(whole.NewSlice(from, from+batchRows)))
			}
			if budget.InUse() > memory/2 {
				t.Fatalf("the writers hold %d bytes", budget.InUse())
			}
		}
		for i, w := range writers {
			succeed(t, w.Close())
			file := openStored(t, sinks[i].Bytes())
			if groups := len(file.groupRows()); groups < 2 || groups > 4 || file.NumRows() != rows {
				t.Errorf("batches of %d rows made the row groups %v", batchRows, file.groupRows())
			}
		}
	}
}
