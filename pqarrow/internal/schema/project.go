package schema

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// Project returns the tree of the named fields, in the order asked. Names are
// those of [Tree.Find], but one that several fields share takes them all.
//
// A map keeps its keys, and without its values it is a list of entries. A part
// of an extension type is just storage.
func (t *Tree) Project(names []string, ignoreCase bool) (*Tree, error) {
	f := newFinder(t, ignoreCase)
	p := projection{whole: map[*Node]bool{}, asked: map[*Node][]*Node{}}
	for _, name := range names {
		paths, err := f.find(name)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			p.add(f.root, path)
		}
	}
	return &Tree{Fields: mapNodes(p.asked[f.root], p.prune), Metadata: t.Metadata}, nil
}

type projection struct {
	whole map[*Node]bool    // every node that was asked for: true if with all of its children
	asked map[*Node][]*Node // the children asked for, in order
}

func (p projection) add(parent *Node, path []*Node) {
	for i, node := range path {
		whole, seen := p.whole[node]
		if !seen {
			p.asked[parent] = append(p.asked[parent], node)
		}
		p.whole[node] = whole || i == len(path)-1
		if node.Layout.ID() == arrow.MAP && !seen {
			entries := node.Children[0]
			p.add(node, []*Node{entries, entries.Children[0]})
		}
		parent = node
	}
}

func (p projection) prune(_ int, n *Node) *Node {
	if p.whole[n] {
		return n
	}
	pruned := n.withChildren(mapNodes(p.asked[n], p.prune))
	if pruned != n {
		pruned.Field.Metadata = arrowschema.WithoutExtension(n.Field.Metadata)
	}
	return pruned
}
