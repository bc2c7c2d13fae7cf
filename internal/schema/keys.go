package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/thriftlite/format"
)

// HintKey is the footer key that holds the Arrow schema.
const HintKey = "ARROW:schema"

// WriterKey is the footer key that names Chevron where created_by does not. It
// is never part of an Arrow schema.
const WriterKey = "chevron:writer"

// PartitionsKey holds the Arrow schema of the columns that a file's folders stand for.
const PartitionsKey = "chevron:partitions"

// utcTime is the value of AnnotationKey for a TIME that is adjusted to UTC.
const utcTime = "TIME_UTC"

// Keys of a field's metadata.
const (
	// KeptKey marks a field that is a dictionary only because its pages were.
	// Its declared type is the dictionary's value type.
	KeptKey = "chevron:kept_dictionary"
	// AnnotationKey names a Parquet annotation for which Arrow has no type:
	// ENUM, BSON, FILE or TIME_UTC.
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

// withKey returns a copy of metadata in which key has the value.
func withKey(metadata arrow.Metadata, key, value string) arrow.Metadata {
	keys, values := slices.Clone(metadata.Keys()), slices.Clone(metadata.Values())
	if i := metadata.FindKey(key); i >= 0 {
		values[i] = value
		return arrow.NewMetadata(keys, values)
	}
	return arrow.NewMetadata(append(keys, key), append(values, value))
}

// timeKeys marks a TIME that is adjusted to UTC, which Arrow's types cannot say.
func timeKeys(t format.LogicalType) (metadata arrow.Metadata) {
	if t.IsAdjustedToUTC {
		return withKey(metadata, AnnotationKey, utcTime)
	}
	return metadata
}
