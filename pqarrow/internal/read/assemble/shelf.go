package assemble

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

// A Shelf holds the pages of a flat column that a filter has tested, so that returning the
// rows which pass reads and decompresses none of them again. One reader fills it, and then
// any number may use it. A nil Shelf is empty.
type Shelf struct {
	// HasRoom reports whether the shelf may take a page of so many bytes.
	HasRoom func(bytes int64) bool

	pages   []*shelvedPage // in order
	settled int            // of them are known to have wanted rows
	bytes   int64
}

type shelvedPage struct {
	pages.Page
	rows   rows.Range
	buffer []byte
	given  atomic.Bool // views point into the buffer
}

func (p *shelvedPage) Detach() { p.given.Store(true) }

func (s *Shelf) add(page *pages.Page, first int64) {
	size := len(page.Def) + len(page.Values)
	// A reader that finds its locations wrong starts again, and may see other rows.
	if last := len(s.pages) - 1; last >= 0 && first < s.pages[last].rows.To {
		s.Release()
	}
	if !s.HasRoom(int64(size)) {
		return
	}
	buffer := recycle.Scratch.Allocate(size)
	levels := copy(buffer, page.Def)
	copy(buffer[levels:], page.Values)
	s.bytes += int64(size)
	s.pages = append(s.pages, &shelvedPage{
		Page: pages.Page{
			Ordinal: page.Ordinal, NumValues: page.NumValues, Encoding: page.Encoding, DefEncoding: page.DefEncoding,
			Def: buffer[:levels], Values: buffer[levels:],
		},
		rows: rows.Range{From: first, To: first + int64(page.NumValues)}, buffer: buffer,
	})
}

// Bytes returns the size of the pages.
func (s *Shelf) Bytes() int64 {
	if s == nil {
		return 0
	}
	return s.bytes
}

// Settle drops the pages without a wanted row, among those that end by a row.
func (s *Shelf) Settle(wanted rows.Selection, end int64) {
	for s != nil && s.settled < len(s.pages) && s.pages[s.settled].rows.To <= end {
		if page := s.pages[s.settled]; page.count(wanted) > 0 {
			s.settled++
		} else {
			s.free(page)
			s.pages = slices.Delete(s.pages, s.settled, s.settled+1)
		}
	}
}

func (p *shelvedPage) count(wanted rows.Selection) int64 {
	return wanted.Before(p.rows.To) - wanted.Before(p.rows.From)
}

// Covers reports whether the shelf has all the wanted rows.
func (s *Shelf) Covers(wanted rows.Selection) bool {
	var found int64
	for i := 0; s != nil && i < len(s.pages); i++ {
		found += s.pages[i].count(wanted)
	}
	return found == wanted.Count()
}

// holding returns the page that has a row, or nil.
func (s *Shelf) holding(row int64) *shelvedPage {
	if s == nil {
		return nil
	}
	i := sort.Search(len(s.pages), func(i int) bool { return s.pages[i].rows.To > row })
	if i == len(s.pages) || s.pages[i].rows.From > row {
		return nil
	}
	return s.pages[i]
}

// Release frees the pages, after the last reader is closed.
func (s *Shelf) Release() {
	if s == nil {
		return
	}
	for _, page := range s.pages {
		s.free(page)
	}
	s.pages, s.settled = nil, 0
}

func (s *Shelf) free(page *shelvedPage) {
	s.bytes -= int64(len(page.buffer))
	if !page.given.Load() {
		recycle.Scratch.Free(page.buffer)
	}
}

// takeShelved moves to the page that holds a row, if the shelf has it. The walker stays
// where it is, and goes on from there at the first row that the shelf lacks.
func (r *Reader) takeShelved(row int64) error {
	if row-r.row < int64(r.left) {
		return nil
	}
	page := r.from.holding(row)
	switch {
	case page != nil && !r.shelved:
		r.shelved, r.walkedRows = true, r.row+int64(r.left)
	case page == nil && r.shelved:
		r.shelved, r.row, r.left = false, r.walkedRows, 0
	}
	if page == nil {
		return nil
	}
	r.page, r.row = &page.Page, page.rows.From
	return r.start(page)
}
