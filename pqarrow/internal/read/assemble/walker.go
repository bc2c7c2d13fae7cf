package assemble

import (
	"errors"
	"io"
	"sort"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// A walker moves forward through a chunk's data pages. It jumps where it has
// their locations, and goes back to walking if those prove wrong.
type walker struct {
	chunk     *SharedChunk
	src       io.ReaderAt
	pages     *pages.Reader
	locations []format.PageLocation
	located   bool // pages are being read by their locations
	page      *pages.Page
	ordinal   int // of page
}

func newWalker(chunk *SharedChunk, src io.ReaderAt) walker {
	w := walker{chunk: chunk, src: src, pages: pageReaders.take(src, chunk), ordinal: -1}
	if !chunk.Sequential() {
		w.locations = chunk.Locations
	}
	return w
}

// next moves to the next page that has values, and reports whether there is one.
func (w *walker) next() (bool, error) {
	for {
		page, err := w.pages.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			return false, nil
		case w.located && errors.Is(err, fault.ErrFormat):
			w.dropLocations()
		case err != nil:
			return false, err
		case page.IsDictionary():
			if err := w.chunk.offerDictionary(w.src, w.pages, page); err != nil {
				return false, err
			}
		case page.Ordinal > w.ordinal && page.NumValues > 0:
			w.page, w.ordinal = page, page.Ordinal
			return true, nil
		}
	}
}

func (w *walker) dropLocations() {
	w.locations, w.located = nil, false
	w.pages.Reset(w.src, w.chunk.Chunk)
}

// rewind goes back to before the first page, to walk from there.
func (w *walker) rewind() {
	w.dropLocations()
	w.ordinal = -1
}

// aim prepares a jump to the page that holds a row, if that is a later one. It
// returns the rows that the page should have.
func (w *walker) aim(row int64) (first, count int64, ok bool) {
	after := w.ordinal + 1
	if after >= len(w.locations) || w.locations[after].FirstRowIndex > row {
		return 0, 0, false
	}
	i := sort.Search(len(w.locations), func(i int) bool { return w.locations[i].FirstRowIndex > row }) - 1
	first, end := w.locations[i].FirstRowIndex, w.chunk.Rows
	if i+1 < len(w.locations) {
		end = w.locations[i+1].FirstRowIndex
	}
	w.pages.SeekPage(w.locations, i)
	w.located, w.ordinal = true, i-1
	return first, end - first, true
}

// place adds the current page to an error.
func (w *walker) place(err error) error { return placePage(err, w.page) }

func placePage(err error, page *pages.Page) error {
	switch {
	case err == nil:
		return nil
	case page.IsDictionary():
		return fault.At(err, "dictionary page")
	default:
		return fault.At(err, "page %d", page.Ordinal)
	}
}

// jump goes to the start of the page that holds a row, if the locations show a
// way that skips something.
func (r *Reader) jump(row int64) error {
	first, count, ok := r.aim(row)
	if !ok {
		return nil
	}
	r.row, r.left = first, 0
	if r.ahead != nil {
		r.ahead.clear()
	}
	found, err := r.next()
	if found && r.located {
		if err = r.load(); err == nil && r.startsRows(count) {
			return nil
		}
	}
	if err == nil {
		r.rewind()
		r.row, r.left = 0, 0
	}
	return err
}
