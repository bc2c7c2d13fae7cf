package assemble

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A conversion fills dst with the values of src in another form. It fails
// rather than change one. It may keep scratch, so it serves one goroutine.
type conversion func(dst, src []byte) error

// newConversion returns what makes a leaf's layout of PLAIN values of a width,
// or nil if nothing need be done.
func newConversion(leaf *schema.Node, width int) conversion {
	c := chain{width: width}
	from, to := leaf.Stored, leaf.Layout
	switch from := from.(type) {
	case arrow.DecimalType:
		c.decimals(leaf.Source.Type.Value, from, to.(arrow.DecimalType))
		return c.conversion
	case *arrow.MonthDayNanoIntervalType:
		return fromIntervals(to)
	case *arrow.Int8Type:
		c.then(narrowed[int8](math.MinInt8, math.MaxInt8), 1)
	case *arrow.Int16Type:
		c.then(narrowed[int16](math.MinInt16, math.MaxInt16), 2)
	case *arrow.Uint8Type: // parquet-java stores the upper half of the range as negative
		c.then(narrowed[uint8](math.MinInt8, math.MaxUint8), 1)
	case *arrow.Uint16Type:
		c.then(narrowed[uint16](math.MinInt16, math.MaxUint16), 2)
	}
	if leaf.Source.Type.Value == format.Int96 {
		c.then(fromInt96(to.(*arrow.TimestampType).Unit, leaf.Rounds), 8)
		from = to
	}
	if leaf.Calendar != nil && from.ID() == arrow.DATE32 {
		c.then(rebased[int32](leaf.Calendar, tick(from)), 4)
	} else if leaf.Calendar != nil {
		c.then(rebased[int64](leaf.Calendar, tick(from)), 8)
	}
	switch {
	case tick(from) != tick(to) && from.ID() != arrow.INT64:
		c.then(numbers(from, arrow.PrimitiveTypes.Int64), 8)
		c.then(rescaled(tick(from), tick(to), to), 8)
		c.then(numbers(arrow.PrimitiveTypes.Int64, to), schema.SlotBytes(to))
	default:
		c.then(numbers(from, to), schema.SlotBytes(to))
	}
	return c.conversion
}

// A chain is conversions, one after another.
type chain struct {
	conversion conversion
	width      int // of the last one's output
}

func (c *chain) then(next conversion, width int) {
	first, middle := c.conversion, c.width
	c.width = width
	if first == nil || next == nil {
		if first == nil {
			c.conversion = next
		}
		return
	}
	var scratch []byte
	c.conversion = func(dst, src []byte) error {
		between := sized(&scratch, len(dst)/width*middle)
		if err := first(between, src); err != nil {
			return err
		}
		return next(dst, between)
	}
}

func narrowed[To vector.Number](lowest, highest int32) conversion {
	return func(dst, src []byte) error {
		values := cast.Slice[int32](src)
		out := cast.Slice[To](dst)[:len(values)]
		for i, value := range values {
			if uint32(value-lowest) > uint32(highest-lowest) {
				return fault.Format("the value %d does not fit the column's type, %T", value, To(0))
			}
			out[i] = To(value)
		}
		return nil
	}
}

// numbers converts between number types, where the second holds every value.
// Times count as signed integers.
func numbers(from, to arrow.DataType) conversion {
	if from.ID() == to.ID() || schema.SlotBytes(from) == schema.SlotBytes(to) {
		return nil
	}
	switch from.ID() {
	case arrow.INT8:
		return numbersFrom[int8](to)
	case arrow.INT16:
		return numbersFrom[int16](to)
	case arrow.UINT8:
		return numbersFrom[uint8](to)
	case arrow.UINT16:
		return numbersFrom[uint16](to)
	case arrow.UINT32:
		return numbersFrom[uint32](to)
	case arrow.INT64:
		return numbersFrom[int64](to)
	case arrow.FLOAT32:
		return numbersFrom[float32](to)
	case arrow.FLOAT16:
		c := chain{width: 2}
		c.then(fromFloat16, 4)
		c.then(numbers(arrow.PrimitiveTypes.Float32, to), schema.SlotBytes(to))
		return c.conversion
	default:
		return numbersFrom[int32](to)
	}
}

func numbersFrom[From vector.Number](to arrow.DataType) conversion {
	switch width := schema.SlotBytes(to); {
	case to.ID() == arrow.FLOAT32:
		return converted[float32, From]
	case to.ID() == arrow.FLOAT64:
		return converted[float64, From]
	case width == 2:
		return converted[int16, From]
	case width == 4:
		return converted[int32, From]
	default:
		return converted[int64, From]
	}
}

func converted[To, From vector.Number](dst, src []byte) error {
	vector.Convert(cast.Slice[To](dst), cast.Slice[From](src))
	return nil
}

func fromFloat16(dst, src []byte) error {
	out := cast.Slice[float32](dst)
	for i, bits := range cast.Slice[uint16](src) {
		out[i] = float16.FromBits(bits).Float32()
		if bits&0x7c00 == 0 { // subnormal: a count of the smallest step
			out[i] = float32(math.Copysign(float64(bits&0x3ff)*0x1p-24, float64(int16(bits|1))))
		}
	}
	return nil
}

// tick returns what 1 means in a type of date or time, and 0 for other types.
func tick(dt arrow.DataType) time.Duration {
	switch dt := dt.(type) {
	case *arrow.Date32Type:
		return 24 * time.Hour
	case *arrow.Date64Type:
		return time.Millisecond
	case arrow.TemporalWithUnit:
		return dt.TimeUnit().Multiplier()
	default:
		return 0
	}
}

// rescaled converts int64 counts of one tick into counts of another.
func rescaled(from, to time.Duration, dt arrow.DataType) conversion {
	factor, divisor := max(int64(from/to), 1), max(int64(to/from), 1)
	most := int64(math.MaxInt64) >> (64 - 8*schema.SlotBytes(dt)) / factor
	least := int64(math.MinInt64) >> (64 - 8*schema.SlotBytes(dt)) / factor
	return func(dst, src []byte) error {
		out := cast.Slice[int64](dst)
		for i, value := range cast.Slice[int64](src) {
			switch {
			case divisor > 1 && value%divisor != 0:
				return errStaleHint("%d milliseconds are no whole number of seconds", value)
			case divisor > 1:
				out[i] = value / divisor
			case value < least || value > most:
				return fault.Unsupported("the value %d does not fit %s, which %v asks for", value, dt, fault.Option("ReadOptions.Target"))
			default:
				out[i] = value * factor
			}
		}
		return nil
	}
}

// errStaleHint reports a value that shows ARROW:schema to be wrong, too late to
// change the column's type.
func errStaleHint(format string, args ...any) error {
	return fault.Format(format+", against ARROW:schema: set %v", append(args, fault.Option("OpenOptions.IgnoreArrowSchema"))...)
}
