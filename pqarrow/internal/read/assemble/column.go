package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Column says how to read one leaf. It is read-only.
type Column struct {
	// Path runs from the top field down to the leaf.
	Path []*schema.Node
	// Indexed makes the leaf's array a dictionary of its layout, with int32 indices.
	Indexed bool
}

// ColumnOf returns the column that gives a leaf in the form of its field.
func ColumnOf(path []*schema.Node) Column {
	return Column{Path: path, Indexed: innermostDictionary(path[len(path)-1])}
}

// innermostDictionary reports whether the pages' own indices can serve a leaf.
func innermostDictionary(leaf *schema.Node) (found bool) {
	for dt := leaf.Field.Type; arrays.Unwrap(dt) != nil; dt = arrays.Unwrap(dt) {
		found = dt.ID() == arrow.DICTIONARY || found && dt.ID() == arrow.EXTENSION
	}
	return found && leaf.Stored.ID() != arrow.NULL
}

// Leaf returns the last node of the path.
func (c *Column) Leaf() *schema.Node { return c.Path[len(c.Path)-1] }

// IsFixed reports whether each row takes the same number of bytes.
func (c *Column) IsFixed() bool {
	source := c.Leaf().Source
	return source.MaxRep == 0 && source.Type.Value != format.ByteArray && !c.Indexed
}

// SlotBytes returns what one value takes at least, null or not.
func (c *Column) SlotBytes() int {
	if c.Indexed {
		return indexWidth
	}
	return schema.SlotBytes(c.Leaf().Layout)
}

// dictionaryLayout returns the layout that the dictionary page is decoded into.
func (c *Column) dictionaryLayout() arrow.DataType {
	layout := c.Leaf().Layout
	view, isView := layout.(arrow.BinaryViewDataType)
	switch {
	case !isView || c.Indexed:
		return layout
	case view.IsUtf8():
		return arrow.BinaryTypes.String
	}
	return arrow.BinaryTypes.Binary
}
