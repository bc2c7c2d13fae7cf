package dataset_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// A memoryStore is like a bucket, and its every call goes through a hook.
type memoryStore struct {
	mu    sync.Mutex
	files fstest.MapFS
	calls []string
	// hook, if set, decides whether the nth call, counted from 0, is carried out, and what it returns.
	hook func(n int) (carryOut bool, err error)
}

func (b *memoryStore) call(ctx context.Context, name string, effect func()) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	carryOut, err := ctx.Err() == nil, ctx.Err()
	if carryOut && b.hook != nil {
		carryOut, err = b.hook(len(b.calls))
	}
	b.calls = append(b.calls, name)
	if carryOut {
		effect()
	}
	return err
}

func (b *memoryStore) Open(ctx context.Context, name string) (store.Object, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return store.FS(b.files).Open(ctx, name)
}

func (b *memoryStore) List(ctx context.Context, folder string, _ func(string) bool) ([]store.Entry, error) {
	return b.ListPrefix(ctx, folder)
}

func (b *memoryStore) ListPrefix(ctx context.Context, prefix string) (found []store.Entry, err error) {
	err = b.call(ctx, "list "+prefix, func() {
		for name, f := range b.files {
			if strings.HasPrefix(name, prefix) {
				found = append(found, store.Entry{Name: name, Size: int64(len(f.Data))})
			}
		}
	})
	return found, err
}

func (b *memoryStore) Remove(ctx context.Context, name string) error {
	return b.call(ctx, "remove", func() { delete(b.files, name) })
}

func (b *memoryStore) Create(ctx context.Context, name string) (store.Upload, error) {
	return &memoryUpload{ctx: ctx, bucket: b, name: name}, b.call(ctx, "create", func() {})
}

type memoryUpload struct {
	ctx    context.Context
	bucket *memoryStore
	name   string
	data   bytes.Buffer
}

func (u *memoryUpload) Write(p []byte) (int, error) {
	if err := u.bucket.call(u.ctx, "write", func() { u.data.Write(p) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (u *memoryUpload) Commit() error {
	return u.bucket.call(u.ctx, "commit", func() { u.bucket.files[u.name] = &fstest.MapFile{Data: u.data.Bytes()} })
}

func (u *memoryUpload) Abort() error { return nil }

var errStore = errors.New("the store failed")

// faults return a memoryStore's hook that goes wrong at one call.
var faults = map[string]func(at int, cancel func()) func(int) (bool, error){
	"refused":       func(at int, _ func()) func(int) (bool, error) { return failing(at, at, false) },
	"answer lost":   func(at int, _ func()) func(int) (bool, error) { return failing(at, at, true) },
	"down for good": func(at int, _ func()) func(int) (bool, error) { return failing(at, 1<<30, false) },
	"mute for good": func(at int, _ func()) func(int) (bool, error) { return failing(at, 1<<30, true) },
	"answer lost, then down": func(at int, _ func()) func(int) (bool, error) {
		return func(n int) (bool, error) { return failing(at, 1<<30, n == at)(n) }
	},
	"cancelled": func(at int, cancel func()) func(int) (bool, error) {
		return func(n int) (bool, error) {
			if n != at {
				return true, nil
			}
			cancel()
			return true, context.Canceled
		}
	},
}

func failing(first, last int, carryOut bool) func(int) (bool, error) {
	return func(n int) (bool, error) {
		if n < first || n > last {
			return true, nil
		}
		return carryOut, errStore
	}
}

func TestAFaultAtAnyCallOfAnOverwriteLeavesOldRowsOrNewOnesOrNamesTheRest(t *testing.T) {
	old := numbered(t, 1, "k=a/0", "k=a/1", "k=b/0", "k=c/0")
	rows := batchOf(t, `{"id": 10, "k": "a"}, {"id": 11, "k": "b"}, {"id": 12, "k": "d"}, {"id": 13, "k": "a"}`, col("id", int64s), col("k", text))
	const before = "0|a 1|a 2|b 3|c"
	for existing, after := range map[dataset.Existing]string{
		dataset.ReplaceAll: "10|a 13|a 11|b 12|d", dataset.ReplacePartitions: "10|a 13|a 11|b 3|c 12|d",
	} {
		for name, fault := range faults {
			for at, reached := 0, true; reached; at++ {
				ctx, cancel := context.WithCancel(t.Context())
				b := &memoryStore{files: maps.Clone(old), hook: fault(at, cancel)}
				// Files end in Write and in Close by turns.
				w, err := dataset.NewWriter(ctx, "", rows.Schema(), &dataset.WriteOptions{Store: b, PartitionBy: byK, Existing: existing, FileBytes: int64(at % 2)})
				if err == nil {
					_ = w.Write(rows) // Close repeats its error
					err = w.Close()
				}
				cancel()
				reached = at < len(b.calls) || at%2 == 0
				if err != nil && strings.Contains(err.Error(), " are left") {
					if name == "cancelled" && b.calls[at] != "remove" {
						t.Errorf("cancelling at call %d stopped the removal: %v", at, err)
					}
					maps.DeleteFunc(b.files, func(name string, _ *fstest.MapFile) bool { return strings.Contains(err.Error(), strconv.Quote(name)) })
				}
				got := strings.Join(rowsOf(t, reread(t, store.FS(b.files)), read{}), " ")
				if got != after && (err == nil || got != before) {
					t.Errorf("%s at call %d of %q: got the rows %s and %v", name, at, b.calls, got, err)
				}
			}
		}
	}
}

func TestRemovalGoesOnAfterTheContextEnds(t *testing.T) {
	var names []string
	for i := range 40 {
		names = append(names, strconv.Itoa(i))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b, rows := &memoryStore{files: numbered(t, 1, names...)}, batchOf(t, `{"id": 99}`, col("id", int64s))
	s := watch(t, b)
	s.before = func(op, _ string) error {
		if op == "remove" {
			cancel()
		}
		return nil
	}
	w, err := dataset.NewWriter(ctx, "", rows.Schema(), &dataset.WriteOptions{Store: s, Existing: dataset.ReplaceAll})
	check(t, err)
	check(t, errors.Join(w.Write(rows), w.Close()))
	same(t, []string{"99"}, rowsOf(t, reread(t, store.FS(b.files)), read{}))
}

func TestAnOverwriteClearsWhatAKilledWriterLeft(t *testing.T) {
	for existing, want := range map[dataset.Existing][]string{
		dataset.Append: {"_log", "k=c", "k=d"}, dataset.ReplacePartitions: {"_log", "k=c"}, dataset.ReplaceAll: {"_log"},
	} {
		dir, rows := withOldFiles(t)
		s := store.Dir(dir)
		check(t, os.WriteFile(dir+"/.notes.tmp", []byte("mine"), 0o666))
		for _, name := range []string{"k=c/x", "k=d/x", "_log/x"} {
			u, err := s.Create(t.Context(), name)
			check(t, err)
			defer u.Abort() //nolint:errcheck // its file may be gone
		}
		_, err := write(t, s, dataset.WriteOptions{PartitionBy: byK, Existing: existing}, rows)
		check(t, err)
		left, err := fs.Glob(os.DirFS(dir), "*/.*.tmp")
		check(t, err)
		for i := range left {
			left[i], _, _ = strings.Cut(left[i], "/")
		}
		same(t, want, left)
		same(t, true, slices.Contains(everything(t, dir), ".notes.tmp"))
	}
}

func TestAGlobListsOnlyItsLiteralPrefix(t *testing.T) {
	b := &memoryStore{files: numbered(t, 1, "trips-1.parquet", "trips-2.csv", "trips-3.parquet/inner", "other/trips-4.parquet", "t/part-1", "t/_delta_log/0.json")}
	d, err := dataset.Open(t.Context(), "trips-*.parquet", &dataset.Options{Store: b})
	check(t, err)
	defer d.Close()
	same(t, []string{"trips-1.parquet", "trips-3.parquet/inner"}, namesOf(d.Files()))
	if !slices.Contains(b.calls, "list trips-") || slices.Contains(b.calls, "list ") {
		t.Errorf("the calls were %q", b.calls)
	}
	_, err = dataset.Open(t.Context(), "t/part-*", &dataset.Options{Store: b})
	failsWith(t, err, "a Delta table")
}
