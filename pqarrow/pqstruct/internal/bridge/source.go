package bridge

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// A source is an Arrow array that is being read.
type source struct {
	arrow.ArrayData
	// layout is the array's type without any extension type.
	layout arrow.DataType
	field  arrow.Field
}

func sourceOf(data arrow.ArrayData, field arrow.Field) source {
	return source{data, arrays.Storage(data.DataType()), field}
}

func (s source) buffer(i int) []byte {
	if buffers := s.Buffers(); i < len(buffers) && buffers[i] != nil {
		return buffers[i].Bytes()
	}
	return nil
}

// validity returns nil if no row is null. The first row is at the array's offset.
func (s source) validity() []byte {
	if s.NullN() == 0 || len(s.buffer(0)) == 0 {
		return nil
	}
	return s.buffer(0)
}

// values returns the rows of a fixed-width type.
func (s source) values() []byte { return s.window(1, widthOf(s.layout), s.Len()) }

func (s source) window(buffer, width, n int) []byte {
	if s.Len() == 0 {
		return nil
	}
	return s.buffer(buffer)[s.Offset()*width:][:n*width]
}

// offsets say where each row's bytes or items start. One of their forms is set.
type offsets struct {
	narrow []int32
	wide   []int64
}

func (o offsets) at(row int) int {
	if o.wide != nil {
		return int(o.wide[row])
	}
	return int(o.narrow[row])
}

// offsets are those in a buffer. There are n of them, and at least one.
func (s source) offsets(buffer, n int) offsets {
	switch id := s.layout.ID(); {
	case s.Len() == 0:
		return offsets{narrow: []int32{0}}
	case id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY || id == arrow.LARGE_LIST || id == arrow.LARGE_LIST_VIEW:
		return offsets{wide: cast.Slice[int64](s.window(buffer, 8, n))}
	}
	return offsets{narrow: cast.Slice[int32](s.window(buffer, 4, n))}
}

// evenOffsets are those of n rows of one size.
func evenOffsets(first, size, n int) offsets {
	starts := make([]int64, n+1)
	for i := range starts {
		starts[i] = int64(first+i) * int64(size)
	}
	return offsets{wide: starts}
}

// keep has an array released with the binding.
func (b *binding) keep(data arrow.ArrayData) arrow.ArrayData {
	b.made = append(b.made, data)
	return data
}

// child returns some rows of a child, so that no work is spent on the others.
func (b *binding) child(s source, i, from, to int) source {
	data := s.Children()[i]
	if to-from != data.Len() {
		data = b.keep(array.NewSliceData(data, int64(from), int64(to)))
	}
	if parent, ok := s.layout.(*arrow.StructType); ok {
		return sourceOf(data, parent.Field(i))
	}
	return sourceOf(data, s.layout.(arrow.ListLikeType).ElemField())
}

// dense undoes dictionaries and run-end encoding.
func (b *binding) dense(s source) (_ source, err error) {
	for err == nil {
		switch s.layout.ID() {
		case arrow.DICTIONARY:
			s, err = b.lookUp(s)
		case arrow.RUN_END_ENCODED:
			s, err = b.take(sourceOf(s.Children()[1], s.field), runOfEachRow(s))
		default:
			return s, nil
		}
	}
	return s, err
}

func (b *binding) take(s source, rows []int32) (source, error) {
	data, err := arrays.Take(memory.NewGoAllocator(), s.ArrayData, rows)
	if err != nil {
		return s, err
	}
	return sourceOf(b.keep(data), s.field), nil
}

func (b *binding) lookUp(s source) (source, error) {
	rows, validity := make([]int32, s.Len()), s.validity()
	for i, index := range arrays.Indices(nil, s.ArrayData, 0, s.Len()) {
		rows[i] = int32(index)
		if validity != nil && !isSet(validity, s.Offset()+i) {
			rows[i] = -1
		}
	}
	entries := sourceOf(s.Dictionary(), s.field)
	if validity != nil && len(entries.buffer(0)) == 0 && arrays.Unwrap(entries.layout) == nil && entries.layout.ID() != arrow.NULL {
		// Take makes a null of -1 only where there is a bitmap.
		allValid := make([]byte, (entries.Offset()+entries.Len())/8+1)
		invert(allValid)
		buffers := append([]*memory.Buffer{memory.NewBufferBytes(allValid)}, entries.Buffers()[1:]...)
		entries.ArrayData = b.keep(array.NewData(entries.DataType(), entries.Len(), buffers, entries.Children(), 0, entries.Offset()))
	}
	return b.take(entries, rows)
}

func runOfEachRow(s source) []int32 {
	ends := sourceOf(s.Children()[0], arrow.Field{})
	runs, row := make([]int32, s.Len()), 0
	for run, end := range widen[int64](number{signed, widthOf(ends.layout)}, ends.values()) {
		for ; row < len(runs) && int64(s.Offset()+row) < end; row++ {
			runs[row] = int32(run)
		}
	}
	return runs
}

// items returns those of any list or map, and where each row's start. The first start
// need not be 0, and stands for the first item.
func (b *binding) items(s source) (starts offsets, items source, err error) {
	switch dt := s.layout.(type) {
	case *arrow.FixedSizeListType:
		starts = evenOffsets(s.Offset(), int(dt.Len()), s.Len())
	case *arrow.ListViewType, *arrow.LargeListViewType:
		firsts, sizes, validity := s.offsets(1, s.Len()), s.offsets(2, s.Len()), s.validity()
		starts.wide = make([]int64, s.Len()+1)
		var rows []int32
		for i := range s.Len() {
			for j := 0; j < sizes.at(i) && (validity == nil || isSet(validity, s.Offset()+i)); j++ {
				rows = append(rows, int32(firsts.at(i)+j))
			}
			starts.wide[i+1] = int64(len(rows))
		}
		items, err = b.take(b.child(s, 0, 0, s.Children()[0].Len()), rows)
		return starts, items, err
	default:
		starts = s.offsets(1, s.Len()+1)
	}
	return starts, b.child(s, 0, starts.at(0), starts.at(s.Len())), nil
}

func isSet(bitmap []byte, i int) bool { return bitmap[uint(i)/8]&(1<<(uint(i)%8)) != 0 }
