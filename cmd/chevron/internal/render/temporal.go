package render

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

const secondsPerDay = 24 * 60 * 60

// temporal prints in ISO 8601. It returns the zero column for another type.
func temporal(values arrow.Array) column {
	var unit arrow.TimeUnit
	if dt, ok := values.DataType().(arrow.TemporalWithUnit); ok {
		unit = dt.TimeUnit()
	}
	var p printer
	switch a := values.(type) {
	case *array.Date32:
		p = func(dst []byte, i int) []byte { return appendDate(dst, int64(a.Value(i))) }
	case *array.Date64:
		p = func(dst []byte, i int) []byte {
			return bytes.TrimSuffix(appendTimestamp(dst, int64(a.Value(i)), arrow.Millisecond, nil), midnight)
		}
	case *array.Timestamp:
		zone := zoneOf(a.DataType().(*arrow.TimestampType))
		p = func(dst []byte, i int) []byte { return appendTimestamp(dst, int64(a.Value(i)), unit, zone) }
	case *array.Time32:
		p = func(dst []byte, i int) []byte { return appendTime(dst, int64(a.Value(i)), unit) }
	case *array.Time64:
		p = func(dst []byte, i int) []byte { return appendTime(dst, int64(a.Value(i)), unit) }
	case *array.Duration:
		p = func(dst []byte, i int) []byte { return appendSeconds(append(dst, 'P'), int64(a.Value(i)), unit) }
	case *array.MonthInterval:
		p = func(dst []byte, i int) []byte { return fmt.Appendf(dst, "P%dM", a.Value(i)) }
	case *array.DayTimeInterval:
		p = func(dst []byte, i int) []byte {
			v := a.Value(i)
			return appendSeconds(fmt.Appendf(dst, "P%dD", v.Days), int64(v.Milliseconds), arrow.Millisecond)
		}
	case *array.MonthDayNanoInterval:
		p = func(dst []byte, i int) []byte {
			v := a.Value(i)
			return appendSeconds(fmt.Appendf(dst, "P%dM%dD", v.Months, v.Days), v.Nanoseconds, arrow.Nanosecond)
		}
	default:
		return column{}
	}
	return quoted(p)
}

// zoneOf returns nil for a wall-clock time. In a zone that is not known, UTC still shows the instant.
func zoneOf(dt *arrow.TimestampType) *time.Location {
	if dt.TimeZone == "" {
		return nil
	}
	if zone, err := dt.GetZone(); err == nil {
		return zone
	}
	return time.UTC
}

var midnight = []byte("T00:00:00")

func appendDate(dst []byte, days int64) []byte {
	return bytes.TrimSuffix(appendTimestamp(dst, days*secondsPerDay, arrow.Second, nil), midnight)
}

func perSecond(unit arrow.TimeUnit) int64 { return int64(time.Second / unit.Multiplier()) }

func appendTimestamp(dst []byte, value int64, unit arrow.TimeUnit, zone *time.Location) []byte {
	seconds := value / perSecond(unit)
	if seconds > 1<<60 || seconds < -1<<60 { // where time.Time would wrap
		return appendSeconds(append(dst, "1970-01-01T00:00:00+P"...), value, unit)
	}
	moment := time.Unix(seconds, value%perSecond(unit)*int64(unit.Multiplier()))
	if zone == nil {
		dst = moment.UTC().AppendFormat(dst, time.RFC3339Nano)
		return dst[:len(dst)-len("Z")]
	}
	moment = moment.In(zone)
	if _, offset := moment.Zone(); offset%60 != 0 { // local mean time, before zones were standard
		moment = moment.UTC()
	}
	return moment.AppendFormat(dst, time.RFC3339Nano)
}

func appendTime(dst []byte, value int64, unit arrow.TimeUnit) []byte {
	if value < 0 || value/perSecond(unit) >= secondsPerDay { // not a time of day: do not wrap it into one
		return appendSeconds(append(dst, 'P'), value, unit)
	}
	start := len(dst)
	dst = appendTimestamp(dst, value, unit, nil)
	return append(dst[:start], dst[start+len("1970-01-01T"):]...)
}

// appendSeconds appends the part of a duration from its T on.
func appendSeconds(dst []byte, value int64, unit arrow.TimeUnit) []byte {
	dst = append(dst, 'T')
	dst = placePoint(strconv.AppendInt(dst, value, 10), len(dst), 3*int(unit))
	if unit != arrow.Second {
		dst = bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
	}
	return append(dst, 'S')
}
