package bridge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
	"github.com/chevron/chevron/thriftlite/format"
)

// Projection returns the names of the columns and nested leaves that the plan has a
// field for. It is never nil. If the schema is partial, a name must not stand for a
// group, which may have more in the file.
func (p *Plan) Projection(available *arrow.Schema, partial, ignoreCase bool) ([]string, error) {
	j := projector{schema.FromArrow(available), partial, ignoreCase}
	paths, _, err := j.members(p.root.unwrapped(), j.tree.Fields, nil)
	names := []string{}
	for _, path := range paths {
		names = append(names, j.name(path))
	}
	return slices.Compact(names), err
}

type (
	projector struct {
		tree                *schema.Tree
		partial, ignoreCase bool
	}
	// A columnPath leads from a top column down.
	columnPath = []*schema.Node
)

// name is that of a parent where dots in names would have the path's own mean another column.
func (j projector) name(path columnPath) string {
	for ; len(path) > 1; path = path[:len(path)-1] {
		if found, err := j.tree.Find(schema.Name(path), j.ignoreCase); err == nil && slices.Equal(found, path) {
			break
		}
	}
	return schema.Name(path)
}

// members returns what a struct needs of some columns, and whether that is all of them.
func (j projector) members(n *node, columns []*schema.Node, above columnPath) (paths []columnPath, whole bool, err error) {
	matches, err := n.match(schema.FieldsOf(columns), j.ignoreCase)
	wholes := map[int]bool{}
	for m := 0; m < len(matches) && err == nil; m++ {
		if i := matches[m]; i >= 0 {
			var needed []columnPath
			needed, whole, err = j.needs(n.members[m].node, append(slices.Clip(above), columns[i]))
			paths = append(paths, needed...)
			if whole {
				wholes[i] = true
			}
		}
	}
	return paths, len(wholes) == len(columns) && !j.partial, err
}

// needs returns what a node needs of the column at the end of a path. A column of the
// wrong shape is needed whole, and left for the decoder to refuse.
func (j projector) needs(n *node, path columnPath) (paths []columnPath, whole bool, err error) {
	n, whole = n.unwrapped(), true
	switch column := path[len(path)-1]; {
	case n.kind == structKind && column.Layout.ID() == arrow.STRUCT:
		paths, whole, err = j.members(n, column.Children, path)
		for len(paths) == 0 && !whole && !column.IsLeaf() {
			// Any leaf shows where the struct is null, and how long the lists above it are.
			column = column.Children[0]
			path = append(slices.Clip(path), column)
		}
		if len(paths) == 0 && !whole {
			return []columnPath{path}, false, err
		}
	case (n.kind == sliceKind || n.kind == arrayKind) && column.IsList():
		paths, whole, err = j.needs(n.inner, append(slices.Clip(path), column.Children[0]))
	case n.kind == mapKind && column.Layout.ID() == arrow.MAP:
		pairs := column.Children[0]
		paths, whole, err = j.needs(n.inner, append(slices.Clip(path), pairs, pairs.Children[1]))
		paths = slices.Insert(paths, 0, append(slices.Clip(path), pairs, pairs.Children[0]))
	}
	if whole {
		paths = []columnPath{path}
	}
	return paths, whole, err
}

// A Storage is what tags say about how a leaf is written.
type Storage struct {
	tags.Storage
	// Column is the leaf's dotted name.
	Column string
	// Values is the encoding that delta or split means for the leaf, and otherwise PLAIN.
	Values format.Encoding
}

// Storages returns those of the leaves that have a codec or an encoding in their tags.
func (p *Plan) Storages() (storages []Storage) {
	var visit func(n *node, name string)
	visit = func(n *node, name string) {
		n = n.unwrapped()
		switch n.kind {
		case structKind:
			for _, m := range n.members {
				visit(m.node, name+"."+m.name)
			}
		case sliceKind, arrayKind:
			visit(n.inner, name)
		case mapKind:
			visit(n.key, name+".key")
			visit(n.inner, name+".value")
		default:
			if encoding, _ := n.encoding(); n.storage != (tags.Storage{}) {
				storages = append(storages, Storage{n.storage, name[1:], encoding})
			}
		}
	}
	visit(p.root, "")
	return storages
}
