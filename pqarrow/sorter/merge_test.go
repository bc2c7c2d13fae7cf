package sorter_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

var byN = keys{{Column: "n"}}

func TestMergeKeepsEqualRowsInTheOrderOfTheInputs(t *testing.T) {
	for _, count := range []int{1, 5, 70} {
		var inputs []array.RecordReader
		var rows [][]any
		for i := range count {
			batches := numberedBatches(i*613%7000/count*3, func(row int) int64 { return int64(row / (1 + i*200%900)) })
			inputs, rows = append(inputs, readerOf(t, numbered, batches...)), append(rows, arrowtest.Rows(batches...)...)
		}
		r, err := sorter.Merge(t.Context(), inputs, byN, &sorter.Options{TempDir: t.TempDir()})
		check(t, err)
		expectRows(t, r, sortedRows(numbered, rows, byN))
	}
}

func TestMergeRefusesInputsThatDoNotFit(t *testing.T) {
	inputs := []array.RecordReader{
		readerOf(t, numbered, numberedBatches(10, func(row int) int64 { return int64(row) })...),
		readerOf(t, numbered, numberedBatches(600, func(row int) int64 { return int64(row % 500) })...),
	}
	r, err := sorter.Merge(t.Context(), inputs, byN, nil)
	check(t, err)
	if _, err := drain(t, r); !errors.Is(err, sorter.ErrNotSorted) || !strings.Contains(err.Error(), "input 1: not sorted: row 500") {
		t.Errorf("got %v", err)
	}
	inputs[1] = readerOf(t, arrow.NewSchema([]arrow.Field{id}, nil))
	if _, err := sorter.Merge(t.Context(), inputs, byN, nil); err == nil || !strings.Contains(err.Error(), "input 1") {
		t.Errorf("got %v", err)
	}
}

func fileOf(t *testing.T, batches []arrow.RecordBatch, options *pqarrow.WriteOptions) *pqarrow.File {
	path := filepath.Join(t.TempDir(), "rows.parquet")
	check(t, pqarrow.WriteFile(t.Context(), path, array.NewTableFromRecords(numbered, batches), options))
	f, err := pqarrow.Open(t.Context(), path, nil)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func TestReadOnlyMergesStretchesThatAreInOrder(t *testing.T) {
	const rows = 30_000
	filter, err := pqarrow.ParseFilter("text like '%7'")
	check(t, err)
	for _, stretch := range []int{rows, 17_000} {
		f := fileOf(t, numberedBatches(rows, func(row int) int64 { return int64(row % stretch / 3) }), &pqarrow.WriteOptions{RowGroupRows: 7000})
		for _, read := range []*pqarrow.ReadOptions{nil, {Filter: filter, RowIndex: "index"}} {
			// The rows do not fit, and could not spill.
			options := &sorter.Options{Budget: budgetOf(t, 1), TempDir: filepath.Join(t.TempDir(), "absent")}
			expectRead(t, f, read, options)
		}
	}
}

func TestReadBelievesNoFooter(t *testing.T) {
	f := fileOf(t, numberedBatches(3000, scrambled), &pqarrow.WriteOptions{SortedBy: byN})
	for _, read := range []*pqarrow.ReadOptions{nil, {Offset: 5, Limit: 100}, {Columns: []string{"row", "n"}}} {
		expectRead(t, f, read, nil)
	}
}

func expectRead(t *testing.T, f *pqarrow.File, read *pqarrow.ReadOptions, options *sorter.Options) {
	t.Helper()
	table, err := f.ReadTable(t.Context(), read)
	check(t, err)
	defer table.Release()
	r, err := sorter.Read(t.Context(), f, read, byN, options)
	check(t, err)
	expectRows(t, r, sortedRows(table.Schema(), arrowtest.TableRows(table), byN))
}
