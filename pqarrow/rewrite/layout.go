package rewrite

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A layout is the output's columns.
type layout struct {
	fields   []arrow.Field
	elements []format.SchemaElement
	columns  []*column
	kept     int // of the columns, which come before the added ones
	renamed  metadata.Names
}

// A column is one leaf of the output.
type column struct {
	shred.Column
	order format.ColumnOrder

	from   int          // the input's column, unless it is added
	nulled *format.Node // the input's field whose nulls replace its values, or nil

	codec codecs.Codec // 0 keeps each chunk's
	level int
	bloom bool
	// hasBounds says that some chunk of the inputs has bounds which can be copied.
	hasBounds bool
}

func newLayout(first *input, o *Options) (*layout, error) {
	e, err := newEdit(first.tree, o)
	if err != nil {
		return nil, err
	}
	l := &layout{fields: schema.FieldsOf(e.after.Fields), renamed: e.renamed}
	l.elements, err = e.appendElements(nil, first.file.Footer.Schema().Root)
	if err != nil {
		return nil, err
	}
	added, err := l.add(o)
	if err != nil {
		return nil, err
	}
	stored, err := format.NewSchema(l.elements, math.MaxInt16)
	if err != nil {
		return nil, err
	}
	if len(stored.Leaves) == 0 && len(first.leaves) > 0 {
		return nil, errors.New("no column would be left")
	}
	newNames := map[string]bool{}
	for _, name := range e.names {
		newNames[name] = true
	}
	for _, field := range added.Fields() {
		newNames[field.Name] = true
	}
	if err := checkNames(stored.Root, newNames); err != nil {
		return nil, err
	}
	for i, leaf := range leavesOf(e.after) {
		c := &column{Column: shred.Column{Leaf: stored.Leaves[i]}, from: leaf.Source.Column, nulled: e.outermostNulled(leaf.Source)}
		c.order = orderOf(first.footer(), leaf.Source)
		if leaf.IsDictionary() && c.nulled == nil {
			c.Declared = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: leaf.Layout}
		}
		l.columns = append(l.columns, c)
	}
	l.kept = len(l.columns)
	addedRoot := &format.Node{Children: stored.Root.Children[len(e.after.Fields):]}
	for _, c := range shred.Columns(added, &format.Schema{Root: addedRoot}) {
		l.columns = append(l.columns, &column{Column: *c, order: format.TypeDefinedOrder})
	}
	return l, l.settleColumns(e, o)
}

// add appends the added columns, and returns them.
func (l *layout) add(o *Options) (*arrow.Schema, error) {
	if o.Add == nil {
		return arrow.NewSchema(nil, nil), nil
	}
	added := schema.AsDeclared(o.Add.Schema())
	elements, err := schema.Elements(added, schema.StorageChoices{})
	if err != nil {
		return nil, fault.At(err, "%v", named("Add"))
	}
	l.fields, l.elements = append(l.fields, added.Fields()...), append(l.elements, elements[1:]...)
	l.elements[0].NumChildren.Value += int32(added.NumFields())
	return added, nil
}

// orderOf returns the order that a file declares for a leaf, if that is one we know.
func orderOf(footer *format.FileMetaData, leaf *format.Node) format.ColumnOrder {
	if leaf.Column < len(footer.ColumnOrders) && stats.OrderOf(leaf, footer.ColumnOrders[leaf.Column]) != stats.Unordered {
		return footer.ColumnOrders[leaf.Column]
	}
	return format.TypeDefinedOrder
}

// settleColumns gives them their codecs and bloom filters.
func (l *layout) settleColumns(e *edit, o *Options) error {
	for _, c := range l.columns {
		c.codec = o.Codec
	}
	// A longer name comes later, and wins.
	for _, name := range slices.Sorted(maps.Keys(o.ColumnCodecs)) {
		if err := l.each(e, name, o.IgnoreCase, func(c *column) { c.codec = o.ColumnCodecs[name] }); err != nil {
			return fault.At(err, "%v", named("ColumnCodecs"))
		}
	}
	for _, name := range o.Bloom {
		if err := l.each(e, name, o.IgnoreCase, func(c *column) { c.bloom = true }); err != nil {
			return fault.At(err, "%v", named("Bloom"))
		}
	}
	for _, c := range l.columns {
		if c.codec != 0 && c.codec == cmp.Or(o.Codec, c.codec) {
			c.level = o.Level
		}
		if err := c.codec.Check(c.level); err != nil {
			return err
		}
	}
	return nil
}

// each visits the columns that a new name stands for, or else an old one.
func (l *layout) each(e *edit, name string, ignoreCase bool, visit func(*column)) error {
	tree := schema.FromArrow(arrow.NewSchema(l.fields, nil))
	path, err := tree.Find(name, ignoreCase)
	if err == nil {
		leaves := path[len(path)-1].Leaves()
		for _, c := range l.columns[slices.Index(leavesOf(tree), leaves[0]):][:len(leaves)] {
			visit(c)
		}
		return nil
	}
	if path, _ := e.before.Find(name, ignoreCase); path != nil {
		for _, leaf := range path[len(path)-1].Leaves() {
			if e.keeps(leaf.Source) {
				visit(l.columns[e.columns[leaf.Source]])
				err = nil
			}
		}
	}
	return err
}
