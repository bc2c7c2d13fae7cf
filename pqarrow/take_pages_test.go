package pqarrow_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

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
