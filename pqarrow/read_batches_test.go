package pqarrow_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestBatchesEndAtTheirRowsAndAtRowGroups(t *testing.T) {
	f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 250}, batchOfArrays(int64sBy(520, counting))))
	expectEqual(t, "lengths", []int64{100, 100, 50, 100, 100, 50, 20}, batchLengths(batchesRead(t, f, pqarrow.ReadOptions{BatchRows: 100})))
}

func TestBatchesEndAtTheirBytes(t *testing.T) {
	// Long values come in bursts, at other rows in each column, so no average foretells them.
	bursts := func(every int) arrow.Array {
		return stringsBy(20_000, func(i int) string { return strings.Repeat("x", 1+1000*max(1-i%every/300, 0)) })
	}
	batch := batchOfArrays(bursts(7000), int64sBy(20_000, counting), bursts(4500))
	for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
		const most = 100_000
		f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{Dictionary: dictionary, PageRows: 100}, batch))
		batches := batchesRead(t, f, pqarrow.ReadOptions{BatchBytes: most, ReadAhead: 1, Dictionaries: pqarrow.Declared})
		if diff := arrowtest.Diff(arrowtest.Rows(batch), arrowtest.Rows(batches...)); diff != "" {
			t.Error(diff)
		}
		for i, batch := range batches {
			var size int64
			for _, column := range batch.Columns() {
				size += arrays.Size(column.Data(), 0, column.Len())
			}
			if size > most*5/4 {
				t.Errorf("batch %d has %d bytes", i, size)
			}
		}
	}
}

func TestThreadsShareOneLargeChunk(t *testing.T) {
	const rows = 1_800_000
	batch := batchOfArrays(int64sBy(rows, counting))
	for _, skipIndex := range []bool{false, true} {
		options := &pqarrow.WriteOptions{Codec: codecs.Uncompressed, RowGroupRows: rows, SkipPageIndex: skipIndex}
		f := fileOfBytes(t, encoded(t, options, batch))
		var alone, shared pqarrow.Counters
		batchesRead(t, f, pqarrow.ReadOptions{Threads: 1, Counters: &alone, BatchRows: 8192})
		next := int64(0)
		for _, batch := range batchesRead(t, f, pqarrow.ReadOptions{Threads: 2, Counters: &shared, BatchRows: 8192}) {
			for _, value := range batch.Column(0).(*array.Int64).Int64Values() {
				if next++; value != next-1 {
					t.Fatalf("row %d is %d", next-1, value)
				}
			}
		}
		expectEqual(t, "rows", rows, next)
		if twice := shared.PagesRead() - alone.PagesRead(); twice < 1 || twice > 4 {
			t.Errorf("%d pages were read twice, want one at each of a few cuts", twice)
		}
	}
}

func TestFilterOnARowGroupOfSeveralParts(t *testing.T) {
	const rows = 2_300_000
	random := rand.New(rand.NewPCG(1, 2))
	var want [][]any
	batch := batchOfArrays(int64sBy(rows, func(i int) int64 {
		value := random.Int64N(1000)
		if value == 7 {
			want = append(want, []any{value, int64(i)})
		}
		return value
	}))
	for _, skipIndex := range []bool{false, true} {
		f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: rows, SkipPageIndex: skipIndex}, batch))
		for _, cut := range [][2]int{{0, len(want)}, {1000, 1100}, {2200, 2201}} {
			var counters pqarrow.Counters
			got := arrowtest.Rows(batchesRead(t, f, pqarrow.ReadOptions{
				Filter: pqarrow.Col("a").Eq(7), RowIndex: "row", Dictionaries: pqarrow.KeepAll,
				Offset: int64(cut[0]), Limit: int64(cut[1] - cut[0]), Counters: &counters,
			})...)
			expectEqual(t, fmt.Sprint("rows ", cut), want[cut[0]:cut[1]], got)
			expectEqual(t, "row groups read", 1, counters.RowGroupsRead())
		}
	}
}
