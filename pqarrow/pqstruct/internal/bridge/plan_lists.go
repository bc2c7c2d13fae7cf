package bridge

import (
	"math"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
)

func isSequence(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Array }

// isList reports whether t is stored item by item, as a list.
func isList(t reflect.Type, f tags.Field) bool {
	return isSequence(t) && (f.List || t.Elem().Kind() != reflect.Uint8 && f.Type.Name != "json")
}

// isBareSlice reports whether parquet-go stores t as a repeated field outside any LIST.
// Neither such a field nor its items can be null, even with the tag optional.
func isBareSlice(t reflect.Type, f tags.Field) bool {
	return t.Kind() == reflect.Slice && isList(t, f) && !f.List && f.Element == tags.Tag{} && !isList(t.Elem(), tags.Field{})
}

func (n *node) planList(s site) (err error) {
	t := n.goType
	item := s.below("[]", tags.Field{Tag: s.tags.Element})
	switch own := s.tags.Type; {
	case own.Name != "" && item.tags.Type.Name != "":
		return n.refuse("both the list and its element have a type in their tags")
	case own.Name != "":
		item.tags.Type = own
	}
	item.tags.List = item.tags.List || isList(t.Elem(), item.tags)
	item.required = isBareSlice(t, s.tags) && !n.field.Nullable
	n.inner, err = planNode(t.Elem(), item)
	if err != nil {
		return err
	}
	element := n.inner.fieldNamed("element")
	n.kind, n.field.Type = sliceKind, arrow.ListOfField(element)
	if item.required {
		// parquet-go would read a LIST into this field as empty.
		n.setMetadata(arrowschema.AnnotationKey, arrowschema.BareList)
	}
	if t.Kind() == reflect.Slice {
		return nil
	}
	if t.Len() > math.MaxInt32 {
		return n.refuse("%v is longer than a list can be", t)
	}
	n.kind = arrayKind
	// pyarrow cannot read a fixed-size list that is null.
	if !item.underNullable {
		n.field.Type = arrow.FixedSizeListOfField(int32(t.Len()), element)
	}
	return nil
}

func (n *node) planMap(s site) (err error) {
	n.key, err = planNode(n.goType.Key(), s.below("[key]", tags.Field{Tag: s.tags.Key}))
	if err != nil {
		return err
	}
	if n.key.field.Nullable {
		return n.refuse("the keys of a map cannot be optional")
	}
	n.inner, err = planNode(n.goType.Elem(), s.below("[]", tags.Field{Tag: s.tags.Value}))
	if err != nil {
		return err
	}
	n.kind, n.field.Type = mapKind, arrow.MapOfFields(n.key.fieldNamed("key"), n.inner.fieldNamed("value"))
	return nil
}
