package pqarrow_test

import (
	"fmt"
	"testing"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestEveryRowGroupIsInOneSplit(t *testing.T) {
	batch := batchOfArrays(int64sBy(1000, counting))
	data := encoded(t, &pqarrow.WriteOptions{RowGroupRows: 100}, batch)
	f, size := fileOfBytes(t, data), int64(len(data))
	expectEqual(t, "splits of one byte", 10, len(f.Splits(1)))
	expectEqual(t, "splits of the file's size", []pqarrow.Split{{Length: size}}, f.Splits(size))
	for _, bytes := range []int64{1, 97, size / 3} {
		// Another engine's splits take no notice of row groups.
		var blind []pqarrow.Split
		for at := int64(0); at < size; at += bytes {
			blind = append(blind, pqarrow.Split{Offset: at, Length: bytes})
		}
		for _, splits := range [][]pqarrow.Split{f.Splits(bytes), blind} {
			var got [][]any
			for _, split := range splits {
				got = append(got, arrowtest.Rows(batchesRead(t, f, pqarrow.ReadOptions{Split: &split})...)...)
			}
			expectEqual(t, fmt.Sprint("rows in splits of ", bytes), arrowtest.Rows(batch), got)
		}
	}
	for _, split := range f.Splits(size / 2) {
		if split.Length > size/2 {
			t.Errorf("%+v has over %d bytes", split, size/2)
		}
	}
}
