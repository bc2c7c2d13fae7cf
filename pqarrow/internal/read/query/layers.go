package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A LeafBatch is some rows of one leaf. See pqarrow.LeafBatch.
type LeafBatch struct {
	RowGroup, Rows int
	Layers         []Layer
	Values         arrow.Array
}

// A Layer is a struct or a list above a leaf. See pqarrow.Layer.
type Layer struct {
	Name     string
	Len      int
	Validity []byte
	Offsets  []int32
}

// A layeredLeaf is one of the leaves asked for, as a fragment has it.
type layeredLeaf struct {
	path  []*schema.Node // in the table
	depth int            // how many of those nodes the file has
}

// Layers lends use the same rows of each of the query's columns, which must be leaves,
// until it returns false.
func (q *Query) Layers(ctx context.Context, use func([]LeafBatch) bool) error {
	paths, err := q.leafPaths()
	if err != nil {
		return q.place(err)
	}
	fragments, offset := q.window()
	all := layouts[layeredLeaf]{each: make([]*layout[layeredLeaf], len(fragments))}
	s, err := q.startScan(ctx, fragments, offset, inBatches, func(i int, f *openFragment) (_ []scan.RowGroup, err error) {
		var p *scan.Projection
		all.each[i], p, err = q.layOutLeaves(f, paths)
		if err != nil {
			return nil, err
		}
		return f.scanAll(p)
	})
	if err != nil {
		return err
	}
	batches := cutter[bool]{scan: s, build: func(b *scan.Batch) (more bool, err error) {
		leaves, err := leafBatches(s.Mem, all.of(b), b)
		for _, leaf := range leaves {
			defer leaf.Values.Release()
		}
		return err == nil && use(leaves), err
	}}
	defer all.release()
	defer batches.close()
	for {
		if more, ok, err := batches.next(); !more || !ok {
			return err
		}
	}
}

// leafPaths returns the returned leaf that each of the columns names.
func (q *Query) leafPaths() (paths [][]*schema.Node, _ error) {
	returned := q.returned.Paths()
	for _, name := range q.Columns {
		named, err := q.all.Find(name, q.IgnoreCase)
		if err != nil {
			return nil, err
		}
		if n := named[len(named)-1].CountLeaves(); n > 1 {
			return nil, fmt.Errorf("column %q is %d leaves: name one of them", name, n)
		}
		// A map's keys come along with its values, so there may be other leaves.
		full := schema.Name(schema.FirstLeaf(named))
		paths = append(paths, returned[slices.IndexFunc(returned, func(path []*schema.Node) bool { return schema.Name(path) == full })])
	}
	return paths, nil
}

func (q *Query) layOutLeaves(f *openFragment, paths [][]*schema.Node) (*layout[layeredLeaf], *scan.Projection, error) {
	l := &layout[layeredLeaf]{constants: make([]*constant, len(paths))}
	var stored [][]*schema.Node
	for _, path := range paths {
		own, whole := schema.StoredPath(f.fields, q.returned.Indices(path))
		if !whole && len(own) > 0 && own[len(own)-1].IsLeaf() {
			own = own[:len(own)-1] // a leaf of nulls stands where the table has a struct or a list
		}
		if len(own) > 0 {
			stored = append(stored, schema.FirstLeaf(own))
		}
		l.columns = append(l.columns, layeredLeaf{path, len(own)})
	}
	p, err := q.newProjection(f, stored)
	for i := 0; i < len(paths) && err == nil; i++ {
		if l.columns[i].depth == 0 && len(paths[i]) == 1 {
			l.constants[i], err = f.newConstant(paths[i][0], p)
		}
	}
	return l, p, err
}

func leafBatches(mem memory.Allocator, l *layout[layeredLeaf], b *scan.Batch) (batches []LeafBatch, err error) {
	pieces := b.Pieces
	for i, leaf := range l.columns {
		batch, slots, last := LeafBatch{RowGroup: b.RowGroup, Rows: int(b.Rows)}, int(b.Rows), len(leaf.path)-1
		var piece *assemble.Piece
		if leaf.depth > 0 {
			piece, pieces = pieces[0], pieces[1:]
		}
		for depth, node := range leaf.path[:last] {
			layer := nullLayer(node, slots)
			if depth < leaf.depth {
				layer = storedLayer(node, piece.Layers[depth])
			}
			batch.Layers = append(batch.Layers, layer)
			if layer.Offsets != nil {
				slots = int(layer.Offsets[layer.Len])
			}
		}
		var values arrow.ArrayData
		switch dataType := leaf.path[last].Field.Type; {
		case leaf.depth > last:
			values, err = arrays.Wrap(mem, piece.Values, dataType)
		case l.constants[i] != nil:
			values, err = l.constants[i].rows(mem, slots)
		case slots > arrays.MaxRows(dataType):
			err = arrays.ErrOverflow
		default:
			values = arrays.Nulls(mem, dataType, slots)
		}
		if err != nil {
			return batches, err
		}
		batch.Values = array.MakeFromData(values)
		values.Release()
		batches = append(batches, batch)
	}
	return batches, nil
}

func storedLayer(node *schema.Node, stored assemble.Layer) Layer {
	layer := Layer{Name: node.Field.Name, Len: stored.Len}
	if stored.Validity != nil {
		layer.Validity = stored.Validity.Bytes()
	}
	if stored.Offsets != nil {
		layer.Offsets = arrow.Int32Traits.CastFromBytes(stored.Offsets.Bytes())
	}
	return layer
}

// nullLayer stands in for a struct or a list that a file lacks.
func nullLayer(node *schema.Node, slots int) Layer {
	layer := Layer{Name: node.Field.Name, Len: slots}
	if slots > 0 {
		layer.Validity = make([]byte, bitmap.Size(slots))
	}
	if node.IsList() {
		layer.Offsets = make([]int32, slots+1)
	}
	return layer
}
