package schema

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

// applyHint refines a new tree by ARROW:schema, and gives it its metadata: the
// hint's, and then the footer's other keys.
func (m *mapper) applyHint(tree *Tree) {
	var keys, values []string
	add := func(key, value string) {
		if key != arrowschema.HintKey && key != arrowschema.WriterKey && (m.IgnoreLegacyCalendar || !asksForRebasing(key, value)) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	hinted := map[string]bool{}
	if hint := m.hint(); hint != nil {
		tree.Fields = m.fitFields(tree.Fields, hint.Fields())
		metadata := hint.Metadata()
		for i, key := range metadata.Keys() {
			hinted[key] = true
			add(key, metadata.Values()[i])
		}
	}
	footer := slices.Clone(m.KeyValueMetadata)
	arrowschema.ValidNames(footer, func(kv *format.KeyValue) *string { return &kv.Key })
	for _, kv := range footer {
		if !hinted[kv.Key] {
			add(kv.Key, kv.Value.Value)
		}
	}
	tree.Metadata = arrow.NewMetadata(keys, values)
}

func (m *mapper) hint() *arrow.Schema {
	for _, kv := range m.KeyValueMetadata {
		if kv.Key == arrowschema.HintKey && !m.IgnoreHint {
			if hint, err := arrowschema.Decode(kv.Value.Value); err == nil {
				return hint
			}
		}
	}
	return nil
}

// fitFields matches fields by position. Another name there shows a stale hint.
func (m *mapper) fitFields(nodes []*Node, hints []arrow.Field) []*Node {
	return mapNodes(nodes, func(i int, n *Node) *Node {
		if i >= len(hints) || hints[i].Name != n.Field.Name {
			return n
		}
		return m.fit(n, hints[i])
	})
}

// fit returns n with as much of the hint as changes no value.
func (m *mapper) fit(n *Node, hint arrow.Field) *Node {
	fitted := *n
	fitted.Field.Name = hint.Name
	wanted := arrays.LayoutOf(hint.Type)
	var layout arrow.DataType
	if n.IsLeaf() {
		layout = m.fitLeaf(n, wanted)
	} else if children := m.fitChildren(n, wanted); children != nil {
		fitted.Children, layout = children, container(wanted, children)
	}
	if layout != nil {
		fitted.Layout, fitted.Field.Type, fitted.Hinted = layout, rewrap(hint.Type, layout), true
	}
	if layout == nil || hint.HasMetadata() && !arrow.TypeEqual(layout, wanted) {
		hint.Metadata = arrowschema.WithoutExtension(hint.Metadata)
	}
	if layout != nil && layout.ID() == arrow.DURATION {
		fitted.Stored = layout // only the hint knows the unit
	}
	if layout == arrow.Null {
		fitted.Field.Nullable = hint.Nullable && n.Field.Nullable // Parquet has no required nulls
	}
	// Only the hint's extension type has the last word over Parquet's schema.
	stored := n.Field.Metadata
	fitted.Field.Metadata = hint.Metadata
	if fitted.isExtension() {
		stored = arrowschema.WithoutExtension(stored)
	}
	for i, key := range stored.Keys() {
		fitted.Field.Metadata = arrowschema.WithKey(fitted.Field.Metadata, key, stored.Values()[i])
	}
	return &fitted
}

// fitChildren returns nil if n is not the kind of container that is wanted.
func (m *mapper) fitChildren(n *Node, wanted arrow.DataType) []*Node {
	first := n.Children[0]
	switch wanted := wanted.(type) {
	case *arrow.StructType:
		if !n.IsList() {
			return m.fitFields(n.Children, wanted.Fields())
		}
	case *arrow.MapType:
		if n.Layout.ID() == arrow.MAP {
			return []*Node{first.withChildren(m.fitFields(first.Children, []arrow.Field{wanted.KeyField(), wanted.ItemField()}))}
		}
	case arrow.ListLikeType:
		if n.Layout.ID() == arrow.LIST && m.mayHaveSize(n, wanted) {
			return []*Node{m.fit(first, wanted.ElemField())}
		}
	}
	return nil
}

// fitLeaf returns the type that the hint makes of a leaf, or nil.
func (m *mapper) fitLeaf(n *Node, wanted arrow.DataType) arrow.DataType {
	fits := false
	switch stored := n.Stored.(type) {
	case *arrow.TimestampType:
		if wanted, ok := wanted.(*arrow.TimestampType); ok {
			return m.fitTimestamp(n, stored, wanted)
		}
	case arrow.BinaryDataType:
		text, ok := wanted.(arrow.BinaryDataType)
		fits = ok && text.IsUtf8() == stored.IsUtf8()
	case arrow.DecimalType:
		decimal, ok := wanted.(arrow.DecimalType)
		fits = ok && decimal.GetPrecision() == stored.GetPrecision() && decimal.GetScale() == stored.GetScale() && holdsItsDigits(decimal)
	case *arrow.Int64Type:
		fits = wanted.ID() == arrow.DURATION
	case *arrow.Date32Type:
		fits = wanted.ID() == arrow.DATE64
	case *arrow.Time32Type:
		fits = arrow.TypeEqual(wanted, arrow.FixedWidthTypes.Time32s) && m.mayBeSeconds(n)
	case *arrow.MonthDayNanoIntervalType:
		fits = wanted.ID() == arrow.INTERVAL_MONTHS || wanted.ID() == arrow.INTERVAL_DAY_TIME
	}
	if fits || arrow.TypeEqual(n.Stored, wanted) {
		return wanted
	}
	return nil
}

func (m *mapper) fitTimestamp(n *Node, stored, wanted *arrow.TimestampType) arrow.DataType {
	unit := stored.Unit
	switch {
	case n.Source.Type.Value == format.Int96:
		// INT96 has no unit or zone to check the hint against. Other writers'
		// files read as they do in pyarrow, and ours as they were written.
		if !m.writtenByChevron() {
			return stored
		}
		if m.Int96Unit == 0 {
			unit = wanted.Unit
		}
	case (stored.TimeZone == "") != (wanted.TimeZone == ""):
		return nil
	case unit == arrow.Millisecond && wanted.Unit == arrow.Second && m.mayBeSeconds(n):
		unit = arrow.Second
	}
	return &arrow.TimestampType{Unit: unit, TimeZone: wanted.TimeZone}
}

// mayBeSeconds reports whether the bounds of a leaf in milliseconds are whole
// seconds. The values themselves are checked as they are read.
func (m *mapper) mayBeSeconds(leaf *Node) bool {
	whole := func(bound []byte) bool {
		switch len(bound) {
		case 4:
			return int32(binary.LittleEndian.Uint32(bound))%1000 == 0
		case 8:
			return int64(binary.LittleEndian.Uint64(bound))%1000 == 0
		default:
			return true
		}
	}
	return m.everyChunk(leaf, func(chunk *format.ColumnMetaData, _ int64) bool {
		return whole(chunk.Statistics.Value.MinValue) && whole(chunk.Statistics.Value.MaxValue)
	})
}

// mayHaveSize reports whether the value counts of a list suit its fixed size,
// if it has one. Each row is one level if it is null, and size levels if not.
func (m *mapper) mayHaveSize(list *Node, wanted arrow.ListLikeType) bool {
	fixed, ok := wanted.(*arrow.FixedSizeListType)
	if !ok {
		return true
	}
	leaf, more := list.Leaves()[0], max(int64(fixed.Len())-1, 0)
	return leaf.Source.MaxRep > 1 || m.everyChunk(leaf, func(chunk *format.ColumnMetaData, rows int64) bool {
		extra := chunk.NumValues - rows
		return extra == 0 || more > 0 && extra%more == 0 && extra/more <= rows
	})
}

func (m *mapper) everyChunk(leaf *Node, holds func(chunk *format.ColumnMetaData, rows int64) bool) bool {
	for i := range m.RowGroups {
		if chunk := m.Chunk(i, leaf.Source.Column); chunk != nil && !holds(chunk, m.RowGroups[i].NumRows) {
			return false
		}
	}
	return true
}
