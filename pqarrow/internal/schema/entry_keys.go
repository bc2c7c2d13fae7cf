package schema

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// listsEntries reports whether a field's key spells out its dictionary. Polars reads
// as null any value that is not in its list, whose key ends in a version.
func listsEntries(key string) bool { return strings.HasPrefix(key, "_PL_ENUM_VALUES") }

// describesEntries also takes the key by which Polars says how many entries there can be.
func describesEntries(key string) bool {
	return listsEntries(key) || strings.HasPrefix(key, "_PL_CATEGORICAL")
}

// WithoutEntryLists returns s without the keys that spell out a dictionary, and so
// would give away the entries that are dropped from it. It reports whether s had any.
func WithoutEntryLists(s *arrow.Schema) (*arrow.Schema, bool) {
	fields, metadata := s.Fields(), s.Metadata()
	if !dropEntryLists(fields) {
		return s, false
	}
	return arrow.NewSchema(fields, &metadata), true
}

func dropEntryLists(fields []arrow.Field) (dropped bool) {
	for i := range fields {
		field := &fields[i]
		if others := arrowschema.KeepKeys(field.Metadata, func(key, _ string) bool { return !listsEntries(key) }); others.Len() < field.Metadata.Len() {
			field.Metadata, dropped = others, true
		}
		if nested, ok := field.Type.(arrow.NestedType); ok && arrays.Unwrap(nested) == nil && !arrow.IsUnion(nested.ID()) {
			if children := nested.Fields(); dropEntryLists(children) {
				field.Type, dropped = containerLike(nested, children), true
			}
		}
	}
	return dropped
}
