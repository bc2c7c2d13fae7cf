package budget_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// runAll runs n jobs on an account's queue.
func runAll(a *budget.Account, n int, work func(i int)) {
	q, done := a.NewQueue(a.Threads(), nil), 0
	defer q.Stop()
	q.Lock()
	defer q.Unlock()
	for i := range n {
		q.Add(&budget.Job{Major: int64(i), Work: func() { work(i) }, Done: func() { done++ }})
	}
	q.Await(func() bool { return done == n })
}

func seconds(run func()) int {
	began := time.Now()
	run()
	return int(time.Since(began) / time.Second)
}

func sleep(int) { time.Sleep(time.Second) }

func TestJobsRunInOrderOfUrgency(t *testing.T) {
	q := budget.New(1, 0).Open(t.Context(), 0).NewQueue(1, nil)
	defer q.Stop()
	q.Lock()
	defer q.Unlock()
	var order string
	for name, j := range map[string]*budget.Job{"a": {Minor: -1}, "b": {Weight: 2}, "c": {Weight: 1}, "d": {Minor: 5, Weight: 9}, "e": {Major: 1, Minor: -1}} {
		j.Work, j.Done = func() {}, func() { order += name }
		q.Add(j)
	}
	q.Await(func() bool { return len(order) == 5 })
	same(t, "the order", "abcde", order)
}

func TestAJobThatIsNotAdmittedWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		admitted, ran := false, false
		q := budget.New(2, 0).Open(t.Context(), 0).NewQueue(2, func(*budget.Job) bool { return admitted })
		defer q.Stop()
		q.Lock()
		defer q.Unlock()
		q.Add(&budget.Job{Work: func() {}, Done: func() { ran = true }})
		q.Start(&budget.Job{Work: func() { sleep(0) }, Done: func() { admitted = true }})
		same(t, "seconds", 1, seconds(func() { q.Await(func() bool { return ran }) }))
	})
}

func TestWorkersAreBoundedByTheAccountAndByTheBudget(t *testing.T) {
	for _, c := range []struct{ workers, accounts, threads, seconds int }{
		{4, 1, 1, 12}, {4, 1, 3, 4}, {4, 1, 0, 3}, {4, 1, 9, 3}, {2, 3, 2, 18}, {6, 3, 2, 6},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := budget.New(c.workers, 0)
			same(t, fmt.Sprintf("seconds for %+v", c), c.seconds, seconds(func() {
				var all sync.WaitGroup
				for range c.accounts {
					all.Go(func() { runAll(b.Open(t.Context(), c.threads), 12, sleep) })
				}
				all.Wait()
			}))
		})
	}
}

func TestAWorkerThatWaitsIsLentToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := budget.New(1, 0).Open(t.Context(), 0)
		same(t, "seconds", 2, seconds(func() {
			same(t, "the error", nil, a.Each(8, 4, func(i int) error {
				a.Wait(func() { sleep(i) })
				return nil
			}))
		}))
	})
}

func TestACancelledAccountDoesNotWaitForAWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, hung := budget.New(1, 0), make(chan struct{})
		defer close(hung)
		go b.Open(t.Context(), 0).Work(func() { <-hung })
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		same(t, "seconds", 1, seconds(func() { b.Open(ctx, 0).Work(func() {}) }))
	})
}

func TestEachReturnsTheFirstFailureAndStartsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		err := budget.Each(t.Context(), 100, 4, func(i int) error {
			started.Add(1)
			time.Sleep(time.Duration(10-i) * time.Second)
			return fmt.Errorf("%d", i)
		})
		same(t, "the error", "0", err.Error())
		same(t, "calls", 4, started.Load())
	})
}

func TestAPanicOnAnyGoroutineReachesTheOwner(t *testing.T) {
	failure := errors.New("broken")
	for bad := range 4 {
		for _, end := range []func(){func() { panic(failure) }, runtime.Goexit}[:min(bad+1, 2)] { // job 0 is the owner's own
			synctest.Test(t, func(t *testing.T) {
				b := budget.New(4, 0)
				func() {
					defer func() {
						if recover() == nil {
							t.Errorf("job %d ended unnoticed", bad)
						}
					}()
					runAll(b.Open(t.Context(), 0), 8, func(i int) {
						if sleep(i); i == bad {
							end()
						}
					})
				}()
				same(t, "seconds with all workers free again", 1, seconds(func() { runAll(b.Open(t.Context(), 0), 4, sleep) }))
			})
		}
	}
}
