package arrowtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// DiffSchemas compares everything about two schemas but the order of metadata
// keys: children's names, nullability and metadata too. It returns "" if they agree.
func DiffSchemas(want, got *arrow.Schema) string {
	describe := func(schema *arrow.Schema) []string {
		lines := describeMetadata(schema.Metadata())
		for _, field := range schema.Fields() {
			lines = describeField(lines, "", field)
		}
		return lines
	}
	if a, b := describe(want), describe(got); !slices.Equal(a, b) {
		return cmp.Diff(a, b)
	}
	return ""
}

func describeMetadata(metadata arrow.Metadata) []string {
	pairs := make([]string, metadata.Len())
	for i, key := range metadata.Keys() {
		pairs[i] = fmt.Sprintf("%s=%q", key, metadata.Values()[i])
	}
	slices.Sort(pairs)
	return pairs
}

func describeField(lines []string, parent string, field arrow.Field) []string {
	dt, keys := field.Type, describeMetadata(field.Metadata)
	if extension, ok := dt.(arrow.ExtensionType); ok && arrow.GetExtensionType(extension.ExtensionName()) == nil {
		dt = extension.StorageType()
		keys = append(keys, describeMetadata(arrow.MetadataFrom(map[string]string{
			"ARROW:extension:name": extension.ExtensionName(), "ARROW:extension:metadata": extension.Serialize(),
		}))...)
		slices.Sort(keys)
	}
	path := parent + field.Name
	text, children := describeType(dt)
	lines = append(lines, fmt.Sprintf("%s: %s nullable=%t {%s}", path, text, field.Nullable, strings.Join(keys, " ")))
	for _, child := range children {
		lines = describeField(lines, path+".", child)
	}
	return lines
}

func describeType(dt arrow.DataType) (text string, children []arrow.Field) {
	switch dt := dt.(type) {
	case arrow.ExtensionType:
		text, children = describeType(dt.StorageType())
		return fmt.Sprintf("%s(%q) of %s", dt.ExtensionName(), dt.Serialize(), text), children
	case *arrow.DictionaryType:
		text, children = describeType(dt.ValueType)
		return fmt.Sprintf("dictionary(%s, ordered=%t) of %s", dt.IndexType, dt.Ordered, text), children
	case *arrow.MapType:
		return fmt.Sprintf("map(sorted=%t)", dt.KeysSorted), dt.Fields()
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("fixed_size_list(%d)", dt.Len()), dt.Fields()
	case arrow.NestedType:
		return dt.Name(), dt.Fields()
	}
	return dt.String(), nil
}

// Validate reports the first thing wrong with an array, its children or its
// dictionaries: types, buffer sizes, null counts, offsets, indices, run ends, UTF-8.
func Validate(data arrow.ArrayData) error {
	if err := ValidateSafe(data); err != nil {
		return err
	}
	made := array.MakeFromData(data)
	defer made.Release()
	return array.ValidateFull(made)
}

// ValidateSafe is [Validate] without arrow-go's ValidateFull, for arrays that others made.
// That refuses the null arrays of its own IPC reader, and bytes under a null that are not UTF-8.
func ValidateSafe(data arrow.ArrayData) error {
	if err := arrays.Validate(data); err != nil {
		return err
	}
	return validateParts(data)
}

func validateParts(data arrow.ArrayData) error {
	switch dt := arrays.Storage(data.DataType()).(type) {
	case *arrow.DictionaryType:
		if entries, _ := data.Dictionary().(*array.Data); entries != nil {
			if !arrow.TypeEqual(entries.DataType(), dt.ValueType) {
				return fmt.Errorf("the dictionary of %s has type %s", dt, entries.DataType())
			}
			return ValidateSafe(entries)
		}
	case arrow.NestedType:
		for i, field := range dt.Fields() {
			child := data.Children()[i]
			if !arrow.TypeEqual(child.DataType(), field.Type) {
				return fmt.Errorf("field %q has type %s, not %s", field.Name, child.DataType(), field.Type)
			}
			if err := validateParts(child); err != nil {
				return fmt.Errorf("field %q: %w", field.Name, err)
			}
		}
	}
	return nil
}

// ValidateBatch is [Validate] for each column, which must also fit its field
// and have the batch's length.
func ValidateBatch(batch arrow.RecordBatch) error {
	for i, column := range batch.Columns() {
		field := batch.Schema().Field(i)
		switch err := Validate(column.Data()); {
		case err != nil:
			return fmt.Errorf("column %q: %w", field.Name, err)
		case int64(column.Len()) != batch.NumRows():
			return fmt.Errorf("column %q has %d of %d rows", field.Name, column.Len(), batch.NumRows())
		case !arrow.TypeEqual(column.DataType(), field.Type):
			return fmt.Errorf("column %q has type %s, not %s", field.Name, column.DataType(), field.Type)
		case !field.Nullable && column.NullN() > 0:
			return fmt.Errorf("column %q is required and has %d nulls", field.Name, column.NullN())
		}
	}
	return nil
}
