package bridge

import (
	"cmp"
	"context"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// runJobs calls do for each number below n, on the account's workers and the caller's
// goroutine. Its error is that of the lowest number that fails, whatever the timing.
func runJobs(ctx context.Context, account *budget.Account, n int, do func(job int, s *scratch) error) error {
	queue, failures := account.NewQueue(min(account.Threads(), n), nil), make([]error, n)
	defer queue.Stop()
	queue.Lock()
	defer queue.Unlock()
	idle, left, failed := make(chan *scratch, account.Threads()), n, false
	for range cap(idle) {
		idle <- new(scratch)
	}
	for job := range n {
		queue.Add(&budget.Job{Major: int64(job), Work: func() {
			s := <-idle
			defer func() { idle <- s }()
			failures[job] = ctx.Err()
			if failures[job] == nil {
				failures[job] = do(job, s)
			}
		}, Done: func() {
			left--
			if failures[job] != nil {
				failed = true
				queue.Clear() // the jobs before this one have all begun
			}
		}})
	}
	queue.Await(func() bool {
		running, _ := queue.Running()
		return left == 0 || failed && running == 0
	})
	return cmp.Or(failures...)
}
