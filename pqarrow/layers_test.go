package pqarrow_test

import (
	"fmt"
	"testing"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func TestLayersOfOneLeaf(t *testing.T) {
	f := shopFile(t)
	// A layer prints as its name, length, validity and offsets.
	for leaf, want := range map[string][]string{
		"id":         {"0: [] int64 [1 2]", "1: [] int64 [3]"},
		"user.age":   {"0: [{user 2 [1] []}] int64 [30 <nil>]", "1: [{user 1 [] []}] int64 [<nil>]"},
		"items.sku":  {"0: [{items 2 [1] [0 2 2]} {item 2 [1] []}] dictionary [a <nil>]", "1: [{items 1 [] [0 1]} {item 1 [] []}] dictionary [b]"},
		"tags.value": {"0: [{tags 2 [] [0 1 1]} {entries 1 [] []}] dictionary [v]", "1: [{tags 1 [0] [0 0]} {entries 0 [] []}] dictionary []"},
	} {
		var got []string
		for batch, err := range f.Layers(t.Context(), leaf, nil) {
			succeed(t, err)
			got = append(got, fmt.Sprint(batch.RowGroup, ": ", batch.Layers, " ", batch.Values.DataType().Name(), " ", arrowtest.Values(batch.Values)))
		}
		expectEqual(t, leaf, want, got)
	}
}

func TestLayersFollowTheFilterAndStopOnBreak(t *testing.T) {
	var got []any
	for batch, err := range shopFile(t).Layers(t.Context(), "id", &pqarrow.ReadOptions{Filter: pqarrow.Col("id").Gt(1)}) {
		succeed(t, err)
		got = arrowtest.Values(batch.Values)
		break
	}
	expectEqual(t, "first batch", []any{int64(2)}, got)
}

func TestLayersNeedASingleLeaf(t *testing.T) {
	var last error
	for _, err := range shopFile(t).Layers(t.Context(), "user", nil) {
		last = err
	}
	expectError(t, last, `column "user" is 2 leaves`)
}
