package assemble

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Piece is some rows of one column. In its layers and values, whatever lies
// under a null struct is null too.
type Piece struct {
	Rows   int
	Bytes  int
	Layers []Layer // one for each node above the leaf
	Values arrow.ArrayData
}

// A Layer is the slots of a struct or a list.
type Layer struct {
	Len, Nulls int
	Validity   *memory.Buffer // nil without nulls
	Offsets    *memory.Buffer // a list's Len+1, as int32 from 0
}

func (l *Layer) offsets() []int32 { return cast.Slice[int32](bytesOf(l.Offsets)) }

// Release frees the piece's buffers, once no array holds them.
func (p *Piece) Release() {
	for _, layer := range p.Layers {
		release(layer.Validity, layer.Offsets)
	}
	p.Values.Release()
}

// Slice returns a new piece of the rows from from up to to. It shares the values.
func (p *Piece) Slice(mem memory.Allocator, from, to int) *Piece {
	part := &Piece{Rows: to - from, Layers: make([]Layer, len(p.Layers))}
	for i, layer := range p.Layers {
		if part.Rows == p.Rows {
			part.Layers[i] = layer
			retain(layer.Validity, layer.Offsets)
			continue
		}
		cut := &part.Layers[i]
		cut.Len = to - from
		cut.Validity, cut.Nulls = newValidity(mem, bytesOf(layer.Validity), from, cut.Len)
		if layer.Offsets != nil {
			var rebased []int32
			offsets := layer.offsets()[from : to+1]
			cut.Offsets, rebased = newBuffer[int32](mem, len(offsets))
			for j, offset := range offsets {
				rebased[j] = offset - offsets[0]
			}
			from, to = int(offsets[0]), int(offsets[cut.Len])
		}
	}
	part.Values = p.Values
	if part.Rows == p.Rows {
		part.Values.Retain()
	} else {
		part.Values = slice(p.Values, from, to)
	}
	return part
}

// slice is array.NewSliceData with an exact null count.
func slice(data arrow.ArrayData, from, to int) arrow.ArrayData {
	part := array.NewSliceData(data, int64(from), int64(to)).(*array.Data)
	if validity := bytesOf(data.Buffers()[0]); validity != nil {
		part.SetNullN(part.Len() - bitmap.Count(validity, part.Offset(), part.Len()))
	} else if data.DataType().ID() == arrow.NULL {
		part.SetNullN(part.Len())
	}
	return part
}

func retain(buffers ...*memory.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Retain()
		}
	}
}

// Shapes holds the leaves of a list to having the same items. The zero value is ready.
type Shapes map[*schema.Node]*Layer

// Add returns the offsets and the validity that a leaf's layer gives a list.
func (s *Shapes) Add(list *schema.Node, layer *Layer) (offsets []int32, validity []byte, _ error) {
	if *s == nil {
		*s = Shapes{}
	}
	if first := (*s)[list]; first != nil && !sameShape([]Layer{*first}, []Layer{*layer}) {
		return nil, nil, errDisagree(list)
	}
	(*s)[list] = layer
	return layer.offsets(), bytesOf(layer.Validity), nil
}

// At returns a new array for the node at a depth. It has a slot for each row, or inside
// a list for each item. A struct or a list gives just its nulls.
func (p *Piece) At(depth int) arrow.ArrayData {
	if depth == len(p.Layers) {
		p.Values.Retain()
		return p.Values
	}
	layer := p.Layers[depth]
	return array.NewData(arrow.StructOf(), layer.Len, []*memory.Buffer{layer.Validity}, nil, layer.Nulls, 0)
}
