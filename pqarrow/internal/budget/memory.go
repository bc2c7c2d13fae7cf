package budget

import (
	"slices"
	"time"
)

// Memory is granted in the order in which it was asked for. Two rules keep the oldest
// request from waiting for ever:
//
//   - An account whose consumer has stalled is told to shed what it can read again.
//   - When nobody else is getting on, the oldest request is granted, room or not.
const (
	// stalledAfter is how long a consumer may stay away and keep its memory. Shedding
	// costs it a page for each column, so it is not for one that is merely slow.
	stalledAfter = 2 * time.Second
	// quietAfter takes its place when all consumers are away. They may be waiting for
	// the one that asks, as two readers in one goroutine do.
	quietAfter = 100 * time.Millisecond
)

// HasRoom reports whether the account may take bytes that it could do without. It
// may not while others wait, nor beyond an even share.
func (a *Account) HasRoom(bytes int64) bool {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.hasRoom(bytes)
}

func (a *Account) hasRoom(bytes int64) bool {
	b := a.budget
	return len(b.wantMemory) == 0 && b.fits(bytes) && a.held+bytes <= b.limit/int64(max(len(b.accounts), 1))
}

func (b *Budget) fits(bytes int64) bool { return bytes <= b.limit-b.held }

// TryReserve takes bytes if [Account.HasRoom] allows it.
func (a *Account) TryReserve(bytes int64) bool {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	ok := a.hasRoom(bytes)
	if ok {
		a.charge(bytes)
	}
	return ok
}

// Charge counts bytes that are in memory already, or gives them back if negative.
func (a *Account) Charge(bytes int64) { a.update(func() { a.charge(bytes) }) }

func (a *Account) charge(bytes int64) {
	a.held += bytes
	a.budget.held += bytes
}

// Reserve waits its turn for bytes that an active account cannot go on without. It
// fails only when the context ends.
func (a *Account) Reserve(bytes int64) error { return a.request(&a.budget.wantMemory, bytes) }

// Enter waits until there is room for a new account to start. It then is active, and
// holds a guess at its standing bytes until [Account.Stand] corrects that.
func (a *Account) Enter() error {
	const guess = 32 << 20
	return a.request(&a.budget.wantEntry, min(a.budget.limit/16, guess))
}

// Stand sets the bytes that an account holds for as long as it is open.
func (a *Account) Stand(bytes int64) {
	a.update(func() {
		a.charge(bytes - a.standing)
		a.standing = bytes
	})
}

func (a *Account) request(list *waitList, bytes int64) error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	a.active, a.shed = false, nil
	r := list.add(a, bytes)
	b.grantMemory()
	if !list.await(r) {
		b.grantMemory() // it may have stood in the way
		return a.ctx.Err()
	}
	return nil
}

// Resume says that the account's consumer is waiting for its work.
func (a *Account) Resume() { a.update(func() { a.active, a.shed = true, nil }) }

// Pause says that the consumer has gone away. If it stays away while others wait for
// memory, shed is called once, on another goroutine. It may be nil.
func (a *Account) Pause(shed func()) {
	a.update(func() { a.active, a.lastActive, a.shed = false, time.Now(), shed })
}

func (b *Budget) grantMemory() {
	for len(b.wantMemory) > 0 && (b.fits(b.wantMemory[0].bytes) || !b.mayGetMemoryBack()) {
		b.grantOldest()
	}
	for len(b.wantMemory) == 0 && len(b.wantEntry) > 0 && b.admits(b.wantEntry[0].bytes) {
		b.grantOldest()
	}
	if b.oldest() != nil && !b.reviewing {
		b.reviewing = true
		time.AfterFunc(quietAfter/4, b.review)
	}
}

// oldest returns the request whose turn it is. Work that has begun goes before new work.
func (b *Budget) oldest() *request {
	switch {
	case len(b.wantMemory) > 0:
		return b.wantMemory[0]
	case len(b.wantEntry) > 0:
		return b.wantEntry[0]
	}
	return nil
}

func (b *Budget) grantOldest() {
	r := b.oldest()
	if len(b.wantMemory) > 0 {
		b.wantMemory.grant(0)
	} else {
		b.wantEntry.grant(0)
		r.account.standing += r.bytes
	}
	r.account.charge(r.bytes)
	r.account.active = true
}

func (b *Budget) mayGetMemoryBack() bool {
	for a := range b.accounts {
		if a.active || a.shed != nil {
			return true
		}
	}
	return false
}

// admits leaves half of the budget to the work of the accounts that are in.
func (b *Budget) admits(bytes int64) bool {
	standing := bytes
	for a := range b.accounts {
		if a.standing > 0 && !a.isAwayFor(stalledAfter) {
			standing += a.standing
		}
	}
	return b.fits(bytes) && standing <= b.limit/2
}

func (a *Account) isAwayFor(d time.Duration) bool { return !a.active && time.Since(a.lastActive) >= d }

func (b *Budget) isQuiet() bool {
	for a := range b.accounts {
		if !a.isAwayFor(quietAfter) {
			return false
		}
	}
	return true
}

// review applies the two rules, for as long as a request waits.
func (b *Budget) review() {
	b.mu.Lock()
	defer b.mu.Unlock()
	r, quiet := b.oldest(), b.isQuiet()
	for _, a := range b.longestAway() {
		if r == nil || r != b.oldest() || b.fits(r.bytes) {
			break
		}
		if shed := a.shed; shed != nil && (quiet || a.isAwayFor(stalledAfter)) {
			a.shed = nil
			b.mu.Unlock()
			shed()
			b.mu.Lock()
		}
	}
	if quiet && r != nil && r == b.oldest() {
		b.grantOldest()
	}
	b.reviewing = false
	b.grantMemory()
}

func (b *Budget) longestAway() (accounts []*Account) {
	for a := range b.accounts {
		if a.shed != nil {
			accounts = append(accounts, a)
		}
	}
	slices.SortFunc(accounts, func(x, y *Account) int { return x.lastActive.Compare(y.lastActive) })
	return accounts
}
