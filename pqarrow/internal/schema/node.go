package schema

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Tree is an Arrow schema whose fields know where they are stored. Trees and
// nodes never change once built, so they share their parts freely.
type Tree struct {
	Fields   []*Node
	Metadata arrow.Metadata
}

// A Node is a field at any depth.
type Node struct {
	// Field is what the reader returns.
	Field arrow.Field
	// Layout is Field.Type without its wrappers: dictionaries, run-end encoding
	// and extension types.
	Layout arrow.DataType
	// Children are a struct's fields, a list's item or a map's entries.
	Children []*Node

	// Source is the Parquet leaf or group.
	Source *format.Node
	// Stored is the type that a leaf's annotation alone gives it.
	Stored arrow.DataType
	// Def is the definition level from which the node is not null. A list has
	// items from Def+1.
	Def uint8
	// Optional says that the file can hold a null here.
	Optional bool
	// Rounds says that the user chose an INT96's unit, and so lets finer digits go.
	Rounds bool
	// Hinted says that the type is the one that ARROW:schema gives, and so shows whether
	// the writer had a dictionary.
	Hinted bool

	// Absent says that the file lacks the field. It then has only its Field and Layout.
	Absent bool
	// Witness is set if all the children are absent. It is another child, whose levels
	// show where this node is null.
	Witness *Node

	declared *Node // nil unless the node was given another form
	// Padded says that a null list above the leaf may have more levels than one.
	Padded bool
	// Calendar is set for a leaf whose dates or timestamps must be rebased.
	Calendar *LegacyCalendar
}

// FromArrow returns the tree of a schema that is stored nowhere.
func FromArrow(schema *arrow.Schema) *Tree {
	return &Tree{Fields: nodesOf(schema.Fields()), Metadata: schema.Metadata()}
}

func nodesOf(fields []arrow.Field) []*Node {
	var nodes []*Node
	for _, field := range fields {
		node := &Node{Field: field, Layout: arrays.LayoutOf(field.Type), Optional: field.Nullable}
		if nested, ok := node.Layout.(arrow.NestedType); ok {
			node.Children = nodesOf(nested.Fields())
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// Schema returns the tree's Arrow schema.
func (t *Tree) Schema() *arrow.Schema {
	return arrow.NewSchema(FieldsOf(t.Fields), &t.Metadata)
}

// FieldsOf returns the Arrow field of each node.
func FieldsOf(nodes []*Node) []arrow.Field {
	fields := make([]arrow.Field, len(nodes))
	for i, node := range nodes {
		fields[i] = node.Field
	}
	return fields
}

// Paths returns, for each stored leaf in order, the nodes from its top field down to it.
func (t *Tree) Paths() [][]*Node {
	paths, nodes := make([][]*Node, 0, len(t.Fields)), make([]*Node, 0, len(t.Fields))
	walk(t.Fields, nil, func(path []*Node) {
		if node := path[len(path)-1]; node.IsLeaf() && !node.Absent || node.Witness != nil {
			nodes = append(nodes, path...)
			paths = append(paths, FirstLeaf(slices.Clip(nodes[len(nodes)-len(path):])))
		}
	})
	return paths
}

// walk visits each node before its children. The path is valid during the call.
func walk(nodes, above []*Node, visit func(path []*Node)) {
	above = slices.Grow(above, 1)
	for _, node := range nodes {
		path := append(above, node)
		visit(path)
		if !node.IsLeaf() {
			walk(node.Children, path, visit)
		}
	}
}

// IsLeaf reports whether the node is one Parquet column.
func (n *Node) IsLeaf() bool { return len(n.Children) == 0 }

// IsList reports whether the node is a map or any kind of list.
func (n *Node) IsList() bool { return !n.IsLeaf() && n.Layout.ID() != arrow.STRUCT }

// Leaves returns the leaves at and below the node, in order.
func (n *Node) Leaves() []*Node {
	if n.IsLeaf() {
		return []*Node{n}
	}
	var leaves []*Node
	for _, child := range n.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// CountLeaves returns how many leaves are at and below the node.
func (n *Node) CountLeaves() (count int) {
	for _, child := range n.Children {
		count += child.CountLeaves()
	}
	return max(count, 1)
}

// Declared returns the node as it was before a target or a table gave it its form.
func (n *Node) Declared() *Node { return cmp.Or(n.declared, n) }

// Refine adds to a leaf's rules what ARROW:schema shows of how it was written.
func (n *Node) Refine(rules stats.Rules) stats.Rules {
	if declared := n.Declared(); declared.Hinted {
		return rules.FromArrow(declared.IsDictionary())
	}
	return rules
}

// IsDictionary reports whether one of the field's wrappers is a dictionary.
func (n *Node) IsDictionary() bool {
	for dt := n.Field.Type; dt != nil; dt = arrays.Unwrap(dt) {
		if dt.ID() == arrow.DICTIONARY {
			return true
		}
	}
	return false
}

func (n *Node) isExtension() bool {
	return hasExtension(n.Field.Type) || n.Field.Metadata.FindKey(arrowschema.ExtensionNameKey) >= 0
}

// withLayout returns a copy of n with another layout inside the same wrappers.
func (n *Node) withLayout(layout arrow.DataType) *Node {
	changed := *n
	changed.Layout, changed.Field.Type = layout, rewrap(n.Field.Type, layout)
	return &changed
}

// withChildren returns n, or a copy if the children are not n's own.
func (n *Node) withChildren(children []*Node) *Node {
	if slices.Equal(children, n.Children) {
		return n
	}
	changed := n.withLayout(container(n.Layout, children))
	changed.Children = children
	return changed
}

// container returns a type of the same kind as like, around other children.
func container(like arrow.DataType, children []*Node) arrow.DataType {
	return containerLike(like, FieldsOf(children))
}

// containerLike returns a struct, list or map of like's kind, with other fields. A map
// without both keys and values is a list of its entries.
func containerLike(like arrow.DataType, fields []arrow.Field) arrow.DataType {
	item := fields[0]
	switch like := like.(type) {
	case *arrow.StructType:
		return arrow.StructOf(fields...)
	case *arrow.LargeListType:
		return arrow.LargeListOfField(item)
	case *arrow.ListViewType:
		return arrow.ListViewOfField(item)
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(item)
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(like.Len(), item)
	case *arrow.MapType:
		if entries, ok := item.Type.(*arrow.StructType); ok && entries.NumFields() == 2 {
			mapType := arrow.MapOfFields(entries.Field(0), entries.Field(1))
			mapType.KeysSorted = like.KeysSorted
			return mapType
		}
	}
	return arrow.ListOfField(item)
}

// mapNodes returns the result of change for each node.
func mapNodes(nodes []*Node, change func(i int, node *Node) *Node) []*Node {
	changed := make([]*Node, len(nodes))
	for i, node := range nodes {
		changed[i] = change(i, node)
	}
	return changed
}
