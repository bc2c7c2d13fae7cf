package schema

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// An identity is what makes fields of two files the same column.
type identity struct{ name, id string }

func identityOf(field arrow.Field, byID bool) identity {
	if id, _ := field.Metadata.GetValue(arrowschema.FieldIDKey); byID && id != "-1" {
		return identity{field.Name, id}
	}
	return identity{name: field.Name}
}

func identities(fields []arrow.Field, byID bool) []identity {
	all := make([]identity, len(fields))
	for i, field := range fields {
		all[i] = identityOf(field, byID)
	}
	return all
}

// match returns the index in have of each wanted field, or -1. Ids decide where
// both have one, and names otherwise. Fields that are alike pair up in order.
func match(want, have []identity) []int {
	found := make([]int, len(want))
	if slices.Equal(want, have) {
		for i := range found {
			found[i] = i
		}
		return found
	}
	byID, byName := map[string][]int{}, make(map[string][]int, len(have))
	for j, h := range have {
		byName[h.name] = append(byName[h.name], j)
		if h.id != "" {
			byID[h.id] = append(byID[h.id], j)
		}
	}
	taken := make([]bool, len(have))
	for i, w := range want {
		found[i] = -1
		if same := byID[w.id]; len(same) > 0 {
			found[i], taken[same[0]], byID[w.id] = same[0], true, same[1:]
		}
	}
	for i, w := range want {
		for same := byName[w.name]; found[i] < 0 && len(same) > 0; same = same[1:] {
			if j := same[0]; !taken[j] && (w.id == "" || have[j].id == "") {
				found[i], taken[j], byName[w.name] = j, true, same[1:]
			}
		}
	}
	return found
}

// A Matcher pairs a table's fields with a file's, by name or by field id.
type Matcher struct{ ByID bool }

// Match returns the index in have of each wanted node, or -1.
func (m Matcher) Match(want, have []*Node) []int {
	wanted := make([]identity, len(want))
	for i, node := range want {
		wanted[i] = identityOf(node.Declared().Field, m.ByID) // a target may have replaced the id
	}
	return match(wanted, identities(FieldsOf(have), m.ByID))
}

// matchChildren pairs the children of two containers.
func (m Matcher) matchChildren(want, have *Node) []int {
	if want.IsList() {
		return []int{0}
	}
	return m.Match(want.Children, have.Children)
}

// Follow returns the path in a file that matches one in a table, or nil.
func (m Matcher) Follow(path []*Node, table, file *Tree) (found []*Node) {
	if table == file {
		return path
	}
	want, have := &Node{Children: table.Fields, Layout: new(arrow.StructType)}, &Node{Children: file.Fields}
	for i, node := range path {
		if have.IsLeaf() || i > 0 && want.IsList() != have.IsList() {
			return nil
		}
		j := m.matchChildren(want, have)[slices.Index(want.Children, node)]
		if j < 0 {
			return nil
		}
		want, have = node, have.Children[j]
		found = append(found, have)
	}
	return found
}

// WithFieldIDs returns a tree for matching, whose fields that have no id get the one of
// their [Name]. Those that are not named then match nothing.
func (t *Tree) WithFieldIDs(ids map[string]int32) *Tree {
	var number func(nodes, above []*Node) []*Node
	number = func(nodes, above []*Node) []*Node {
		return mapNodes(nodes, func(_ int, node *Node) *Node {
			path, numbered := append(slices.Clip(above), node), *node
			numbered.Children = number(node.Children, path)
			isEntry := len(above) > 1 && above[len(above)-2].Layout.ID() == arrow.MAP
			if id, named := ids[Name(path)]; identityOf(node.Field, true).id == "" && (named || !isEntry) {
				text := "none"
				if named {
					text = strconv.Itoa(int(id))
				}
				numbered.Field.Metadata = arrowschema.WithKey(node.Field.Metadata, arrowschema.FieldIDKey, text)
			}
			return &numbered
		})
	}
	return &Tree{Fields: number(t.Fields, nil), Metadata: t.Metadata}
}
