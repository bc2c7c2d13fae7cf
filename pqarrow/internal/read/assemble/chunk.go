package assemble

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A SharedChunk is what the readers of one column chunk share, its dictionary above
// all. Set its fields before the first reader, and release it after the last.
type SharedChunk struct {
	*pages.Chunk
	Column *Column
	Mem    memory.Allocator
	// Locations let readers jump to a page. Without them they walk.
	Locations []format.PageLocation
	// Loading, if set, is called before each page is loaded, and may forbid it.
	Loading func() error
	// Cache, if set, is asked for the dictionary, and is given it.
	Cache *cache.Scope

	once       sync.Once
	dictionary *dictionary
	err        error

	dictionaryBytes atomic.Int64
}

// Release frees the dictionary, once no array holds it.
func (c *SharedChunk) Release() {
	if c.dictionary != nil {
		c.dictionary.release()
		c.dictionary = nil
	}
}

// Dictionary returns a chunk's dictionary page as an array of the leaf's layout, in Go's
// memory. It is empty if there is none, and nil if the layout cannot hold all its entries.
func Dictionary(leaf *schema.Node, chunk *pages.Chunk, src io.ReaderAt, scope *cache.Scope) (arrow.ArrayData, error) {
	c := &SharedChunk{Chunk: chunk, Column: &Column{Path: []*schema.Node{leaf}, Indexed: true}, Mem: recycle.Heap{}, Cache: scope}
	d, err := c.needDictionary(src)
	if err != nil || d.refusals != nil {
		return nil, err
	}
	return d.entries, nil
}

func (c *SharedChunk) dictionaryKey() cache.Key {
	key := cache.KeyOf(cache.Dictionary, c.Chunk)
	if layout := c.Column.dictionaryLayout(); !arrow.TypeEqual(layout, c.Column.Leaf().Stored) {
		key.Form = layout.Fingerprint()
	}
	return key
}

// HasDictionary reports whether the cache has the dictionary, so that it need not be read.
func (c *SharedChunk) HasDictionary() bool {
	_, found := cache.Peek[*dictionary](c.Cache, c.dictionaryKey())
	return found
}

// findDictionary calls load, unless another reader has or the cache can serve.
func (c *SharedChunk) findDictionary(load func() (*dictionary, error)) (*dictionary, error) {
	c.once.Do(func() {
		if c.Cache == nil {
			c.dictionary, c.err = load()
		} else {
			c.dictionary, c.err = c.shareDictionary(load)
		}
		if c.err == nil {
			c.dictionaryBytes.Store(c.dictionary.bytes)
		}
	})
	return c.dictionary, c.err
}

func (c *SharedChunk) shareDictionary(load func() (*dictionary, error)) (*dictionary, error) {
	d, err := cache.Get(c.Cache, c.dictionaryKey(), func() (*dictionary, int64, error) {
		d, err := load()
		if err != nil {
			return nil, 0, err
		}
		return d, d.bytes, nil
	})
	switch {
	case err != nil:
		return nil, err
	case c.Column.Indexed && !recycle.IsGoMemory(c.Mem):
		return d.copyTo(c.Mem)
	}
	d.entries.Retain()
	return d, nil
}

// offerDictionary decodes the dictionary page at which a reader stands.
func (c *SharedChunk) offerDictionary(src io.ReaderAt, r *pages.Reader, page *pages.Page) (err error) {
	const usualPage = 256 << 10
	if max(page.Header.UncompressedPageSize, page.Header.CompressedPageSize) > usualPage {
		_, err = c.needDictionary(src)
		return err
	}
	_, err = c.findDictionary(func() (*dictionary, error) { return c.loadDictionary(r, page) })
	return err
}

// needDictionary fetches the dictionary if no reader has come by it. A chunk
// without one gets an empty one.
func (c *SharedChunk) needDictionary(src io.ReaderAt) (*dictionary, error) {
	return c.findDictionary(func() (d *dictionary, err error) {
		r := dictionaryReaders.take(src, c)
		page, err := r.Next()
		switch {
		case err == nil && page.IsDictionary():
			d, err = c.loadDictionary(r, page)
		case err == nil || err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			d, err = newDictionary(c, &pages.Page{})
		}
		if err == nil && d.isInPage() {
			d.reader = r // whose page the entries are in
		} else {
			dictionaryReaders.put(r)
		}
		return d, err
	})
}

func (c *SharedChunk) loadDictionary(r *pages.Reader, page *pages.Page) (*dictionary, error) {
	if err := c.load(r, page.NumValues); err != nil {
		return nil, err
	}
	d, err := newDictionary(c, page)
	if err == nil && d.isInPage() && mayKeepPages(c.Mem) {
		r.Detach()
		closeUp(d.text, d.spans)
		d.isClosedUp = true
	}
	return d, placePage(err, page)
}

// load takes how many of the page's levels are needed.
func (c *SharedChunk) load(r *pages.Reader, levels int) error {
	if c.Loading != nil {
		if err := c.Loading(); err != nil {
			return err
		}
	}
	return r.LoadFirst(levels)
}

// A large dictionary has a reader of its own for a moment, so that its buffers are
// not held for the whole chunk.
var pageReaders, dictionaryReaders readerPool

type readerPool struct{ sync.Pool }

func (p *readerPool) take(src io.ReaderAt, c *SharedChunk) *pages.Reader {
	r, ok := p.Get().(*pages.Reader)
	if !ok {
		r = new(pages.Reader)
	}
	r.Reset(src, c.Chunk)
	return r
}

func (p *readerPool) put(r *pages.Reader) {
	r.Reset(nil, nil)
	p.Put(r)
}
