package schema

import (
	"slices"
	"strings"

	"github.com/chevron/chevron/thriftlite/format"
)

// writtenByChevron reports whether a file with ARROW:schema is ours, whatever its
// created_by says. pyarrow copies WriterKey from a file that it has read, but then
// into ARROW:schema too, where we never put it.
func (m *mapper) writtenByChevron() bool {
	if strings.HasPrefix(m.CreatedBy.Value, "chevron ") {
		return true
	}
	if !slices.ContainsFunc(m.KeyValueMetadata, func(kv format.KeyValue) bool { return kv.Key == WriterKey }) {
		return false
	}
	hint := m.hint()
	return hint != nil && hint.Metadata().FindKey(WriterKey) < 0
}
