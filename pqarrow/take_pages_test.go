package pqarrow_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// unevenText is long at the start of some pages, and at the end of others.
func unevenText(row int) string { return strings.Repeat("ab", row*7%1300/10*(row/1000%3)) }

func unevenPages(t *testing.T) []byte {
	const rows = 6000
	return encoded(t, &pqarrow.WriteOptions{Dictionary: pqarrow.Off, PageRows: 1000}, batchOfArrays(int64sBy(rows, counting), stringsBy(rows, unevenText)))
}

func TestARowIsRightWhereverItLiesInItsPage(t *testing.T) {
	f := fileOfBytes(t, unevenPages(t))
	for row := 0; row < 6000; row += 37 {
		expectEqual(t, "the row", [][]any{{int64(row), unevenText(row)}}, takenRows(t, f, pqarrow.ReadOptions{}, int64(row)))
	}
}

func TestTakeFromAFileThatWasWrittenToFails(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "uneven.parquet"), unevenPages(t)
	succeed(t, os.WriteFile(path, data, 0o600))
	f, err := pqarrow.Open(t.Context(), path, nil)
	succeed(t, err)
	defer f.Close()
	takenRows(t, f, pqarrow.ReadOptions{}, 5) // so that only pages are left to read
	for _, content := range [][]byte{data, make([]byte, len(data))} {
		succeed(t, os.WriteFile(path, content, 0o600))
		succeed(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
		_, err = f.Take(t.Context(), []int64{4500}, nil)
		expectEqual(t, "a change", true, errors.Is(err, store.ErrChanged))
	}
}

func TestEachReadOfAnOpenFileHasItsOwnSchema(t *testing.T) {
	data, columns := encoded(t, nil, batchOfArrays(int64sBy(99, counting), stringsBy(99, func(int) string { return "same" }))), []string{"a"}
	f := fileOfBytes(t, data)
	large := arrow.NewSchema([]arrow.Field{{Name: "b", Type: arrow.BinaryTypes.LargeString, Nullable: true}}, nil)
	all := []pqarrow.ReadOptions{
		{}, {Columns: []string{}}, {Columns: columns}, {Columns: []string{"A"}}, {Columns: []string{"A"}, IgnoreCase: true},
		{Dictionaries: pqarrow.Declared}, {RowIndex: "n"}, {Target: large}, {Filter: pqarrow.Col("none").Eq(1)},
	}
	describe := func(f *pqarrow.File, options pqarrow.ReadOptions) string {
		s, err := f.Schema(t.Context(), &options)
		if err != nil {
			return err.Error()
		}
		return s.String()
	}
	for _, first := range all {
		for _, second := range all {
			describe(f, first)
			columns[0] = map[string]string{"a": "b", "b": "a"}[columns[0]] // a caller may use its slice again
			expectEqual(t, "the second schema", describe(fileOfBytes(t, data), second), describe(f, second))
		}
	}
}

func TestLargePagesOfListsAreFoundWithoutAnIndex(t *testing.T) {
	g := arrowtest.New(1, memory.DefaultAllocator)
	lists := func(items arrow.Array, longest int) arrow.Array {
		offsets := []int32{0}
		for at := 0; at < items.Len(); offsets = append(offsets, int32(at)) {
			at = min(at+g.IntN(longest), items.Len())
		}
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(offsets))}
		return array.MakeFromData(array.NewData(arrow.ListOf(items.DataType()), len(offsets)-1, buffers, []arrow.ArrayData{items.Data()}, 0, 0))
	}
	vectors := lists(int64sBy(600_000, func(int) int64 { return g.Int64N(1 << 30) }), 500)
	for _, column := range []arrow.Array{vectors, lists(vectors, 4)} {
		for _, codec := range []codecs.Codec{codecs.Snappy, codecs.Uncompressed} {
			options := pqarrow.WriteOptions{Codec: codec, Dictionary: pqarrow.Off}
			indexed := encoded(t, &options, batchOfArrays(column))
			want, err := openStored(t, indexed).chunk(0, 0).OffsetIndex(bytes.NewReader(indexed))
			succeed(t, err)
			options.SkipPageIndex = true
			bare := encoded(t, &options, batchOfArrays(column))
			got, err := openStored(t, bare).chunk(0, 0).Locate(bytes.NewReader(bare))
			succeed(t, err)
			expectEqual(t, "the pages", want.PageLocations, got)
			last := column.Len() - 1
			expectEqual(t, "the last row", [][]any{{arrowtest.Value(column, last)}}, takenRows(t, fileOfBytes(t, bare), pqarrow.ReadOptions{}, int64(last)))
		}
	}
}
