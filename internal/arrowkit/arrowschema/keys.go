package arrowschema

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/createdby"
)

// HintKey is the footer key that holds the Arrow schema.
const HintKey = "ARROW:schema"

// WriterKey is the footer key that names Chevron where created_by does not. It
// is never part of an Arrow schema.
const WriterKey = createdby.ChevronKey

// PartitionsKey holds the Arrow schema of the columns that a file's folders stand for.
const PartitionsKey = "chevron:partitions"

// UTCTime is the value of AnnotationKey for a TIME that is adjusted to UTC.
const UTCTime = "TIME_UTC"

// BareList is the value of AnnotationKey for a list that is stored as one repeated field, if
// neither it nor its items can be null.
const BareList = "REPEATED"

// Keys of a field's metadata.
const (
	// KeptKey marks a field that is a dictionary only because its pages were.
	// Its declared type is the dictionary's value type.
	KeptKey = "chevron:kept_dictionary"
	// AnnotationKey names a Parquet annotation for which Arrow has no type:
	// ENUM, BSON, FILE, TIME_UTC or REPEATED.
	AnnotationKey = "chevron:annotation"
	// FieldIDKey holds the field's id.
	FieldIDKey = "PARQUET:field_id"
)

// The extension types that stand for Parquet annotations.
const (
	JSONName    = "arrow.json"
	UUIDName    = "arrow.uuid"
	VariantName = "arrow.parquet.variant"
	WKBName     = "geoarrow.wkb"
)

// DefaultCRS is what Parquet and GeoParquet take a missing coordinate reference system for.
const DefaultCRS = "OGC:CRS84"

// IsVariant reports whether an extension's name is the variant type's, as earlier
// versions of arrow-go spell it too.
func IsVariant(extension string) bool {
	return extension == VariantName || extension == "parquet.variant"
}

// ExtensionOf returns the name and the parameters of a field's extension type, registered or
// not. It looks inside dictionaries and runs, and returns "" for none.
func ExtensionOf(field arrow.Field) (name, parameters string) {
	name, _ = field.Metadata.GetValue(ExtensionNameKey)
	parameters, _ = field.Metadata.GetValue(ExtensionMetadataKey)
	for dt := field.Type; dt != nil; dt = arrays.Unwrap(dt) {
		if extension, ok := dt.(arrow.ExtensionType); ok {
			name, parameters = extension.ExtensionName(), extension.Serialize()
		}
	}
	return name, parameters
}

// WithKey returns a copy of metadata in which key has the value.
func WithKey(metadata arrow.Metadata, key, value string) arrow.Metadata {
	keys, values := slices.Clone(metadata.Keys()), slices.Clone(metadata.Values())
	if i := metadata.FindKey(key); i >= 0 {
		values[i] = value
		return arrow.NewMetadata(keys, values)
	}
	return arrow.NewMetadata(append(keys, key), append(values, value))
}

// WithoutKey returns a copy of metadata that lacks a key.
func WithoutKey(metadata arrow.Metadata, omitted string) arrow.Metadata {
	return KeepKeys(metadata, func(key, _ string) bool { return key != omitted })
}

// KeepKeys returns the pairs of metadata that keep accepts.
func KeepKeys(metadata arrow.Metadata, keep func(key, value string) bool) arrow.Metadata {
	var keys, values []string
	for i, key := range metadata.Keys() {
		if value := metadata.Values()[i]; keep(key, value) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	return arrow.NewMetadata(keys, values)
}

// Trimmed returns the test of which dictionaries lose their unused entries: the
// kept ones, and with declared all others too.
func Trimmed(declared bool) func(arrow.Field) bool {
	return func(field arrow.Field) bool { return declared || IsKept(field) }
}

// IsKept reports whether a field has [KeptKey].
func IsKept(field arrow.Field) bool { return field.Metadata.FindKey(KeptKey) >= 0 }

// PlainJSON encodes a value of metadata, which cannot fail, leaving <, > and & as they are.
func PlainJSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
