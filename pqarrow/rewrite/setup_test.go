package rewrite_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
	"github.com/chevron/chevron/pqarrow/verify"
)

type options = rewrite.Options

var (
	int64s = arrow.PrimitiveTypes.Int64
	text   = arrow.BinaryTypes.String
	keys   = pages.KeyMap{"one": []byte("the first secret"), "two": []byte("the other secret")}
)

func key(name string) pages.Key { return pages.Key{Secret: keys[name], Metadata: []byte(name)} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func col(name string, dt arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dt, Nullable: true}
}

func batchOf(t *testing.T, rows string, fields ...arrow.Field) arrow.RecordBatch {
	t.Helper()
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader("["+rows+"]"))
	check(t, err)
	return batch
}

func where(t *testing.T, text string) pqarrow.Filter {
	t.Helper()
	filter, err := pqarrow.ParseFilter(text)
	check(t, err)
	return filter
}

// A file is open, with all the keys.
type file struct {
	*pqarrow.File
	data []byte
}

func open(t *testing.T, data []byte) file {
	t.Helper()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &pqarrow.OpenOptions{Decryption: &pages.Decryption{Keys: keys}})
	check(t, err)
	return file{f, data}
}

func openPath(t *testing.T, path string) file {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return open(t, data)
}

func written(t *testing.T, o *pqarrow.WriteOptions, batch arrow.RecordBatch) file {
	t.Helper()
	var out bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &out, batch.Schema(), o)
	check(t, err)
	check(t, w.Write(batch))
	check(t, w.Close())
	return open(t, out.Bytes())
}

func try(t *testing.T, o options, inputs ...file) ([]byte, *rewrite.Report, error) {
	var (
		out   bytes.Buffer
		files []*pqarrow.File
	)
	for _, in := range inputs {
		files = append(files, in.File)
	}
	report, err := rewrite.Write(t.Context(), &out, files, &o)
	return out.Bytes(), report, err
}

// rewritten returns an output whose every statistic has been held to its values.
func rewritten(t *testing.T, o options, inputs ...file) (file, rewrite.Report) {
	t.Helper()
	data, report, err := try(t, o, inputs...)
	check(t, err)
	out := open(t, data)
	check(t, verify.File(t.Context(), out.File, bytes.NewReader(data), func(err error) { t.Error(err) }))
	same(t, "rows", out.NumRows(), report.Rows)
	return out, *report
}

func (f file) rows(t *testing.T, o pqarrow.ReadOptions) [][]any {
	t.Helper()
	table, err := f.ReadTable(t.Context(), &o)
	check(t, err)
	defer table.Release()
	return arrowtest.TableRows(table)
}

func (f file) all(t *testing.T) [][]any { return f.rows(t, pqarrow.ReadOptions{}) }

func (f file) schema(t *testing.T) *arrow.Schema {
	t.Helper()
	s, err := f.Schema(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
	check(t, err)
	return s
}

func (f file) chunk(t *testing.T, rowGroup, column int) *pages.Chunk {
	t.Helper()
	chunk, err := f.Pages().Chunk(rowGroup, column)
	check(t, err)
	return chunk
}

func (f file) stored(t *testing.T, rowGroup, column int) []byte {
	at := f.chunk(t, rowGroup, column).Range()
	return f.data[at.Offset:][:at.Length]
}
