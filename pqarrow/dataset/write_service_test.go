package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// A service is a Writer of dealt rows to a store in memory, with KeepFinished.
type service struct {
	*dataset.Writer
	store    *memoryStore
	reported []dataset.FinishedFile
}

func startService(ctx context.Context, t *testing.T, opts dataset.WriteOptions) *service {
	t.Helper()
	s := &service{store: &memoryStore{files: fstest.MapFS{}}}
	opts.Store, opts.PartitionBy, opts.KeepFinished = s.store, byK, true
	if opts.OnFinished == nil {
		opts.OnFinished = func(f dataset.FinishedFile) error {
			s.reported = append(s.reported, f)
			return nil
		}
	}
	var err error
	s.Writer, err = dataset.NewWriter(ctx, "", dealtSchema, &opts)
	check(t, err)
	return s
}

func (s *service) deal(from, to, partitions int64) error {
	return s.Write(dealt(memory.DefaultAllocator, from, to, partitions))
}

func (s *service) idsIn(t *testing.T, name string) (ids []int64) {
	t.Helper()
	d, err := dataset.OpenFiles(t.Context(), []string{name}, &dataset.Options{Store: s.store})
	check(t, err)
	defer d.Close()
	for batch, err := range d.Batches(t.Context(), nil) {
		check(t, err)
		ids = append(ids, batch.Column(0).(*array.Int64).Int64Values()...)
	}
	return ids
}

func TestRolledFilesOutlastEveryEnding(t *testing.T) {
	for ending, want := range map[string]struct {
		rows int64
		err  string
	}{"cancel": {20, ""}, "abort": {10, "aborted"}, "store": {10, errStore.Error()}, "reader": {20, ""}} {
		ctx, cancel := context.WithCancel(t.Context())
		s := startService(ctx, t, dataset.WriteOptions{})
		check(t, errors.Join(s.deal(0, 10, 3), s.Roll(), s.Roll()))
		checkDealt(t, store.FS(s.store.files), 10, 3)
		check(t, s.deal(10, 20, 3))
		switch ending {
		case "cancel":
			cancel()
			failsWith(t, s.deal(20, 30, 3), context.Canceled.Error())
		case "abort":
			check(t, s.Abort())
		case "store":
			s.store.hook = func(int) (bool, error) { return true, errStore }
		case "reader":
			failsWith(t, s.WriteAll(array.ReaderFromIter(dealtSchema, func(yield func(arrow.RecordBatch, error) bool) { yield(nil, errStore) })), errStore.Error())
		}
		if err := s.Close(); want.err == "" {
			check(t, err)
		} else {
			failsWith(t, err, want.err)
		}
		cancel()
		checkDealt(t, store.FS(s.store.files), want.rows, 3)
		same(t, len(s.store.files), len(s.Files()))
	}
}

// Whatever ends the files and wherever the store fails, a row is acknowledged only after
// its file is reported, and the files in the store are exactly those reported.
func TestNoRowIsAcknowledgedBeforeItsFileIsReported(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(values ...int64) int64 { return values[random.IntN(len(values))] }
		var s *service
		var durable, acked, written int64
		seen, fileRows, partitions := map[int64]bool{}, pick(0, 7, 40), pick(1, 3, 9)
		allSeen := func(end int64) {
			for id := range end {
				if !seen[id] {
					t.Fatalf("seed %d: %d rows count as durable, but not row %d", seed, end, id)
				}
			}
		}
		s = startService(t.Context(), t, dataset.WriteOptions{
			FileRows: fileRows, FileBytes: pick(0, 900, 9000), Memory: pick(0, 30_000), OpenFiles: int(pick(0, 2)),
			OnFinished: func(f dataset.FinishedFile) error {
				ids := s.idsIn(t, f.Name)
				for _, id := range ids {
					same(t, false, seen[id])
					seen[id] = true
				}
				if allSeen(f.DurableRows); f.DurableRows < durable || f.Rows != int64(len(ids)) || fileRows > 0 && f.Rows > fileRows {
					t.Fatalf("seed %d: after %d durable rows came %+v, with %d rows", seed, durable, f, len(ids))
				}
				durable, s.reported = f.DurableRows, append(s.reported, f)
				return nil
			},
		})
		if seed%2 == 1 {
			failAt, carryOut := random.IntN(40), random.IntN(2) == 0
			s.store.hook = failing(failAt, failAt, carryOut)
		}
		var err error
		for written < 150 && err == nil {
			from, to := written, written+pick(0, 1, 3, 30)
			written = to
			err = s.WriteAndAck(dealt(memory.DefaultAllocator, from, to, partitions), func() error {
				allSeen(to)
				same(t, from, acked)
				acked = to
				return nil
			})
			if random.IntN(10) == 0 && s.Roll() == nil {
				same(t, []int64{written, written}, []int64{durable, acked})
			}
		}
		if err := s.Close(); err == nil {
			same(t, []int64{written, written}, []int64{durable, acked})
			checkDealt(t, store.FS(s.store.files), written, partitions)
		} else if !errors.Is(err, errStore) {
			t.Fatal(err)
		}
		same(t, len(s.reported), len(s.store.files))
	}
}

func TestAFileEndsInTheWriteThatBringsItsLastRow(t *testing.T) {
	s := startService(t.Context(), t, dataset.WriteOptions{FileRows: 5, OpenFiles: 1})
	for id := range int64(20) {
		check(t, s.deal(id, id+1, 2))
		same(t, int((id+2)/10+(id+1)/10), len(s.reported))
	}
	check(t, s.Close())
	checkDealt(t, store.FS(s.store.files), 20, 2)
}

func TestFilesEndByAgeWithoutACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startService(t.Context(), t, dataset.WriteOptions{FileAge: time.Minute, OpenFiles: 1})
		after := func(d time.Duration, files int) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			same(t, files, len(s.Files()))
		}
		check(t, s.deal(0, 3, 3))
		after(59*time.Second, 0)
		check(t, s.deal(3, 6, 3))
		after(time.Second, 3)
		after(time.Hour, 3)

		// Rows that are finished in another way take their age with them.
		check(t, errors.Join(s.deal(6, 7, 3), s.Roll()))
		after(30*time.Second, 4)
		check(t, s.deal(7, 8, 3))
		after(59*time.Second, 4)
		after(time.Second, 5)
		checkDealt(t, store.FS(s.store.files), 8, 3)

		s.store.hook = func(int) (bool, error) { return false, errStore }
		check(t, s.deal(8, 9, 3))
		after(time.Minute, 5)
		failsWith(t, s.deal(9, 10, 3), errStore.Error())
	})
}

func TestAbortInterruptsACloseThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, err := dataset.NewWriter(t.Context(), "", dealtSchema, &dataset.WriteOptions{Store: hanging{&memoryStore{}}, PartitionBy: byK, KeepFinished: true})
		check(t, errors.Join(err, w.Write(dealt(memory.DefaultAllocator, 0, 1, 1))))
		time.AfterFunc(time.Second, func() { _ = w.Abort() })
		failsWith(t, w.Close(), context.Canceled.Error())
	})
}

type hanging struct{ store.Store }

func (hanging) Create(ctx context.Context, _ string) (store.Upload, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestABadBatchIsRefusedWholeAndTheWriterGoesOn(t *testing.T) {
	schema := schemaOf(col("v", text), arrow.Field{Name: "k", Type: text})
	rows := func(cells ...string) arrow.RecordBatch {
		b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		for i, cell := range cells {
			b.Field(i%2).(*array.StringBuilder).AppendValues([]string{cell}, []bool{cell != "null"})
		}
		return b.NewRecordBatch()
	}
	for _, opts := range []dataset.WriteOptions{
		{KeepFinished: true}, {KeepFinished: true, FileBytes: 1}, {File: &pqarrow.WriteOptions{RefuseBadBatches: true}},
	} {
		s := &memoryStore{files: fstest.MapFS{}}
		opts.Store, opts.PartitionBy = s, byK
		w, err := dataset.NewWriter(t.Context(), "", schema, &opts)
		check(t, errors.Join(err, w.Write(rows("1", "a"))))
		for _, c := range []struct {
			batch arrow.RecordBatch
			want  string
		}{
			{rows("x", "b", "\xff", "c"), "1 v"},
			{rows("x", "c", "x", "a", "x", "\xff"), "2 k"},
			{rows("x", "b", "x", "null", "\xff", "a"), "1 k"},
			{rows("\xff", "b", "x", "null"), "0 v"},
			{rows("x", "b", "x", strings.Repeat("/", 85)), "1 k"},
			{batchOf(t, `{"v": 1, "k": "b"}`, col("v", int64s), schema.Field(1)), "-1 v"},
		} {
			err := w.Write(c.batch)
			if bad, ok := errors.AsType[*pqarrow.BatchError](err); !ok || fmt.Sprint(bad.Row, " ", bad.Column) != c.want {
				t.Errorf("got %v, want a refusal at %s", err, c.want)
			}
		}
		check(t, errors.Join(w.Write(rows("2", "c", "3", "a")), w.Close()))
		same(t, []string{"1|a", "3|a", "2|c"}, rowsOf(t, reread(t, store.FS(s.files)), read{}))
	}
}

func TestEachFileComesWithItsMetrics(t *testing.T) {
	s := startService(t.Context(), t, dataset.WriteOptions{KeepSummaries: true})
	check(t, errors.Join(s.deal(0, 7, 2), s.Close()))
	for _, files := range [][]dataset.FinishedFile{s.reported, s.Finished()} {
		var got []string
		for _, f := range files {
			id := f.Summary.Columns[0]
			got = append(got, fmt.Sprint(f.Name[:3], " ", f.Summary.Footer.NumRows, id.Values, id.Min, id.Max))
			same(t, int64(len(s.store.files[f.Name].Data)), f.Size)
		}
		same(t, []string{"k=0 4 4 0 6", "k=1 3 3 1 5"}, got)
	}
}

func TestAFailedReportFailsTheWriterAndAcknowledgesNothing(t *testing.T) {
	s := startService(t.Context(), t, dataset.WriteOptions{OnFinished: func(dataset.FinishedFile) error { return errStore }})
	check(t, s.WriteAndAck(dealt(memory.DefaultAllocator, 0, 4, 2), func() error { t.Error("acknowledged"); return nil }))
	failsWith(t, s.Roll(), "reporting k=0/", errStore.Error())
	failsWith(t, s.Close(), errStore.Error())
	same(t, 2, len(s.Files()))
	checkDealt(t, store.FS(s.store.files), 4, 2)
}

func TestNothingIsCalledDurableWithoutKeepFinished(t *testing.T) {
	_, err := dataset.NewWriter(t.Context(), t.TempDir(), dealtSchema, &dataset.WriteOptions{OnFinished: func(dataset.FinishedFile) error { return nil }})
	failsWith(t, err, "KeepFinished")
	w, err := dataset.NewWriter(t.Context(), t.TempDir(), dealtSchema, nil)
	check(t, err)
	failsWith(t, w.WriteAndAck(dealt(memory.DefaultAllocator, 0, 1, 1), func() error { return nil }), "KeepFinished")
	check(t, w.Abort())
}

func TestAServiceDoesNotGrowWithItsFilesAndPartitions(t *testing.T) {
	dataset.RememberFiles(t, 10)
	s := startService(t.Context(), t, dataset.WriteOptions{FileRows: 1, OnFinished: func(dataset.FinishedFile) error { return nil }})
	heapAfter := func(from, to int64) int64 {
		for id := from; id < to; id++ {
			check(t, s.WriteAndAck(dealt(memory.DefaultAllocator, id, id+1, 1<<40), func() error { return nil }))
			s.store.calls = nil
			clear(s.store.files)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if before, after := heapAfter(0, 100), heapAfter(100, 2100); after-before > 2000*40 {
		t.Errorf("the heap grew by %d bytes over 2,000 files", after-before)
	}
	check(t, s.Close())
	same(t, true, slices.Contains(foldersOf(s.Files()), "k=2099"))
}
