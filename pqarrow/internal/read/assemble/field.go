package assemble

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// Field returns the array of a top field, made from the first of the pieces, one
// for each of its leaves. It also returns the pieces that are left.
//
// If the error is arrays.ErrOverflow, fewer rows may fit.
func Field(mem memory.Allocator, node *schema.Node, pieces []*Piece) (arrow.ArrayData, []*Piece, error) {
	b := builder{mem, pieces}
	data, err := b.field(node, 0)
	if err != nil {
		return nil, nil, fault.At(err, "column %q", node.Field.Name)
	}
	return data, b.pieces, nil
}

type builder struct {
	mem    memory.Allocator
	pieces []*Piece // of the leaves not yet reached
}

func (b *builder) field(node *schema.Node, depth int) (data arrow.ArrayData, err error) {
	if node.IsLeaf() {
		data, b.pieces = leafArray(node, b.pieces[0].Values), b.pieces[1:]
	} else if data, err = b.group(node, depth); err != nil {
		return nil, err
	}
	defer data.Release()
	return arrays.Wrap(b.mem, data, node.Field.Type)
}

// leafArray returns a leaf's values without the nulls that are only its parents'.
// Zeros are in their place, but an empty dictionary has no entry 0.
func leafArray(leaf *schema.Node, values arrow.ArrayData) arrow.ArrayData {
	entries, _ := values.Dictionary().(*array.Data)
	if leaf.Optional || values.NullN() == 0 || leaf.Stored.ID() == arrow.NULL || entries != nil && entries.Len() == 0 {
		values.Retain()
		return values
	}
	buffers := append([]*memory.Buffer{nil}, values.Buffers()[1:]...)
	return array.NewDataWithDictionary(values.DataType(), values.Len(), buffers, 0, values.Offset(), entries)
}

func (b *builder) group(node *schema.Node, depth int) (arrow.ArrayData, error) {
	shape := b.pieces[0].Layers[:depth+1]
	layer := shape[depth]
	children := make([]arrow.ArrayData, 0, len(node.Children))
	defer func() {
		for _, child := range children {
			child.Release()
		}
	}()
	if node.Witness != nil {
		b.pieces = b.pieces[1:]
	}
	for _, childNode := range node.Children {
		if childNode.Absent {
			if layer.Len > arrays.MaxRows(childNode.Field.Type) {
				return nil, arrays.ErrOverflow
			}
			children = append(children, arrays.Nulls(b.mem, childNode.Field.Type, layer.Len))
			continue
		}
		if err := b.check(node, childNode, shape); err != nil {
			return nil, err
		}
		child, err := b.field(childNode, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	// Keys of the null type are null even where they are required.
	if node.Layout.ID() == arrow.MAP && children[0].Children()[0].NullN() > 0 {
		return nil, errNullKey()
	}
	buffers, nulls := []*memory.Buffer{nil}, 0
	if node.Optional {
		buffers[0], nulls = layer.Validity, layer.Nulls
	}
	if node.IsList() {
		own, err := b.listBuffers(node, layer, &children[0])
		if err != nil {
			return nil, err
		}
		defer release(own...)
		buffers = append(buffers, own...)
	}
	// The array keeps the slice that it is given.
	return array.NewData(node.Layout, layer.Len, buffers, append([]arrow.ArrayData(nil), children...), nulls, 0), nil
}

// check holds the next leaf to the shape of its first sibling, and a map to
// having keys.
func (b *builder) check(node, child *schema.Node, shape []Layer) error {
	piece := b.pieces[0]
	if !sameShape(piece.Layers[:len(shape)], shape) {
		return errDisagree(node)
	}
	if child.Optional && !child.Field.Nullable && child.Layout.ID() != arrow.NULL {
		key := piece.At(len(shape))
		defer key.Release()
		if key.NullN() > 0 {
			return errNullKey()
		}
	}
	return nil
}

func errNullKey() error { return fault.Unsupported("a map has a null key, which Arrow cannot hold") }

func errDisagree(group *schema.Node) error {
	return fault.Format("the fields of %q disagree on its nulls or its lengths", group.Field.Name)
}

func sameShape(a, b []Layer) bool {
	for i := range a {
		if a[i].Len != b[i].Len || a[i].Nulls != b[i].Nulls || !bytes.Equal(bytesOf(a[i].Offsets), bytesOf(b[i].Offsets)) ||
			a[i].Nulls > 0 && !bitmap.Equal(a[i].Validity.Bytes(), b[i].Validity.Bytes(), a[i].Len) {
			return false
		}
	}
	return true
}

// listBuffers returns the buffers that follow a list's validity. It may replace
// the items.
func (b *builder) listBuffers(node *schema.Node, layer Layer, items *arrow.ArrayData) ([]*memory.Buffer, error) {
	switch offsets := layer.offsets(); layout := node.Layout.(type) {
	case *arrow.LargeListType:
		return []*memory.Buffer{widened[int64](b.mem, offsets)}, nil
	case *arrow.ListViewType:
		return []*memory.Buffer{widened[int32](b.mem, offsets[:layer.Len]), sizes[int32](b.mem, offsets)}, nil
	case *arrow.LargeListViewType:
		return []*memory.Buffer{widened[int64](b.mem, offsets[:layer.Len]), sizes[int64](b.mem, offsets)}, nil
	case *arrow.FixedSizeListType:
		return nil, b.fill(layer, int(layout.Len()), schema.NullBytes(node.Layout, 1), items)
	default:
		layer.Offsets.Retain()
		return []*memory.Buffer{layer.Offsets}, nil
	}
}

func widened[T int32 | int64](mem memory.Allocator, offsets []int32) *memory.Buffer {
	buffer, out := newBuffer[T](mem, len(offsets))
	for i, offset := range offsets {
		out[i] = T(offset)
	}
	return buffer
}

func sizes[T int32 | int64](mem memory.Allocator, offsets []int32) *memory.Buffer {
	buffer, out := newBuffer[T](mem, len(offsets)-1)
	for i := range out {
		out[i] = T(offsets[i+1] - offsets[i])
	}
	return buffer
}

// maxFillerBytes bounds the items made up for null fixed-size lists in one batch.
const maxFillerBytes = 64 << 20

// fill checks the sizes of fixed-size lists, and gives the null ones the items
// that Arrow wants and Parquet does not store.
func (b *builder) fill(layer Layer, size int, listBytes float64, items *arrow.ArrayData) error {
	offsets := layer.offsets()
	isNull := func(i int) bool { return layer.Nulls > 0 && !bitmap.Get(layer.Validity.Bytes(), i) }
	for i := range layer.Len {
		if got := int(offsets[i+1] - offsets[i]); got != size && !isNull(i) {
			return fault.Format("a list has %d items, but ARROW:schema or %v fixes its size at %d", got, fault.Option("ReadOptions.Target"), size)
		}
	}
	if layer.Nulls == 0 {
		return nil
	}
	if layer.Nulls > 1 && float64(layer.Nulls)*listBytes > maxFillerBytes {
		return arrays.ErrOverflow
	}
	indices := make([]int32, layer.Len*size)
	for i := range layer.Len {
		for j := range size {
			if indices[i*size+j] = offsets[i] + int32(j); isNull(i) {
				indices[i*size+j] = -1
			}
		}
	}
	filled, err := arrays.Take(b.mem, *items, indices)
	if err == nil {
		(*items).Release()
		*items = filled
	}
	return err
}
