package eval

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// Values gives the bytes of each slot of a primitive array, whatever its layout.
type Values struct {
	validity []byte
	offset   int

	data     []byte
	width    int // in bits, where it is fixed
	offsets  []int32
	large    []int64
	views    []arrow.ViewHeader
	variadic []*memory.Buffer
}

// ValuesOf returns the slots of an array.
func ValuesOf(data arrow.ArrayData) *Values {
	v, buffers := &Values{offset: data.Offset()}, data.Buffers()
	if HasNulls(data) {
		v.validity = buffers[0].Bytes()
	}
	switch dt := arrays.Storage(data.DataType()); dt.ID() {
	case arrow.STRING, arrow.BINARY:
		v.offsets, v.data = cast.Slice[int32](bytesIn(buffers[1]))[v.offset:], bytesIn(buffers[2])
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		v.large, v.data = cast.Slice[int64](bytesIn(buffers[1]))[v.offset:], bytesIn(buffers[2])
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		v.views, v.variadic = cast.Slice[arrow.ViewHeader](bytesIn(buffers[1]))[v.offset:], buffers[2:]
	default:
		v.width, v.data = dt.(arrow.FixedWidthDataType).BitWidth(), bytesIn(buffers[1])
	}
	return v
}

func bytesIn(b *memory.Buffer) []byte {
	if b == nil {
		return nil
	}
	return b.Bytes()
}

func (v *Values) isValid(i int) bool { return v.validity == nil || bitmap.Get(v.validity, v.offset+i) }

// At returns the bytes of a slot. It is safe to call for a null.
func (v *Values) At(i int) []byte {
	if v.offsets != nil {
		return v.data[v.offsets[i]:v.offsets[i+1]]
	}
	return v.otherAt(i)
}

var booleanBytes = []byte{0, 1}

func (v *Values) otherAt(i int) []byte {
	switch {
	case v.large != nil:
		return v.data[v.large[i]:v.large[i+1]]
	case v.width == 1:
		return booleanBytes[bitmap.Word(v.data, v.offset+i, 1):][:1]
	case v.views == nil:
		return v.data[(v.offset+i)*(v.width/8):][:v.width/8]
	case !v.isValid(i):
		return nil
	}
	view := &v.views[i]
	if view.IsInline() {
		return view.InlineBytes()
	}
	return v.variadic[view.BufferIndex()].Bytes()[view.BufferOffset():][:view.Len()]
}
