package bridge

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

const day = 24 * time.Hour

// tickOf returns the unit of a date, time, timestamp or duration, and 0 for other types.
func tickOf(dt arrow.DataType) time.Duration {
	switch dt := dt.(type) {
	case *arrow.Date32Type:
		return day
	case *arrow.Date64Type:
		return time.Millisecond
	case arrow.TemporalWithUnit:
		return dt.TimeUnit().Multiplier()
	}
	return 0
}

// isPointInTime tells dates and timestamps from lengths of time.
func isPointInTime(dt arrow.DataType) bool {
	return dt.ID() == arrow.TIMESTAMP || dt.ID() == arrow.DATE32 || dt.ID() == arrow.DATE64
}

// tick returns the unit that an integer field counts in, or 0 if it is just a number.
func (n *node) tick() time.Duration {
	if n.goType == durationType {
		return time.Nanosecond
	}
	return tickOf(n.field.Type)
}

// bindRescaled reads a column of times into an integer field that has another unit.
func (n *node) bindRescaled(values []int64, from time.Duration) column {
	to, layout := n.tick(), numberOf(n.goType)
	times, per := int64(max(from/to, 1)), int64(max(to/from, 1))
	return n.eachValue(func(row int, at address) error {
		value := values[row]
		scaled := value / per * times
		if scaled/times*per != value || !layout.storeInteger(at, scaled, false) {
			return fmt.Errorf("%d × %v does not fit in %v that counts in %v", value, from, n.goType, to)
		}
		return nil
	})
}

// lastSecond keeps clear of where a time.Time wraps around.
const lastSecond = 1 << 62

func (n *node) bindInstants(src source) (column, error) {
	tick := tickOf(src.layout)
	if arrow.IsSignedInteger(src.layout.ID()) && n.logical.Name != "" {
		tick = tickOf(n.field.Type) // the tag knows what the column does not say
	} else if !isPointInTime(src.layout) {
		return column{}, n.mismatch(src.layout)
	}
	layout, _ := numberIn(src.layout)
	values := widen[int64](layout, src.values())
	if seconds := int64(tick / time.Second); seconds > 0 {
		limit := lastSecond / seconds
		return n.eachValue(func(row int, at address) error {
			if values[row] > limit || values[row] < -limit {
				return fmt.Errorf("%d × %v does not fit in a time.Time", values[row], tick)
			}
			*valueAt[time.Time](at, 0) = time.Unix(values[row]*seconds, 0).UTC()
			return nil
		}), nil
	}
	return column{fill: func(_ *scratch, from int, to slots) *valueError {
		for i, value := range values[from : from+len(to.bases)] {
			if base := to.bases[i]; base != nil {
				*valueAt[time.Time](base, to.offset) = instantOf(value, tick)
			}
		}
		return nil
	}}, nil
}

// instantOf has a case for each unit, as dividing by a constant is several times faster.
func instantOf(value int64, tick time.Duration) time.Time {
	switch tick {
	case time.Millisecond:
		return time.UnixMilli(value).UTC()
	case time.Microsecond:
		return time.UnixMicro(value).UTC()
	}
	return time.Unix(0, value).UTC()
}

var errZeroTime = errors.New("the zero time is outside the years 1678 to 2261 of nanoseconds: tag the field optional, or timestamp(microsecond)")

// instantWriter rounds down to the unit. A date is the day in the time's own location.
func (n *node) instantWriter() valueWriter {
	tick := tickOf(n.field.Type)
	if tick == day {
		return func(dst []byte, at address) error {
			t := valueAt[time.Time](at, 0)
			year, month, date := t.Date()
			days := time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / int64(day/time.Second)
			if !(number{signed, 4}).storeInteger(address(&dst[0]), days, false) {
				return fmt.Errorf("%v does not fit in a date", t)
			}
			return nil
		}
	}
	perSecond := int64(time.Second / tick)
	first, last := instantOf(math.MinInt64, tick), instantOf(math.MaxInt64, tick)
	firstSecond, lastSecond := first.Unix(), last.Unix()
	return func(dst []byte, at address) error {
		t := valueAt[time.Time](at, 0)
		second := t.Unix()
		if (second <= firstSecond || second >= lastSecond) && (t.Before(first) || t.After(last)) {
			if t.IsZero() {
				return errZeroTime
			}
			return fmt.Errorf("%v does not fit in %v", t, n.field.Type)
		}
		*valueAt[int64](address(&dst[0]), 0) = second*perSecond + int64(t.Nanosecond())*perSecond/int64(time.Second)
		return nil
	}
}
