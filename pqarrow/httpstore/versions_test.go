package httpstore_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/chevron/chevron/pqarrow/store"
)

func TestWeakETagsAreComparedWithTheirDates(t *testing.T) {
	const monday, tuesday = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"
	for _, c := range []struct {
		tags, dates [2]string
		want        error
	}{
		{[2]string{`W/"1"`, `"1"`}, [2]string{monday, monday}, nil},
		{[2]string{`"1"`, `W/"1"`}, [2]string{"", ""}, nil},
		{[2]string{`"1"`, `"1"`}, [2]string{monday, tuesday}, nil},
		{[2]string{`W/"1"`, `W/"1"`}, [2]string{monday, tuesday}, store.ErrChanged},
		{[2]string{`"1"`, `W/"1"`}, [2]string{monday, tuesday}, store.ErrChanged},
		{[2]string{`W/"1"`, `"2"`}, [2]string{monday, monday}, store.ErrChanged},
	} {
		o := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
			w.Header().Set("ETag", c.tags[n-1])
			w.Header().Set("Last-Modified", c.dates[n-1])
			serving(noise)(w, r, n)
		}).open(t, quick())
		if _, err := o.ReadAt(make([]byte, 100), 100); !errors.Is(err, c.want) {
			t.Errorf("%q at %q: got %v, want %v", c.tags, c.dates, err, c.want)
		}
	}
}

// A sizeHider answers "bytes a-b/*".
type sizeHider struct{ http.ResponseWriter }

func (w sizeHider) WriteHeader(status int) {
	if part, _, ok := strings.Cut(w.Header().Get("Content-Range"), "/"); ok {
		w.Header().Set("Content-Range", part+"/*")
	}
	w.ResponseWriter.WriteHeader(status)
}

func TestAServerNeedNotStateTheSize(t *testing.T) {
	for _, size := range []int{1, 999, 1000, 1001, len(noise)} {
		for _, takesSuffix := range []bool{true, false} {
			s := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
				if !takesSuffix && n == 1 {
					w.WriteHeader(http.StatusBadRequest)
					return
				}
				serving(noise[:size])(sizeHider{w}, r, n)
			})
			o := s.open(t, quick())
			if o.Size() != int64(size) || takesSuffix && size >= 1000 && len(s.requests()) != 1 {
				t.Errorf("got the size %d, want %d, from the requests %q", o.Size(), size, s.requests())
			}
			checkBytes(t, o, 0, size)
		}
	}
}

func TestAttemptsThatBringBytesAreNotCounted(t *testing.T) {
	o := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
		serving(noise)(brokenWriter{w, 100}, r, n)
	}).open(t, quick())
	checkBytes(t, o, 7000, len(noise))
}
