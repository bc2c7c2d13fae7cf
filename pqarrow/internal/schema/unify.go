package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// A conflict is a field whose two types have no wider one.
type conflict struct {
	path string
	a, b string
}

// FileFields are the fields of one file.
type FileFields struct {
	Name   string
	Fields []arrow.Field
}

// A Union is the fields of several files, in the order in which they first appear.
// A nil one has no conflicts.
type Union struct {
	Fields []arrow.Field

	byID  bool
	files []FileFields
	// The file at which each of the fields first had a conflict, if it has. That
	// is an error only for a read that needs the field.
	failed map[int]int
}

// Unify returns the fields that hold the values of all the files, of which there is one at least.
func (m Matcher) Unify(files []FileFields) *Union {
	u := &Union{byID: m.ByID, files: files, Fields: slices.Clone(files[0].Fields), failed: map[int]int{}}
	for i := 1; i < len(files); i++ {
		if next := files[i].Fields; !SameFields(files[i-1].Fields, next) {
			u.Fields = u.merge(u.Fields, next, "", func(field int, _ *conflict) {
				if u.failed[field] == 0 {
					u.failed[field] = i
				}
			})
		}
	}
	return u
}

// SameFields reports whether two lists of fields are equal.
func SameFields(a, b []arrow.Field) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.EqualFunc(a, b, arrow.Field.Equal))
}

// HasConflict reports whether the files disagree on the field at an index.
func (u *Union) HasConflict(field int) bool { return u != nil && u.failed[field] > 0 }

// Forgive forgets a field's conflict, for when its values come from elsewhere.
func (u *Union) Forgive(field int) {
	if u != nil {
		delete(u.failed, field)
	}
}

// Conflict returns an error if the files disagree on one of some top fields.
func (u *Union) Conflict(needed []*Node) error {
	if u == nil {
		return nil
	}
	for _, i := range slices.Sorted(maps.Keys(u.failed)) {
		if slices.ContainsFunc(needed, func(n *Node) bool { return n.Field.Name == u.Fields[i].Name }) {
			return u.describeConflict(i)
		}
	}
	return nil
}

// describeConflict names two files that disagree on a field.
func (u *Union) describeConflict(field int) error {
	own := func(file FileFields) (arrow.Field, bool) {
		j := match(identities(u.Fields, u.byID), identities(file.Fields, u.byID))[field]
		if j < 0 {
			return arrow.Field{}, false
		}
		return file.Fields[j], true
	}
	later := u.files[u.failed[field]]
	b, _ := own(later)
	for _, earlier := range u.files[:u.failed[field]] {
		if a, ok := own(earlier); ok && b.Type != nil {
			if _, c := u.field(a, b, b.Name); c != nil {
				return fmt.Errorf("column %q is %s in %s and %s in %s, and no type holds both", c.path, c.a, earlier.Name, c.b, later.Name)
			}
		}
	}
	return fmt.Errorf("column %q is %v in %s, and no type holds that and those of the files from %s on", u.Fields[field].Name, b.Type, later.Name, u.files[0].Name)
}

// merge returns a's fields followed by b's others. One that conflicts stays as in a.
func (u *Union) merge(a, b []arrow.Field, prefix string, failed func(field int, c *conflict)) []arrow.Field {
	merged, taken := slices.Clone(a), make([]bool, len(b))
	for i, j := range match(identities(a, u.byID), identities(b, u.byID)) {
		if j < 0 {
			merged[i].Nullable = true
			continue
		}
		taken[j] = true
		if field, c := u.field(a[i], b[j], prefix+b[j].Name); c == nil {
			merged[i], merged[i].Name = field, b[j].Name
		} else {
			failed(i, c)
		}
	}
	for j, field := range b {
		if !taken[j] {
			field.Nullable = true
			merged = append(merged, field)
		}
	}
	return merged
}

func (u *Union) field(a, b arrow.Field, path string) (_ arrow.Field, c *conflict) {
	if a.Type.ID() == arrow.NULL {
		a, b = b, a
	}
	a.Nullable = a.Nullable || b.Nullable
	if b.Type.ID() == arrow.NULL {
		return a, nil
	}
	if x, y := extensionOf(a), extensionOf(b); x != y && x != "" && y != "" {
		return a, &conflict{path, x, y}
	}
	kept := a.Metadata.FindKey(arrowschema.KeptKey) >= 0 || b.Metadata.FindKey(arrowschema.KeptKey) >= 0
	a.Type, c = u.dataType(a.Type, b.Type, path)
	if c != nil {
		return a, c
	}
	a.Metadata = mergeMetadata(a.Metadata, b.Metadata)
	if dictionary, ok := a.Type.(*arrow.DictionaryType); ok && kept {
		a.Type = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: dictionary.ValueType}
		a.Metadata = arrowschema.WithKey(a.Metadata, arrowschema.KeptKey, "true")
	}
	return a, nil
}

// extensionOf describes a field's extension type, registered or not.
func extensionOf(field arrow.Field) string {
	name, parameters := arrowschema.ExtensionOf(field)
	if parameters == "" || parameters == "{}" {
		return name
	}
	return fmt.Sprintf("%s %q", name, parameters)
}

// mergeMetadata keeps a's keys, but those that say what the values mean only if b has them too.
func mergeMetadata(a, b arrow.Metadata) arrow.Metadata {
	return arrowschema.KeepKeys(a, func(key, value string) bool {
		other, _ := b.GetValue(key)
		switch key {
		case arrowschema.KeptKey:
			return false
		case arrowschema.AnnotationKey:
			return other == value
		case arrowschema.ExtensionNameKey, arrowschema.ExtensionMetadataKey:
			return b.FindKey(arrowschema.ExtensionNameKey) >= 0
		}
		return other == value || !describesEntries(key)
	})
}

// dataType keeps a dictionary, a run-end encoding or an extension type only if both have it.
func (u *Union) dataType(a, b arrow.DataType, path string) (arrow.DataType, *conflict) {
	x, xDictionary := a.(*arrow.DictionaryType)
	y, yDictionary := b.(*arrow.DictionaryType)
	switch {
	case arrow.TypeEqual(a, b, arrow.CheckMetadata()):
		return a, nil
	case xDictionary && yDictionary:
		values, c := u.dataType(x.ValueType, y.ValueType, path)
		index := widest(x.IndexType, y.IndexType)
		if index == nil {
			index = arrow.PrimitiveTypes.Int64
		}
		return &arrow.DictionaryType{IndexType: index, ValueType: values, Ordered: x.Ordered && y.Ordered}, c
	case arrays.Unwrap(a) != nil:
		return u.dataType(arrays.Unwrap(a), b, path)
	case arrays.Unwrap(b) != nil:
		return u.dataType(a, arrays.Unwrap(b), path)
	}
	return u.layout(a, b, path)
}

func (u *Union) layout(a, b arrow.DataType, path string) (_ arrow.DataType, c *conflict) {
	x, xList := a.(arrow.ListLikeType)
	y, yList := b.(arrow.ListLikeType)
	switch {
	case a.ID() == arrow.STRUCT && b.ID() == arrow.STRUCT:
		fields := u.merge(a.(*arrow.StructType).Fields(), b.(*arrow.StructType).Fields(), path+".", func(_ int, inner *conflict) { c = inner })
		return arrow.StructOf(fields...), c
	case a.ID() == arrow.MAP && b.ID() == arrow.MAP:
		return u.mapType(a.(*arrow.MapType), b.(*arrow.MapType), path)
	case xList && yList && a.ID() != arrow.MAP && b.ID() != arrow.MAP:
		item, c := u.field(x.ElemField(), y.ElemField(), path)
		if c != nil {
			return nil, c
		}
		return widestList(a, b, item), nil
	}
	if dt := widest(a, b); dt != nil {
		return dt, nil
	}
	return nil, &conflict{path, a.String(), b.String()}
}

func (u *Union) mapType(a, b *arrow.MapType, path string) (arrow.DataType, *conflict) {
	key, c := u.field(a.KeyField(), b.KeyField(), path+".key")
	if c != nil {
		return nil, c
	}
	value, c := u.field(a.ItemField(), b.ItemField(), path+".value")
	if c != nil {
		return nil, c
	}
	merged := arrow.MapOfFields(key, value)
	merged.KeysSorted = a.KeysSorted && b.KeysSorted
	return merged, nil
}
