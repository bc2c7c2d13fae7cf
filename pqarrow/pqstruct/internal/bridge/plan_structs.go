package bridge

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
)

// A member is a field of a struct, or of one that it embeds.
type member struct {
	*node
	name  string // of its column
	at    uintptr
	depth int // of embedding
}

func (n *node) planStruct(s site) error {
	all, err := membersOf(n.goType, s, false)
	if err != nil {
		return err
	}
	// As in Go, a field hides those of its name that are embedded more deeply.
	outermost := map[string]member{}
	for _, m := range slices.SortedStableFunc(slices.Values(all), func(a, b member) int { return a.depth - b.depth }) {
		other, taken := outermost[m.name]
		if !taken {
			outermost[m.name] = m
		} else if other.depth == m.depth {
			return m.refuse("field %s has the column %q too", other.path, m.name)
		}
	}
	var fields []arrow.Field
	for _, m := range all {
		if outermost[m.name] == m {
			n.members, fields = append(n.members, m), append(fields, m.fieldNamed(m.name))
		}
	}
	if fields == nil {
		return n.refuse("%v has no exported field to store: pqstruct.Register says how to store it", n.goType)
	}
	n.kind, n.field.Type = structKind, arrow.StructOf(fields...)
	return nil
}

// membersOf plans a struct's fields. They are nullable if a pointer embeds it.
func membersOf(t reflect.Type, s site, nullable bool) (members []member, err error) {
	for f := range t.Fields() {
		tag, err := tags.Parse(f.Tag)
		own := s.below("."+f.Name, tag)
		own.nullable = nullable
		var found []member
		switch isTagged := tag != (tags.Field{}); {
		case err != nil:
			err = placeAt(own.path, fault.Unsupported("%w", err))
		case tag.Omitted:
		case isFlattened(f) && isTagged:
			err = placeAt(own.path, fault.Unsupported("the fields of an embedded struct are columns of their own: give the field a name, or drop its tag"))
		case isFlattened(f):
			found, err = embeddedMembers(f, s, nullable)
		case f.IsExported():
			found = []member{{name: cmp.Or(tag.Name, f.Name), at: f.Offset}}
			found[0].node, err = planNode(f.Type, own)
		case isTagged:
			err = placeAt(own.path, fault.Unsupported("it has a tag, but is not exported"))
		}
		if err != nil {
			return nil, err
		}
		members = append(members, found...)
	}
	return members, nil
}

// isFlattened reports whether a field stands for the fields of the struct that it embeds.
func isFlattened(f reflect.StructField) bool {
	t := f.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	_, converts := conversionOf(t, tags.Field{})
	_, pointerConverts := registry.conversions[f.Type]
	return f.Anonymous && t.Kind() == reflect.Struct && !converts && !pointerConverts && !isLeafStruct(t) && !isFlagged(t)
}

func embeddedMembers(f reflect.StructField, s site, nullable bool) ([]member, error) {
	t, isPointer := f.Type, f.Type.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}
	if slices.Contains(s.within, t) {
		return nil, placeAt(strings.TrimPrefix(s.path+"."+f.Name, "."), fault.Unsupported("%v holds itself, and Parquet has no recursive types", t))
	}
	s.within = append(slices.Clip(s.within), t)
	members, err := membersOf(t, s, nullable || isPointer)
	for i := range members {
		m := &members[i]
		if isPointer {
			m.node, m.at = &node{kind: embeddedKind, goType: f.Type, path: m.path, field: m.field, inner: m.node, offset: m.at}, 0
		}
		m.at += f.Offset
		m.depth++
	}
	return members, err
}
