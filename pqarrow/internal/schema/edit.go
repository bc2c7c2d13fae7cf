package schema

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// An Edit says which nodes of a tree change.
type Edit struct {
	Dropped, MadeNullable map[*Node]bool
	Names                 map[*Node]string
}

// Edit returns the changed tree. A group that is left without children goes too, and an
// extension type that changes inside becomes its storage.
func (t *Tree) Edit(e Edit) *Tree { return &Tree{Fields: e.apply(t.Fields), Metadata: t.Metadata} }

func (e Edit) apply(nodes []*Node) (kept []*Node) {
	for _, n := range nodes {
		children := e.apply(n.Children)
		if e.Dropped[n] || len(children) == 0 && !n.IsLeaf() {
			continue
		}
		edited := n.withChildren(children)
		if edited != n {
			edited.Field.Metadata = arrowschema.WithoutExtension(n.Field.Metadata)
		}
		name, isRenamed := e.Names[n]
		if isRenamed || e.MadeNullable[n] {
			edited = new(*edited)
		}
		if isRenamed {
			edited.Field.Name = name
		}
		if e.MadeNullable[n] {
			fields := []arrow.Field{edited.Field}
			dropEntryLists(fields) // its values go, and those keys would spell them out
			edited.Field, edited.Field.Nullable = fields[0], true
		}
		kept = append(kept, edited)
	}
	return kept
}
