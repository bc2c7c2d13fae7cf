package schema

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
)

// AsDeclared returns the schema that a file records for s: kept dictionaries go
// back to their value types, and metadata loses the keys that are the writer's own.
func AsDeclared(s *arrow.Schema) *arrow.Schema {
	metadata := omitKey(omitKey(s.Metadata(), HintKey), WriterKey)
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
	if markedKept(field) {
		field.Type, field.Metadata = denseForm(field.Type), omitKey(field.Metadata, KeptKey)
	}
	switch dt := field.Type.(type) {
	case *arrow.StructType:
		field.Type = arrow.StructOf(declareFields(dt.Fields())...)
	case *arrow.ListType:
		field.Type = arrow.ListOfField(declareField(dt.ElemField()))
	case *arrow.LargeListType:
		field.Type = arrow.LargeListOfField(declareField(dt.ElemField()))
	case *arrow.ListViewType:
		field.Type = arrow.ListViewOfField(declareField(dt.ElemField()))
	case *arrow.LargeListViewType:
		field.Type = arrow.LargeListViewOfField(declareField(dt.ElemField()))
	case *arrow.FixedSizeListType:
		field.Type = arrow.FixedSizeListOfField(dt.Len(), declareField(dt.ElemField()))
	case *arrow.MapType:
		declared := arrow.MapOfFields(declareField(dt.KeyField()), declareField(dt.ItemField()))
		declared.KeysSorted = dt.KeysSorted
		field.Type = declared
	}
	return field
}

// CheckBatch reports why batches of one schema cannot be written to a file of
// another. Metadata and the names of list items may differ, and a kept column
// may be dense in one and a dictionary in the other.
func CheckBatch(file, batch *arrow.Schema) error {
	if file.NumFields() != batch.NumFields() {
		return fmt.Errorf("the batch has %d columns, and the writer's schema has %d", batch.NumFields(), file.NumFields())
	}
	for i := range file.NumFields() {
		want, got := file.Field(i), batch.Field(i)
		if want.Name != got.Name {
			return fmt.Errorf("column %d is %q in the batch, and %q in the writer's schema", i, got.Name, want.Name)
		}
		if err := checkBatchField(want, got, want.Name); err != nil {
			return err
		}
	}
	return nil
}

func checkBatchField(want, got arrow.Field, path string) error {
	if markedKept(want) || markedKept(got) && want.Type.ID() != arrow.DICTIONARY {
		want.Type, got.Type = denseForm(want.Type), denseForm(got.Type)
	}
	if want.Nullable != got.Nullable || !sameOutline(want.Type, got.Type) {
		err := fmt.Errorf("it is %s in the batch, and %s in the writer's schema", describeField(got), describeField(want))
		return fault.At(err, "column %q", path)
	}
	if nested, ok := want.Type.(arrow.NestedType); ok && want.Type.ID() != arrow.EXTENSION {
		others := got.Type.(arrow.NestedType).Fields()
		for i, child := range nested.Fields() {
			if err := checkBatchField(child, others[i], path+"."+child.Name); err != nil {
				return err
			}
		}
	}
	return nil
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

// Trimmed returns the test of which dictionaries lose their unused entries: the
// kept ones, and with declared all others too.
func Trimmed(declared bool) func(arrow.Field) bool {
	return func(field arrow.Field) bool { return declared || markedKept(field) }
}

func markedKept(field arrow.Field) bool { return field.Metadata.FindKey(KeptKey) >= 0 }

func denseForm(dt arrow.DataType) arrow.DataType {
	if dictionary, ok := dt.(*arrow.DictionaryType); ok {
		return dictionary.ValueType
	}
	return dt
}

func omitKey(metadata arrow.Metadata, omitted string) arrow.Metadata {
	var keys, values []string
	for i, key := range metadata.Keys() {
		if key != omitted {
			keys, values = append(keys, key), append(values, metadata.Values()[i])
		}
	}
	return arrow.NewMetadata(keys, values)
}
