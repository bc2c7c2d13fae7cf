package httpstore_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/httpstore"
	"github.com/chevron/chevron/pqarrow/store"
)

func TestOpeningFetchesTheTailAndReadsAskOnlyForTheRest(t *testing.T) {
	s := serve(t, serving(noise))
	o := s.open(t, quick())
	checkBytes(t, o, 9000, 10_000)
	checkBytes(t, o, 8000, 9500)
	checkBytes(t, o, 5, 6)
	if diff := cmp.Diff([]string{"bytes=-1000", "bytes=8000-8999", "bytes=5-5"}, s.requests()); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
	if n, err := o.ReadAt(make([]byte, 10), 9995); n != 5 || !errors.Is(err, io.EOF) {
		t.Errorf("past the end, got %d bytes and %v", n, err)
	}
}

// adjusting answers with another range than the one asked for.
func adjusting(data []byte, adjust func(first, last int) (int, int)) handler {
	return func(w http.ResponseWriter, r *http.Request, n int) {
		var first, last int
		if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil {
			first, last = adjust(first, last)
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, last))
		}
		serving(data)(w, r, n)
	}
}

func refusingSuffixes(status int) func([]byte) handler {
	return func(data []byte) handler {
		return func(w http.ResponseWriter, r *http.Request, n int) {
			if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
				w.WriteHeader(status)
				return
			}
			serving(data)(w, r, n)
		}
	}
}

func TestEveryKindOfServerGivesTheFilesBytes(t *testing.T) {
	for name, kind := range map[string]func([]byte) handler{
		"ordinary":         serving,
		"ignores ranges":   ignoringRanges,
		"416 for a suffix": refusingSuffixes(http.StatusRequestedRangeNotSatisfiable),
		"501 for a suffix": refusingSuffixes(http.StatusNotImplemented),
		"gives no length": func(data []byte) handler {
			return func(w http.ResponseWriter, _ *http.Request, _ int) {
				_ = http.NewResponseController(w).Flush()
				_, _ = w.Write(data)
			}
		},
		"ignores ranges after the first": func(data []byte) handler {
			return func(w http.ResponseWriter, r *http.Request, n int) {
				if n > 1 {
					r.Header.Del("Range")
				}
				serving(data)(w, r, n)
			}
		},
		"sends less": func(data []byte) handler {
			return adjusting(data, func(first, last int) (int, int) { return first, min(last, first+6) })
		},
		"sends more": func(data []byte) handler {
			return adjusting(data, func(first, last int) (int, int) { return first / 16 * 16, last + 16 })
		},
	} {
		for _, size := range []int{0, 1, 20, 21, 50} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				o := serve(t, kind(noise[:size])).open(t, &httpstore.Options{TailBytes: 20})
				check(t, iotest.TestReader(io.NewSectionReader(o, 0, o.Size()), noise[:size]))
			})
		}
	}
}

func TestAServerThatIgnoresRangesIsDownloadedOnceUpToALimit(t *testing.T) {
	s, opts := serve(t, ignoringRanges(noise)), quick()
	opts.WholeBytes = 10_000
	o := s.open(t, opts)
	opened := len(s.requests())
	if checkBytes(t, o, 100, 200); len(s.requests()) != opened {
		t.Errorf("a read made a request: %q", s.requests())
	}
	opts.WholeBytes--
	if _, err := httpstore.Open(t.Context(), s.url, opts); !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "WholeBytes") {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerThatMayHoldOtherBytesIsAnError(t *testing.T) {
	for name, header := range map[string]http.Header{
		"no range":       {},
		"a later range":  {"Content-Range": {"bytes 101-200/10000"}},
		"a former range": {"Content-Range": {"bytes 0-99/10000"}},
		"another length": {"Content-Range": {"bytes 100-149/10000"}},
		"no size":        {"Content-Range": {"bytes 100-199/"}},
		"compressed":     {"Content-Range": {"bytes 100-199/10000"}, "Content-Encoding": {"gzip"}},
	} {
		o := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
			if n == 1 {
				serving(noise)(w, r, n)
				return
			}
			for key := range header {
				w.Header().Set(key, header.Get(key))
			}
			w.WriteHeader(http.StatusPartialContent)
			_, _ = w.Write(noise[:100])
		}).open(t, quick())
		if n, err := o.ReadAt(make([]byte, 100), 100); n != 0 || err == nil {
			t.Errorf("%s: got %d bytes and %v", name, n, err)
		}
	}
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	versioned := func(header string, values ...string) handler {
		return func(w http.ResponseWriter, r *http.Request, n int) {
			w.Header().Set(header, values[n-1])
			serving(noise)(w, r, n)
		}
	}
	then := func(after handler) handler {
		return func(w http.ResponseWriter, r *http.Request, n int) { []handler{serving(noise), after}[n-1](w, r, n) }
	}
	for name, answer := range map[string]handler{
		"ETag":          versioned("ETag", `"1"`, `"2"`),
		"Last-Modified": versioned("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT", "Mon, 01 Jan 2024 00:00:01 GMT"),
		"size":          then(serving(noise[1:])),
		"cut short":     then(serving(noise[:10])),
		"removed":       then(func(w http.ResponseWriter, r *http.Request, _ int) { http.NotFound(w, r) }),
	} {
		if n, err := serve(t, answer).open(t, quick()).ReadAt(make([]byte, 100), 100); n != 0 || !errors.Is(err, store.ErrChanged) {
			t.Errorf("%s: got %d bytes and %v", name, n, err)
		}
	}
}
