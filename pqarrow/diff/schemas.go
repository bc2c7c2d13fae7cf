// Package diff compares two tables by their schemas and values, however they are
// encoded and cut into batches.
//
// What only says how Arrow lays values out does not count: dictionaries, run-end
// encoding, large and view types, the width of a decimal, and the names of list items.
// Nor does metadata, but for the name of an extension type.
//
// Two tables are the same if neither [Schemas] nor [Rows] finds anything.
package diff

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// A Kind says how a field or a row differs.
type Kind uint8

// The kinds of difference.
const (
	OnlyInA     Kind = iota + 1 // the second table lacks the field or the row
	OnlyInB                     // the first table lacks it
	Type                        // the field has another type, so its values are not compared
	Nullability                 // only one table allows nulls in the field
	Position                    // the field is the first that is out of order among its siblings
	Values                      // the row has other values
)

// A Field is a difference between two schemas.
type Field struct {
	Kind Kind
	// Name is the field's dotted path.
	Name string
	// A and B are the field in each schema, or the zero Field where it is missing.
	A, B arrow.Field
}

// Schemas returns the differences between two schemas, at any depth. Fields are
// matched by name.
func Schemas(a, b *arrow.Schema) []Field { return diffSiblings(nil, "", a.Fields(), b.Fields()) }

func diffSiblings(found []Field, prefix string, a, b []arrow.Field) []Field {
	partners := match(a, b)
	shared := slices.DeleteFunc(slices.Sorted(slices.Values(partners)), func(j int) bool { return j < 0 })
	expected := shared
	for i, j := range partners {
		name := prefix + a[i].Name
		if j < 0 {
			found = append(found, Field{Kind: OnlyInA, Name: name, A: a[i]})
			continue
		}
		if len(expected) > 0 && expected[0] == j {
			expected = expected[1:]
		} else if len(expected) > 0 {
			found, expected = append(found, Field{Position, name, a[i], b[j]}), nil
		}
		found = diffFields(found, name, a[i], b[j])
	}
	for j, field := range b {
		if _, ok := slices.BinarySearch(shared, j); !ok {
			found = append(found, Field{Kind: OnlyInB, Name: prefix + field.Name, B: field})
		}
	}
	return found
}

func diffFields(found []Field, name string, a, b arrow.Field) []Field {
	if !sameOutline(a, b) {
		return append(found, Field{Type, name, a, b})
	}
	if a.Nullable != b.Nullable {
		found = append(found, Field{Nullability, name, a, b})
	}
	if x, ok := arrays.LayoutOf(a.Type).(*arrow.StructType); ok {
		return diffSiblings(found, name+".", x.Fields(), arrays.LayoutOf(b.Type).(*arrow.StructType).Fields())
	}
	x, y := itemsOf(a.Type), itemsOf(b.Type)
	for i := range x {
		found = diffFields(found, name+"."+x[i].Name, x[i], y[i])
	}
	return found
}

// match returns the index in b of each field of a, or -1. Namesakes pair off in order.
func match(a, b []arrow.Field) []int {
	unpaired := make(map[string][]int, len(b))
	for j, field := range b {
		unpaired[field.Name] = append(unpaired[field.Name], j)
	}
	partners := make([]int, len(a))
	for i, field := range a {
		partners[i] = -1
		if namesakes := unpaired[field.Name]; len(namesakes) > 0 {
			partners[i], unpaired[field.Name] = namesakes[0], namesakes[1:]
		}
	}
	return partners
}

// itemsOf returns a list's item, or a map's key and value.
func itemsOf(dt arrow.DataType) []arrow.Field {
	switch dt := arrays.LayoutOf(dt).(type) {
	case *arrow.MapType:
		return []arrow.Field{dt.KeyField(), dt.ItemField()}
	case arrow.ListLikeType:
		return []arrow.Field{dt.ElemField()}
	}
	return nil
}

// sameOutline reports whether two fields have the same type, leaving children aside.
func sameOutline(a, b arrow.Field) bool {
	extensionA, _ := arrowschema.ExtensionOf(a)
	extensionB, _ := arrowschema.ExtensionOf(b)
	return extensionA == extensionB && arrow.TypeEqual(outlineOf(a.Type), outlineOf(b.Type))
}

// outlineOf returns one type for all the layouts of the same values, without children.
func outlineOf(dt arrow.DataType) arrow.DataType {
	switch dt := arrays.LayoutOf(dt).(type) {
	case arrow.BinaryDataType:
		if dt.IsUtf8() {
			return arrow.BinaryTypes.String
		}
		return arrow.BinaryTypes.Binary
	case arrow.DecimalType:
		return &arrow.Decimal256Type{Precision: dt.GetPrecision(), Scale: dt.GetScale()}
	case *arrow.StructType:
		return arrow.StructOf()
	case *arrow.MapType:
		return arrow.MapOf(arrow.PrimitiveTypes.Int8, arrow.Null)
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOf(dt.Len(), arrow.Null)
	case arrow.ListLikeType:
		return arrow.ListOf(arrow.Null)
	default:
		return dt
	}
}
