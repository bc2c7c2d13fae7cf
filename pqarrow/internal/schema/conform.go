package schema

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
)

// Conform returns a table's fields as one file stores them. Each node has the wanted
// form and the file's place, so its pages are decoded straight into the table's type.
// What the file lacks is Absent. The top fields that isGiven picks are Absent too.
func (m Matcher) Conform(want, file *Tree, isGiven func(*Node) bool) (_ []*Node, err error) {
	fields := make([]*Node, len(want.Fields))
	for i, j := range m.Match(want.Fields, file.Fields) {
		if field := want.Fields[i]; isGiven(field) {
			fields[i] = absent(field)
		} else if fields[i], err = m.conform(field, file.Fields, j, nil); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func absent(want *Node) *Node { return &Node{Field: want.Field, Layout: want.Layout, Absent: true} }

// conform gives siblings[j] the wanted form. If j is -1, the file lacks the field.
func (m Matcher) conform(want *Node, siblings []*Node, j int, above []*Node) (_ *Node, err error) {
	if !want.Field.Nullable && (j < 0 || siblings[j].Field.Nullable) {
		name := Name(append(slices.Clip(above), want))
		return nil, fault.Errorf("column %q is missing or nullable, but is not nullable in %v", name, fault.Option("Options.Schema"))
	}
	if j < 0 {
		return absent(want), nil
	}
	have := siblings[j]
	path, node := append(slices.Clip(above), have), *have
	node.Field, node.Layout, node.declared = want.Field, want.Layout, have
	switch {
	case have.IsLeaf() && Widens(have.Layout, want.Layout):
		return &node, nil
	case have.IsLeaf() || want.IsLeaf() || !sameShape(have.Layout, want.Layout):
		return nil, fmt.Errorf("column %q holds %s, which cannot be read as %v without loss", Name(path), have.Layout, want.Field.Type)
	}
	node.Children = make([]*Node, len(want.Children))
	for i, k := range m.matchChildren(want, have) {
		node.Children[i], err = m.conform(want.Children[i], have.Children, k, path)
		if err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(node.Children, isStored) {
		node.Witness = have.Children[0]
	}
	return &node, nil
}

func isStored(n *Node) bool { return !n.Absent }

// Indices returns where each node of a path lies among its siblings. They lead to the
// same field in a conformed copy of the tree.
func (t *Tree) Indices(path []*Node) []int {
	indices, siblings := make([]int, len(path)), t.Fields
	for depth, node := range path {
		indices[depth], siblings = slices.Index(siblings, node), node.Children
	}
	return indices
}

// StoredPath follows indices down from some conformed fields, as far as the file has
// the nodes. It reports whether that is all the way.
func StoredPath(fields []*Node, indices []int) (path []*Node, whole bool) {
	for _, i := range indices {
		if i >= len(fields) || fields[i].Absent {
			return path, false
		}
		path, fields = append(path, fields[i]), fields[i].Children
	}
	return path, true
}

// FirstLeaf extends a path to a stored leaf. Any will do to find a struct's or a list's nulls.
func FirstLeaf(path []*Node) []*Node {
	path = slices.Clip(path)
	for node := path[len(path)-1]; !node.IsLeaf(); path = append(path, node) {
		if i := slices.IndexFunc(node.Children, isStored); i >= 0 {
			node = node.Children[i]
		} else {
			node = node.Witness
		}
	}
	return path
}

// NullBytes returns about what one row of a type takes even as a null, counting a list
// as so many items. It is a float, as the sizes of fixed-size lists multiply.
func NullBytes(dt arrow.DataType, items float64) (size float64) {
	const offset = 4
	switch dt := arrays.LayoutOf(dt).(type) {
	case *arrow.FixedSizeListType:
		return float64(dt.Len()) * (NullBytes(dt.Elem(), items) + offset) // with the index that fills it in
	case arrow.ListLikeType:
		return offset + items*NullBytes(dt.Elem(), items)
	case *arrow.StructType:
		for i := range dt.NumFields() {
			size += NullBytes(dt.Field(i).Type, items)
		}
		return size
	default:
		return float64(SlotBytes(dt))
	}
}

// SlotBytes returns what one value of a leaf's layout takes at least, null or not.
func SlotBytes(layout arrow.DataType) int {
	switch layout := layout.(type) {
	case arrow.FixedWidthDataType:
		return max(layout.Bytes(), 1)
	case arrow.BinaryViewDataType:
		return arrow.ViewHeaderSizeBytes
	case arrow.OffsetsDataType:
		return layout.OffsetTypeTraits().BytesRequired(1)
	default:
		return 1
	}
}
