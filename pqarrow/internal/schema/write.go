package schema

import (
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// Elements returns the Parquet schema that stores an Arrow schema, as a footer
// lists it.
func Elements(s *arrow.Schema, choices StorageChoices) ([]format.SchemaElement, error) {
	w := elementWriter{StorageChoices: choices, metadata: s.Metadata()}
	w.group(format.SchemaElement{Name: "schema"}, s.NumFields())
	for _, field := range s.Fields() {
		if err := w.field(field, field.Name); err != nil {
			return nil, err
		}
	}
	return w.elements, nil
}

// StorageChoices are the write options of the same names.
type StorageChoices struct{ Int96, IntegerDecimals bool }

type elementWriter struct {
	elements []format.SchemaElement
	StorageChoices
	inVariant bool
	metadata  arrow.Metadata
}

func (w *elementWriter) group(e format.SchemaElement, children int) {
	e.NumChildren = format.Some(int32(children))
	w.elements = append(w.elements, e)
}

// field adds a field and those below it. path names it in errors.
func (w *elementWriter) field(field arrow.Field, path string) error {
	v := storedOf(field)
	e, err := w.element(field, v)
	if err != nil {
		return fault.At(err, "column %q", path)
	}
	if list, ok := v.layout.(*arrow.ListType); ok && v.annotation == arrowschema.BareList && !field.Nullable && canRepeat(list.ElemField()) {
		first := len(w.elements)
		if err := w.field(list.ElemField(), path); err != nil {
			return err
		}
		item := &w.elements[first]
		item.Name, item.FieldID, item.RepetitionType = e.Name, e.FieldID, format.Some(format.Repeated)
		return nil
	}
	repeated := format.SchemaElement{RepetitionType: format.Some(format.Repeated)}
	var children []arrow.Field
	switch dt := v.layout.(type) {
	case *arrow.StructType:
		children = dt.Fields()
		w.group(e, len(children))
	case *arrow.MapType:
		children = []arrow.Field{dt.KeyField(), dt.ItemField()}
		children[0].Name, children[1].Name, repeated.Name = "key", "value", "key_value"
		w.group(e, 1)
		w.group(repeated, 2)
	case arrow.ListLikeType:
		children = []arrow.Field{dt.ElemField()}
		children[0].Name, repeated.Name = "element", "list"
		w.group(e, 1)
		w.group(repeated, 1)
	default:
		w.elements = append(w.elements, e)
	}
	if !w.inVariant && e.LogicalType.Kind == format.LogicalVariant {
		w.inVariant = true
		defer func() { w.inVariant = false }()
	}
	for _, child := range children {
		if err := w.field(child, path+"."+child.Name); err != nil {
			return err
		}
	}
	return nil
}

// canRepeat reports whether the format lets a list's item be a repeated field by itself.
func canRepeat(item arrow.Field) bool {
	layout := storedOf(item).layout
	_, isList := layout.(arrow.ListLikeType)
	return !item.Nullable && !isList && layout.ID() != arrow.NULL
}

// element returns a field's own element, without its number of children.
func (w *elementWriter) element(field arrow.Field, v stored) (format.SchemaElement, error) {
	e := format.SchemaElement{Name: field.Name, RepetitionType: format.Some(format.Required)}
	if !utf8.ValidString(field.Name) {
		return e, fault.Unsupported("its name is not UTF-8")
	}
	if field.Nullable || v.layout.ID() == arrow.NULL {
		e.RepetitionType.Value = format.Nullable
	}
	text, _ := field.Metadata.GetValue(arrowschema.FieldIDKey)
	if id, err := strconv.ParseInt(text, 10, 32); err == nil && id >= 0 {
		e.FieldID = format.Some(int32(id))
	}

	var (
		annotation format.LogicalType
		err        error
	)
	if _, nested := v.layout.(arrow.NestedType); nested {
		annotation, err = v.groupAnnotation()
	} else {
		annotation, err = w.leaf(&e, v)
	}
	if annotation.Kind != format.LogicalNone {
		e.Annotate(annotation)
	}
	return e, err
}

// stored is what decides how a field is stored.
type stored struct {
	layout                arrow.DataType // without dictionaries, runs and extension types
	extension, parameters string
	annotation            string
}

func storedOf(field arrow.Field) stored {
	v := stored{layout: arrays.LayoutOf(field.Type)}
	v.extension, v.parameters = arrowschema.ExtensionOf(field)
	v.annotation, _ = field.Metadata.GetValue(arrowschema.AnnotationKey)
	return v
}

func (v stored) groupAnnotation() (t format.LogicalType, err error) {
	switch dt := v.layout.(type) {
	case *arrow.MapType:
		t.Kind = format.LogicalMap
		if key := dt.KeyField(); key.Nullable || storedOf(key).layout.ID() == arrow.NULL {
			err = fault.Unsupported("Parquet cannot hold a map whose keys may be null")
		}
	case arrow.ListLikeType:
		t.Kind = format.LogicalList
	case *arrow.StructType:
		switch {
		case dt.NumFields() == 0:
			err = fault.Unsupported("Parquet cannot hold a struct without fields")
		case arrowschema.IsVariant(v.extension):
			t = format.LogicalType{Kind: format.LogicalVariant, SpecificationVersion: format.Some[int8](1)}
		case v.annotation == format.LogicalFile.String():
			t.Kind = format.LogicalFile
		}
	default:
		err = errNoStorage(dt)
	}
	return t, err
}

func errNoStorage(dt arrow.DataType) error {
	return fault.Unsupported("Parquet cannot hold the type %s", dt)
}
