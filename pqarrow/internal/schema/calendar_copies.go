package schema

import (
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/thriftlite/format"
)

// A sparkType is a type in Spark's schema: a name, or an object.
type sparkType = any

// findInt96Copies gives a calendar to the timestamps that were Spark's INT96 before a
// tool such as pyarrow copied them, with Spark's keys, to INT64 without a zone. Only
// Spark's schema tells them from local timestamps, which are never rebased.
func (m *mapper) findInt96Copies(fields []*Node) {
	var root sparkType
	if calendar := m.calendarIf(legacyInt96Key, gregorianInt96Since, false); calendar != nil && json.Unmarshal([]byte(m.spark[sparkSchemaKey]), &root) == nil {
		markInt96Copies(&Node{Layout: &arrow.StructType{}, Children: fields}, root, calendar)
	}
}

func markInt96Copies(n *Node, described sparkType, calendar *LegacyCalendar) {
	object, _ := described.(map[string]any)
	switch {
	case object["type"] == "udt":
		markInt96Copies(n, object["sqlType"], calendar)
	case n.Layout.ID() == arrow.STRUCT:
		entries, _ := object["fields"].([]any)
		types := map[string]sparkType{}
		for _, entry := range entries {
			field, _ := entry.(map[string]any)
			name, _ := field["name"].(string)
			types[name] = field["type"]
		}
		for _, child := range n.Children {
			markInt96Copies(child, types[child.Field.Name], calendar)
		}
	case n.Layout.ID() == arrow.MAP:
		markInt96Copies(n.Children[0].Children[0], object["keyType"], calendar)
		markInt96Copies(n.Children[0].Children[1], object["valueType"], calendar)
	case !n.IsLeaf():
		markInt96Copies(n.Children[0], object["elementType"], calendar)
	case described == "timestamp" && n.Source.Type.Value == format.Int64:
		if stored, ok := n.Stored.(*arrow.TimestampType); ok && stored.TimeZone == "" {
			n.Calendar = calendar
		}
	}
}
