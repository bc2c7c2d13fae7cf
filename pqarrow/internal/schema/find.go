package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
)

// Find returns the nodes from a top field down to the one that a name means.
//
// A name is a dotted path. It may pass through lists and maps without naming
// their inner levels, or name them as Arrow or Parquet does. A field that has
// the whole name, dots and all, comes first.
func (t *Tree) Find(name string, ignoreCase bool) ([]*Node, error) {
	paths, err := newFinder(t, ignoreCase).find(name)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		return nil, fmt.Errorf("the name %q is ambiguous: %d columns have it", name, len(paths))
	}
	return paths[0], nil
}

// ErrMany is FindSingle's for a column inside a list.
var ErrMany = errors.New("a row has many of it")

// FindSingle is Find for a column that has one value in each row.
func (t *Tree) FindSingle(name string, ignoreCase bool) ([]*Node, error) {
	path, err := t.Find(name, ignoreCase)
	if err != nil {
		return nil, err
	}
	for _, parent := range path[:len(path)-1] {
		if parent.IsList() {
			return nil, fmt.Errorf("column %q is inside the list or map %q, so %w", name, parent.Field.Name, ErrMany)
		}
	}
	return path, nil
}

// FindInItem extends the path of a list by that of a field of its item, as FindSingle
// does in a row. The item itself is the empty name, or else item, element or the list's
// name if no field has it. Those of a map have the fields key and value, however stored.
func FindInItem(list []*Node, name string, ignoreCase bool) ([]*Node, error) {
	container := list[len(list)-1]
	path := append(slices.Clip(list), container.Children[0])
	first, rest, hasRest := strings.Cut(name, ".")
	is := func(word string) bool { return first == word || ignoreCase && strings.EqualFold(first, word) }
	item := container.Children[0]
	if at := slices.IndexFunc([]string{"key", "value"}, is); at >= 0 && container.Layout.ID() == arrow.MAP {
		if path, name = append(path, item.Children[at]), rest; !hasRest {
			return path, nil
		}
	}
	var fields Tree
	if parent := path[len(path)-1]; !parent.IsList() {
		fields.Fields = parent.Children
	}
	below, err := fields.FindSingle(name, ignoreCase)
	switch {
	case err == nil:
		return append(path, below...), nil
	case !hasRest && slices.ContainsFunc([]string{"", "item", "element", container.Field.Name}, is):
		return path, nil
	case len(path) == len(list)+1 && fields.Fields == nil:
		err = fmt.Errorf("the items have no field %q: write item for each", name)
	}
	return nil, fmt.Errorf("in %q: %w", Name(list), err)
}

// A finder indexes each group on first use, as thousands of names may be asked.
type finder struct {
	root       *Node
	ignoreCase bool
	indexes    map[*Node]map[string][]*Node
}

func newFinder(t *Tree, ignoreCase bool) *finder {
	root := &Node{Children: t.Fields, Layout: &arrow.StructType{}}
	return &finder{root, ignoreCase, map[*Node]map[string][]*Node{}}
}

// find returns several paths only if they are all spelled alike.
func (f *finder) find(name string) ([][]*Node, error) {
	paths := f.below(f.root, f.fold(name))
	if paths == nil {
		paths = f.byParquetPath(f.fold(name))
	}
	if paths == nil {
		return nil, fmt.Errorf("no column is named %q%s", name, f.suggest(name))
	}
	for _, other := range paths[1:] {
		if a, b := Name(paths[0]), Name(other); a != b {
			return nil, fmt.Errorf("the name %q is ambiguous: it matches %q and %q", name, a, b)
		}
	}
	return paths, nil
}

func (f *finder) fold(name string) string {
	if f.ignoreCase {
		return strings.ToLower(name)
	}
	return name
}

// below returns the paths under a group that a name means.
func (f *finder) below(group *Node, name string) (paths [][]*Node) {
	descend := func(child *Node, rest string) {
		for _, path := range f.below(child, rest) {
			paths = append(paths, append([]*Node{child}, path...))
		}
	}
	if group.IsLeaf() {
		return nil
	}
	if item := group.Children[0]; group.IsList() && !item.IsList() {
		descend(item, name)
	}
	index := f.index(group)
	for end := len(name); end >= 0 && paths == nil; end = strings.LastIndexByte(name[:end], '.') {
		for _, child := range index[name[:end]] {
			if end == len(name) {
				paths = append(paths, []*Node{child})
			} else {
				descend(child, name[end+1:])
			}
		}
	}
	// Passing over an inner list comes last, and only if it was not named, so
	// that no level is searched twice.
	if item := group.Children[0]; paths == nil && group.IsList() && item.IsList() && !strings.HasPrefix(name, f.fold(item.Field.Name)+".") {
		descend(item, name)
	}
	return paths
}

func (f *finder) index(group *Node) map[string][]*Node {
	index, ok := f.indexes[group]
	if !ok {
		index = make(map[string][]*Node, len(group.Children))
		for i, child := range group.Children {
			name := f.fold(child.Field.Name)
			if same := index[name]; same != nil {
				index[name] = append(same, child)
			} else {
				index[name] = group.Children[i : i+1 : i+1]
			}
		}
		f.indexes[group] = index
	}
	return index
}

func (f *finder) byParquetPath(name string) (paths [][]*Node) {
	escaped := !utf8.ValidString(name) // so even a top field has another name in Arrow
	walk(f.root.Children, nil, func(path []*Node) {
		source := path[len(path)-1].Source
		if paths == nil && (len(path) > 1 || escaped) && source != nil && strings.HasSuffix(name, f.fold(source.Name)) && f.fold(source.String()) == name {
			paths = [][]*Node{slices.Clone(path)}
		}
	})
	return paths
}

// Name returns the shortest name of the last node of a path.
func Name(path []*Node) string {
	var parts []string
	for i, node := range path {
		if i == 0 || !path[i-1].IsList() {
			parts = append(parts, node.Field.Name)
		}
	}
	return strings.Join(parts, ".")
}

// suggest returns the end of a sentence that offers the names nearest to one.
func (f *finder) suggest(name string) string {
	const offered, compared = 3, 64
	type candidate struct {
		name     string
		distance int
	}
	short := func(s string) string { return strings.ToLower(s[max(len(s)-compared, 0):]) }
	var candidates []candidate
	walk(f.root.Children, nil, func(path []*Node) {
		if len(path) == 1 || !path[len(path)-2].IsList() {
			whole, last := Name(path), path[len(path)-1].Field.Name
			distance := min(editDistance(short(name), short(whole)), editDistance(short(name), short(last))+1)
			candidates = append(candidates, candidate{whole, distance})
		}
	})
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var quoted []string
	for _, c := range candidates[:min(offered, len(candidates))] {
		quoted = append(quoted, strconv.Quote(c.name))
	}
	if quoted == nil {
		return ""
	}
	return "; nearest: " + strings.Join(quoted, ", ")
}

// editDistance counts the bytes to insert, delete or replace to make a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
