package cache

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"
)

const kibibyte = 1<<10 - entryBytes

func holds(s *Scope, column int) bool {
	_, ok := Peek[int](s, Key{Column: column})
	return ok
}

func TestAnEntryInUseOutlastsAStreamOfOthers(t *testing.T) {
	c := New(10 << 10)
	hot, cold := c.NewScope(), c.NewScope()
	hot.Put(Key{}, 1, kibibyte)
	for i := range 100 {
		cold.Put(Key{Column: i}, i, kibibyte)
		if !holds(hot, 0) || c.Bytes() > 10<<10 {
			t.Fatalf("after %d others: the entry is kept: %v, and the cache has %d bytes", i, holds(hot, 0), c.Bytes())
		}
	}
	if holds(cold, 0) || !holds(cold, 99) {
		t.Error("the oldest is not what was dropped")
	}
	if cold.Put(Key{Column: -1}, 0, 6<<10); holds(cold, -1) {
		t.Error("kept more than half of the cache in one entry")
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	s, failure := New(1<<20).NewScope(), errors.New("failed")
	if _, err := Get(s, Key{}, func() (int, int64, error) { return 1, 0, failure }); !errors.Is(err, failure) || holds(s, 0) {
		t.Errorf("got %v, and the entry is kept: %v", err, holds(s, 0))
	}
}

func TestEntriesGoWithTheirScope(t *testing.T) {
	c := New(1 << 20)
	c.NewScope().Put(Key{}, 1, kibibyte)
	for tries := 0; c.Bytes() > 0; tries++ {
		if tries == 5000 {
			t.Fatal("the entry is still there")
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestScopesKeepTheirOwnValues(t *testing.T) {
	c := New(20 << 10)
	scopes := []*Scope{c.NewScope(), c.NewScope()}
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			for i := range 2000 {
				scope, column := scopes[user%2], i*user%30
				want := 100*(user%2) + column
				if got, _ := Get(scope, Key{Column: column}, func() (int, int64, error) { return want, kibibyte, nil }); got != want {
					t.Errorf("got %d, want %d", got, want)
				}
				if i%500 == 0 {
					scope.clear()
				}
			}
		})
	}
	users.Wait()
	scopes[0].clear()
	if scopes[1].clear(); c.Bytes() != 0 {
		t.Errorf("%d bytes are left", c.Bytes())
	}
}
