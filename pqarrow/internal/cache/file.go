package cache

import (
	"io"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// A File is a footer and its scope. What its methods return is shared, and read-only.
type File struct {
	*pages.File
	Scope *Scope
}

// KeyOf returns the key of something that belongs to a chunk.
func KeyOf(kind Kind, c *pages.Chunk) Key {
	return Key{Kind: kind, RowGroup: c.RowGroup, Column: c.Leaf.Column}
}

// Chunk is [pages.File.Chunk].
func (f File) Chunk(rowGroup, column int) (*pages.Chunk, error) {
	const chunkBytes = 1 << 10
	return Get(f.Scope, Key{Kind: Chunk, RowGroup: rowGroup, Column: column}, func() (*pages.Chunk, int64, error) {
		chunk, err := f.File.Chunk(rowGroup, column)
		return chunk, chunkBytes, err
	})
}

// locations are kept also where there are none to be had, or they are damaged.
type locations struct {
	pages  []format.PageLocation
	damage error
}

func (f File) locations(key Key, read func() ([]format.PageLocation, error)) ([]format.PageLocation, error) {
	const locationBytes = 24
	found, err := Get(f.Scope, key, func() (locations, int64, error) {
		all, err := read()
		return locations{all, err}, locationBytes * int64(len(all)), fault.UnlessDamaged(err)
	})
	if err != nil {
		return nil, err
	}
	return found.pages, found.damage
}

// OffsetIndex returns the locations of [pages.Chunk.OffsetIndex].
func (f File) OffsetIndex(c *pages.Chunk, src io.ReaderAt) ([]format.PageLocation, error) {
	return f.locations(KeyOf(OffsetIndex, c), func() ([]format.PageLocation, error) {
		index, err := c.OffsetIndex(src)
		if index == nil {
			return nil, err
		}
		return index.PageLocations, nil
	})
}

// HasOffsetIndex reports whether OffsetIndex would read nothing.
func (f File) HasOffsetIndex(c *pages.Chunk) bool {
	_, known := Peek[locations](f.Scope, KeyOf(OffsetIndex, c))
	return known
}

// Locate is [pages.Chunk.Locate].
func (f File) Locate(c *pages.Chunk, src io.ReaderAt) ([]format.PageLocation, error) {
	return f.locations(KeyOf(PageHeaders, c), func() ([]format.PageLocation, error) { return c.Locate(src) })
}
