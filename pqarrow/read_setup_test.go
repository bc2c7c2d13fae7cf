package pqarrow_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

// batchesRead returns a read's batches, which last until the test ends. By then
// all of their memory must be free.
func batchesRead(t *testing.T, f *pqarrow.File, options pqarrow.ReadOptions) (batches []arrow.RecordBatch) {
	t.Helper()
	mem := memory.NewCheckedAllocator(pqarrow.NewRecyclingAllocator())
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	options.Allocator = mem
	for batch, err := range f.Batches(t.Context(), &options) {
		succeed(t, err)
		succeed(t, arrowtest.ValidateBatch(batch))
		batch.Retain()
		t.Cleanup(batch.Release)
		batches = append(batches, batch)
	}
	return batches
}

func batchLengths(batches []arrow.RecordBatch) (lengths []int64) {
	for _, batch := range batches {
		lengths = append(lengths, batch.NumRows())
	}
	return lengths
}

// shopFile has three rows in two row groups, with a struct, a list of structs and a map.
func shopFile(t *testing.T) *pqarrow.File {
	t.Helper()
	field := func(name string, dt arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: dt, Nullable: true}
	}
	text, number := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64
	schema := arrow.NewSchema([]arrow.Field{
		field("id", number),
		field("user", arrow.StructOf(field("age", number), field("country", text))),
		field("items", arrow.ListOf(arrow.StructOf(field("sku", text), field("count", number)))),
		field("tags", arrow.MapOf(text, text)),
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"id": 1, "user": {"age": 30, "country": "NO"}, "items": [{"sku": "a", "count": 2}, null], "tags": [{"key": "k", "value": "v"}]},
		{"id": 2, "user": null, "items": null, "tags": []},
		{"id": 3, "user": {"age": null, "country": "PE"}, "items": [{"sku": "b", "count": null}], "tags": null}]`))
	succeed(t, err)
	return fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 2, Dictionary: pqarrow.On}, batch))
}
