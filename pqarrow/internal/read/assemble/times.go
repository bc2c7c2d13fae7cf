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
	nanosPerTick, ticksPerDay := int64(unit.Multiplier()), int64(24*time.Hour/unit.Multiplier())
	return func(dst, src []byte) error {
		for i, out := 0, cast.Slice[int64](dst); i < len(out); i, src = i+1, src[12:] {
			nanos, day := int64(binary.LittleEndian.Uint64(src)), int64(int32(binary.LittleEndian.Uint32(src[8:])))
			// Dividing by a constant is far faster.
			ticks := nanos
			switch unit {
			case arrow.Nanosecond:
			case arrow.Microsecond:
				ticks /= int64(time.Microsecond)
			default:
				ticks /= nanosPerTick
			}
			value, fits := multiplyAdd(day-julianEpoch, ticksPerDay, ticks)
			if !fits && unit == arrow.Microsecond {
				// Spark counts microseconds from Julian day 0 in an int64, which
				// wraps for its last years. Wrapping back undoes that.
				_, fits = multiplyAdd(day, ticksPerDay, ticks)
			}
			if !fits || !rounds && ticks*nanosPerTick != nanos {
				return fault.Unsupported("the INT96 timestamp of Julian day %d and %d ns does not fit the unit %s: choose another with %v",
					day, nanos, unit, fault.Option("OpenOptions.Int96Unit"))
			}
			out[i] = value
		}
		return nil
	}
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
