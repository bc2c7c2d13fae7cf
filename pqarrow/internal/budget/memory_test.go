package budget_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// hundredBytes runs a test on a budget whose accounts may hold 100 bytes.
func hundredBytes(t *testing.T, test func(t *testing.T, b *budget.Budget, holding func(bytes int64) *budget.Account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(2, 200)
		var all []*budget.Account
		test(t, b, func(bytes int64) *budget.Account {
			a := b.Open(t.Context(), 0)
			all = append(all, a)
			if bytes > 0 {
				a.Resume()
				a.Charge(bytes)
			}
			return a
		})
		for _, a := range all {
			a.Close()
		}
		same(t, "bytes held at the end", 0, b.Held())
		time.Sleep(time.Second) // for the last review
	})
}

// begin starts a call, and returns a function that says whether it has ended.
func begin(t *testing.T, call func() error) (ended func() bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		same(t, "the error", nil, call())
	}()
	synctest.Wait()
	return func() bool {
		synctest.Wait()
		select {
		case <-done:
			return true
		default:
			return false
		}
	}
}

func reserving(t *testing.T, a *budget.Account, bytes int64) (granted func() bool) {
	return begin(t, func() error { return a.Reserve(bytes) })
}

func TestMemoryIsGrantedInTurn(t *testing.T) {
	hundredBytes(t, func(t *testing.T, b *budget.Budget, holding func(int64) *budget.Account) {
		first := holding(80)
		large, small := reserving(t, holding(0), 50), reserving(t, holding(0), 5)
		time.Sleep(time.Minute)
		same(t, "granted while the first is at work", []bool{false, false}, []bool{large(), small()})
		same(t, "room to read ahead", false, holding(0).HasRoom(1))
		first.Charge(-40)
		same(t, "granted afterwards", []bool{true, true}, []bool{large(), small()})
		same(t, "bytes", 95, b.Held())
	})
}

func TestReadingAheadTakesAnEvenShare(t *testing.T) {
	hundredBytes(t, func(t *testing.T, _ *budget.Budget, holding func(int64) *budget.Account) {
		a := holding(0)
		same(t, "alone", []bool{true, false}, []bool{a.HasRoom(100), a.HasRoom(101)})
		holding(0)
		same(t, "one of two", []bool{true, true, false}, []bool{a.TryReserve(30), a.TryReserve(20), a.TryReserve(1)})
	})
}

func TestTheOldestRequestIsGrantedWhenAllWait(t *testing.T) {
	hundredBytes(t, func(t *testing.T, _ *budget.Budget, holding func(int64) *budget.Account) {
		a, b := holding(50), holding(50)
		older, younger := reserving(t, a, 1000), reserving(t, b, 10)
		same(t, "granted", []bool{true, false}, []bool{older(), younger()})
		a.Close()
		same(t, "the younger, afterwards", true, younger())
	})
}

func TestAStalledConsumerShedsWhileOthersAreAtWork(t *testing.T) {
	hundredBytes(t, func(t *testing.T, b *budget.Budget, holding func(int64) *budget.Account) {
		holding(10)
		stalled, later := holding(45), holding(45)
		stalled.Pause(func() { stalled.Charge(-45) })
		time.Sleep(time.Millisecond)
		later.Pause(func() { t.Error("more was shed than was needed") })
		granted := reserving(t, holding(0), 40)
		time.Sleep(time.Second)
		same(t, "granted while they may only be slow", false, granted())
		time.Sleep(2 * time.Second)
		same(t, "granted once they have stalled", true, granted())
		same(t, "bytes", 95, b.Held())
	})
}

func TestMemoryThatCannotBeShedHoldsNobodyUp(t *testing.T) {
	hundredBytes(t, func(t *testing.T, _ *budget.Budget, holding func(int64) *budget.Account) {
		holding(100).Pause(func() {})
		granted := reserving(t, holding(0), 40)
		time.Sleep(200 * time.Millisecond)
		same(t, "granted", true, granted())
	})
}

func TestNewAccountsLeaveRoomForWorkUnlessTheOthersHaveStalled(t *testing.T) {
	hundredBytes(t, func(t *testing.T, _ *budget.Budget, holding func(int64) *budget.Account) {
		holding(1)
		first := holding(0)
		same(t, "the error", nil, first.Enter())
		first.Stand(48)
		entered := begin(t, holding(0).Enter)
		time.Sleep(time.Minute)
		same(t, "entered beside an active one", false, entered())
		first.Pause(nil)
		time.Sleep(3 * time.Second)
		same(t, "entered beside a stalled one", true, entered())
	})
}

func TestACancelledRequestMakesWayForTheNext(t *testing.T) {
	hundredBytes(t, func(t *testing.T, b *budget.Budget, holding func(int64) *budget.Account) {
		holding(80)
		ctx, cancel := context.WithCancel(t.Context())
		ended := begin(t, func() error {
			if err := b.Open(ctx, 0).Reserve(50); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			return nil
		})
		granted := reserving(t, holding(0), 5)
		cancel()
		same(t, "ended, and the next granted", []bool{true, true}, []bool{ended(), granted()})
	})
}
