package pqflight_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/store"
)

// The large file takes 32 MiB as Arrow, so 64 clients ask for 2 GiB.
const (
	largeRows, largeValue = 8 << 10, 4 << 10
	largeTicket           = `{"path": "large.parquet"}`
)

// A watchedStore counts the files that are open and the bytes that were read.
type watchedStore struct {
	store.Store
	open, read atomic.Int64
}

type watchedObject struct {
	store.Object
	store *watchedStore
}

func (s *watchedStore) Open(ctx context.Context, name string) (store.Object, error) {
	o, err := s.Store.Open(ctx, name)
	if err == nil {
		s.open.Add(1)
	}
	return watchedObject{o, s}, err
}

func (o watchedObject) ReadAt(p []byte, off int64) (int, error) {
	o.store.read.Add(int64(len(p)))
	return o.Object.ReadAt(p, off)
}

func (o watchedObject) Close() error {
	o.store.open.Add(-1)
	return o.Object.Close()
}

// largeStore also returns the column of its file.
func largeStore(t *testing.T) (*watchedStore, *array.String) {
	dir, values := t.TempDir(), texts(largeRows, largeRows, largeValue)
	writeFile(t, dir, "large.parquet", batchOf(values), &pqarrow.WriteOptions{Codec: codecs.Uncompressed, Dictionary: pqarrow.Off})
	return &watchedStore{Store: rootStore(t, dir)}, values.(*array.String)
}

// watch checks the large file's batches as they come, and calls between after each.
func (c client) watch(ctx context.Context, want *array.String, between func()) error {
	stream, err := c.DoGet(ctx, &flight.Ticket{Ticket: []byte(largeTicket)})
	if err != nil {
		return err
	}
	reader, err := flight.NewRecordReader(stream)
	if err != nil {
		return err
	}
	defer reader.Release()
	row := 0
	for ; reader.Next(); between() {
		got := reader.RecordBatch().Column(0).(*array.String)
		for i := range got.Len() {
			if row++; row > want.Len() || got.Value(i) != want.Value(row-1) {
				return fmt.Errorf("row %d is wrong", row-1)
			}
		}
	}
	if reader.Err() == nil && row != want.Len() {
		return fmt.Errorf("got %d rows, want %d", row, want.Len())
	}
	return reader.Err()
}

// smallWindow stops gRPC's client from taking up to 16 MiB that nobody has asked for.
var smallWindow = grpc.WithStaticStreamWindowSize(256 << 10)

func TestAStalledClientHoldsBackTheReadAndItsPlace(t *testing.T) {
	files, want := largeStore(t)
	c := dial(t, listen(t, newService(t, files, pqflight.Options{Streams: 1})), smallWindow)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := c.watch(ctx, want, sync.OnceFunc(func() {
		for before := int64(0); before != files.read.Load(); time.Sleep(100 * time.Millisecond) {
			before = files.read.Load()
		}
		_, err := c.GetSchema(t.Context(), path("large.parquet"))
		wantCode(t, err, codes.ResourceExhausted, "limit of 1 calls")
		cancel()
	}))
	wantCode(t, err, codes.Canceled, "")
	eventually(t, "the file was closed", func() bool { return files.open.Load() == 0 })
	if read := files.read.Load(); read > largeRows*largeValue/2 {
		t.Errorf("%d bytes were read for a client that took one batch", read)
	}
	eventually(t, "the place was free again", func() bool {
		_, err := c.GetSchema(t.Context(), path("large.parquet"))
		return err == nil
	})
}

// peakMemory samples what the process has from the system, until the returned
// function is called.
func peakMemory() func() uint64 {
	debug.FreeOSMemory()
	done, result := make(chan struct{}), make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for peak := uint64(0); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-done:
				result <- peak
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() uint64 {
		close(done)
		return <-result
	}
}

func TestSixtyFourClientsFitAGibibyteAndLeaveNothing(t *testing.T) {
	const clients = 64
	defer debug.SetGCPercent(debug.SetGCPercent(25)) // the clients make garbage in this process too
	files, want := largeStore(t)
	mem := memory.NewCheckedAllocator(pqarrow.NewRecyclingAllocator())
	address := listen(t, newService(t, files, pqflight.Options{Allocator: mem}))
	goroutines, peak := runtime.NumGoroutine(), peakMemory()

	var begun, ended sync.WaitGroup
	begun.Add(clients)
	for i := range clients {
		c := dial(t, address, smallWindow)
		ended.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			arrive, leaves := sync.OnceFunc(begun.Done), i%8 < 6
			defer arrive()
			err := c.watch(ctx, want, func() {
				arrive()
				begun.Wait() // so that all 64 streams are open at once
				switch i % 8 {
				case 0, 1, 2:
					cancel()
				case 3, 4, 5:
					_ = c.Close() // again for each batch that had already come
				case 6:
					time.Sleep(10 * time.Millisecond)
				}
			})
			if _ = c.Close(); leaves {
				wantCode(t, err, codes.Canceled, "")
			} else if err != nil {
				t.Errorf("client %d: %v", i, err)
			}
		})
	}
	ended.Wait()

	// The clients' own memory counts too.
	if bytes := peak(); bytes > 1<<30 {
		t.Errorf("the process took %d MiB", bytes>>20)
	} else {
		t.Logf("the process took %d MiB", bytes>>20)
	}
	eventually(t, "the goroutines ended", func() bool { return runtime.NumGoroutine() <= goroutines })
	if mem.AssertSize(t, 0); files.open.Load() != 0 {
		t.Errorf("%d files are still open", files.open.Load())
	}
}
