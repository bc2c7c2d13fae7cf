package assemble

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// A SharedChunk is what the readers of one column chunk share, its dictionary above
// all. Set its fields before the first reader, and release it after the last.
type SharedChunk struct {
	*pages.Chunk
	Column *Column
	Source io.ReaderAt
	Mem    memory.Allocator
	// Locations let readers jump to a page. Without them they walk.
	Locations []format.PageLocation
	// Loading, if set, is called before each page is loaded, and may forbid it.
	Loading func() error

	once       sync.Once
	dictionary *dictionary
	err        error

	dictionaryBytes atomic.Int64
}

// Release frees the dictionary, once no array holds it.
func (c *SharedChunk) Release() {
	if c.dictionary != nil {
		c.dictionary.entries.Release()
		c.dictionary = nil
	}
}

// offerDictionary decodes the dictionary page at which a reader stands, unless
// another reader has.
func (c *SharedChunk) offerDictionary(r *pages.Reader, page *pages.Page) error {
	const usualPage = 256 << 10
	if page.Header.UncompressedPageSize > usualPage {
		_, err := c.needDictionary()
		return err
	}
	c.once.Do(func() { c.err = c.loadDictionary(r, page) })
	return c.err
}

// needDictionary fetches the dictionary if no reader has come by it. A chunk
// without one gets an empty one.
func (c *SharedChunk) needDictionary() (*dictionary, error) {
	c.once.Do(func() {
		r := dictionaryReaders.take(c)
		defer dictionaryReaders.put(r)
		page, err := r.Next()
		switch {
		case err == nil && page.IsDictionary():
			c.err = c.loadDictionary(r, page)
		case err == nil || err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			c.dictionary, c.err = newDictionary(c, &pages.Page{})
		default:
			c.err = err
		}
	})
	return c.dictionary, c.err
}

func (c *SharedChunk) loadDictionary(r *pages.Reader, page *pages.Page) (err error) {
	if err := c.load(r); err != nil {
		return err
	}
	c.dictionaryBytes.Store(int64(len(page.Values)))
	c.dictionary, err = newDictionary(c, page)
	return placePage(err, page)
}

func (c *SharedChunk) load(r *pages.Reader) error {
	if c.Loading != nil {
		if err := c.Loading(); err != nil {
			return err
		}
	}
	return r.Load()
}

// A large dictionary has a reader of its own for a moment, so that its buffers are
// not held for the whole chunk.
var pageReaders, dictionaryReaders readerPool

type readerPool struct{ sync.Pool }

func (p *readerPool) take(c *SharedChunk) *pages.Reader {
	r, ok := p.Get().(*pages.Reader)
	if !ok {
		r = new(pages.Reader)
	}
	r.Reset(c.Source, c.Chunk)
	return r
}

func (p *readerPool) put(r *pages.Reader) {
	r.Reset(nil, nil)
	p.Put(r)
}
