package ipcfile

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/encoded"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// A body gathers the buffers of a message. The format has no slices, so each
// is cut to its rows; it is copied only where positions in it have to move.
type body struct {
	nodes, counts []int64
	buffers       [][]byte
	compression   Compression // of the buffers
	delta         bool        // whether it adds to a dictionary
	// dictionary is told of each dictionary array. It returns the indices to write
	// in place of the given ones.
	dictionary func(s *shape, data arrow.ArrayData, indices []byte) ([]byte, error)
}

// add adds the rows [from, to) of data.
func (b *body) add(s *shape, data arrow.ArrayData, from, to int) error {
	slice := array.NewSliceData(data, int64(from), int64(to))
	defer slice.Release()
	b.addNode(s, slice)
	return b.addValues(s, slice)
}

func (b *body) addNode(s *shape, data arrow.ArrayData) {
	nulls := 0
	switch {
	case s.storage.ID() == arrow.NULL:
		nulls = data.Len()
	case s.bufferless():
	case data.NullN() == 0 || len(arrays.Buffer(data, 0)) == 0:
		b.buffers = append(b.buffers, nil)
	default:
		validity := bitsOf(data, 0)
		nulls = data.Len() - bitutil.CountSetBits(validity, 0, data.Len())
		b.buffers = append(b.buffers, validity)
	}
	b.nodes = append(b.nodes, int64(data.Len()), int64(nulls))
}

func (b *body) addValues(s *shape, data arrow.ArrayData) error {
	from, to := data.Offset(), data.Offset()+data.Len() // the rows of the children
	switch dt := s.storage.(type) {
	case *arrow.BooleanType:
		b.buffers = append(b.buffers, bitsOf(data, 1))
	case *arrow.DictionaryType:
		indices, err := b.dictionary(s, data, slotsOf(data, 1, dt.BitWidth()/8))
		b.buffers = append(b.buffers, indices)
		return err
	case arrow.FixedWidthDataType:
		b.buffers = append(b.buffers, slotsOf(data, 1, dt.BitWidth()/8))
	case arrow.BinaryViewDataType:
		b.addViews(data)
	case *arrow.BinaryType, *arrow.StringType:
		from, to = addOffsets[int32](b, data)
		b.buffers = append(b.buffers, arrays.Buffer(data, 2)[from:to])
	case *arrow.LargeBinaryType, *arrow.LargeStringType:
		from, to = addOffsets[int64](b, data)
		b.buffers = append(b.buffers, arrays.Buffer(data, 2)[from:to])
	case *arrow.ListType, *arrow.MapType:
		from, to = addOffsets[int32](b, data)
	case *arrow.LargeListType:
		from, to = addOffsets[int64](b, data)
	case *arrow.ListViewType:
		from, to = addListViews[int32](b, data)
	case *arrow.LargeListViewType:
		from, to = addListViews[int64](b, data)
	case *arrow.FixedSizeListType:
		from, to = from*int(dt.Len()), to*int(dt.Len())
	case *arrow.RunEndEncodedType:
		from, to = b.addRunEnds(data, dt)
		return b.add(s.children[1], data.Children()[1], from, to)
	}
	if data.Len() == 0 {
		from, to = 0, 0
	}
	for i, child := range s.children {
		if err := b.add(child, data.Children()[i], from, to); err != nil {
			return err
		}
	}
	return nil
}

func slotsOf(data arrow.ArrayData, i, width int) []byte {
	if data.Len() == 0 {
		return nil
	}
	return arrays.Buffer(data, i)[data.Offset()*width:][:data.Len()*width]
}

// bitsOf always copies, so that the bits after the last row are zero.
func bitsOf(data arrow.ArrayData, i int) []byte {
	bits := make([]byte, (data.Len()+7)/8)
	bitutil.CopyBitmap(arrays.Buffer(data, i), data.Offset(), data.Len(), bits, 0)
	return bits
}

// moved returns positions counted from origin, and kept within 0 to most.
func moved[T int16 | int32 | int64](positions []T, origin, most int) []byte {
	result := make([]T, len(positions))
	for i, position := range positions {
		result[i] = T(min(max(int(position)-origin, 0), most))
	}
	return cast.Bytes(result)
}

func addOffsets[T int32 | int64](b *body, data arrow.ArrayData) (from, to int) {
	offsets := []T{0}
	if data.Len() > 0 {
		offsets = cast.Slice[T](arrays.Buffer(data, 1))[data.Offset():][:data.Len()+1]
	}
	from, to = int(offsets[0]), int(offsets[data.Len()])
	if from == 0 {
		b.buffers = append(b.buffers, cast.Bytes(offsets))
	} else {
		b.buffers = append(b.buffers, moved(offsets, from, to-from))
	}
	return from, to
}

func addListViews[T int32 | int64](b *body, data arrow.ArrayData) (from, to int) {
	offsets, sizes := cast.Slice[T](slotsOf(data, 1, cast.Size[T]())), cast.Slice[T](slotsOf(data, 2, cast.Size[T]()))
	from = math.MaxInt
	for i, size := range sizes {
		if size > 0 {
			from, to = min(from, int(offsets[i])), max(to, int(offsets[i])+int(size))
		}
	}
	from = min(from, to)
	b.buffers = append(b.buffers, moved(offsets, from, to-from), cast.Bytes(sizes))
	return from, to
}

// addRunEnds adds the first child, and returns the runs that data covers.
func (b *body) addRunEnds(data arrow.ArrayData, dt *arrow.RunEndEncodedType) (from, to int) {
	if data.Len() > 0 {
		from = encoded.FindPhysicalOffset(data)
		to = from + encoded.GetPhysicalLength(data)
	}
	var ends []byte
	switch child := data.Children()[0]; dt.RunEnds().ID() {
	case arrow.INT16:
		ends = moved(cast.Slice[int16](slotsOf(child, 1, 2))[from:to], data.Offset(), data.Len())
	case arrow.INT32:
		ends = moved(cast.Slice[int32](slotsOf(child, 1, 4))[from:to], data.Offset(), data.Len())
	default:
		ends = moved(cast.Slice[int64](slotsOf(child, 1, 8))[from:to], data.Offset(), data.Len())
	}
	b.nodes = append(b.nodes, int64(to-from), 0)
	b.buffers = append(b.buffers, nil, ends)
	return from, to
}

// addViews copies the rows' values, since their buffers may hold other rows' too.
func (b *body) addViews(data arrow.ArrayData) {
	views, buffers := arrays.PackViews(data)
	b.counts = append(b.counts, int64(len(buffers)))
	b.buffers = append(append(b.buffers, cast.Bytes(views)), buffers...)
}
