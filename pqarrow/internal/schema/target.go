package schema

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// Retarget returns the tree in which the fields that target names, at any
// depth, have the forms given there. Other fields stay as they are, and a field
// that may be null stays nullable.
func (t *Tree) Retarget(target *arrow.Schema) (*Tree, error) {
	fields, err := retargetFields(t.Fields, target.Fields(), nil)
	return &Tree{Fields: fields, Metadata: t.Metadata}, err
}

func retargetFields(nodes []*Node, targets []arrow.Field, above []*Node) (_ []*Node, err error) {
	byName := make(map[string][]arrow.Field, len(targets))
	for _, target := range targets {
		byName[target.Name] = append(byName[target.Name], target)
	}
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		// Fields that share a name take its targets in order.
		if same := byName[n.Field.Name]; len(same) > 0 {
			byName[n.Field.Name] = same[1:]
			if nodes[i], err = retarget(n, same[0], above); err != nil {
				return nil, err
			}
		}
	}
	return nodes, nil
}

func retarget(n *Node, target arrow.Field, above []*Node) (_ *Node, err error) {
	path := append(slices.Clip(above), n)
	refuse := func() error {
		return fmt.Errorf("column %q holds %s, which cannot be read as the target's %v without loss", Name(path), n.Layout, target.Type)
	}
	changed := *n
	changed.Layout, changed.declared = arrays.LayoutOf(target.Type), n.Declared()
	switch wanted, isNested := changed.Layout.(arrow.NestedType); {
	case target.Type == nil, n.IsLeaf() && !Widens(n.Layout, changed.Layout):
		return nil, refuse()
	case n.IsLeaf():
	case !isNested || !sameShape(n.Layout, wanted):
		return nil, refuse()
	case n.IsList():
		changed.Children = make([]*Node, 1)
		changed.Children[0], err = retarget(n.Children[0], wanted.Fields()[0], path)
	default:
		changed.Children, err = retargetFields(n.Children, wanted.Fields(), path)
	}
	if err != nil {
		return nil, err
	}
	if !n.IsLeaf() {
		changed.Layout = container(changed.Layout, changed.Children)
	}
	changed.Field = arrow.Field{
		Name: target.Name, Type: rewrap(target.Type, changed.Layout),
		Nullable: target.Nullable || n.Field.Nullable, Metadata: target.Metadata,
	}
	if !target.HasMetadata() {
		changed.Field.Metadata = inheritedKeys(n, &changed)
	}
	return &changed, nil
}

// inheritedKeys returns the metadata of a field that still holds for its new form.
func inheritedKeys(old, changed *Node) arrow.Metadata {
	kept := arrowschema.WithoutKey(old.Field.Metadata, arrowschema.KeptKey)
	if changed.Field.Type.ID() == arrow.EXTENSION || !arrow.TypeEqual(old.Field.Type, changed.Field.Type) {
		return arrowschema.WithoutExtension(kept)
	}
	return kept
}

// sameShape reports whether one container can be read as the other, if their
// children can. The size of a fixed-size list is checked as rows are read.
func sameShape(from, to arrow.DataType) bool {
	if to, ok := to.(*arrow.MapType); ok {
		from, ok := from.(*arrow.MapType)
		return ok && (from.KeysSorted || !to.KeysSorted)
	}
	_, toList := to.(arrow.ListLikeType)
	if from.ID() == arrow.STRUCT {
		return to.ID() == arrow.STRUCT
	}
	return toList
}
