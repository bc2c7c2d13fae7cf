package budget

// Work runs a function as one of the budget's workers, when it is the caller's turn.
// Once the account's context has ended it runs at once, so that it can fail.
func (a *Account) Work(work func()) {
	a.takeWorker()
	defer a.leaveWorker()
	work()
}

// Wait lends the caller's worker to others while a function waits for a network or a
// sink. It is for use inside [Account.Work], or on a nil account.
func (a *Account) Wait(wait func()) {
	if a != nil {
		a.leaveWorker()
		defer a.takeWorker()
	}
	wait()
}

func (a *Account) takeWorker() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.mayWork() || !b.wantWorker.await(b.wantWorker.add(a, 0)) {
		a.countWorkers(+1)
	}
}

// leaveWorker hands the worker to the oldest request that can use it.
func (a *Account) leaveWorker() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	a.countWorkers(-1)
	for i := 0; i < len(b.wantWorker) && b.working < b.workers; {
		if b.wantWorker[i].account.mayWork() {
			b.wantWorker.grant(i).account.countWorkers(+1)
		} else {
			i++
		}
	}
}

func (a *Account) mayWork() bool { return a.working < a.threads && a.budget.working < a.budget.workers }

func (a *Account) countWorkers(change int) {
	a.working += change
	a.budget.working += change
}
