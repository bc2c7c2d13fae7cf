package schema

import (
	"slices"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/createdby"
	"github.com/chevron/chevron/thriftlite/format"
)

// writtenByChevron reports whether a file with ARROW:schema is ours, whatever its
// created_by says. pyarrow copies WriterKey from a file that it has read, but then
// into ARROW:schema too, where we never put it.
func (m *mapper) writtenByChevron() bool {
	if createdby.Parse(m.CreatedBy.Value).Application == createdby.Chevron {
		return true
	}
	if !slices.ContainsFunc(m.KeyValueMetadata, func(kv format.KeyValue) bool { return kv.Key == arrowschema.WriterKey }) {
		return false
	}
	hint := m.hint()
	return hint != nil && hint.Metadata().FindKey(arrowschema.WriterKey) < 0
}
