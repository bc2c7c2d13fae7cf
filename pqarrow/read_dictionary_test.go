package pqarrow_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

func TestDictionaryModesChooseTheirLeaves(t *testing.T) {
	f := shopFile(t)
	for mode, want := range map[pqarrow.DictionaryMode][]string{
		pqarrow.KeepStrings: {"user.country", "items.sku", "tags.value"},
		pqarrow.KeepAll:     {"id", "user.age", "user.country", "items.sku", "items.count", "tags.value"},
		pqarrow.Declared:    nil,
	} {
		var got []string
		for _, path := range schema.FromArrow(batchesRead(t, f, pqarrow.ReadOptions{Dictionaries: mode})[0].Schema()).Paths() {
			if path[len(path)-1].Field.Type.ID() == arrow.DICTIONARY {
				got = append(got, schema.Name(path))
			}
		}
		expectEqual(t, fmt.Sprint("dictionaries in mode ", mode), want, got)
	}
}

func TestBatchesOfAChunkShareItsDictionary(t *testing.T) {
	batch := batchOfArrays(stringsBy(1000, func(i int) string { return strconv.Itoa(i % 7) }))
	batches := batchesRead(t, fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{PageRows: 90}, batch)), pqarrow.ReadOptions{BatchRows: 400})
	expectEqual(t, "lengths", []int64{400, 400, 200}, batchLengths(batches))
	for i, other := range batches {
		if other.Column(0).Data().Dictionary() != batches[0].Column(0).Data().Dictionary() {
			t.Errorf("batch %d has a dictionary of its own", i)
		}
	}
}

func TestChunkThatFallsBackToPlainPages(t *testing.T) {
	// The first row group keeps its dictionary, and the second outgrows it.
	batch := batchOfArrays(stringsBy(2000, func(i int) string { return strconv.Itoa(max(i, 1100)) }))
	f := fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{Dictionary: pqarrow.On, DictionaryBytes: 400, PageRows: 50, RowGroupRows: 1000}, batch))
	dense := batchesRead(t, f, pqarrow.ReadOptions{RowGroups: []int{0}})
	expectEqual(t, "type of the first row group", arrow.STRING, dense[0].Column(0).DataType().ID())

	narrow := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	batches := batchesRead(t, f, pqarrow.ReadOptions{Target: arrow.NewSchema([]arrow.Field{{Name: "a", Type: narrow}}, nil)})
	if diff := arrowtest.Diff(arrowtest.Rows(batch), arrowtest.Rows(batches...)); diff != "" {
		t.Error(diff)
	}
	for _, batch := range batches {
		if n := batch.Column(0).(*array.Dictionary).Dictionary().Len(); n > 128 {
			t.Errorf("a dictionary with int8 indices has %d entries", n)
		}
	}
}
