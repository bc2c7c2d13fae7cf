package dataset_test

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

var (
	int32s = arrow.PrimitiveTypes.Int32
	int64s = arrow.PrimitiveTypes.Int64
	text   = arrow.BinaryTypes.String
)

type read = pqarrow.ReadOptions

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func failsWith(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func where(condition string) pqarrow.Filter {
	filter, err := pqarrow.ParseFilter(condition)
	if err != nil {
		panic(err)
	}
	return filter
}

func col(name string, dt arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dt, Nullable: true}
}

func schemaOf(fields ...arrow.Field) *arrow.Schema { return arrow.NewSchema(fields, nil) }

// batchOf makes a batch from JSON objects that are separated by commas.
func batchOf(t *testing.T, rows string, fields ...arrow.Field) arrow.RecordBatch {
	t.Helper()
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schemaOf(fields...), strings.NewReader("["+rows+"]"))
	check(t, err)
	return batch
}

func encode(t *testing.T, batch arrow.RecordBatch, opts *pqarrow.WriteOptions) *fstest.MapFile {
	t.Helper()
	var file bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &file, batch.Schema(), opts)
	check(t, err)
	check(t, w.Write(batch))
	check(t, w.Close())
	return &fstest.MapFile{Data: file.Bytes()}
}

func fileOf(t *testing.T, rows string, fields ...arrow.Field) *fstest.MapFile {
	t.Helper()
	return encode(t, batchOf(t, rows, fields...), &pqarrow.WriteOptions{Dictionary: pqarrow.Off})
}

// numbered makes files whose column id counts through them from 0, in row groups of two.
func numbered(t *testing.T, rowsEach int, names ...string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for i, name := range names {
		rows := make([]string, rowsEach)
		for j := range rows {
			rows[j] = fmt.Sprintf(`{"id": %d}`, i*rowsEach+j)
		}
		files[name] = encode(t, batchOf(t, strings.Join(rows, ","), col("id", int64s)), &pqarrow.WriteOptions{RowGroupRows: 2})
	}
	return files
}

// open opens a dataset that must have closed its files when the test ends.
func open(t *testing.T, files fstest.MapFS, name string, opts dataset.Options) (*dataset.Dataset, *watcher) {
	t.Helper()
	w := watch(t, store.FS(files))
	opts.Store = w
	d, err := dataset.Open(t.Context(), name, &opts)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d, w
}

func openAll(t *testing.T, files fstest.MapFS) *dataset.Dataset {
	t.Helper()
	d, _ := open(t, files, "", dataset.Options{})
	return d
}

// rowsOf reads valid batches of the promised schema, without leaking memory.
func rowsOf(t *testing.T, d *dataset.Dataset, opts read) (rows []string) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	opts.Allocator = mem
	promised, err := d.Schema(t.Context(), &opts)
	check(t, err)
	for batch, err := range d.Batches(t.Context(), &opts) {
		check(t, err)
		check(t, arrowtest.ValidateBatch(batch))
		same(t, "", arrowtest.DiffSchemas(promised, batch.Schema()))
		rows = append(rows, printRows(batch)...)
	}
	return rows
}

func printRows(batch arrow.RecordBatch) (rows []string) {
	for i := range int(batch.NumRows()) {
		var cells []string
		for _, column := range batch.Columns() {
			cells = append(cells, strings.ReplaceAll(column.ValueStr(i), array.NullValueStr, "null"))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func typesOf(t *testing.T, d *dataset.Dataset, opts read) (types []string) {
	t.Helper()
	schema, err := d.Schema(t.Context(), &opts)
	check(t, err)
	for _, field := range schema.Fields() {
		types = append(types, fmt.Sprint(field.Name, ": ", field.Type))
	}
	return types
}

func readError(t *testing.T, d *dataset.Dataset, opts read) error {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	opts.Allocator = mem
	table, err := d.ReadTable(t.Context(), &opts)
	if err == nil {
		table.Release()
	}
	return err
}

func namesOf(entries []store.Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

func foldersOf(entries []store.Entry) (folders []string) {
	for _, e := range entries {
		folders = append(folders, path.Dir(e.Name))
	}
	return folders
}

// A watcher is a store that notes its open files, of which the test must leave none.
type watcher struct {
	store.Store
	// before, if set, may delay or fail each "open", "create", "commit" and "remove".
	before func(op, name string) error

	mu        sync.Mutex
	names     []string
	now, most int
}

func watch(t *testing.T, s store.Store) *watcher {
	w := &watcher{Store: s, before: func(string, string) error { return nil }}
	t.Cleanup(func() {
		if w.now != 0 {
			t.Errorf("%d files are left open", w.now)
		}
	})
	return w
}

func (w *watcher) opened() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(w.names)))
}

func (w *watcher) begin(name string) (end func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.names, w.now, w.most = append(w.names, name), w.now+1, max(w.most, w.now+1)
	return sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.now--
	})
}

func (w *watcher) Open(ctx context.Context, name string) (store.Object, error) {
	if err := w.before("open", name); err != nil {
		return nil, err
	}
	o, err := w.Store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	return watchedObject{o, w.begin(name)}, nil
}

func (w *watcher) Create(ctx context.Context, name string) (store.Upload, error) {
	if err := w.before("create", name); err != nil {
		return nil, err
	}
	u, err := w.Store.Create(ctx, name)
	if err != nil {
		return nil, err
	}
	return watchedUpload{u, func() error { return w.before("commit", name) }, w.begin(name)}, nil
}

func (w *watcher) Remove(ctx context.Context, name string) error {
	if err := w.before("remove", name); err != nil {
		return err
	}
	return w.Store.Remove(ctx, name)
}

type watchedObject struct {
	store.Object
	end func()
}

func (o watchedObject) Close() error {
	defer o.end()
	return o.Object.Close()
}

type watchedUpload struct {
	store.Upload
	before func() error
	end    func()
}

func (u watchedUpload) Commit() error {
	if err := u.before(); err != nil {
		return err
	}
	defer u.end()
	return u.Upload.Commit()
}

func (u watchedUpload) Abort() error {
	defer u.end()
	return u.Upload.Abort()
}
