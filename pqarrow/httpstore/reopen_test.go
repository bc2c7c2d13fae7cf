package httpstore_test

import (
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/httpstore"
	"github.com/chevron/chevron/pqarrow/store"
)

func (s *server) reopen(t *testing.T, size int64, version string) store.Object {
	t.Helper()
	files, name, err := httpstore.Locate(s.url, quick())
	check(t, err)
	o, err := store.Reopen(t.Context(), files, name, size, version)
	check(t, err)
	return o
}

func TestWithAFooterOpeningTakesNoRequestAndALookupOne(t *testing.T) {
	s := serve(t, serving(tall.bytes()))
	lookUp := func(o store.Object, footer *pqarrow.Footer, row int64) *pqarrow.Footer {
		f, err := pqarrow.NewFile(t.Context(), o, o.Size(), &pqarrow.OpenOptions{Footer: footer})
		check(t, err)
		table, err := f.Take(t.Context(), []int64{row}, &pqarrow.ReadOptions{Columns: []string{"c1"}})
		check(t, err)
		defer table.Release()
		if got := table.Column(0).Data().Chunk(0).(*array.Int64).Value(0); got != 2*row+1 {
			t.Errorf("row %d holds %d", row, got)
		}
		return f.Footer()
	}
	footer := lookUp(s.open(t, quick()), nil, 5)
	before := len(s.requests())
	lookUp(s.reopen(t, footer.Size(), footer.Version()), footer, 400_000)
	if later := s.requests()[before:]; len(later) != 1 {
		t.Errorf("got the requests %q, want one for the page", later)
	}
}

func TestAReopenedFileNoticesAChange(t *testing.T) {
	o := serve(t, serving(noise)).reopen(t, int64(len(noise))-1, "")
	if _, err := o.ReadAt(make([]byte, 10), 0); !errors.Is(err, store.ErrChanged) {
		t.Errorf("got %v, want ErrChanged", err)
	}
}

func TestAReopenedFileIsFetchedOnceIfRangesAreIgnored(t *testing.T) {
	s := serve(t, ignoringRanges(noise))
	o := s.reopen(t, int64(len(noise)), "")
	checkBytes(t, o, 5000, 6000)
	checkBytes(t, o, 10, 9000)
	if got := s.requests(); len(got) != 1 {
		t.Errorf("got the requests %q, want one", got)
	}
}
