package schema

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
)

// AsDeclared returns the schema that a file records for s: kept dictionaries go
// back to their value types, and metadata loses the keys that are the writer's own.
func AsDeclared(s *arrow.Schema) *arrow.Schema {
	metadata := arrowschema.WithoutKey(arrowschema.WithoutKey(s.Metadata(), arrowschema.HintKey), arrowschema.WriterKey)
	return arrow.NewSchema(declareFields(s.Fields()), &metadata)
}

func declareFields(fields []arrow.Field) []arrow.Field {
	declared := make([]arrow.Field, len(fields))
	for i, field := range fields {
		declared[i] = declareField(field)
	}
	return declared
}

func declareField(field arrow.Field) arrow.Field {
	if arrowschema.IsKept(field) {
		field.Type, field.Metadata = denseForm(field.Type), arrowschema.WithoutKey(field.Metadata, arrowschema.KeptKey)
	}
	if nested, ok := field.Type.(arrow.NestedType); ok && arrays.Unwrap(nested) == nil && !arrow.IsUnion(nested.ID()) && nested.NumFields() > 0 {
		field.Type = containerLike(nested, declareFields(nested.Fields()))
	}
	return field
}

// CheckBatch reports why batches of one schema cannot be written to a file of
// another. Metadata and the names of list items may differ, and a kept column
// may be dense in one and a dictionary in the other.
func CheckBatch(file, batch *arrow.Schema) error {
	column, err := Mismatch(file, batch)
	if column == "" {
		return err
	}
	return fault.At(err, "column %q", column)
}

// Mismatch is [CheckBatch] with the column, as the file names it, apart from the cause.
func Mismatch(file, batch *arrow.Schema) (column string, err error) {
	if file.NumFields() != batch.NumFields() {
		return "", fmt.Errorf("the batch has %d columns, and the writer's schema has %d", batch.NumFields(), file.NumFields())
	}
	for i := range file.NumFields() {
		want, got := file.Field(i), batch.Field(i)
		if want.Name != got.Name {
			return want.Name, fmt.Errorf("column %d is %q in the batch, and %q in the writer's schema", i, got.Name, want.Name)
		}
		if column, err := fieldMismatch(want, got, want.Name); err != nil {
			return column, err
		}
	}
	return "", nil
}

func fieldMismatch(want, got arrow.Field, path string) (column string, err error) {
	if arrowschema.IsKept(want) || arrowschema.IsKept(got) && want.Type.ID() != arrow.DICTIONARY {
		want.Type, got.Type = denseForm(want.Type), denseForm(got.Type)
	}
	if want.Nullable != got.Nullable || !sameOutline(want.Type, got.Type) {
		return path, fmt.Errorf("it is %s in the batch, and %s in the writer's schema", describeField(got), describeField(want))
	}
	if nested, ok := want.Type.(arrow.NestedType); ok && want.Type.ID() != arrow.EXTENSION {
		others := got.Type.(arrow.NestedType).Fields()
		for i, child := range nested.Fields() {
			if column, err := fieldMismatch(child, others[i], path+"."+child.Name); err != nil {
				return column, err
			}
		}
	}
	return "", nil
}

// sameOutline compares two types but for what their children hold.
func sameOutline(a, b arrow.DataType) bool {
	if a.ID() != b.ID() || a.ID() == arrow.EXTENSION {
		return arrow.TypeEqual(a, b)
	}
	switch a := a.(type) {
	case *arrow.StructType:
		return slices.EqualFunc(a.Fields(), b.(*arrow.StructType).Fields(), func(x, y arrow.Field) bool { return x.Name == y.Name })
	case *arrow.FixedSizeListType:
		return a.Len() == b.(*arrow.FixedSizeListType).Len()
	case *arrow.MapType:
		return a.KeysSorted == b.(*arrow.MapType).KeysSorted
	case arrow.ListLikeType:
		return true
	}
	return arrow.TypeEqual(a, b)
}

func describeField(field arrow.Field) string {
	if field.Nullable {
		return "nullable " + field.Type.String()
	}
	return "required " + field.Type.String()
}

func denseForm(dt arrow.DataType) arrow.DataType {
	if dictionary, ok := dt.(*arrow.DictionaryType); ok {
		return dictionary.ValueType
	}
	return dt
}
