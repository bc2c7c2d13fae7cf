package httpstore_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/pqarrow/httpstore"
)

func TestOnlyStatusesThatMayPassAreRetried(t *testing.T) {
	for status, want := range map[int]struct {
		requests int
		is       error
	}{
		408: {5, nil}, 429: {5, nil}, 500: {5, nil}, 502: {5, nil}, 503: {5, nil}, 504: {5, nil}, 418: {1, nil}, 204: {1, nil},
		401: {1, fs.ErrPermission}, 403: {1, fs.ErrPermission}, 404: {1, fs.ErrNotExist}, 410: {1, fs.ErrNotExist},
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(status) })
		_, err := httpstore.Open(t.Context(), s.url, quick())
		if err == nil || !strings.Contains(err.Error(), http.StatusText(status)) || !strings.Contains(err.Error(), s.url) ||
			want.is != nil && !errors.Is(err, want.is) || len(s.requests()) != want.requests {
			t.Errorf("%d: got %v after %d requests", status, err, len(s.requests()))
		}
	}
}

func TestAReadResumesWhereItsResponseBrokeOff(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
		switch n {
		case 1, 3, 5:
			serving(noise)(brokenWriter{w, 300}, r, n)
		case 4:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			serving(noise)(w, r, n)
		}
	})
	checkBytes(t, s.open(t, quick()), 0, 10_000)
	want := []string{"bytes=-1000", "bytes=9300-9999", "bytes=0-8999", "bytes=300-8999", "bytes=300-8999", "bytes=600-8999"}
	if diff := cmp.Diff(want, s.requests()); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestABodyThatAlwaysBreaksOffIsNotTheEndOfTheFile(t *testing.T) {
	o := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
		if n > 1 {
			w = brokenWriter{w, 0}
		}
		serving(noise)(w, r, n)
	}).open(t, quick())
	if _, err := o.ReadAt(make([]byte, 10), 0); !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestRetryAfterPutsOffTheNextAttempt(t *testing.T) {
	for _, wait := range []string{"60", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := httpstore.Open(ctx, s.url, quick()); !errors.Is(err, context.DeadlineExceeded) || len(s.requests()) > 1 {
			t.Errorf("%s: got %v after %d requests", wait, err, len(s.requests()))
		}
		cancel()
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	s, opts := serve(t, func(_ http.ResponseWriter, r *http.Request, _ int) { <-r.Context().Done() }), quick()
	opts.Stall = 5 * time.Millisecond
	if _, err := httpstore.Open(t.Context(), s.url, opts); err == nil || !strings.Contains(err.Error(), "attempt 5: the server sent nothing for 5ms") {
		t.Errorf("got %v", err)
	}
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	var connections atomic.Int64
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serving(noise)(w, r, 0) }))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	s.StartTLS()
	defer s.Close()
	opts := quick()
	if _, err := httpstore.Open(t.Context(), s.URL, opts); err == nil || connections.Load() != 1 {
		t.Errorf("got %v after %d connections", err, connections.Load())
	}
	opts.Client = s.Client()
	checkBytes(t, (&server{url: s.URL}).open(t, opts), 0, 10_000)
}

func TestSecretsReachOnlyTheirServer(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
		if leaked := r.Header.Get("Authorization") + r.Header.Get("X-Key") + r.Referer(); leaked != "" {
			t.Errorf("another origin got %q", leaked)
		}
		serving(noise)(w, r, n)
	})
	first := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		_, password, _ := r.BasicAuth()
		if got := password + r.Header.Get("X-Key") + r.RequestURI; got != "pw"+"key"+"/a%2Fb?sig=s" {
			t.Errorf("the server got %q", got)
		}
		http.Redirect(w, r, other.url, http.StatusFound)
	})
	opts := quick()
	opts.Header = http.Header{"X-Key": {"key"}}
	s, name, err := httpstore.Locate(strings.NewReplacer("//", "//me:pw@", "file.parquet", "a%2Fb?sig=s").Replace(first.url), opts)
	check(t, err)
	o, err := s.Open(t.Context(), name)
	check(t, err)
	checkBytes(t, o, 10, 20)
	if diff := cmp.Diff([]string{"bytes=-1000", "bytes=10-19"}, other.requests()); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	dropping := serve(t, func(http.ResponseWriter, *http.Request, int) { panic(http.ErrAbortHandler) })
	circling := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		http.Redirect(w, r, r.RequestURI, http.StatusFound)
	})
	for _, url := range []string{dropping.url, circling.url, dropping.url + "%zz"} {
		_, err := httpstore.Open(t.Context(), strings.Replace(url, "//", "//hush:hush@", 1)+"?sig=hush", quick())
		if err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAServerCannotBeListedOrWritten(t *testing.T) {
	s, name, err := httpstore.Locate(serve(t, serving(noise)).url, nil)
	check(t, err)
	_, listErr := s.List(t.Context(), "", nil)
	_, createErr := s.Create(t.Context(), name)
	for _, err := range []error{listErr, createErr, s.Remove(t.Context(), name)} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
}
