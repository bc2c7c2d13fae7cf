package dataset_test

import (
	"math/rand/v2"
	"path"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

var dealtSchema = schemaOf(col("id", int64s), col("noise", int64s), col("k", int64s))

// dealt returns rows that are dealt to the partitions in turn.
func dealt(mem memory.Allocator, from, to, partitions int64) arrow.RecordBatch {
	b, random := array.NewRecordBuilder(mem, dealtSchema), rand.New(rand.NewPCG(uint64(from), 0))
	defer b.Release()
	for id := from; id < to; id++ {
		for i, value := range []int64{id, random.Int64(), id % partitions} {
			b.Field(i).(*array.Int64Builder).Append(value)
		}
	}
	return b.NewRecordBatch()
}

func checkDealt(t *testing.T, s store.Store, rows, partitions int64) {
	t.Helper()
	next := map[int64]int64{}
	for batch, err := range reread(t, s).Batches(t.Context(), nil) {
		check(t, err)
		for i, id := range batch.Column(0).(*array.Int64).Int64Values() {
			k := batch.Column(2).(*array.Int64).Value(i)
			if want := next[k]*partitions + k; id != want {
				t.Fatalf("partition %d has the row %d in place of %d", k, id, want)
			}
			next[k], rows = next[k]+1, rows-1
		}
	}
	same(t, 0, rows)
}

func TestFilesEndNearTheTargetSize(t *testing.T) {
	const target = 100_000
	s := store.Dir(t.TempDir())
	files, err := write(t, s, dataset.WriteOptions{PartitionBy: byK, FileBytes: target}, dealt(memory.DefaultAllocator, 0, 60_000, 2))
	check(t, err)
	for i, f := range files {
		isLast := i == len(files)-1 || path.Dir(files[i+1].Name) != path.Dir(f.Name)
		if f.Size > target*5/4 || f.Size < target*3/4 && !isLast {
			t.Errorf("%s has %d bytes", f.Name, f.Size)
		}
	}
	checkDealt(t, s, 60_000, 2)
}

func TestShuffledRowsNeedNeitherManyOpenFilesNorManyFiles(t *testing.T) {
	var batches []arrow.RecordBatch
	for from := int64(0); from < 1000; from += 100 {
		batches = append(batches, dealt(memory.DefaultAllocator, from, from+100, 20))
	}
	s := watch(t, store.Dir(t.TempDir()))
	files, err := write(t, s, dataset.WriteOptions{PartitionBy: byK, OpenFiles: 3}, batches...)
	check(t, err)
	same(t, 20, len(files))
	same(t, 3, s.most)
	checkDealt(t, s.Store, 1000, 20)
}

func TestRowsAreWrittenOutWhenMemoryIsShort(t *testing.T) {
	const budget, rows, noiseBytes = 200_000, 100_000, 8
	for _, openFiles := range []int{2, 8} {
		dir := t.TempDir()
		s := watch(t, store.Dir(dir))
		w, err := dataset.NewWriter(t.Context(), "", dealtSchema, &dataset.WriteOptions{Store: s, PartitionBy: byK, OpenFiles: openFiles, Memory: budget})
		check(t, err)
		for end := int64(2000); end <= rows; end += 2000 {
			check(t, w.Write(dealt(memory.DefaultAllocator, end-2000, end, 8)))
			entries, err := s.List(t.Context(), "", nil)
			check(t, err)
			unwritten := end * (noiseBytes + 2) // no codec does better
			for _, e := range entries {
				unwritten -= e.Size
			}
			if unwritten > budget {
				t.Fatalf("after %d rows, %d bytes are not in files", end, unwritten)
			}
		}
		check(t, w.Close())
		same(t, openFiles, s.most)
		checkDealt(t, s.Store, rows, 8)
	}
}

func TestBatchesThatWaitingRowsKeepAliveCountInFull(t *testing.T) {
	const budget = 100_000
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	w, err := dataset.NewWriter(t.Context(), t.TempDir(), dealtSchema, &dataset.WriteOptions{PartitionBy: byK, OpenFiles: 1, Memory: budget})
	check(t, err)
	for range 20 {
		whole := dealt(mem, 0, 2000, 2)
		few := whole.NewSlice(0, 2)
		check(t, w.Write(few))
		few.Release()
		if whole.Release(); mem.CurrentAlloc() > budget {
			t.Fatalf("the writer holds %d bytes", mem.CurrentAlloc())
		}
	}
	check(t, w.Abort())
}

func TestEveryTypeSurvivesPartitioning(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	for seed := range uint64(40) {
		g := arrowtest.New(seed, mem)
		fields := append(g.Schema().Fields(), col("k", arrow.FixedWidthTypes.Boolean))
		s, batch := store.Dir(t.TempDir()), g.Batch(schemaOf(fields...), 30)
		_, err := write(t, s, dataset.WriteOptions{PartitionBy: byK, OpenFiles: 1}, batch)
		check(t, err)
		var want [][]any
		for _, key := range []any{nil, false, true} {
			for _, row := range arrowtest.Rows(batch) {
				if row[len(row)-1] == key {
					want = append(want, row)
				}
			}
		}
		batch.Release()
		table, err := reread(t, s).ReadTable(t.Context(), &read{Dictionaries: pqarrow.Declared})
		check(t, err)
		if diff := arrowtest.Diff(want, arrowtest.TableRows(table)); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
		table.Release()
	}
}
