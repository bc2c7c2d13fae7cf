package pqarrow

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/schema"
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
	leaf, err := f.leafIn(rowGroup, column)
	if err != nil {
		return Bounds{}, f.place(err)
	}
	chunk, err := leaf.Chunk(rowGroup)
	if err != nil {
		return Bounds{}, f.place(err)
	}
	all, err := f.scalarBounds(rowGroup, chunk)
	return all[0], f.place(err)
}

// PageBounds reads a chunk's page index, and returns the bounds of each data page.
// They are nil if it has no index that is trusted, and a damaged one is an [ErrFormat].
func (f *File) PageBounds(ctx context.Context, rowGroup int, column string) ([]Bounds, error) {
	leaf, err := f.leafIn(rowGroup, column)
	if err != nil {
		return nil, f.place(err)
	}
	index, err := leaf.Pages(f.source(ctx, nil), rowGroup)
	if index == nil || err != nil {
		return nil, f.place(err)
	}
	all, err := f.scalarBounds(rowGroup, index...)
	return all, f.place(err)
}

// MayContain probes a chunk's bloom filter for a value, given as to a [Col]. False
// is certain. Without a filter that is trusted, the answer is true.
func (f *File) MayContain(ctx context.Context, rowGroup int, column string, value any) (bool, error) {
	leaf, err := f.leafIn(rowGroup, column)
	if err != nil {
		return false, f.place(err)
	}
	may, err := leaf.MayContain(f.source(ctx, nil), rowGroup, value)
	return may, f.place(err)
}

func (f *File) leafIn(rowGroup int, column string) (*filter.Leaf, error) {
	if rowGroup < 0 || rowGroup >= f.NumRowGroups() {
		return nil, fmt.Errorf("there is no row group %d: the file has %d", rowGroup, f.NumRowGroups())
	}
	tree, err := f.tree()
	if err != nil {
		return nil, err
	}
	path, err := tree.Find(column, false)
	if err != nil {
		return nil, err
	}
	leaves := path[len(path)-1].Leaves()
	if len(leaves) != 1 {
		return nil, fmt.Errorf("column %q has %d leaves: name one of them", column, len(leaves))
	}
	return f.leafAs(leaves[0], leaves[0]), nil
}

// leafAs returns a declared leaf's statistics in the form that it is read in.
func (f *File) leafAs(declared, read *schema.Node) *filter.Leaf {
	return filter.NewLeaf(f.pages, declared, read, f.trust())
}

func (f *File) trust() filter.Trust {
	o := &f.options
	return filter.TrustIn(f.pages, o.TrustStatistics, schema.ReadOptions{IgnoreHint: o.IgnoreArrowSchema, TextAsBinary: o.TextAsBinary})
}

func (f *File) scalarBounds(rowGroup int, bounds ...filter.Bounds) (_ []Bounds, err error) {
	var first int64
	for _, group := range f.pages.Metadata().RowGroups[:rowGroup] {
		first += group.NumRows
	}
	scalarOf := func(edge filter.Edge) (s scalar.Scalar) {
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
	return all, err
}
