package schema

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// Keep returns the tree in which the leaves that chosen picks are dictionaries.
// It is not asked about map keys, nor about what is or lies in a declared
// dictionary, run-end encoding or extension type.
func (t *Tree) Keep(chosen func(leaf *Node) bool) *Tree {
	var keep func(int, *Node) *Node
	keep = func(_ int, n *Node) *Node {
		switch {
		case n.isExtension() || arrays.Unwrap(n.Field.Type) != nil || n.Layout.ID() == arrow.NULL:
			return n
		case n.Layout.ID() == arrow.MAP:
			entries := n.Children[0]
			return n.withChildren([]*Node{entries.withChildren([]*Node{entries.Children[0], keep(1, entries.Children[1])})})
		case !n.IsLeaf():
			return n.withChildren(mapNodes(n.Children, keep))
		case !chosen(n):
			return n
		}
		kept := *n
		kept.Field.Type = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: n.Layout}
		kept.Field.Metadata = arrowschema.WithKey(n.Field.Metadata, arrowschema.KeptKey, "true")
		return &kept
	}
	return &Tree{Fields: mapNodes(t.Fields, keep), Metadata: t.Metadata}
}
