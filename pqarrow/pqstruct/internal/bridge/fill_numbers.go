package bridge

import (
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/chevron/chevron/internal/kernels/cast"
)

func (n *node) bindBooleans(src source) (column, error) {
	if src.layout.ID() != arrow.BOOL {
		return column{}, n.mismatch(src.layout)
	}
	values, first := src.buffer(1), src.Offset()
	return column{fill: func(_ *scratch, from int, to slots) *valueError {
		for i, base := range to.bases {
			if base != nil {
				*valueAt[bool](base, to.offset) = isSet(values, first+from+i)
			}
		}
		return nil
	}}, nil
}

func (n *node) bindNumbers(src source) (column, error) {
	to := numberOf(n.goType)
	from, isNumber := numberIn(src.layout)
	tick := tickOf(src.layout)
	switch id := src.layout.ID(); {
	case n.logical.Name == "decimal" || arrow.IsDecimal(id) && to.class != floating && n.tick() == 0:
		return n.bindDecimals(src)
	case id == arrow.FLOAT16:
		values := make([]float64, src.Len())
		for i, half := range cast.Slice[float16.Num](src.values()) {
			values[i] = halfToFloat(half)
		}
		return narrowed(n, values), nil
	case !isNumber, tick != 0 && n.tick() != 0 && isPointInTime(src.layout) != isPointInTime(n.field.Type):
		return column{}, n.mismatch(src.layout)
	case tick != 0 && n.tick() != 0 && tick != n.tick():
		return n.bindRescaled(widen[int64](from, src.values()), tick), nil
	case from == to:
		return copied(src.values(), to.size), nil
	case from.class == signed:
		return narrowed(n, widen[int64](from, src.values())), nil
	case from.class == unsigned:
		return narrowed(n, widen[uint64](from, src.values())), nil
	}
	return narrowed(n, widen[float64](from, src.values())), nil
}

// halfToFloat also knows the subnormal numbers.
func halfToFloat(half float16.Num) float64 {
	const exponent, fraction, smallest = 0x7c00, 0x3ff, 0x1p-24
	if bits := half.Uint16(); bits&exponent == 0 {
		return math.Copysign(float64(bits&fraction)*smallest, float64(int16(bits)))
	}
	return float64(half.Float32())
}

func (n *node) bindArrowStructs(src source) (column, error) {
	switch {
	case n.logical.Name == "decimal":
		return n.bindDecimals(src)
	case src.layout.ID() != n.field.Type.ID():
		return column{}, n.mismatch(src.layout)
	}
	return copied(src.values(), widthOf(src.layout)), nil
}

// copied is a column of values that Go and Arrow lay out alike.
func copied(values []byte, size int) column {
	c := column{verbatim: values}
	switch size {
	case 1:
		c.fill = copier[[1]byte](values)
	case 2:
		c.fill = copier[[2]byte](values)
	case 4:
		c.fill = copier[[4]byte](values)
	case 8:
		c.fill = copier[[8]byte](values)
	case 16:
		c.fill = copier[[16]byte](values)
	default:
		c.fill = func(_ *scratch, from int, to slots) *valueError {
			for i, base := range to.bases {
				if base != nil {
					copy(bytesAt(advance(base, to.offset), size), values[(from+i)*size:])
				}
			}
			return nil
		}
	}
	return c
}

func copier[T any](buffer []byte) func(*scratch, int, slots) *valueError {
	values := cast.Slice[T](buffer)
	return func(_ *scratch, from int, to slots) *valueError {
		values := values[from:][:len(to.bases)]
		for i, base := range to.bases {
			if base != nil {
				*valueAt[T](base, to.offset) = values[i]
			}
		}
		return nil
	}
}

// narrowed is a column of numbers that are each checked to fit their field.
func narrowed[W wide](n *node, values []W) column {
	return [...][4]func(*node, []W) column{
		signed:   {narrowedTo[int8, W], narrowedTo[int16, W], narrowedTo[int32, W], narrowedTo[int64, W]},
		unsigned: {narrowedTo[uint8, W], narrowedTo[uint16, W], narrowedTo[uint32, W], narrowedTo[uint64, W]},
		floating: {2: narrowedTo[float32, W], 3: narrowedTo[float64, W]},
	}[numberOf(n.goType).class][bits.TrailingZeros(uint(n.goType.Size()))](n, values)
}

func narrowedTo[T numeric, W wide](n *node, values []W) column {
	return column{fill: func(_ *scratch, from int, to slots) *valueError {
		values := values[from:][:len(to.bases)]
		for i, base := range to.bases {
			if base == nil {
				continue
			}
			value, ok := exactly[T](values[i])
			if !ok {
				return n.misfit(i, values[i], n.goType)
			}
			*valueAt[T](base, to.offset) = value
		}
		return nil
	}}
}
