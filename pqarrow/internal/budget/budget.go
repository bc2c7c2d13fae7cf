// Package budget shares workers and memory among reads and writes. It imports only
// the standard library.
//
//	Budget    so many workers and bytes, for any number of accounts
//	Account   what one read, write or call holds of them
//	Queue     an account's jobs, which run on the workers that it can get
//
// Memory is of three kinds. What is merely useful, such as reading ahead, is taken
// only if there is room. What work cannot go on without is reserved, in turn. What
// is in memory already is charged, room or not.
//
// Start at [Queue], then read memory.go.
package budget

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A Budget is safe for concurrent use. It has no goroutine of its own.
type Budget struct {
	workers int
	limit   int64

	mu       sync.Mutex
	accounts map[*Account]bool
	working  int
	held     int64

	wantWorker, wantMemory, wantEntry waitList
	reviewing                         bool // a timer is set for review
}

// New returns a budget. Zero stands for a worker on each processor, and for any
// amount of memory.
func New(workers int, bytes int64) *Budget {
	b := &Budget{workers: workers, limit: math.MaxInt64 / 2, accounts: map[*Account]bool{}}
	if workers == 0 {
		b.workers = runtime.GOMAXPROCS(0)
	}
	if bytes > 0 {
		// Go's collector lets garbage grow to the size of what is in use.
		b.limit = bytes / 2
	}
	return b
}

// Held returns the bytes that the budget's accounts hold.
func (b *Budget) Held() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held
}

// An Account is one user of a budget. It is safe for concurrent use.
type Account struct {
	budget  *Budget
	ctx     context.Context
	threads int

	// Guarded by the budget's mutex.
	working        int
	held, standing int64 // the latter is part of the former
	active         bool
	lastActive     time.Time
	shed           func() // nil if there is nothing to give back
}

// Open returns an account that may have so many workers, or all of them for 0. A
// nil budget stands for one that the account has to itself. Once the context ends,
// nothing waits for the budget any more. The caller closes the account.
func (b *Budget) Open(ctx context.Context, threads int) *Account {
	if b == nil {
		b = New(threads, 0)
	}
	if threads == 0 || threads > b.workers {
		threads = b.workers
	}
	a := &Account{budget: b, ctx: ctx, threads: threads}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accounts[a] = true
	return a
}

// Threads returns how many workers the account may have at once.
func (a *Account) Threads() int { return a.threads }

// Close gives back all that the account holds. It may be called more than once.
func (a *Account) Close() {
	a.update(func() {
		a.charge(-a.held)
		delete(a.budget.accounts, a)
	})
}

// update makes a change, and grants whatever memory can be granted after it.
func (a *Account) update(change func()) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	change()
	a.budget.grantMemory()
}

// A request waits for a worker or for memory.
type request struct {
	account *Account
	bytes   int64
	granted chan struct{}
}

// A waitList holds requests, oldest first.
type waitList []*request

func (l *waitList) add(a *Account, bytes int64) *request {
	r := &request{a, bytes, make(chan struct{})}
	*l = append(*l, r)
	return r
}

func (l *waitList) grant(i int) *request {
	r := (*l)[i]
	*l = slices.Delete(*l, i, i+1)
	close(r.granted)
	return r
}

// await reports whether the request was granted before its context ended. It lets go
// of the budget's mutex meanwhile.
func (l *waitList) await(r *request) bool {
	mu := &r.account.budget.mu
	mu.Unlock()
	select {
	case <-r.granted:
	case <-r.account.ctx.Done():
	}
	mu.Lock()
	i := slices.Index(*l, r)
	if i >= 0 {
		*l = slices.Delete(*l, i, i+1)
	}
	return i < 0
}
