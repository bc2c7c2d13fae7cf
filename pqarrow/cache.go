package pqarrow

import (
	"cmp"

	"github.com/chevron/chevron/pqarrow/internal/cache"
)

// A Cache keeps what reads have decoded, so that later reads of the same file need not:
// chunk metadata, page indexes, bloom filters, the dictionaries that filters and lookups
// use, and the footers of a dataset's files. What was least used makes room for more.
//
// It is safe for concurrent use, and any number of files may share it. An entry belongs to
// one reading of one footer, so versions of a file are never mixed, nor are readers with
// different keys. Entries go when their file is garbage.
type Cache struct{ cache *cache.Cache }

// NewCache returns a cache that holds about so many bytes at most.
func NewCache(bytes int64) *Cache { return &Cache{cache.New(bytes)} }

// InUse returns about how many bytes the cache holds now.
func (c *Cache) InUse() int64 {
	if c == nil || c.cache == nil {
		return 0
	}
	return c.cache.Bytes()
}

var defaultCache = NewCache(64 << 20)

// cache returns nil for none.
func (o *OpenOptions) cache() *cache.Cache {
	if o.NoCache {
		return nil
	}
	return cmp.Or(o.Cache, defaultCache).cache
}
