// Package cache keeps what reads have decoded, for later reads of the same file. It
// imports pages.
//
//	Cache   so many bytes, for any number of scopes
//	Scope   the entries of one decoded footer
//	File    that footer, with methods that go through its scope
//
// A scope belongs to the footer that made it, and is found in no other way. So no key
// has to tell files, their versions or their readers' keys apart.
//
// Start at [Get].
package cache

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Cache is safe for concurrent use. A hit takes none of its locks: it marks the entry,
// and an entry is dropped when its turn comes and it is not marked.
type Cache struct {
	limit int64

	mu    sync.Mutex
	bytes int64
	ring  entry // whose next has the next turn
}

// New returns a cache of so many bytes.
func New(bytes int64) *Cache {
	c := &Cache{limit: bytes}
	c.ring.next, c.ring.previous = &c.ring, &c.ring
	return c
}

// Bytes returns about how much memory the entries take.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// A Kind is a sort of entry.
type Kind uint8

// The kinds, each of which has one type of value.
const (
	Footer Kind = iota
	Chunk
	OffsetIndex
	PageHeaders
	BloomFilter
	Dictionary
	Rules
	RowGroupZones
	PageZones
)

// A Key names an entry in its scope. Each kind uses the fields that it needs.
type Key struct {
	Kind                   Kind
	File, RowGroup, Column int
	Form                   string
}

type entry struct {
	key   Key
	value any
	bytes int64
	used  atomic.Bool

	table          *table
	next, previous *entry
}

// entryBytes is about what an entry takes besides its value.
const entryBytes = 256

// A Scope is safe for concurrent use. Its entries go when it is garbage, so their values
// must not refer to it. A nil Scope keeps nothing.
type Scope struct{ *table }

type table struct {
	cache   *Cache
	mu      sync.RWMutex // taken after the cache's
	entries map[Key]*entry
}

// NewScope returns an empty scope, or nil for a nil cache.
func (c *Cache) NewScope() *Scope {
	if c == nil {
		return nil
	}
	return &Scope{&table{cache: c}}
}

// NewPrivateScope returns the only scope of a new cache.
func NewPrivateScope(bytes int64) *Scope {
	return &Scope{&table{cache: New(bytes), entries: map[Key]*entry{}}}
}

// Get returns an entry's value. If there is none it calls load, and keeps what that
// returns unless it fails. Several callers may load at once, as one's context may end.
func Get[T any](s *Scope, key Key, load func() (value T, bytes int64, err error)) (T, error) {
	if value, ok := Peek[T](s, key); ok {
		return value, nil
	}
	value, bytes, err := load()
	if err == nil && s != nil {
		s.Put(key, value, bytes)
	}
	return value, err
}

// Peek returns an entry's value, if there is one.
func Peek[T any](s *Scope, key Key) (value T, ok bool) {
	if s == nil {
		return value, false
	}
	s.mu.RLock()
	e := s.entries[key]
	s.mu.RUnlock()
	if e == nil {
		return value, false
	}
	if !e.used.Load() {
		e.used.Store(true)
	}
	return e.value.(T), true
}

// Put adds an entry, unless the key has one or the value would crowd out all others.
func (s *Scope) Put(key Key, value any, bytes int64) {
	if s == nil || bytes+entryBytes > s.cache.limit/2 {
		return
	}
	c, e := s.cache, &entry{key: key, value: value, bytes: bytes + entryBytes, table: s.table}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.entries[key] != nil {
		return
	}
	c.makeRoom(e.bytes)
	c.bytes += e.bytes
	c.pushBack(e)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries == nil {
		s.entries = map[Key]*entry{}
		runtime.AddCleanup(s, (*table).clear, s.table)
	}
	s.entries[key] = e
}

func (c *Cache) makeRoom(bytes int64) {
	for c.bytes+bytes > c.limit {
		if e := c.ring.next; e.used.Swap(false) {
			e.unlink()
			c.pushBack(e)
		} else {
			c.drop(e)
		}
	}
}

func (t *table) clear() {
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	for _, e := range t.entries {
		t.cache.drop(e)
	}
}

func (c *Cache) drop(e *entry) {
	c.bytes -= e.bytes
	e.unlink()
	e.table.mu.Lock()
	defer e.table.mu.Unlock()
	delete(e.table.entries, e.key)
}

func (c *Cache) pushBack(e *entry) {
	e.previous, e.next = c.ring.previous, &c.ring
	e.previous.next, e.next.previous = e, e
}

func (e *entry) unlink() { e.previous.next, e.next.previous = e.next, e.previous }
