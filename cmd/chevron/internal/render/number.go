package render

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// number returns the zero column for another type.
func number(values arrow.Array) (c column) {
	switch a := values.(type) {
	case *array.Int8:
		c = signed(a.Values())
	case *array.Int16:
		c = signed(a.Values())
	case *array.Int32:
		c = signed(a.Values())
	case *array.Int64:
		c = signed(a.Values())
	case *array.Uint8:
		c = signed(a.Values())
	case *array.Uint16:
		c = signed(a.Values())
	case *array.Uint32:
		c = signed(a.Values())
	case *array.Uint64:
		c = literal(func(dst []byte, i int) []byte { return strconv.AppendUint(dst, a.Value(i), 10) })
	case *array.Float16:
		c = float(func(i int) float64 { return half(a.Value(i).Uint16()) }, 32)
	case *array.Float32:
		c = float(func(i int) float64 { return float64(a.Value(i)) }, 32)
	case *array.Float64:
		c = float(a.Value, 64)
	case *array.Decimal32:
		c = decimal(a, func(dst []byte, i int) []byte { return strconv.AppendInt(dst, int64(a.Value(i)), 10) })
	case *array.Decimal64:
		c = decimal(a, func(dst []byte, i int) []byte { return strconv.AppendInt(dst, int64(a.Value(i)), 10) })
	case *array.Decimal128:
		c = decimal(a, func(dst []byte, i int) []byte {
			return appendWords(dst, a.Value(i).LowBits(), uint64(a.Value(i).HighBits()))
		})
	case *array.Decimal256:
		c = decimal(a, func(dst []byte, i int) []byte {
			words := a.Value(i).Array()
			return appendWords(dst, words[:]...)
		})
	default:
		return c
	}
	c.number = true
	return c
}

func signed[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) column {
	return literal(func(dst []byte, i int) []byte { return strconv.AppendInt(dst, int64(values[i]), 10) })
}

func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	value := math.Ldexp(fraction+1024, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		value = math.Inf(1)
	case exponent == 0x1f:
		value = math.NaN()
	}
	return math.Copysign(value, float64(int16(bits)))
}

func float(value func(int) float64, bits int) column {
	return column{
		cell: func(dst []byte, i int) []byte { return appendFloat(dst, value(i), bits) },
		json: func(dst []byte, i int) []byte { return appendJSONFloat(dst, value(i), bits) },
	}
}

// appendJSONFloat makes strings of the values for which JSON has no numbers.
func appendJSONFloat(dst []byte, value float64, bits int) []byte {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(appendFloat(append(dst, '"'), value, bits), '"')
	}
	return appendFloat(dst, value, bits)
}

// appendFloat appends the shortest text that reads back as value, and as a float.
func appendFloat(dst []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(dst, "NaN"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e16 || size < 1e-6 && size > 0:
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	case value == math.Trunc(value):
		return append(strconv.AppendFloat(dst, value, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, bits)
}

// decimal is a string in JSON, since most parsers would round a number to a float.
func decimal(values arrow.Array, unscaled printer) column {
	scale := int(values.DataType().(arrow.DecimalType).GetScale())
	return quoted(func(dst []byte, i int) []byte { return placePoint(unscaled(dst, i), len(dst), scale) })
}

// appendWords appends a two's complement integer, given least significant word first.
func appendWords(dst []byte, words ...uint64) []byte {
	low := int64(words[0])
	if !slices.ContainsFunc(words[1:], func(word uint64) bool { return word != uint64(low>>63) }) {
		return strconv.AppendInt(dst, low, 10)
	}
	value := big.NewInt(int64(words[len(words)-1]))
	for _, word := range slices.Backward(words[:len(words)-1]) {
		value.Lsh(value, 64).Add(value, new(big.Int).SetUint64(word))
	}
	return value.Append(dst, 10)
}

// maxScale is the most digits that a decimal has.
const maxScale = 76

// placePoint divides the integer in dst[start:] by ten to the power of scale.
func placePoint(dst []byte, start, scale int) []byte {
	if scale == 0 {
		return dst
	}
	if scale < 0 || scale > maxScale {
		return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
