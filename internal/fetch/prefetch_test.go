package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
)

const (
	kib       = 1 << 10
	mib       = 1 << 20
	roundTrip = 30 * time.Millisecond
)

var content = func() []byte {
	data := make([]byte, 8*mib)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

// A slowSource takes a round trip of the bubble's clock for each request.
type slowSource struct {
	mu       sync.Mutex
	requests []Range
	failure  error
}

func (s *slowSource) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	s.mu.Lock()
	s.requests = append(s.requests, Range{off, int64(len(p))})
	s.mu.Unlock()
	select {
	case <-time.After(roundTrip):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if s.failure != nil {
		return 0, s.failure
	}
	return bytes.NewReader(content).ReadAt(p, off)
}

func (s *slowSource) asked() (requests []Range, total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		total += r.Length
	}
	return slices.SortedFunc(slices.Values(s.requests), func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) }), total
}

// A countingAccount is used under the Prefetcher's lock.
type countingAccount struct{ held, room int64 }

func (a *countingAccount) Charge(bytes int64) { a.held += bytes }

func (a *countingAccount) TryReserve(bytes int64) bool {
	ok := a.held+bytes <= a.room
	if ok {
		a.held += bytes
	}
	return ok
}

func withPrefetcher(t *testing.T, opts Options, test func(t *testing.T, p *Reader, src *slowSource)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		src := &slowSource{}
		account := &countingAccount{room: cmp.Or(opts.Budget, 1<<40)}
		opts.Account = account
		p := NewPrefetcher(t.Context(), opts)
		test(t, p.Reader(src), src)
		if p.Close(); p.held != 0 || account.held != 0 {
			t.Errorf("%d bytes are held after Close", p.held)
		}
	})
}

func checkRead(t *testing.T, src io.ReaderAt, r Range) {
	t.Helper()
	got := make([]byte, r.Length)
	if n, err := src.ReadAt(got, r.Offset); err != nil || !bytes.Equal(got[:n], content[r.Offset:r.end()]) {
		t.Errorf("reading %v gave %d bytes that are not the source's, and %v", r, n, err)
	}
}

func TestNearbyRangesMergeAndLargeOnesAreCut(t *testing.T) {
	for name, c := range map[string]struct{ wanted, requests []Range }{
		"adjacent":    {[]Range{{100, 50}, {0, 100}}, []Range{{0, 150}}},
		"small gap":   {[]Range{{0, 10}, {10 + 32*kib, 10}}, []Range{{0, 20 + 32*kib}}},
		"large gap":   {[]Range{{0, 10}, {11 + 32*kib, 10}}, []Range{{0, 10}, {11 + 32*kib, 10}}},
		"overlapping": {[]Range{{0, 100}, {50, 100}, {60, 10}, {500 * kib, 0}}, []Range{{0, 150}}},
		"full block":  {[]Range{{0, mib}, {mib, mib}, {2 * mib, 1}}, []Range{{0, 2 * mib}, {2 * mib, 1}}},
		"large":       {[]Range{{0, 4500 * kib}}, []Range{{0, 1500 * kib}, {1500 * kib, 1500 * kib}, {3000 * kib, 1500 * kib}}},
	} {
		t.Run(name, func(t *testing.T) {
			withPrefetcher(t, Options{}, func(t *testing.T, p *Reader, src *slowSource) {
				began := time.Now()
				p.Want(c.wanted)
				for _, r := range c.wanted {
					checkRead(t, p, r)
				}
				got, _ := src.asked()
				if diff := gocmp.Diff(c.requests, got); diff != "" {
					t.Errorf("requests (-want +got):\n%s", diff)
				}
				if took := time.Since(began); took != roundTrip {
					t.Errorf("took %v, want the one round trip of concurrent requests", took)
				}
			})
		})
	}
}

func TestFetchingAheadStaysInTheBudgetAndFetchesEachByteOnce(t *testing.T) {
	withPrefetcher(t, Options{Budget: mib}, func(t *testing.T, p *Reader, src *slowSource) {
		columns := []Range{{0, 2 * mib}, {2 * mib, 2 * mib}, {4 * mib, 2 * mib}}
		p.Want(columns)
		const page = 16 * kib
		for at := int64(0); at < 2*mib; at += page {
			time.Sleep(time.Second)
			if _, total := src.asked(); total-3*at > mib || total == 3*at {
				t.Fatalf("%d bytes were requested when %d had been read", total, 3*at)
			}
			for _, c := range columns {
				checkRead(t, p, Range{c.Offset + at, page})
			}
		}
		if requests, total := src.asked(); total != 6*mib || len(requests) > 6*mib/leastBlock {
			t.Errorf("%d requests for %d bytes, want large ones for %d", len(requests), total, 6*mib)
		}
	})
}

func TestWithoutRoomInTheAccountOnlyWhatIsAwaitedIsFetched(t *testing.T) {
	withPrefetcher(t, Options{}, func(t *testing.T, p *Reader, src *slowSource) {
		p.owner.opts.Account.(*countingAccount).room = 0
		p.Want([]Range{{0, 8 * mib}})
		time.Sleep(time.Second)
		if requests, _ := src.asked(); len(requests) > 0 {
			t.Errorf("%v were fetched ahead", requests)
		}
		for at := int64(0); at < 8*mib; at += 64 * kib {
			checkRead(t, p, Range{at, 64 * kib})
		}
		if requests, _ := src.asked(); len(requests) != 4 {
			t.Errorf("%d requests, want 4 whole blocks", len(requests))
		}
	})
}

func TestSourcesKeepTheirOwnBytes(t *testing.T) {
	withPrefetcher(t, Options{}, func(t *testing.T, p *Reader, _ *slowSource) {
		other := p.owner.Reader(&slowSource{failure: errors.New("no route")})
		other.Want([]Range{{0, 100}})
		p.Want([]Range{{0, 100}})
		checkRead(t, p, Range{0, 100})
		if _, err := other.ReadAt(make([]byte, 100), 0); err == nil {
			t.Error("one source was read from the other's block")
		}
	})
}

func TestRequestsAheadAreBounded(t *testing.T) {
	withPrefetcher(t, Options{Block: 64 * kib, Requests: 4}, func(t *testing.T, p *Reader, src *slowSource) {
		p.Want([]Range{{0, mib}})
		time.Sleep(roundTrip * 3 / 2)
		if requests, _ := src.asked(); len(requests) != 8 {
			t.Errorf("%d requests began in two round trips, want 8", len(requests))
		}
	})
}

func TestReleasingALeaseMakesRoomForTheNext(t *testing.T) {
	withPrefetcher(t, Options{Budget: mib}, func(t *testing.T, p *Reader, _ *slowSource) {
		first := p.Want([]Range{{0, 4 * mib}})
		p.Want([]Range{{4 * mib, 512 * kib}})
		first.Release()
		first.Release()
		time.Sleep(roundTrip + 1)
		began := time.Now()
		if checkRead(t, p, Range{4 * mib, 512 * kib}); time.Since(began) != 0 {
			t.Error("the second lease was not fetched ahead")
		}
	})
}

func TestAFailedRequestFailsItsReader(t *testing.T) {
	withPrefetcher(t, Options{}, func(t *testing.T, p *Reader, src *slowSource) {
		src.failure = errors.New("no route")
		p.Want([]Range{{0, 100}})
		for _, off := range []int64{10, 5000} {
			if n, err := p.ReadAt(make([]byte, 10), off); n != 0 || !errors.Is(err, src.failure) {
				t.Errorf("at %d: got %d bytes and %v", off, n, err)
			}
		}
	})
}

func TestCloseCancelsRequests(t *testing.T) {
	withPrefetcher(t, Options{}, func(t *testing.T, p *Reader, _ *slowSource) {
		began := time.Now()
		p.Want([]Range{{0, 8 * mib}})
		p.owner.Close()
		if _, err := p.ReadAt(make([]byte, 1), 0); !errors.Is(err, context.Canceled) || time.Since(began) != 0 {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestAnyOrderOfReadsGivesTheSourcesBytes(t *testing.T) {
	for seed := range uint64(20) {
		withPrefetcher(t, Options{Budget: 1 << (seed + 4), Block: 128 * kib}, func(t *testing.T, p *Reader, _ *slowSource) {
			var readers sync.WaitGroup
			for reader := range uint64(4) {
				random := rand.New(rand.NewPCG(seed, reader))
				some := func() Range { return Range{random.Int64N(mib), random.Int64N(min(p.owner.opts.Budget*8, 300*kib))} }
				readers.Go(func() {
					for range 5 {
						wanted := []Range{some(), some(), some()}
						lease := p.Want(wanted)
						for _, r := range []Range{wanted[2], some(), wanted[0], wanted[2]} {
							checkRead(t, p, r)
						}
						lease.Release()
					}
				})
			}
			readers.Wait()
		})
	}
}
