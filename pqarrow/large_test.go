package pqarrow_test

import (
	"io"
	"math"
	"sort"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func TestRowsAreCountedIn64Bits(t *testing.T) {
	const last = 3 * math.MaxInt32
	nulls := forgedNulls(math.MaxInt32)
	seven := forge.DataPage(1, format.Plain, forge.Prefixed(forge.Run(1, 1)), []byte{7, 0, 0, 0})
	f := forge.New(last+1, forgedLeaf(format.Nullable, format.Int32, 0), nulls, nulls, nulls, seven)
	f.Groups = append(f.Groups, f.Groups[0])
	want := [][]any{{int64(7), int64(last)}, {nil, int64(last + 1)}}
	for _, o := range []pqarrow.ReadOptions{
		{RowIndex: "i", Offset: last, Limit: 2},
		{RowIndex: "i", Rows: []pqarrow.RowRange{{From: last, To: last + 2}}},
	} {
		got, err := rowsUntilError(t.Context(), t, openData(t, f.Bytes(), nil), o)
		succeed(t, err)
		expectEqual(t, "rows", want, got)
	}
}

func TestTheDeepestSchemaThatIsWrittenCanBeRead(t *testing.T) {
	for name, wrap := range map[string]func(arrow.DataType) arrow.DataType{
		"lists":   func(dt arrow.DataType) arrow.DataType { return arrow.ListOf(dt) },
		"structs": func(dt arrow.DataType) arrow.DataType { return arrow.StructOf(arrow.Field{Name: "s", Type: dt}) },
	} {
		types := []arrow.DataType{arrow.PrimitiveTypes.Int8}
		for i := range 300 {
			types = append(types, wrap(types[i]))
		}
		refused := sort.Search(len(types), func(i int) bool {
			w, err := pqarrow.NewWriter(t.Context(), io.Discard, arrow.NewSchema([]arrow.Field{{Name: "a", Type: types[i], Nullable: true}}, nil), nil)
			if err == nil {
				w.Abort()
			}
			return err != nil
		})
		expectEqual(t, "100 levels are written", true, refused > 100)
		data := encoded(t, nil, batchOfArrays(parsedArray(t, types[refused-1], "[null]")))
		got, err := rowsUntilError(t.Context(), t, openData(t, data, nil), pqarrow.ReadOptions{})
		succeed(t, err)
		expectEqual(t, name, [][]any{{nil}}, got)
	}
}
