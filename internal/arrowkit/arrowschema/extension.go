package arrowschema

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Unresolved is an extension type that is known only by its two keys. It stands
// for them in the values of a run-end encoding, where arrow-go has no metadata.
type Unresolved struct {
	arrow.ExtensionBase
	name, parameters string
}

type unresolvedArray struct{ array.ExtensionArrayBase }

// ArrayType implements [arrow.ExtensionType].
func (*Unresolved) ArrayType() reflect.Type { return reflect.TypeFor[unresolvedArray]() }

// ExtensionName implements [arrow.ExtensionType].
func (u *Unresolved) ExtensionName() string { return u.name }

// Serialize implements [arrow.ExtensionType].
func (u *Unresolved) Serialize() string { return u.parameters }

// Deserialize implements [arrow.ExtensionType].
func (u *Unresolved) Deserialize(storage arrow.DataType, parameters string) (arrow.ExtensionType, error) {
	return &Unresolved{arrow.ExtensionBase{Storage: storage}, u.name, parameters}, nil
}

// ExtensionEquals implements [arrow.ExtensionType].
func (u *Unresolved) ExtensionEquals(other arrow.ExtensionType) bool {
	return u.name == other.ExtensionName() && u.parameters == other.Serialize() && arrow.TypeEqual(u.Storage, other.StorageType())
}

// typeWithKeys returns a field's type, inside the extension type that its metadata names.
func typeWithKeys(field arrow.Field) arrow.DataType {
	name, ok := field.Metadata.GetValue(ExtensionNameKey)
	if !ok {
		return field.Type
	}
	parameters, _ := field.Metadata.GetValue(ExtensionMetadataKey)
	return &Unresolved{arrow.ExtensionBase{Storage: field.Type}, name, parameters}
}

// withExtension replaces whatever metadata says about an extension type.
func withExtension(metadata arrow.Metadata, extension arrow.ExtensionType) arrow.Metadata {
	metadata = WithoutExtension(metadata)
	return arrow.NewMetadata(
		append(metadata.Keys(), ExtensionNameKey, ExtensionMetadataKey),
		append(metadata.Values(), extension.ExtensionName(), extension.Serialize()))
}

// WithoutExtension returns a copy of metadata without the two extension keys.
func WithoutExtension(metadata arrow.Metadata) arrow.Metadata {
	var keys, values []string
	for i, key := range metadata.Keys() {
		if key != ExtensionNameKey && key != ExtensionMetadataKey {
			keys, values = append(keys, key), append(values, metadata.Values()[i])
		}
	}
	return arrow.NewMetadata(keys, values)
}
