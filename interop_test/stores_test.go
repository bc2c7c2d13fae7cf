package interop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/blobstore"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/s3store"
	"github.com/chevron/chevron/pqarrow/store"
)

const partBytes = 5 << 20

func (c *cloud) locate(t *testing.T, stall time.Duration) (s store.Store) {
	var err error
	if strings.HasPrefix(c.url, "s3:") {
		s, _, err = s3store.Locate(t.Context(), c.url, &s3store.Options{PartBytes: partBytes, Stall: stall})
	} else {
		s, _, err = blobstore.Locate(t.Context(), c.url, &blobstore.Options{PartBytes: partBytes, Stall: stall})
	}
	check(t, err)
	return s
}

func TestEveryCloudsStore(t *testing.T) {
	for name, start := range clouds {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			for name, test := range map[string]func(*testing.T, *cloud, store.Store){
				"sizes and names": holdsEverySize, "listing": listsPageByPage, "errors": hasKindsOfError, "changes": noticesChanges,
				"retries": outlastsFailures, "uploads": uploadsWholeOrNothing, "ranges": mergesRanges, "datasets": holdsDatasets, "command": servesTheCommand,
			} {
				t.Run(name, func(t *testing.T) { test(t, c, c.locate(t, 0)) })
			}
		})
	}
}

func download(t *testing.T, s store.Store, key string) []byte {
	t.Helper()
	o, err := s.Open(t.Context(), key)
	check(t, err)
	defer o.Close()
	data := make([]byte, o.Size())
	_, err = o.ReadAt(data, 0)
	check(t, err)
	return data
}

func holdsEverySize(t *testing.T, c *cloud, s store.Store) {
	var sawName atomic.Bool
	c.during(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if strings.HasSuffix(r.URL.Path, `a b+%2Fé?#"/10`) {
			sawName.Store(true)
		}
		forward.ServeHTTP(w, r)
	})
	for _, size := range []int{0, 10, partBytes, 2*partBytes + 1} {
		key, want := fmt.Sprint(`a b+%2Fé?#"/`, size), randomBytes(size)
		if check(t, upload(t, s, key, want)); !bytes.Equal(want, download(t, s, key)) {
			t.Errorf("%d bytes came back changed", size)
		}
	}
	listed, err := s.List(t.Context(), `a b+%2Fé?#"`, nil)
	if check(t, err); !slices.Contains(listed, store.Entry{Name: `a b+%2Fé?#"/10`, Size: 10}) || !sawName.Load() {
		t.Errorf("the server knows the files by other names: %v", listed)
	}
}

func listsPageByPage(t *testing.T, _ *cloud, s store.Store) {
	var want []store.Entry
	var uploads errgroup.Group
	uploads.SetLimit(8)
	for i := range 1010 {
		entry := store.Entry{Name: fmt.Sprintf("list/k=%d/%04d", i/600, i), Size: int64(i % 3)}
		want = append(want, entry)
		uploads.Go(func() error { return upload(t, s, entry.Name, make([]byte, entry.Size)) })
	}
	check(t, errors.Join(uploads.Wait(), upload(t, s, "list2/beside", nil), s.Remove(t.Context(), want[0].Name)))
	got, err := s.List(t.Context(), "list", nil)
	slices.SortFunc(got, func(a, b store.Entry) int { return strings.Compare(a.Name, b.Name) })
	if check(t, err); !slices.Equal(want[1:], got) {
		t.Errorf("listed %d files that are not the %d there", len(got), len(want)-1)
	}
	if got, err := s.(store.PrefixLister).ListPrefix(t.Context(), "list/k=1/100"); err != nil || len(got) != 10 {
		t.Errorf("a prefix gave %d files, and %v", len(got), err)
	}
}

func refuse(w http.ResponseWriter, r *http.Request, status int) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
}

func hasKindsOfError(t *testing.T, c *cloud, s store.Store) {
	if _, err := s.Open(t.Context(), "missing"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), c.url+"missing") {
		t.Errorf("a missing key gave %v", err)
	}
	c.during(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) { refuse(w, r, http.StatusForbidden) })
	_, opening := s.Open(t.Context(), "key")
	_, listing := s.List(t.Context(), "", nil)
	for _, err := range []error{opening, listing, upload(t, s, "key", []byte{1}), s.Remove(t.Context(), "key")} {
		if !errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a refusal gave %v", err)
		}
	}
}

func noticesChanges(t *testing.T, _ *cloud, s store.Store) {
	for name, change := range map[string]func() error{
		"replaced":  func() error { return upload(t, s, "changing", make([]byte, 1<<20)) },
		"shortened": func() error { return upload(t, s, "changing", []byte{1}) },
		"removed":   func() error { return s.Remove(t.Context(), "changing") },
	} {
		check(t, upload(t, s, "changing", randomBytes(1<<20)))
		opened, err := s.Open(t.Context(), "changing")
		check(t, err)
		reopened, err := store.Reopen(t.Context(), s, "changing", opened.Size(), opened.Version())
		check(t, err)
		_, err = reopened.ReadAt(make([]byte, 1), 5)
		check(t, errors.Join(err, change()))
		for _, o := range []store.Object{opened, reopened} {
			if _, err := o.ReadAt(make([]byte, 1), 5); !errors.Is(err, store.ErrChanged) {
				t.Errorf("a file that was %s gave %v", name, err)
			}
		}
	}
}

// outlastsFailures has the first request of an upload fail, and then a read fail, break off and stall.
func outlastsFailures(t *testing.T, c *cloud, _ store.Store) {
	s, want := c.locate(t, 2*time.Second), randomBytes(1<<20)
	var writes, reads atomic.Int32
	c.during(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		step := int32(0)
		if r.Method != http.MethodGet && r.Method != http.MethodHead && writes.Add(1) == 1 {
			step = 1
		} else if r.Header.Get("Range")+r.Header.Get("X-Ms-Range") != "" {
			step = reads.Add(1)
		}
		switch step {
		case 1:
			refuse(w, r, http.StatusServiceUnavailable)
		case 2:
			whole := httptest.NewRecorder()
			forward.ServeHTTP(whole, r)
			maps.Copy(w.Header(), whole.Header())
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:1000])
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		case 3:
			<-r.Context().Done()
		default:
			forward.ServeHTTP(w, r)
		}
	})
	if check(t, upload(t, s, "retried", want)); !bytes.Equal(want, download(t, s, "retried")) || reads.Load() < 4 || writes.Load() < 2 {
		t.Errorf("the bytes differ, or the faults were not met in %d writes and %d reads", writes.Load(), reads.Load())
	}
}

func uploadsWholeOrNothing(t *testing.T, c *cloud, s store.Store) {
	old := []byte("old")
	check(t, upload(t, s, "whole", old))
	for _, size := range []int{0, 10, 2*partBytes + 1} {
		for name, end := range map[string]func(store.Upload, context.CancelFunc) bool{
			"aborted": func(u store.Upload, _ context.CancelFunc) bool { return u.Abort() == nil && u.Commit() != nil },
			"cancelled": func(u store.Upload, cancel context.CancelFunc) bool {
				cancel()
				return errors.Is(u.Commit(), context.Canceled)
			},
			"refused": func(u store.Upload, _ context.CancelFunc) bool {
				c.during(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) { refuse(w, r, http.StatusForbidden) })
				defer c.intercept.Store(nil)
				return errors.Is(u.Commit(), fs.ErrPermission)
			},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			u, err := s.Create(ctx, "whole")
			check(t, err)
			_, err = u.Write(randomBytes(size))
			if check(t, err); !bytes.Equal(old, download(t, s, "whole")) || !end(u, cancel) || !bytes.Equal(old, download(t, s, "whole")) {
				t.Errorf("an upload of %d bytes that was %s showed, or ended with the wrong error", size, name)
			}
			cancel()
		}
	}
}

func mergesRanges(t *testing.T, c *cloud, s store.Store) {
	want := awkwardPartitions(t)
	var file bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &file, want.Schema(), &pqarrow.WriteOptions{RowGroupRows: 1, Metadata: map[string]string{"padding": strings.Repeat(" ", 300<<10)}})
	check(t, err)
	check(t, errors.Join(w.WriteTable(want), w.Close(), upload(t, s, "merged.parquet", file.Bytes())))
	d, err := dataset.Open(t.Context(), "merged.parquet", &dataset.Options{Store: s})
	check(t, err)
	defer d.Close()
	var requests atomic.Int64
	c.during(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		requests.Add(1)
		forward.ServeHTTP(w, r)
	})
	got, err := d.ReadTable(t.Context(), nil)
	check(t, err)
	if sameValues(t, want, got); requests.Load() == 0 || requests.Load() > want.NumRows() {
		t.Errorf("%d row groups of %d columns took %d requests", want.NumRows(), want.NumCols(), requests.Load())
	}
}

func holdsDatasets(t *testing.T, _ *cloud, s store.Store) {
	want := awkwardPartitions(t)
	for range 2 {
		writePartitions(t, want, "trips", &dataset.WriteOptions{Store: s, PartitionBy: partitionKeys, Existing: dataset.ReplaceAll})
	}
	sameRowsInAnyOrder(t, want, readPartitions(t, "trips", &dataset.Options{Store: s}, nil))
	sameRowsInAnyOrder(t, want, readPartitions(t, "tri*/**/*.parquet", &dataset.Options{Store: s}, nil))
}

func servesTheCommand(t *testing.T, c *cloud, _ store.Store) {
	const planets = "../testdata/sample.parquet"
	for _, args := range [][]string{
		{"convert", planets, c.url + "planets/a.parquet"},
		{"rewrite", c.url + "planets/a.parquet", c.url + "copy/b.parquet", "--codec", "zstd"},
		{"diff", planets, c.url + "copy/"},
	} {
		_, err := runChevron(t, args...)
		check(t, err)
	}
}
