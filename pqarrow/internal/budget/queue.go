package budget

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"slices"
	"sync"
)

// A Job is a step of a read or a write.
type Job struct {
	// The job with the lowest Major goes first, then that with the lowest Minor.
	Major, Minor int64
	// Among equals the heaviest goes first, so that the workers end together.
	Weight float64
	// Bytes is about how much memory the job will take.
	Bytes int64

	Work func() // runs as a worker, without the queue's lock
	Done func() // runs afterwards, under the lock
}

// A Queue runs an account's jobs in order of urgency. Its owner works on them too,
// while it waits. Other goroutines last only while there is work, so a queue that
// nobody waits for soon has none.
//
// The lock also guards the owner's state. All methods but Stop need it.
type Queue struct {
	sync.Mutex
	account  *Account
	admits   func(*Job) bool
	progress sync.Cond
	helpers  sync.WaitGroup

	jobs     jobHeap
	spare    int // goroutines that may yet be started
	running  int
	inHand   int64
	stopped  bool
	panicked any
}

// NewQueue returns a queue that uses so many goroutines, its owner's among them. It
// holds all jobs back while admits, if not nil, refuses the most urgent.
func (a *Account) NewQueue(threads int, admits func(*Job) bool) *Queue {
	q := &Queue{account: a, admits: admits, spare: threads - 1}
	q.progress.L = q
	return q
}

// Add queues a job. Outside a job's Done, [Queue.Wake] or [Queue.Await] sets it going.
func (q *Queue) Add(j *Job) { heap.Push(&q.jobs, j) }

// Start runs a job that mostly waits, on a goroutine of its own.
func (q *Queue) Start(j *Job) {
	q.count(j, +1)
	q.helpers.Go(func() {
		q.Lock()
		defer q.Unlock()
		q.run(j)
		q.Wake()
	})
}

// Clear drops the jobs that have not begun.
func (q *Queue) Clear() { q.jobs = nil }

// Running returns how many jobs have begun and not ended, and the sum of their Bytes.
func (q *Queue) Running() (jobs int, bytes int64) { return q.running, q.inHand }

func (q *Queue) hasWork() bool {
	return !q.stopped && len(q.jobs) > 0 && (q.admits == nil || q.admits(q.jobs[0]))
}

// Wake wakes the owner, and starts a goroutine if that would find work.
func (q *Queue) Wake() {
	q.progress.Signal()
	if q.spare == 0 || !q.hasWork() {
		return
	}
	q.spare--
	q.helpers.Go(func() {
		q.Lock()
		defer q.Unlock()
		for q.hasWork() {
			q.runNext()
			q.progress.Signal()
		}
		q.spare++
	})
}

// Await runs jobs, or waits for those of others, until ready. If a job has panicked
// on any goroutine, Await panics with the same value, and still holds the lock.
func (q *Queue) Await(ready func() bool) {
	for q.panicked == nil && !ready() {
		if q.hasWork() {
			q.runNext()
		} else {
			q.progress.Wait()
		}
	}
	if q.panicked != nil {
		panic(q.panicked)
	}
}

func (q *Queue) runNext() {
	j := heap.Pop(&q.jobs).(*Job)
	q.count(j, +1)
	q.Wake()
	q.run(j)
}

func (q *Queue) run(j *Job) {
	q.Guard(func() {
		q.Unlocked(func() { q.account.Work(j.Work) })
		q.count(j, -1)
		j.Done()
	})
}

func (q *Queue) count(j *Job, sign int) {
	q.running += sign
	q.inHand += int64(sign) * j.Bytes
}

// Unlocked runs a function without the lock, and has it again however that ends.
func (q *Queue) Unlocked(run func()) {
	q.Unlock()
	defer q.Lock()
	run()
}

var errExited = errors.New("a goroutine exited in the middle of a job")

// Guard runs a function that may call the user's allocator, reader or sink. If that
// panics, the queue stops, and the panic is kept for the owner's goroutine.
func (q *Queue) Guard(run func()) {
	returned := false
	defer func() {
		if cause := recover(); !returned && q.panicked == nil {
			q.panicked, q.stopped = cause, true
			if cause == nil {
				q.panicked = errExited
			}
			q.progress.Signal()
		}
	}()
	run()
	returned = true
}

// Stop waits for the jobs that have begun, and drops the others.
func (q *Queue) Stop() {
	q.Lock()
	q.stopped = true
	q.Unlock()
	q.helpers.Wait()
}

// Each calls do for each number below n, as jobs that mostly wait, so many at a time.
// Its error is that of the lowest number that fails, whatever the timing.
func (a *Account) Each(n, atOnce int, do func(i int) error) error {
	q, failures, next, left := a.NewQueue(1, nil), make([]error, n), 0, min(n, atOnce)
	for range left {
		q.helpers.Go(func() {
			q.Lock()
			defer q.Unlock()
			for next < n && !q.stopped && a.ctx.Err() == nil {
				i := next
				next++
				q.Guard(func() { q.Unlocked(func() { a.Work(func() { failures[i] = do(i) }) }) })
				if failures[i] != nil {
					next = n
				}
			}
			left--
			q.progress.Signal()
		})
	}
	defer q.Stop()
	q.Lock()
	defer q.Unlock()
	q.Await(func() bool { return left == 0 })
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return a.ctx.Err()
}

// Each is [Account.Each] for work that only waits, or that has accounts of its own.
func Each(ctx context.Context, n, atOnce int, do func(i int) error) error {
	return New(atOnce, 0).Open(ctx, 0).Each(n, atOnce, do)
}

type jobHeap []*Job

func (h jobHeap) Len() int      { return len(h) }
func (h jobHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *jobHeap) Push(j any)   { *h = append(*h, j.(*Job)) }

func (h jobHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor), cmp.Compare(b.Weight, a.Weight)) < 0
}

func (h *jobHeap) Pop() any {
	last := len(*h) - 1
	j := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return j
}
