package pqarrow_test

import (
	"fmt"
	"testing"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestColumnsAndRowGroupsComeInTheOrderAsked(t *testing.T) {
	f := shopFile(t)
	for want, options := range map[string]pqarrow.ReadOptions{
		"[[[NO] 1] [<nil> 2] [[PE] 3]]":       {Columns: []string{"user.country", "id"}},
		"[[[NO 30]] [<nil>] [[PE <nil>]]]":    {Columns: []string{"USER.country", "user.Age"}, IgnoreCase: true},
		"[[[[2] <nil>]] [<nil>] [[[<nil>]]]]": {Columns: []string{"items.count"}},
		"[[3 2] [1 0] [2 1]]":                 {Columns: []string{"id"}, RowGroups: []int{1, 0}, RowIndex: "row"},
		"[[1] [2]]":                           {Columns: []string{}, RowIndex: "row", Offset: 1},
		"[[] [] []]":                          {Columns: []string{}},
		"[]":                                  {RowGroups: []int{}},
		"[[3]]":                               {Columns: []string{"id"}, Rows: []pqarrow.RowRange{{From: 2, To: 99}, {From: 0, To: 1}}, Offset: 1},
		"[[[[k v]] 1] [[] 2] [<nil> 3] [<nil> 3]]": {Columns: []string{"tags", "id"}, RowGroups: []int{0, 1, 1}},
	} {
		expectEqual(t, fmt.Sprintf("%+v", options), want, fmt.Sprint(arrowtest.Rows(batchesRead(t, f, options)...)))
	}
}

func TestTableWithoutColumnsHasTheRowCount(t *testing.T) {
	table, err := shopFile(t).ReadTable(t.Context(), &pqarrow.ReadOptions{Columns: []string{}, Filter: pqarrow.Col("id").Ne(2)})
	succeed(t, err)
	defer table.Release()
	expectEqual(t, "rows and columns", [2]int64{2, 0}, [2]int64{table.NumRows(), table.NumCols()})
}

func TestWrongReadOptionsAreNamed(t *testing.T) {
	f := shopFile(t)
	for want, options := range map[string]pqarrow.ReadOptions{
		`no column is named "user.contry"; nearest: "user.country"`: {Columns: []string{"user.contry"}},
		"row group 2, but there are 2":                              {RowGroups: []int{2}},
		"ReadOptions.Threads is -1":                                 {Threads: -1},
		"ReadOptions.Rows holds the range from 2 to 1":              {Rows: []pqarrow.RowRange{{From: 2, To: 1}}},
		"ReadOptions.Split has the offset -1":                       {Split: &pqarrow.Split{Offset: -1}},
		"ReadOptions.Dictionaries is 9":                             {Dictionaries: 9},
		`ReadOptions.RowIndex is "id", but a column has that name`:  {RowIndex: "id"},
	} {
		_, err := f.NewReader(t.Context(), &options)
		expectError(t, err, want)
	}
}

func TestOpenSaysWhatAPathIsNot(t *testing.T) {
	_, err := pqarrow.Open(t.Context(), t.TempDir(), nil)
	expectError(t, err, "is not a regular file")
	_, err = pqarrow.ReadFile(t.Context(), "doc.go", nil)
	expectError(t, err, "doc.go: ", "Parquet")
}
