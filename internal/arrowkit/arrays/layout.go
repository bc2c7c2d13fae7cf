// Package arrays reshapes Arrow arrays of every type but unions: it selects
// rows, measures and compares them, and encodes them as dictionaries or runs.
// It works on buffers, without builders, and imports only the kernels.
//
// Inputs are borrowed and must be valid. Results belong to the caller, and
// their null counts are exact. Start with [Take].
package arrays

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// ErrOverflow says that 32-bit offsets, a dictionary's index type or a run-end
// type cannot hold a result. Fewer rows may fit. It matches fault.ErrLimit.
var ErrOverflow = fault.Limit("too many values for the type's offsets, indices or run ends")

type (
	offset  interface{ int32 | int64 }
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
)

// Storage returns the type that lays out dt's buffers: dt, unless it is an
// extension type.
func Storage(dt arrow.DataType) arrow.DataType {
	for dt.ID() == arrow.EXTENSION {
		dt = dt.(arrow.ExtensionType).StorageType()
	}
	return dt
}

// byteWidth is the size of one value, or of one index of a dictionary.
func byteWidth(dt arrow.DataType) int {
	return dt.(arrow.FixedWidthDataType).BitWidth() / 8
}

// offsetWidth is the size of one offset of a binary or list type.
func offsetWidth(dt arrow.DataType) int {
	switch dt.ID() {
	case arrow.LARGE_BINARY, arrow.LARGE_STRING, arrow.LARGE_LIST, arrow.LARGE_LIST_VIEW:
		return 8
	}
	return 4
}

// Buffer returns the whole of buffer i, or nil if it is absent.
func Buffer(data arrow.ArrayData, i int) []byte {
	if buffers := data.Buffers(); i < len(buffers) && buffers[i] != nil {
		return buffers[i].Bytes()
	}
	return nil
}

// slots views buffer i from the array's first row on.
func slots[T any](data arrow.ArrayData, i int) []T {
	if data.Len() == 0 {
		return nil
	}
	return cast.Slice[T](Buffer(data, i))[data.Offset():]
}

// signedAt reads an offset, a size or a run end of the given width.
func signedAt(data arrow.ArrayData, buffer, width, i int) int {
	switch width {
	case 2:
		return int(slots[int16](data, buffer)[i])
	case 4:
		return int(slots[int32](data, buffer)[i])
	}
	return int(slots[int64](data, buffer)[i])
}

// maskedAt reports whether the validity bitmap marks row i as null.
func maskedAt(data arrow.ArrayData, i int) bool {
	validity := Buffer(data, 0)
	return len(validity) > 0 && !bitutil.BitIsSet(validity, data.Offset()+i)
}

// maskedCount counts the rows that the validity bitmap marks as null.
func maskedCount(data arrow.ArrayData) int {
	validity := Buffer(data, 0)
	if len(validity) == 0 {
		return 0
	}
	if nulls := data.NullN(); nulls != array.UnknownNullCount {
		return nulls
	}
	return data.Len() - bitutil.CountSetBits(validity, data.Offset(), data.Len())
}

// spanAt returns the bytes or child rows of row i of a binary or list type dt.
func spanAt(data arrow.ArrayData, dt arrow.DataType, i int) (from, to int) {
	if list, ok := dt.(*arrow.FixedSizeListType); ok {
		from = (data.Offset() + i) * int(list.Len())
		return from, from + int(list.Len())
	}
	width := offsetWidth(dt)
	from = signedAt(data, 1, width, i)
	if dt.ID() == arrow.LIST_VIEW || dt.ID() == arrow.LARGE_LIST_VIEW {
		return from, from + signedAt(data, 2, width, i)
	}
	return from, signedAt(data, 1, width, i+1)
}

// viewAt returns the bytes of row i of a binary or string view.
func viewAt(data arrow.ArrayData, i int) []byte {
	view := &slots[arrow.ViewHeader](data, 1)[i]
	if view.IsInline() {
		return view.InlineBytes()
	}
	return Buffer(data, 2+int(view.BufferIndex()))[view.BufferOffset():][:view.Len()]
}

// runEnd returns the row of a run-end encoded array at which a run ends.
func runEnd(data arrow.ArrayData, run int) int {
	ends := data.Children()[0]
	return signedAt(ends, 1, byteWidth(ends.DataType()), run) - data.Offset()
}

// runAt finds the run that holds row i.
func runAt(data arrow.ArrayData, i int) int {
	return sort.Search(data.Children()[0].Len(), func(run int) bool { return runEnd(data, run) > i })
}

// ReleaseAll releases arrays, batches or anything else that counts its references.
func ReleaseAll[T interface{ Release() }](all []T) {
	for _, one := range all {
		one.Release()
	}
}

// Hold retains data in place of what the slot held. Either may be nil.
func Hold(slot *arrow.ArrayData, data arrow.ArrayData) {
	if data != nil {
		data.Retain()
	}
	if *slot != nil {
		(*slot).Release()
	}
	*slot = data
}
