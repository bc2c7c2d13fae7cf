package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// A gauge notes how many goroutines are in one place at once.
type gauge struct {
	mu        sync.Mutex
	now, most int
}

func (g *gauge) stay() {
	g.change(+1)
	time.Sleep(200 * time.Microsecond)
	g.change(-1)
}

func (g *gauge) change(by int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += by
	g.most = max(g.most, g.now)
}

// A hookedAllocator calls a function before each allocation.
type hookedAllocator struct {
	memory.Allocator
	before func()
}

func (a hookedAllocator) Allocate(size int) []byte {
	a.before()
	return a.Allocator.Allocate(size)
}

func newBudget(t *testing.T, threads int, bytes int64) *pqarrow.Budget {
	t.Helper()
	b, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: threads, Memory: bytes})
	check(t, err)
	t.Cleanup(func() { same(t, 0, b.InUse()) })
	return b
}

func drain(ctx context.Context, d *dataset.Dataset, opts read) error {
	for _, err := range d.Batches(ctx, &opts) {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestThreadsAreUsedAndBoundedAcrossFiles(t *testing.T) {
	files, _ := manyFiles(t)
	d := openAll(t, files)
	for threads := 1; threads <= 3; threads++ {
		synctest.Test(t, func(t *testing.T) {
			var decoders gauge
			check(t, drain(t.Context(), d, read{Threads: threads, Allocator: hookedAllocator{memory.DefaultAllocator, decoders.stay}}))
			same(t, threads, decoders.most)
		})
	}
}

func TestReadsShareABudgetsThreads(t *testing.T) {
	files, _ := manyFiles(t)
	d := openAll(t, files)
	synctest.Test(t, func(t *testing.T) {
		var decoders gauge
		var readers sync.WaitGroup
		opts := read{Budget: newBudget(t, 3, 0), Allocator: hookedAllocator{memory.DefaultAllocator, decoders.stay}}
		for range 8 {
			readers.Go(func() { check(t, drain(t.Context(), d, opts)) })
		}
		readers.Wait()
		same(t, 3, decoders.most)
	})
}

// hookedData calls a function whenever its buffers are asked for.
type hookedData struct {
	arrow.ArrayData
	before func()
}

func (d hookedData) Buffers() []*memory.Buffer {
	d.before()
	return d.ArrayData.Buffers()
}

type hookedArray struct {
	arrow.Array
	before func()
}

func (a hookedArray) Data() arrow.ArrayData { return hookedData{a.Array.Data(), a.before} }

func TestWritersUseTheirThreadsAndShareABudgets(t *testing.T) {
	const rows = 1 << 15
	zeros := array.NewInt64Data(array.NewData(int64s, rows, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 8*rows))}, nil, 0, 0))
	for _, c := range []struct{ writers, threads, budget, want int }{{1, 1, 0, 1}, {1, 3, 0, 3}, {4, 0, 2, 2}} {
		synctest.Test(t, func(t *testing.T) {
			var encoders gauge
			opts := &pqarrow.WriteOptions{Threads: c.threads}
			if c.budget > 0 {
				opts.Budget = newBudget(t, c.budget, 0)
			}
			batch := array.NewRecordBatch(schemaOf(slices.Repeat([]arrow.Field{col("x", int64s)}, 8)...), slices.Repeat([]arrow.Array{hookedArray{zeros, encoders.stay}}, 8), rows)
			var writers sync.WaitGroup
			for range c.writers {
				writers.Go(func() { encode(t, batch, opts) })
			}
			writers.Wait()
			same(t, c.want, encoders.most)
		})
	}
}

// A remoteStore's files are read by requests that take a millisecond.
type remoteStore struct {
	store.Store
	before func()
}

type remoteObject struct {
	store.Object
	before func()
}

func (s remoteStore) Open(ctx context.Context, name string) (store.Object, error) {
	o, err := s.Store.Open(ctx, name)
	return remoteObject{o, s.before}, err
}

func (o remoteObject) ReadAtContext(_ context.Context, p []byte, off int64) (int, error) {
	o.before()
	return o.ReadAt(p, off)
}

// ledgers are three files with several row groups, pages, a dictionary and a list. The
// rows are as printRows has them.
func ledgers(t *testing.T) (files fstest.MapFS, rows []string) {
	files = fstest.MapFS{}
	for k := range 3 {
		var objects []string
		for id := 200 * k; id < 200*(k+1); id++ {
			objects = append(objects, fmt.Sprintf(`{"id": %d, "name": "n%d", "tags": [%d, 7]}`, id, id%5, id))
			rows = append(rows, fmt.Sprintf("%d|n%d|[%d,7]|%d", id, id%5, id, k))
		}
		batch := batchOf(t, strings.Join(objects, ","), col("id", int64s), col("name", text), col("tags", arrow.ListOf(int64s)))
		files[fmt.Sprintf("k=%d/f", k)] = encode(t, batch, &pqarrow.WriteOptions{RowGroupRows: 90, PageRows: 16, SkipPageIndex: k == 1})
	}
	return files, rows
}

func storesOf(files fstest.MapFS, before func()) map[string]store.Store {
	return map[string]store.Store{"local": store.FS(files), "remote": remoteStore{store.FS(files), before}}
}

func openIn(t *testing.T, s store.Store) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Open(t.Context(), "", &dataset.Options{Store: s})
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

// With room for no read at all, each reader's turn makes the others shed their pages.
func TestReadersThatTakeTurnsInOneGoroutineGetTheirRows(t *testing.T) {
	files, all := ledgers(t)
	var passing, numbered []string
	for id, row := range all {
		if numbered = append(numbered, fmt.Sprint(row, "|", id)); id%5 == 2 {
			passing = append(passing, row)
		}
	}
	reads := []struct {
		opts read
		want []string
	}{
		{read{BatchRows: 7}, all},
		{read{BatchRows: 11, Offset: 150, Limit: 333, RowIndex: "row"}, numbered[150:483]},
		{read{BatchRows: 3, Filter: where("name = 'n2'")}, passing},
	}
	for name, s := range storesOf(files, func() { time.Sleep(time.Millisecond) }) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				defer time.Sleep(time.Second) // for the budget's timer
				mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
				defer mem.AssertSize(t, 0)
				d, shared := openIn(t, s), newBudget(t, 2, 1)
				var counters, alone pqarrow.Counters
				var readers []array.RecordReader
				for _, r := range reads {
					r.opts.Counters = &alone
					check(t, drain(t.Context(), d, r.opts))
					r.opts.Budget, r.opts.Allocator, r.opts.Counters = shared, mem, &counters
					reader, err := d.NewReader(t.Context(), &r.opts)
					check(t, err)
					defer reader.Release()
					readers = append(readers, reader)
				}
				got := make([][]string, len(readers))
				for more := true; more; {
					more = false
					for i, reader := range readers {
						if reader.Next() {
							got[i], more = append(got[i], printRows(reader.RecordBatch())...), true
						}
					}
				}
				for i, r := range reads {
					check(t, readers[i].Err())
					same(t, r.want, got[i])
				}
				if counters.PagesRead() <= alone.PagesRead() {
					t.Errorf("%d pages were read, and %d without a budget, so none was shed", counters.PagesRead(), alone.PagesRead())
				}
			})
		})
	}
}

// expanding is a small file whose one page takes 4 MiB.
func expanding(t *testing.T) *fstest.MapFile {
	const rows = 512 << 10
	zeros := array.NewInt64Data(array.NewData(int64s, rows, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 8*rows))}, nil, 0, 0))
	batch := array.NewRecordBatch(schemaOf(col("x", int64s)), []arrow.Array{zeros}, rows)
	return encode(t, batch, &pqarrow.WriteOptions{Codec: codecs.Zstd, Dictionary: pqarrow.Off, PageRows: rows, PageBytes: 16 * rows})
}

func TestPagesCountTowardsTheReadAheadAndTheBudget(t *testing.T) {
	const page = 4 << 20
	files, one := fstest.MapFS{}, expanding(t)
	for i := range 6 {
		files[fmt.Sprint(i)] = one
	}
	for _, c := range []struct {
		readers           int
		readAhead         int
		memory, mostInUse int64
	}{{1, 1 << 20, 0, 2 * page}, {12, 0, 8 * page, 4*page + page/2}} {
		for _, s := range storesOf(files, func() {}) {
			d, shared := openIn(t, s), newBudget(t, 4, c.memory)
			var most atomic.Int64
			var readers sync.WaitGroup
			for range c.readers {
				readers.Go(func() {
					for _, err := range d.Batches(t.Context(), &read{Budget: shared, ReadAhead: c.readAhead, BatchRows: 16 << 10}) {
						check(t, err)
						if now := shared.InUse(); now > most.Load() {
							most.Store(now)
						}
					}
				})
			}
			if readers.Wait(); most.Load() < page || most.Load() > c.mostInUse {
				t.Errorf("%+v: %d bytes were in use", c, most.Load())
			}
		}
	}
}

func TestAStalledConsumerStarvesNobody(t *testing.T) {
	files := fstest.MapFS{"f": expanding(t)}
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Second) // for the budget's timer
		d, opts := openAll(t, files), read{Budget: newBudget(t, 1, 12<<20), BatchRows: 1000}
		for range 5 {
			stalled, err := d.NewReader(t.Context(), &opts)
			check(t, err)
			defer stalled.Release()
			same(t, true, stalled.Next())
		}
		check(t, drain(t.Context(), d, opts))
		if held := opts.Budget.InUse(); held > 6<<20 {
			t.Errorf("the stalled readers hold %d bytes", held)
		}
	})
}

func TestAPanicOfTheAllocatorOrTheFileReachesTheCaller(t *testing.T) {
	files, _ := ledgers(t)
	var left atomic.Int64
	countDown := func() {
		if left.Add(-1) == 0 {
			panic("broken")
		}
	}
	for name, s := range storesOf(files, countDown) {
		for n, recovered := int64(1), any("broken"); recovered != nil; n += 3 {
			left.Store(0)
			d, shared := openIn(t, s), newBudget(t, 4, 0)
			left.Store(n)
			func() {
				defer func() { recovered = recover() }()
				check(t, drain(t.Context(), d, read{Budget: shared, Filter: where("name != 'n1'"), Allocator: hookedAllocator{memory.DefaultAllocator, countDown}}))
			}()
			if recovered != nil && recovered != "broken" || recovered == nil && n == 1 {
				t.Fatalf("%s, call %d: recovered %v", name, n, recovered)
			}
		}
	}
}

type brokenSink struct{}

func (brokenSink) Write([]byte) (int, error) { panic("broken") }

func TestAPanicOfTheSinkReachesTheCallerAndSticks(t *testing.T) {
	batch := batchOf(t, `{"x": "`+strings.Repeat("a", 1<<20)+`"}`, col("x", text))
	w, err := pqarrow.NewWriter(t.Context(), brokenSink{}, batch.Schema(), &pqarrow.WriteOptions{Codec: codecs.Uncompressed, RowGroupRows: 1, Budget: newBudget(t, 4, 0)})
	check(t, err)
	func() {
		defer func() { same(t, any("broken"), recover()) }()
		check(t, errors.Join(w.Write(batch), w.Flush()))
	}()
	failsWith(t, w.Close(), "panic")
}
