package pqarrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A leafFinder resolves the column names in options. It does no work until asked.
type leafFinder struct {
	declared *arrow.Schema
	stored   *format.Schema
	built    *schema.Tree
}

// tree returns the declared schema, each leaf with its place in the stored one.
func (f *leafFinder) tree() *schema.Tree {
	if f.built == nil {
		f.built = schema.FromArrow(f.declared)
		sources := f.stored.Leaves
		for _, field := range f.built.Fields {
			for _, leaf := range field.Leaves() {
				leaf.Source, sources = sources[0], sources[1:]
			}
		}
	}
	return f.built
}

// find returns the leaves that a name stands for, and the depth of what it names.
func (f *leafFinder) find(name string) (leaves []int, depth int, err error) {
	path, err := f.tree().Find(name, false)
	if err != nil {
		return nil, 0, err
	}
	for _, leaf := range path[len(path)-1].Leaves() {
		leaves = append(leaves, leaf.Source.Column)
	}
	return leaves, len(path), nil
}
