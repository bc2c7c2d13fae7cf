package pqarrow

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// Bounds are the statistics of a chunk or a page that can be relied on. They are
// in Go's memory, and need not be released.
type Bounds struct {
	// FirstRow is counted from the start of the file.
	FirstRow, Rows int64
	// Min and Max enclose the values that are not NaN, and are nil if unknown. They
	// have the column's type, without any dictionary or extension.
	Min, Max scalar.Scalar
	// An exact bound equals one of the values, as -0 equals 0.
	MinExact, MaxExact bool
	// Values includes the nulls and NaNs. Each is -1 if unknown.
	Values, Nulls, NaNs int64
}

// ChunkBounds returns what the footer says about one leaf, given by its dotted
// name, in one row group.
func (f *File) ChunkBounds(rowGroup int, column string) (Bounds, error) {
	leaf, err := f.leaf(column)
	if err != nil {
		return Bounds{}, err
	}
	return leaf.Bounds(rowGroup, rowGroup+1)
}

// PageBounds reads a chunk's page index, and returns the bounds of each data page.
// They are nil if it has no index that is trusted, and a damaged one is an [ErrFormat].
func (f *File) PageBounds(ctx context.Context, rowGroup int, column string) ([]Bounds, error) {
	leaf, err := f.leaf(column)
	if err != nil {
		return nil, err
	}
	return leaf.PageBounds(ctx, rowGroup)
}

// MayContain probes a chunk's bloom filter for a value, given as to a [Col]. False
// is certain. Without a filter that is trusted, the answer is true.
func (f *File) MayContain(ctx context.Context, rowGroup int, column string, value any) (bool, error) {
	leaf, err := f.leaf(column)
	if err == nil {
		err = f.checkRowGroups(rowGroup, rowGroup+1)
	}
	if err != nil {
		return false, err
	}
	may, err := leaf.statistics.MayContain(f.file.Input(ctx, nil, nil), rowGroup, value)
	return may, f.file.Place(err)
}

// A Leaf is one of a file's stored columns, for looking at its statistics. It is safe
// for concurrent use.
type Leaf struct {
	file       *File
	node       *schema.Node
	statistics *prune.Leaf
}

// Leaves returns the leaves at or below some dotted names, or all of the file's without
// any name. Unlike a name, a Leaf tells apart two columns that are named alike.
func (f *File) Leaves(names ...string) (leaves []*Leaf, _ error) {
	tree, err := f.file.Tree()
	if err != nil {
		return nil, f.file.Place(err)
	}
	chosen := tree.Fields
	if len(names) > 0 {
		chosen = make([]*schema.Node, len(names))
	}
	for i, name := range names {
		path, err := tree.Find(name, false)
		if err != nil {
			return nil, f.file.Place(err)
		}
		chosen[i] = path[len(path)-1]
	}
	for _, field := range chosen {
		for _, node := range field.Leaves() {
			leaves = append(leaves, &Leaf{f, node, f.file.Statistics(node)})
		}
	}
	return leaves, nil
}

func (f *File) leaf(name string) (*Leaf, error) {
	leaves, err := f.Leaves(name)
	if err != nil {
		return nil, err
	}
	if len(leaves) != 1 {
		return nil, f.file.Place(fmt.Errorf("column %q has %d leaves: name one of them", name, len(leaves)))
	}
	return leaves[0], nil
}

func (f *File) checkRowGroups(from, to int) error {
	switch {
	case from < 0 || from > to:
		return f.file.Place(fmt.Errorf("there is no row group %d: the file has %d", from, f.NumRowGroups()))
	case to > f.NumRowGroups():
		return f.file.Place(fmt.Errorf("there is no row group %d: the file has %d", to-1, f.NumRowGroups()))
	}
	return nil
}

// Field returns the leaf's declared Arrow field.
func (l *Leaf) Field() arrow.Field { return l.node.Field }

// Stored returns the leaf in the Parquet schema, which the caller must not change.
func (l *Leaf) Stored() *format.Node { return l.node.Source }

// Rules returns those by which reads judge the leaf's statistics.
func (l *Leaf) Rules() stats.Rules { return l.statistics.Rules() }

// Bounds returns what the footer says about the row groups from from up to, but not
// including, to. What is unknown of one of them is unknown of them all.
func (l *Leaf) Bounds(from, to int) (Bounds, error) {
	if err := l.file.checkRowGroups(from, to); err != nil {
		return Bounds{}, err
	}
	sum, err := l.statistics.Chunks(from, to)
	if err != nil {
		return Bounds{}, l.file.file.Place(err)
	}
	all, err := l.scalarBounds(from, sum)
	return all[0], err
}

// PageBounds is [File.PageBounds] for the leaf.
func (l *Leaf) PageBounds(ctx context.Context, rowGroup int) ([]Bounds, error) {
	if err := l.file.checkRowGroups(rowGroup, rowGroup+1); err != nil {
		return nil, err
	}
	index, err := l.statistics.Pages(l.file.file.Input(ctx, nil, nil), rowGroup)
	if index == nil || err != nil {
		return nil, l.file.file.Place(err)
	}
	return l.scalarBounds(rowGroup, index...)
}

func (l *Leaf) scalarBounds(rowGroup int, bounds ...prune.Bounds) (_ []Bounds, err error) {
	var first int64
	for _, group := range l.file.Pages().Metadata().RowGroups[:rowGroup] {
		first += group.NumRows
	}
	scalarOf := func(edge prune.Edge) (s scalar.Scalar) {
		if edge.Value != nil && err == nil {
			s, err = scalar.GetScalar(edge.Value, 0)
		}
		return s
	}
	all := make([]Bounds, len(bounds))
	for i, b := range bounds {
		all[i] = Bounds{
			FirstRow: first + b.Rows.From, Rows: b.Rows.To - b.Rows.From,
			Min: scalarOf(b.Min), Max: scalarOf(b.Max), MinExact: b.Min.Exact, MaxExact: b.Max.Exact,
			Values: b.Values, Nulls: b.Nulls, NaNs: b.NaNs,
		}
	}
	return all, l.file.file.Place(err)
}
