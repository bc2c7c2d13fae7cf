package arrays

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// A key starts with one of these. No key is a prefix of another of its type,
// so a container's key can be its children's keys in a row.
const (
	nullKey  = 0
	valueKey = 1
)

// AppendKey appends bytes that are equal for two rows of one type exactly when
// their logical values are identical. Floats are compared by their bits, and
// null equals only null.
func AppendKey(dst []byte, data arrow.ArrayData, i int) []byte {
	if maskedAt(data, i) {
		return append(dst, nullKey)
	}
	switch dt := Storage(data.DataType()).(type) {
	case *arrow.NullType:
		return append(dst, nullKey)
	case *arrow.DictionaryType:
		var index [1]uint32
		return AppendKey(dst, data.Dictionary(), int(Indices(index[:0], data, i, i+1)[0]))
	case *arrow.RunEndEncodedType:
		return AppendKey(dst, data.Children()[1], runAt(data, i))
	case *arrow.BooleanType:
		if bitutil.BitIsSet(Buffer(data, 1), data.Offset()+i) {
			return append(dst, valueKey, 1)
		}
		return append(dst, valueKey, 0)
	case arrow.FixedWidthDataType:
		width := dt.BitWidth() / 8
		return append(append(dst, valueKey), Buffer(data, 1)[(data.Offset()+i)*width:][:width]...)
	case *arrow.BinaryViewType, *arrow.StringViewType:
		value := viewAt(data, i)
		return append(appendLength(dst, len(value)), value...)
	case arrow.BinaryDataType:
		from, to := spanAt(data, dt, i)
		return append(appendLength(dst, to-from), Buffer(data, 2)[from:to]...)
	case arrow.ListLikeType:
		from, to := spanAt(data, dt, i)
		dst = appendLength(dst, to-from)
		for row := from; row < to; row++ {
			dst = AppendKey(dst, data.Children()[0], row)
		}
	case *arrow.StructType:
		dst = append(dst, valueKey)
		for _, child := range data.Children() {
			dst = AppendKey(dst, child, data.Offset()+i)
		}
	default:
		panic("arrays: no key for type " + dt.String())
	}
	return dst
}

func appendLength(dst []byte, length int) []byte {
	return binary.AppendUvarint(append(dst, valueKey), uint64(length))
}

// StartsWith reports whether the first rows of whole are identical to those of start.
func StartsWith(whole, start arrow.ArrayData) bool {
	same := start.Len() <= whole.Len()
	var a, b []byte
	for i := 0; same && whole != start && i < start.Len(); i++ {
		a, b = AppendKey(a[:0], whole, i), AppendKey(b[:0], start, i)
		same = string(a) == string(b)
	}
	return same
}
