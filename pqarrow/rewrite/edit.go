package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// An edit is what the options make of the first input's columns. Arrow's tree says which
// leaves are left and in what order. Parquet's follows it, and keeps its own types and nesting.
type edit struct {
	before, after *schema.Tree
	renamed       metadata.Names

	names   map[*format.Node]string
	nulled  map[*format.Node]bool
	columns map[*format.Node]int  // the first in the output, of each node that is left
	items   map[*format.Node]bool // the repeated groups that are a list's item themselves
}

func newEdit(tree *schema.Tree, o *Options) (_ *edit, err error) {
	if o.Columns != nil {
		if tree, err = tree.Project(o.Columns, o.IgnoreCase); err != nil {
			return nil, fault.At(err, "%v", named("Columns"))
		}
	}
	e := &edit{
		before: tree, renamed: metadata.Names{}, names: map[*format.Node]string{}, nulled: map[*format.Node]bool{},
		columns: map[*format.Node]int{}, items: map[*format.Node]bool{},
	}
	changes := schema.Edit{Dropped: map[*schema.Node]bool{}, MadeNullable: map[*schema.Node]bool{}, Names: map[*schema.Node]string{}}
	each := func(option string, names []string, change func(name string, path []*schema.Node) error) {
		for i := 0; i < len(names) && err == nil; i++ {
			var path []*schema.Node
			if path, err = tree.Find(names[i], o.IgnoreCase); err == nil {
				err = fault.At(cmp.Or(checkOutsideVariant(path), change(names[i], path)), "column %q", names[i])
			}
			err = fault.At(err, "%v", named(option))
		}
	}
	each("Drop", o.Drop, func(_ string, path []*schema.Node) error {
		changes.Dropped[path[len(path)-1]] = true
		return nil
	})
	each("Nullify", o.Nullify, func(_ string, path []*schema.Node) error { return e.nullify(&changes, path) })
	each("Rename", slices.Sorted(maps.Keys(o.Rename)), func(name string, path []*schema.Node) error { return e.rename(&changes, path, o.Rename[name]) })
	if err != nil {
		return nil, err
	}
	e.after = tree.Edit(changes)
	for column, leaf := range slices.Backward(leavesOf(e.after)) {
		for node := leaf.Source; node != nil; node = node.Parent {
			e.columns[node] = column
		}
	}
	e.findItems(e.after.Fields)
	return e, nil
}

func checkOutsideVariant(path []*schema.Node) error {
	if slices.ContainsFunc(path[:len(path)-1], func(n *schema.Node) bool { return isVariant(n.Source) }) {
		return errPartOfVariant
	}
	return nil
}

var errPartOfVariant = fault.Unsupported("the parts of a variant cannot be changed apart")

func isVariant(n *format.Node) bool { return n.Annotation().Kind == format.LogicalVariant }

// isInMap reports whether a path ends at a map's key or value.
func isInMap(path []*schema.Node) bool {
	return len(path) > 2 && path[len(path)-3].Layout.ID() == arrow.MAP
}

func (e *edit) nullify(changes *schema.Edit, path []*schema.Node) error {
	node := path[len(path)-1]
	switch {
	case node.Source.RepetitionType.Value == format.Repeated:
		return fault.Unsupported("it is stored as a repeated field, which cannot be null: drop it")
	case isInMap(path) && node == path[len(path)-2].Children[0]:
		return fault.Unsupported("the keys of a map cannot be null")
	}
	changes.MadeNullable[node], e.nulled[node.Source] = true, true
	return nil
}

func (e *edit) rename(changes *schema.Edit, path []*schema.Node, name string) error {
	node := path[len(path)-1]
	if len(path) > 1 {
		name = strings.TrimPrefix(name, schema.Name(path[:len(path)-1])+".")
	}
	switch _, twice := changes.Names[node]; {
	case name == "" || !utf8.ValidString(name):
		return fmt.Errorf("%q cannot be a name", name)
	case twice:
		return errors.New("it is given two names")
	case isInMap(path) || len(path) > 1 && path[len(path)-2].IsList():
		return fault.Unsupported("Parquet fixes the names of the parts of lists and maps")
	}
	changes.Names[node], e.names[node.Source], e.renamed[schema.Name(path)] = name, name, name
	return nil
}

func (e *edit) findItems(nodes []*schema.Node) {
	for _, n := range nodes {
		if n.IsList() && n.Layout.ID() != arrow.MAP && n.Children[0].Source.Parent == n.Source {
			e.items[n.Children[0].Source] = true
		}
		e.findItems(n.Children)
	}
}

// appendElements adds those of a node that is left, and of all below it.
func (e *edit) appendElements(elements []format.SchemaElement, node *format.Node) (_ []format.SchemaElement, err error) {
	element := *node.SchemaElement
	element.Name = cmp.Or(e.names[node], node.Name)
	if e.nulled[node] {
		element.RepetitionType = format.Some(format.Nullable)
	}
	if node.IsLeaf() {
		return append(elements, element), nil
	}
	children := slices.DeleteFunc(slices.Clone(node.Children), func(child *format.Node) bool { return !e.keeps(child) })
	slices.SortFunc(children, func(a, b *format.Node) int { return e.columns[a] - e.columns[b] })
	switch {
	case isVariant(node) && !e.keepsAll(node):
		return nil, fault.At(errPartOfVariant, "column %q", node)
	case node.Parent != nil && node.Parent.Annotation().Kind == format.LogicalMap && len(children) < len(node.Children):
		return nil, fault.Unsupported("column %q: a map needs its keys and its values: drop it whole, or replace its values with nulls", node.Parent)
	case e.items[node] && len(children) == 1:
		element.Name = "array" // under another name, readers would take its one field for the item
	}
	element.NumChildren = format.Some(int32(len(children)))
	elements = append(elements, element)
	for i := 0; i < len(children) && err == nil; i++ {
		elements, err = e.appendElements(elements, children[i])
	}
	return elements, err
}

func (e *edit) keeps(node *format.Node) bool {
	_, kept := e.columns[node]
	return kept
}

func (e *edit) keepsAll(node *format.Node) bool {
	return e.keeps(node) && !slices.ContainsFunc(node.Children, func(child *format.Node) bool { return !e.keepsAll(child) })
}

// outermostNulled returns the field whose nulls replace a leaf's values, or nil.
func (e *edit) outermostNulled(leaf *format.Node) (field *format.Node) {
	for node := leaf; node != nil; node = node.Parent {
		if e.nulled[node] {
			field = node
		}
	}
	return field
}

// checkNames refuses a new name that a sibling has too. Twins in the input may stay.
func checkNames(group *format.Node, added map[string]bool) error {
	seen := map[string]bool{}
	for _, child := range group.Children {
		if seen[child.Name] && added[child.Name] {
			return fmt.Errorf("two columns would be named %q", child)
		}
		seen[child.Name] = true
		if err := checkNames(child, added); err != nil {
			return err
		}
	}
	return nil
}
