package schema

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// rewrap puts dt's wrappers around another layout. An extension type is left
// off unless it still has its storage.
func rewrap(dt, layout arrow.DataType) arrow.DataType {
	inner := arrays.Unwrap(dt)
	if inner == nil {
		return layout
	}
	return wrapLike(dt, rewrap(inner, layout))
}

// wrapLike puts dt's outermost wrapper around inner.
func wrapLike(dt, inner arrow.DataType) arrow.DataType {
	switch dt := dt.(type) {
	case *arrow.DictionaryType:
		return &arrow.DictionaryType{IndexType: dt.IndexType, ValueType: inner, Ordered: dt.Ordered}
	case *arrow.RunEndEncodedType:
		runs := arrow.RunEndEncodedOf(dt.RunEnds(), inner)
		runs.ValueNullable = dt.ValueNullable
		return runs
	}
	if arrow.TypeEqual(arrays.Unwrap(dt), inner) {
		return dt
	}
	return inner
}

func withExtension(metadata arrow.Metadata, name, parameters string) arrow.Metadata {
	metadata = arrowschema.WithKey(metadata, arrowschema.ExtensionNameKey, name)
	return arrowschema.WithKey(metadata, arrowschema.ExtensionMetadataKey, parameters)
}

// ResolveExtensions returns the tree in which each field has the extension type
// that its metadata names, if the program has registered one that takes its storage.
func (t *Tree) ResolveExtensions() *Tree {
	return &Tree{Fields: mapNodes(t.Fields, resolveExtensions), Metadata: t.Metadata}
}

func resolveExtensions(_ int, n *Node) *Node {
	resolved := n.withChildren(mapNodes(n.Children, resolveExtensions))
	name, named := n.Field.Metadata.GetValue(arrowschema.ExtensionNameKey)
	if !named && arrays.Unwrap(n.Field.Type) == nil {
		return resolved
	}
	changed := *resolved
	changed.Field.Type = resolveInside(n.Field.Type, resolved.Layout)
	if registered := arrow.GetExtensionType(name); named && registered != nil {
		parameters, _ := n.Field.Metadata.GetValue(arrowschema.ExtensionMetadataKey)
		if extended := extend(registered, changed.Field.Type, parameters); extended != nil {
			changed.Field.Type, changed.Field.Metadata = extended, arrowschema.WithoutExtension(n.Field.Metadata)
		}
	}
	return &changed
}

// resolveInside is rewrap, but resolves the extension types of run-end encoded values.
func resolveInside(dt, layout arrow.DataType) arrow.DataType {
	if arrays.Unwrap(dt) == nil {
		return layout
	}
	inner := resolveInside(arrays.Unwrap(dt), layout)
	unresolved, ok := dt.(*arrowschema.Unresolved)
	if !ok {
		return wrapLike(dt, inner)
	}
	if registered := arrow.GetExtensionType(unresolved.ExtensionName()); registered != nil {
		if extended := extend(registered, inner, unresolved.Serialize()); extended != nil {
			return extended
		}
	}
	return extend(unresolved, inner, unresolved.Serialize())
}

// hasExtension reports whether one of dt's wrappers is an extension type.
func hasExtension(dt arrow.DataType) bool {
	return dt != nil && (dt.ID() == arrow.EXTENSION || hasExtension(arrays.Unwrap(dt)))
}

// extend returns storage as the extension type, or nil. IPC stores an extension
// type over a dictionary and a dictionary of one alike, so both are tried.
func extend(registered arrow.ExtensionType, storage arrow.DataType, parameters string) arrow.DataType {
	if dt, err := registered.Deserialize(storage, parameters); err == nil && arrow.TypeEqual(dt.StorageType(), storage) {
		return dt
	}
	if dictionary, ok := storage.(*arrow.DictionaryType); ok {
		if values := extend(registered, dictionary.ValueType, parameters); values != nil {
			return wrapLike(dictionary, values)
		}
	}
	return nil
}
