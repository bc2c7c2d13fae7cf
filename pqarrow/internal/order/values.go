package order

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/kernels/cast"
)

// values is an array in a form that compares unsigned and ascending. At most one of words,
// bytes and nested is set, and is only asked about rows that are not null.
type values struct {
	null   func(row int) bool     // nil if none is
	words  []func(row int) uint64 // the most significant first
	bytes  func(row int) []byte
	nested Encoder
}

func (v *values) isNull(row int) bool { return v.null != nil && v.null(row) }

// valuesOf returns the values of the field at a path below an array.
func valuesOf(a arrow.Array, path []int, floats Floats) (v values) {
	switch a := a.(type) {
	case array.ExtensionArray:
		return valuesOf(a.Storage(), path, floats)
	case *array.Null:
		return values{null: func(int) bool { return true }}
	case *array.RunEndEncoded:
		return valuesOf(a.Values(), path, floats).through(a.GetPhysicalIndex)
	case *array.Dictionary:
		v = dictionaryValues(a, path, floats)
	case *array.Struct:
		if len(path) > 0 {
			v = valuesOf(a.Field(path[0]), path[1:], floats)
		} else {
			v.nested = structEncoder(a, floats)
		}
	case array.ListLike:
		v.nested = listEncoder(a, floats)
	case interface{ Value(int) string }:
		v.bytes = func(row int) []byte { return cast.ReadOnlyBytes(a.Value(row)) }
	case interface{ Value(int) []byte }:
		v.bytes = a.Value
	case *array.Boolean:
		v.words = append(v.words, func(row int) uint64 { return oneIf(a.Value(row)) })
	default:
		v.words = wordsOf(a.Data(), floats)
	}
	if inner := v.null; a.NullN() != 0 && inner != nil {
		v.null = func(row int) bool { return a.IsNull(row) || inner(row) }
	} else if a.NullN() != 0 {
		v.null = a.IsNull
	}
	return v
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// through returns the values whose row i is row at(i) of v.
func (v values) through(at func(int) int) (outer values) {
	if v.null != nil {
		outer.null = func(row int) bool { return v.null(at(row)) }
	}
	for _, word := range v.words {
		outer.words = append(outer.words, func(row int) uint64 { return word(at(row)) })
	}
	if v.bytes != nil {
		outer.bytes = func(row int) []byte { return v.bytes(at(row)) }
	}
	if v.nested != nil {
		outer.nested = func(dst []byte, row int) []byte { return v.nested(dst, at(row)) }
	}
	return outer
}

func dictionaryValues(a *array.Dictionary, path []int, floats Floats) values {
	return valuesOf(a.Dictionary(), path, floats).through(indicesOf(a))
}

func indicesOf(a *array.Dictionary) func(row int) int {
	if narrow, ok := a.Indices().(*array.Int32); ok {
		indices := narrow.Int32Values()
		return func(row int) int { return int(indices[row]) }
	}
	return a.GetValueIndex
}

const signBit = 1 << 63

// wordsOf takes numbers, dates, times and decimals.
func wordsOf(data arrow.ArrayData, floats Floats) (words []func(int) uint64) {
	var slots []byte
	dt := data.DataType().(arrow.FixedWidthDataType)
	width := dt.BitWidth() / 8
	if data.Len() > 0 {
		slots = data.Buffers()[1].Bytes()[data.Offset()*width:]
	}
	switch dt.ID() {
	case arrow.FLOAT16:
		return append(words, floatWord[uint16](slots, 0x7c00, floats))
	case arrow.FLOAT32:
		return append(words, floatWord[uint32](slots, 0x7f800000, floats))
	case arrow.FLOAT64:
		return append(words, floatWord[uint64](slots, 0x7ff0000000000000, floats))
	}
	var sign uint64
	if !arrow.IsUnsignedInteger(dt.ID()) {
		sign = 1 << (min(dt.BitWidth(), 64) - 1)
	}
	switch width {
	case 1:
		return append(words, integerWord[uint8](slots, sign, 1, 0))
	case 2:
		return append(words, integerWord[uint16](slots, sign, 1, 0))
	case 4:
		return append(words, integerWord[uint32](slots, sign, 1, 0))
	}
	for word := width/8 - 1; word >= 0; word-- {
		words = append(words, integerWord[uint64](slots, sign, width/8, word))
		sign = 0
	}
	return words
}

// integerWord takes one of each row's words. Flipping the sign puts negative numbers first.
func integerWord[T uint8 | uint16 | uint32 | uint64](slots []byte, sign uint64, perRow, word int) func(int) uint64 {
	all := cast.Slice[T](slots)
	return func(row int) uint64 { return uint64(all[row*perRow+word]) ^ sign }
}

// floatWord flips the sign of a positive float, and every bit of a negative one.
func floatWord[T uint16 | uint32 | uint64](slots []byte, infinity T, floats Floats) func(int) uint64 {
	all, shift := cast.Slice[T](slots), 64-8*cast.Size[T]()
	nan := uint64(math.MaxUint64)
	if floats == NaNLeast {
		nan = 0
	}
	return func(row int) uint64 {
		switch magnitude := all[row] << 1; {
		case floats == TotalOrder:
		case magnitude == 0:
			return signBit
		case magnitude > infinity<<1:
			return nan
		}
		bits := uint64(all[row]) << shift
		return bits ^ (uint64(int64(bits)>>63) | signBit)
	}
}
