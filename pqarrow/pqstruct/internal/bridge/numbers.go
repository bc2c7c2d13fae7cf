package bridge

import (
	"math/bits"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/cast"
)

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	numeric interface{ integer | float32 | float64 }
	// wide types hold every value of their class.
	wide interface{ int64 | uint64 | float64 }
)

// A number is how a numeric value lies in memory, whether Go's or Arrow's.
type number struct {
	class class
	size  int
}

type class uint8

const (
	signed class = iota
	unsigned
	floating
)

func numberOf(t reflect.Type) number {
	switch {
	case t.Kind() <= reflect.Int64:
		return number{signed, int(t.Size())}
	case t.Kind() <= reflect.Uintptr:
		return number{unsigned, int(t.Size())}
	}
	return number{floating, int(t.Size())}
}

// numberIn takes dates and times for the integers that they are.
func numberIn(dt arrow.DataType) (_ number, ok bool) {
	var c class
	switch id := dt.ID(); {
	case arrow.IsSignedInteger(id) || tickOf(dt) != 0:
		c = signed
	case arrow.IsUnsignedInteger(id):
		c = unsigned
	case id == arrow.FLOAT32 || id == arrow.FLOAT64:
		c = floating
	default:
		return number{}, false
	}
	return number{c, widthOf(dt)}, true
}

func widthOf(dt arrow.DataType) int { return dt.(arrow.FixedWidthDataType).BitWidth() / 8 }

func (n number) arrowType() arrow.DataType {
	t := &arrow.PrimitiveTypes
	return [...][4]arrow.DataType{
		signed:   {t.Int8, t.Int16, t.Int32, t.Int64},
		unsigned: {t.Uint8, t.Uint16, t.Uint32, t.Uint64},
		floating: {2: t.Float32, 3: t.Float64},
	}[n.class][bits.TrailingZeros(uint(n.size))]
}

// widen returns the values in a buffer as Ws, which must be of their class.
func widen[W wide](from number, buffer []byte) []W {
	switch from {
	case number{signed, 1}:
		return widenFrom[W, int8](buffer)
	case number{signed, 2}:
		return widenFrom[W, int16](buffer)
	case number{signed, 4}:
		return widenFrom[W, int32](buffer)
	case number{unsigned, 1}:
		return widenFrom[W, uint8](buffer)
	case number{unsigned, 2}:
		return widenFrom[W, uint16](buffer)
	case number{unsigned, 4}:
		return widenFrom[W, uint32](buffer)
	case number{floating, 4}:
		return widenFrom[W, float32](buffer)
	}
	return cast.Slice[W](buffer)
}

func widenFrom[W wide, T numeric](buffer []byte) []W {
	narrow := cast.Slice[T](buffer)
	widened := make([]W, len(narrow))
	for i, value := range narrow {
		widened[i] = W(value)
	}
	return widened
}

// exactly converts a number, and reports whether it still is the same one.
func exactly[To, From numeric](value From) (To, bool) {
	converted := To(value)
	switch toFloat, fromFloat := isFloat[To](), isFloat[From](); {
	case toFloat && fromFloat:
		return converted, From(converted) == value || value != value
	case toFloat && !isWithin[From](float64(converted)), fromFloat && !isWithin[To](float64(value)):
		return 0, false
	}
	return converted, From(converted) == value && (converted < 0) == (value < 0)
}

func isFloat[T numeric]() bool {
	var one T = 1
	return one/2 != 0
}

// isWithin reports whether a float is below the end of an integer type. At the end
// itself, processors that saturate would convert it and get the same float back.
func isWithin[T numeric](value float64) bool {
	var zero T
	magnitude := 8 * cast.Size[T]()
	if zero-1 < 0 {
		magnitude--
	}
	return value < 2*float64(uint64(1)<<(magnitude-1))
}

// loadInteger returns the integer at an address. An unsigned one that is too large for
// an int64 comes back negative, with isHuge.
func (n number) loadInteger(at address) (value int64, isHuge bool) {
	switch n.size {
	case 1:
		value = int64(*valueAt[int8](at, 0))
	case 2:
		value = int64(*valueAt[int16](at, 0))
	case 4:
		value = int64(*valueAt[int32](at, 0))
	default:
		value = *valueAt[int64](at, 0)
		return value, n.class == unsigned && value < 0
	}
	if n.class == unsigned {
		value &= 1<<(8*n.size) - 1
	}
	return value, false
}

// storeInteger is the inverse of loadInteger, and reports whether the value fits.
func (n number) storeInteger(at address, value int64, isHuge bool) bool {
	switch n.size {
	case 1:
		*valueAt[int8](at, 0) = int8(value)
	case 2:
		*valueAt[int16](at, 0) = int16(value)
	case 4:
		*valueAt[int32](at, 0) = int32(value)
	default:
		*valueAt[int64](at, 0) = value
	}
	stored, storedHuge := n.loadInteger(at)
	return stored == value && storedHuge == isHuge
}

// showInteger returns what loadInteger did, for an error.
func showInteger(value int64, isHuge bool) any {
	if isHuge {
		return uint64(value)
	}
	return value
}
