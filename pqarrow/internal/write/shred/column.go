// Package shred takes Arrow arrays apart into the levels and PLAIN values of
// Parquet's leaves. It imports format, arrays and the kernels.
//
// Rows go down a leaf's path one array at a time. Each array narrows, expands
// or redirects a selection of the next one's rows, so what lies under a null is
// never looked at. A selection stays a range for as long as it can, and levels
// are only written out once something makes them differ.
//
// Arrays must be valid Arrow. Start at [Columns] and [Shredder.Shred].
package shred

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Column is the way from a top-level field down to one of its leaves. It is
// read-only, so safe to share.
type Column struct {
	Field int
	Type  arrow.DataType // the top-level field's, as declared
	Leaf  *format.Node
	// Declared is the dictionary type that the schema gives the leaf, if any.
	Declared *arrow.DictionaryType

	path    []step
	convert conversion
}

// A step is one Arrow field on a path: a struct, a list or map, or the leaf.
type step struct {
	node  *format.Node // its nulls have the level node.MaxDef-1
	items *format.Node // the repeated group of a list or map
	child int
}

// Columns returns the leaves of an Arrow schema, given the Parquet schema that
// stores it.
func Columns(declared *arrow.Schema, stored *format.Schema) []*Column {
	columns := make([]*Column, 0, len(stored.Leaves))
	for i, node := range stored.Root.Children {
		columns = appendColumns(columns, Column{Field: i, Type: declared.Field(i).Type}, declared.Field(i).Type, node)
	}
	return columns
}

func appendColumns(columns []*Column, c Column, dt arrow.DataType, node *format.Node) []*Column {
	above := c.path[:len(c.path):len(c.path)]
	switch dt := arrays.Storage(dt).(type) {
	case *arrow.DictionaryType:
		if holdsValues(dt.ValueType) {
			c.Declared = dt
		}
		return appendColumns(columns, c, dt.ValueType, node)
	case *arrow.RunEndEncodedType:
		return appendColumns(columns, c, dt.Encoded(), node)
	case *arrow.StructType:
		for i, child := range node.Children {
			c.path = append(above, step{node: node, child: i})
			columns = appendColumns(columns, c, dt.Field(i).Type, child)
		}
		return columns
	case *arrow.MapType:
		// The repeated group stands for both the list and its struct of entries.
		c.path = append(above, step{node: node, items: node.Children[0]})
		return appendColumns(columns, c, dt.Elem(), node.Children[0])
	case arrow.ListLikeType:
		if node.RepetitionType.Value == format.Repeated { // it stands for both the list and its item
			c.path = append(above, step{node: node, items: node})
			return appendColumns(columns, c, dt.Elem(), node)
		}
		c.path = append(above, step{node: node, items: node.Children[0]})
		return appendColumns(columns, c, dt.Elem(), node.Children[0].Children[0])
	default:
		c.path, c.Leaf, c.convert = append(above, step{node: node}), node, conversionOf(dt, node)
		return append(columns, &c)
	}
}

// holdsValues reports whether arrays of a type have values of their own, which
// a dictionary page could hold.
func holdsValues(dt arrow.DataType) bool {
	dt = arrays.Storage(dt)
	_, nested := dt.(arrow.NestedType)
	return !nested && dt.ID() != arrow.DICTIONARY && dt.ID() != arrow.NULL && dt.ID() != arrow.BOOL
}

// Dictionary returns the entries of the dictionary that holds the leaf's values
// in a top-level array, or nil if they are not in one.
func (c *Column) Dictionary(data arrow.ArrayData) arrow.ArrayData {
	for path := c.path; ; {
		switch dt := arrays.Storage(data.DataType()).(type) {
		case *arrow.DictionaryType:
			if data = arrays.Entries(data); data == nil || holdsValues(dt.ValueType) {
				return data
			}
		case *arrow.RunEndEncodedType:
			data = data.Children()[1]
		case arrow.NestedType:
			data, path = data.Children()[path[0].child], path[1:]
		default:
			return nil
		}
	}
}

// validity returns an array's bitmap, or nil if it is known to have no nulls.
func validity(data arrow.ArrayData) []byte {
	if valid := arrays.Buffer(data, 0); len(valid) > 0 && data.NullN() != 0 {
		return valid
	}
	return nil
}
