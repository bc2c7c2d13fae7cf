package pqarrow_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// mapWithOptionalKeys writes lists of entries, and has the footer call them maps.
func mapWithOptionalKeys(t *testing.T, key arrow.DataType, rows string) *pqarrow.File {
	t.Helper()
	entry := arrow.StructOf(arrow.Field{Name: "key", Type: key, Nullable: true}, arrow.Field{Name: "value", Type: arrow.PrimitiveTypes.Int32})
	lists := parsedArray(t, arrow.ListOfNonNullable(entry), rows)
	f := forge.Parse(t, encoded(t, nil, batchOfArrays(lists)))
	const list, repeated, element = 1, 2, 3
	elements := f.Footer.Schema
	elements[list].LogicalType, elements[list].ConvertedType.Set = format.LogicalType{Kind: format.LogicalMap}, false
	elements[repeated].NumChildren = elements[element].NumChildren
	f.Footer.Schema, f.Footer.KeyValueMetadata = slices.Delete(elements, element, element+1), nil
	for _, chunk := range f.Groups[0].Chunks {
		chunk.PathInSchema = slices.Delete(chunk.PathInSchema, element-1, element)
	}
	return openData(t, f.Bytes(), nil)
}

func TestANullKeyIsAnErrorWhateverItsType(t *testing.T) {
	number := arrow.PrimitiveTypes.Int32
	for _, key := range []arrow.DataType{number, arrow.BinaryTypes.String, arrow.StructOf(arrow.Field{Name: "x", Type: number}), arrow.Null} {
		_, err := mapWithOptionalKeys(t, key, `[[{"key": null, "value": 1}]]`).ReadTable(t.Context(), nil)
		expectError(t, err, "a map has a null key")

		empty, err := mapWithOptionalKeys(t, key, `[[], []]`).ReadTable(t.Context(), nil)
		succeed(t, err)
		expectEqual(t, "type", arrow.MAP, empty.Column(0).DataType().ID())
		expectEqual(t, "rows", 2, empty.NumRows())
	}
}
