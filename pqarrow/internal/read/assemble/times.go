package assemble

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

// fromInt96 converts timestamps of this form:
//
//	nanoseconds of the day: int64 │ Julian day: int32
func fromInt96(unit arrow.TimeUnit, rounds bool) conversion {
	return int96Timestamps{unit, rounds}.convert
}

type int96Timestamps struct {
	unit   arrow.TimeUnit
	rounds bool
}

func (c int96Timestamps) convert(dst, src []byte) error {
	for out := cast.Slice[int64](dst); ; {
		n := convertRecentInt96(out, src, c.unit)
		if n == len(out) {
			return nil
		}
		nanos, day := int96At(src, n)
		value, fits := c.one(nanos, day)
		if !fits {
			return fault.Unsupported("the INT96 timestamp of Julian day %d and %d ns does not fit the unit %s: choose another with %v",
				day, nanos, c.unit, fault.Option("OpenOptions.Int96Unit"))
		}
		out[n] = value
		out, src = out[n+1:], src[12*(n+1):]
	}
}

func int96At(src []byte, i int) (nanos, day int64) {
	stored := src[12*i : 12*i+12]
	return int64(binary.LittleEndian.Uint64(stored)), int64(int32(binary.LittleEndian.Uint32(stored[8:])))
}

// convertRecentInt96 goes on while timestamps are in the centuries that nanoseconds reach,
// and whole in the unit. It returns how many those are.
func convertRecentInt96(out []int64, src []byte, unit arrow.TimeUnit) int {
	const nanosPerDay, mostDays = int64(24 * time.Hour), 100_000
	for i := range out {
		nanos, day := int96At(src, i)
		if uint64(nanos) >= uint64(nanosPerDay) || uint64(day-julianEpoch+mostDays) > 2*mostDays {
			return i
		}
		nanos += (day - julianEpoch) * nanosPerDay
		switch micros := nanos / int64(time.Microsecond); {
		case unit == arrow.Nanosecond:
			out[i] = nanos
		case unit == arrow.Microsecond && micros*int64(time.Microsecond) == nanos:
			out[i] = micros
		default:
			return i
		}
	}
	return len(out)
}

func (c int96Timestamps) one(nanos, day int64) (value int64, fits bool) {
	nanosPerTick, ticksPerDay := int64(c.unit.Multiplier()), int64(24*time.Hour/c.unit.Multiplier())
	ticks := nanos / nanosPerTick
	value, fits = multiplyAdd(day-julianEpoch, ticksPerDay, ticks)
	if !fits && c.unit == arrow.Microsecond {
		// Spark counts microseconds from Julian day 0 in an int64, which
		// wraps for its last years. Wrapping back undoes that.
		_, fits = multiplyAdd(day, ticksPerDay, ticks)
	}
	return value, fits && (c.rounds || ticks*nanosPerTick == nanos)
}

// multiplyAdd returns a*b+c, wrapped, and whether it fits. b is positive.
func multiplyAdd(a, b, c int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	low, carry := bits.Add64(low, uint64(c), 0)
	high += carry + uint64(c>>63) - uint64(a>>63&b)
	return int64(low), int64(high) == int64(low)>>63
}

// fromIntervals converts three unsigned counts: months, days and milliseconds.
func fromIntervals(to arrow.DataType) conversion {
	type interval struct{ months, days, millis uint32 }
	return func(dst, src []byte) error {
		for i, v := range cast.Slice[interval](src) {
			if max(v.months, v.days) > math.MaxInt32 {
				return fault.Unsupported("an interval of %d months and %d days is too long for Arrow", v.months, v.days)
			}
			switch id := to.ID(); {
			case id == arrow.INTERVAL_MONTH_DAY_NANO:
				cast.Slice[arrow.MonthDayNanoInterval](dst)[i] = arrow.MonthDayNanoInterval{
					Months: int32(v.months), Days: int32(v.days), Nanoseconds: int64(v.millis) * int64(time.Millisecond),
				}
			case id == arrow.INTERVAL_MONTHS && v.days == 0 && v.millis == 0:
				cast.Slice[uint32](dst)[i] = v.months
			case id == arrow.INTERVAL_DAY_TIME && v.months == 0 && v.millis <= math.MaxInt32:
				cast.Slice[arrow.DayTimeInterval](dst)[i] = arrow.DayTimeInterval{Days: int32(v.days), Milliseconds: int32(v.millis)}
			default:
				return errStaleHint("%d months, %d days and %d ms are no %s", v.months, v.days, v.millis, to)
			}
		}
		return nil
	}
}
