package dataset_test

import (
	"errors"
	"math"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func TestSingleRowsToManyPartitionsMakeFewFiles(t *testing.T) {
	const rows, partitions = 100_000, 500
	s := &memoryStore{files: fstest.MapFS{}}
	w, err := dataset.NewWriter(t.Context(), "", dealtSchema, &dataset.WriteOptions{Store: s, PartitionBy: byK, Memory: 32 << 20})
	check(t, err)
	all := dealt(memory.DefaultAllocator, 0, rows, partitions)
	for id := range int64(rows) {
		check(t, w.Write(all.NewSlice(id, id+1)))
	}
	check(t, w.Close())
	if len(s.files) >= 1500 {
		t.Errorf("got %d files", len(s.files))
	}
	checkDealt(t, store.FS(s.files), rows, partitions)
}

func TestEveryTypeSurvivesGathering(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	for seed := range uint64(60) {
		g, s := arrowtest.New(seed, mem), &memoryStore{files: fstest.MapFS{}}
		schema := schemaOf(append(g.Schema().Fields(), col("k", arrow.FixedWidthTypes.Boolean))...)
		w, err := dataset.NewWriter(t.Context(), "", schema, &dataset.WriteOptions{Store: s, PartitionBy: byK, KeepFinished: seed%2 == 0})
		check(t, err)
		byKey := map[any][][]any{}
		for range 6 {
			batch := g.Batch(schema, 1+g.IntN(4))
			for _, row := range arrowtest.Rows(batch) {
				byKey[row[len(row)-1]] = append(byKey[row[len(row)-1]], row)
			}
			check(t, w.Write(batch))
			batch.Release()
		}
		check(t, w.Close())
		table, err := reread(t, store.FS(s.files)).ReadTable(t.Context(), &read{Dictionaries: pqarrow.Declared})
		check(t, err)
		if diff := arrowtest.Diff(append(append(byKey[nil], byKey[false]...), byKey[true]...), arrowtest.TableRows(table)); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
		table.Release()
	}
}

func TestAKeptDictionaryIsGatheredInEitherForm(t *testing.T) {
	fields := []arrow.Field{col("v", text), col("k", int64s)}
	dense := batchOf(t, `{"v": "a", "k": 1}, {"v": "a", "k": 2}`, fields...)
	table, err := openAll(t, fstest.MapFS{"f": encode(t, dense, &pqarrow.WriteOptions{Dictionary: pqarrow.On})}).ReadTable(t.Context(), nil)
	check(t, err)
	defer table.Release()
	same(t, arrow.DICTIONARY, table.Column(0).DataType().ID())
	s := &memoryStore{files: fstest.MapFS{}}
	w, err := dataset.NewWriter(t.Context(), "", table.Schema(), &dataset.WriteOptions{Store: s, PartitionBy: byK})
	check(t, err)
	check(t, errors.Join(w.Write(dense), w.WriteAll(array.NewTableReader(table, 1)), w.Write(dense), w.Close()))
	same(t, []string{"a|1", "a|1", "a|1", "a|2", "a|2", "a|2"}, rowsOf(t, reread(t, store.FS(s.files)), read{}))
}

func TestRowsOfDifferentNaNsKeepTheirOrder(t *testing.T) {
	b := array.NewRecordBuilder(memory.DefaultAllocator, schemaOf(col("v", int64s), col("k", arrow.PrimitiveTypes.Float64)))
	b.Field(0).(*array.Int64Builder).AppendValues([]int64{0, 1, 2}, nil)
	b.Field(1).(*array.Float64Builder).AppendValues([]float64{math.NaN(), math.Float64frombits(math.Float64bits(math.NaN()) + 1), math.NaN()}, nil)
	s := store.Dir(t.TempDir())
	_, err := write(t, s, dataset.WriteOptions{PartitionBy: byK}, b.NewRecordBatch())
	check(t, err)
	same(t, []string{"0|NaN", "1|NaN", "2|NaN"}, rowsOf(t, reread(t, s), read{}))
}
