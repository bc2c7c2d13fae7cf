package schema

import (
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// The footer keys by which Spark tells its calendars apart.
const (
	sparkVersionKey   = "org.apache.spark.version"
	legacyDateTimeKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key    = "org.apache.spark.legacyINT96"
	legacyZoneKey     = "org.apache.spark.timeZone"
	sparkSchemaKey    = "org.apache.spark.sql.parquet.row.metadata"
)

// The first versions of Spark to write the proleptic Gregorian calendar. Spark
// compares versions as text.
const (
	gregorianDateTimeSince = "3.0.0"
	gregorianInt96Since    = "3.1.0"
)

// Instants are in seconds since 1970.
const (
	day           = 86_400
	gregorianFrom = -141_427 * day // 1582-10-15
	zonesFrom     = -25_567 * day  // 1900-01-01
)

// RebaseMargin is more than the seconds by which rebasing can put two instants out of
// order: one day for a leap day, and under two for a change of a zone's offset.
const RebaseMargin = 3 * day

var utcNames = []string{"UTC", "Etc/UTC", "Z", "GMT", "Etc/GMT", "UCT", "Etc/UCT", "Universal", "Etc/Universal", "Zulu", "Etc/Zulu", "+00:00"}

// A LegacyCalendar is how Spark counted a column's days: as Julian before
// 1582-10-15, and with a zone's present standard offset before 1900. Rebasing
// gives the instant that has the same date and time of day in Arrow's calendar.
type LegacyCalendar struct {
	wholeDays bool
	zone      *time.Location // nil if it is not certain
	standard  int64          // the zone's present offset outside summer
	named     string         // the zone that the footer names
}

// calendarOf returns nil for a leaf whose values need no rebasing.
func (m *mapper) calendarOf(leaf *Node) *LegacyCalendar {
	key, since := legacyDateTimeKey, gregorianDateTimeSince
	switch stored, isTimestamp := leaf.Stored.(*arrow.TimestampType); {
	case leaf.Source.Type.Value == format.Int96:
		key, since = legacyInt96Key, gregorianInt96Since
	case isTimestamp && stored.TimeZone != "" && stored.Unit != arrow.Nanosecond:
	case leaf.Stored.ID() != arrow.DATE32: // Spark rebases no local timestamps, and has no nanoseconds
		return nil
	}
	return m.calendarIf(key, since, leaf.Stored.ID() == arrow.DATE32)
}

// calendarIf returns nil unless the footer has a key, or is by a Spark before a version.
func (m *mapper) calendarIf(key, since string, wholeDays bool) *LegacyCalendar {
	_, marked := m.spark[key]
	if version, known := m.spark[sparkVersionKey]; m.IgnoreLegacyCalendar || !marked && (!known || version >= since) {
		return nil
	}
	c := &LegacyCalendar{wholeDays: wholeDays, zone: m.LegacyZone, named: m.spark[legacyZoneKey]}
	if c.wholeDays || slices.Contains(utcNames, c.named) {
		c.zone = time.UTC
	}
	if c.zone != nil {
		const january2037, july2037 = 24_472 * day, 24_653 * day
		c.standard = min(c.offsetAt(january2037), c.offsetAt(july2037))
	}
	return c
}

// calendarKeys returns those of Spark's keys that a footer has.
func calendarKeys(footer []format.KeyValue) map[string]string {
	found := map[string]string{}
	for _, kv := range footer {
		switch kv.Key {
		case sparkVersionKey, legacyDateTimeKey, legacyInt96Key, legacyZoneKey, sparkSchemaKey:
			found[kv.Key] = kv.Value.Value
		}
	}
	return found
}

// asksForRebasing reports whether a key, copied to a file of rebased values, would
// have them rebased again.
func asksForRebasing(key, value string) bool {
	return key == legacyDateTimeKey || key == legacyInt96Key || key == legacyZoneKey || key == sparkVersionKey && value < gregorianInt96Since
}

// UnchangedFrom returns the instant from which rebasing changes nothing.
func (c *LegacyCalendar) UnchangedFrom() int64 {
	if c.zone == time.UTC {
		return gregorianFrom
	}
	return zonesFrom
}

// Shift returns the seconds that rebasing adds to a stored instant.
func (c *LegacyCalendar) Shift(instant int64) (int64, error) {
	switch {
	case instant >= c.UnchangedFrom():
		return 0, nil
	case c.zone == time.UTC:
		return julianShift(instant), nil
	case c.zone == nil:
		return 0, c.errUncertain()
	}
	shift := c.standard + julianShift(instant+c.standard)
	// Where the clocks showed a time twice, Spark means the later.
	clock := instant + shift
	offset := c.offsetAt(clock + day)
	if c.offsetAt(clock-offset) != offset {
		offset = c.offsetAt(clock - day)
	}
	return shift - offset, nil
}

func (c *LegacyCalendar) errUncertain() error {
	const depends = "a timestamp before 1900 in Spark's legacy calendar depends on the writer's "
	zone, ignore := fault.Option("OpenOptions.LegacyZone"), fault.Option("OpenOptions.IgnoreLegacyCalendar")
	if c.named == "" {
		return fault.Unsupported(depends+"zone, which the file does not give: name it in %v, or set %v", zone, ignore)
	}
	return fault.Unsupported(depends+"rules for the zone %q: name that zone in %v to go by this machine's rules, or set %v", c.named, zone, ignore)
}

func (c *LegacyCalendar) offsetAt(instant int64) int64 {
	const beforeEveryZone = -1 << 40
	_, offset := time.Unix(max(instant, beforeEveryZone), 0).In(c.zone).Zone()
	return int64(offset)
}

// BoundShift returns the seconds to add to a stored bound, so that it encloses the
// rebased values, in any zone. Timestamps do not keep their order: the hours of a
// Julian leap day that the Gregorian calendar lacks fall among those of March 1.
func (c *LegacyCalendar) BoundShift(instant int64, upper bool) int64 {
	switch {
	case c.wholeDays:
		return julianShift(instant)
	case instant >= c.UnchangedFrom()+RebaseMargin:
		return 0
	case upper:
		return day + julianShift(instant+day) + RebaseMargin
	default:
		return -day + julianShift(instant-day) - RebaseMargin
	}
}

// julianShift returns how far a day in the Gregorian calendar is from the day of the
// same name in the Julian one, which has three more leap days in 400 years.
func julianShift(instant int64) int64 {
	if instant >= gregorianFrom {
		return 0
	}
	// Years are counted from March, so that each ends with its leap day.
	const firstOfMarchInYear0, daysIn4Years = -719_470, 1461
	year := FloorDivide(4*(FloorDivide(instant, day)-firstOfMarchInYear0)+3, daysIn4Years)
	return (2 - FloorDivide(year, 100) + FloorDivide(year, 400)) * day
}

// FloorDivide divides by a positive number, and rounds down.
func FloorDivide(a, b int64) int64 { return a/b + a%b>>63 }
