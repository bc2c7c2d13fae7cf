package shred

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/thriftlite/format"
)

// A conversion fills dst with the stored form of the Arrow values in src, or
// fails if one would change.
type conversion func(dst, src []byte) error

const (
	millisPerDay  = 24 * 60 * 60 * 1000
	nanosPerMilli = 1_000_000
	epochJulian   = 2_440_588 // the Julian day of 1970-01-01
)

// conversionOf returns nil for values that are stored as Arrow holds them.
func conversionOf(dt arrow.DataType, leaf *format.Node) conversion {
	switch dt := dt.(type) {
	case *arrow.Int8Type:
		return toInt32[int8]
	case *arrow.Int16Type:
		return toInt32[int16]
	case *arrow.Uint8Type:
		return toInt32[uint8]
	case *arrow.Uint16Type:
		return toInt32[uint16]
	case arrow.DecimalType:
		if leaf.Type.Value != format.FixedLenByteArray {
			return toInteger(dt, leaf.Width())
		}
		return toBigEndian(dt, leaf.Width())
	case *arrow.Date64Type:
		return toDays
	case *arrow.Time32Type:
		if dt.Unit == arrow.Second {
			return toMillis[int32]
		}
	case *arrow.TimestampType:
		if leaf.Type.Value == format.Int96 {
			return toInt96(dt.Unit)
		}
		if dt.Unit == arrow.Second {
			return toMillis[int64]
		}
	case *arrow.MonthIntervalType:
		return toInterval(func(v arrow.MonthInterval) arrow.MonthDayNanoInterval {
			return arrow.MonthDayNanoInterval{Months: int32(v)}
		})
	case *arrow.DayTimeIntervalType:
		return toInterval(func(v arrow.DayTimeInterval) arrow.MonthDayNanoInterval {
			return arrow.MonthDayNanoInterval{Days: v.Days, Nanoseconds: int64(v.Milliseconds) * nanosPerMilli}
		})
	case *arrow.MonthDayNanoIntervalType:
		return toInterval(func(v arrow.MonthDayNanoInterval) arrow.MonthDayNanoInterval { return v })
	}
	return nil
}

func toInt32[T int8 | int16 | uint8 | uint16](dst, src []byte) error {
	vector.Convert(cast.Slice[int32](dst), cast.Slice[T](src))
	return nil
}

func toBigEndian(dt arrow.DecimalType, width int) conversion {
	return func(dst, src []byte) error {
		if !vector.ToBigEndian(dst, src, width, dt.BitWidth()/8) {
			return errTooManyDigits(dt)
		}
		return nil
	}
}

// toInteger stores decimals as INT32 or INT64, which are their first bytes if the
// others only repeat the sign.
func toInteger(dt arrow.DecimalType, width int) conversion {
	slot := dt.BitWidth() / 8
	return func(dst, src []byte) error {
		for ; len(dst) > 0; dst, src = dst[width:], src[slot:] {
			copy(dst, src[:width])
			sign := byte(int8(src[width-1]) >> 7)
			for _, b := range src[width:slot] {
				if b != sign {
					return errTooManyDigits(dt)
				}
			}
		}
		return nil
	}
}

func errTooManyDigits(dt arrow.DecimalType) error {
	return fault.Unsupported("a value has more digits than %s allows", dt)
}

func toDays(dst, src []byte) error {
	days := cast.Slice[int32](dst)
	for i, millis := range cast.Slice[int64](src) {
		if days[i] = int32(millis / millisPerDay); int64(days[i])*millisPerDay != millis {
			return fault.Unsupported("the date64 %d is not a whole number of days that fits in 32 bits", millis)
		}
	}
	return nil
}

func toMillis[T int32 | int64](dst, src []byte) error {
	millis := cast.Slice[T](dst)
	for i, seconds := range cast.Slice[T](src) {
		if millis[i] = seconds * 1000; millis[i]/1000 != seconds {
			return fault.Unsupported("%d seconds overflow the milliseconds that Parquet stores", seconds)
		}
	}
	return nil
}

// toInt96 stores nanoseconds of the day in 8 bytes, and the Julian day in 4.
func toInt96(unit arrow.TimeUnit) conversion {
	nanosPerTick := int64(unit.Multiplier())
	ticksPerDay := millisPerDay * nanosPerMilli / nanosPerTick
	return func(dst, src []byte) error {
		words := cast.Slice[[3]uint32](dst)
		for i, ticks := range cast.Slice[int64](src) {
			day, rest := ticks/ticksPerDay+epochJulian, ticks%ticksPerDay
			if rest < 0 {
				day, rest = day-1, rest+ticksPerDay
			}
			if day < 0 || day > math.MaxInt32 {
				return fault.Unsupported("the timestamp %d%s is outside the Julian days of INT96", ticks, unit)
			}
			nanos := rest * nanosPerTick
			words[i] = [3]uint32{uint32(nanos), uint32(nanos >> 32), uint32(day)}
		}
		return nil
	}
}

// toInterval stores months, days and milliseconds, each without a sign.
func toInterval[T any](parts func(T) arrow.MonthDayNanoInterval) conversion {
	return func(dst, src []byte) error {
		words := cast.Slice[[3]uint32](dst)
		for i, value := range cast.Slice[T](src) {
			v := parts(value)
			millis := uint32(v.Nanoseconds / nanosPerMilli)
			if v.Months < 0 || v.Days < 0 || int64(millis)*nanosPerMilli != v.Nanoseconds {
				return fault.Unsupported("the interval of %d months, %d days and %d ns is negative, too long or finer than a millisecond",
					v.Months, v.Days, v.Nanoseconds)
			}
			words[i] = [3]uint32{uint32(v.Months), uint32(v.Days), millis}
		}
		return nil
	}
}
