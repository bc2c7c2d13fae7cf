package format

import (
	"math"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
)

// MaxLevel is the highest definition level that a leaf may have.
const MaxLevel = math.MaxUint8

// Schema is a file's schema as a tree. It is read-only, so safe to share.
type Schema struct {
	Root   *Node
	Leaves []*Node // in the order of each row group's chunks
}

// A Node is a group or a leaf of a [Schema].
type Node struct {
	*SchemaElement
	Parent   *Node
	Children []*Node
	// Column is the node's index in Schema.Leaves, or -1 for a group.
	Column int
	// MaxDef and MaxRep count the optional or repeated, and the repeated,
	// fields from the root down to and including this one.
	MaxDef, MaxRep uint8
}

// IsLeaf reports whether the node holds values.
func (n *Node) IsLeaf() bool { return n.Column >= 0 }

// Path returns the names from below the root down to the node.
func (n *Node) Path() []string {
	var path []string
	for ; n.Parent != nil; n = n.Parent {
		path = append(path, n.Name)
	}
	slices.Reverse(path)
	return path
}

// String returns the path, joined by dots.
func (n *Node) String() string { return strings.Join(n.Path(), ".") }

// Width returns the bytes in one of a leaf's values, or 0 for BOOLEAN and BYTE_ARRAY.
func (n *Node) Width() int {
	switch n.Type.Value {
	case Int32, Float:
		return 4
	case Int64, Double:
		return 8
	case Int96:
		return 12
	case FixedLenByteArray:
		return int(n.TypeLength.Value)
	default:
		return 0
	}
}

// NewSchema builds the tree of a footer's elements, and keeps pointers to
// them. A field more than maxDepth levels below the root is an ErrLimit.
func NewSchema(elements []SchemaElement, maxDepth int) (*Schema, error) {
	if len(elements) == 0 {
		return nil, fault.Format("the schema has no root")
	}
	nodes := make([]Node, len(elements))
	for i := range nodes {
		nodes[i] = Node{SchemaElement: &elements[i], Column: -1}
	}
	b := treeBuilder{rest: nodes[1:], maxDepth: maxDepth}
	if err := b.adopt(&nodes[0], 1); err != nil {
		return nil, err
	}
	if len(b.rest) > 0 {
		return nil, fault.Format("the schema has %d fields that belong to no group", len(b.rest))
	}
	return &Schema{Root: &nodes[0], Leaves: b.leaves}, nil
}

type treeBuilder struct {
	rest     []Node
	leaves   []*Node
	maxDepth int
}

// adopt gives a group its children, which lie at the given depth.
func (b *treeBuilder) adopt(group *Node, depth int) error {
	count := int(group.NumChildren.Value)
	if depth > b.maxDepth && count > 0 {
		return fault.Limit("the schema is nested deeper than %v (%d)", fault.Option("Limits.SchemaDepth"), b.maxDepth)
	}
	for len(group.Children) != count {
		if count < 0 || len(b.rest) == 0 {
			return fault.Format("schema group %q claims %d fields and has %d", group.Name, count, len(group.Children))
		}
		child := &b.rest[0]
		b.rest, child.Parent, group.Children = b.rest[1:], group, append(group.Children, child)
		if err := child.setLevels(); err != nil {
			return err
		}
		var err error
		if child.Type.Set && child.NumChildren.Value == 0 {
			err = b.addLeaf(child)
		} else {
			err = b.adopt(child, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) setLevels() error {
	n.MaxDef, n.MaxRep = n.Parent.MaxDef, n.Parent.MaxRep
	switch repetition := n.RepetitionType.Value; {
	case repetition == Required:
	case repetition != Nullable && repetition != Repeated:
		return fault.Format("schema field %q has the repetition %s", n, repetition)
	case n.MaxDef == MaxLevel:
		return fault.Unsupported("schema field %q lies under more than %d optional or repeated fields", n.Name, MaxLevel)
	case repetition == Repeated:
		n.MaxDef, n.MaxRep = n.MaxDef+1, n.MaxRep+1
	default:
		n.MaxDef++
	}
	return nil
}

func (b *treeBuilder) addLeaf(leaf *Node) error {
	if leaf.Type.Value == FixedLenByteArray && leaf.TypeLength.Value <= 0 {
		return fault.Format("schema field %q has a fixed length of %d", leaf, leaf.TypeLength.Value)
	}
	leaf.Column = len(b.leaves)
	b.leaves = append(b.leaves, leaf)
	return nil
}
