package eval

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// Every time here is an exact number of seconds.

const (
	// SecondsPerDay ignores leap seconds, as Arrow does.
	SecondsPerDay = 86400
	clockSyntax   = `([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(\.\d{1,30})?)?`
)

var (
	clockPattern    = regexp.MustCompile(`^` + clockSyntax + `$`)
	datetimePattern = regexp.MustCompile(`^(-?\d{4,12})-(\d\d)-(\d\d)(?:[Tt ]` + clockSyntax +
		` ?([Zz]|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?)?)?$`)
	durationPartPattern = regexp.MustCompile(`^(\d{1,30}(?:\.\d{1,30})?)(ns|us|µs|ms|s|m|h|d)`)
	intervalPattern     = regexp.MustCompile(`^(?:(-?\d{1,10})mo)?(?:(-?\d{1,10})d)?(.*)$`)

	durationUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}

	// errMismatch stands for the domain's own account of what it expects.
	errMismatch = errors.New("the literal is of another type")
)

// digits reads what a pattern has matched, and nothing as 0.
func digits(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func clockSeconds(hours, minutes, seconds string) int64 {
	return digits(hours)*3600 + digits(minutes)*60 + digits(seconds)
}

func withFraction(seconds int64, fraction string) *big.Rat {
	r, _ := new(big.Rat).SetString("0" + fraction)
	return r.Add(r, new(big.Rat).SetInt64(seconds))
}

// parseClock returns the time since midnight.
func parseClock(text string) (*big.Rat, error) {
	m := clockPattern.FindStringSubmatch(text)
	if m == nil {
		return nil, errMismatch
	}
	return withFraction(clockSeconds(m[1], m[2], m[3]), m[4]), nil
}

// parseDatetime returns the time since the epoch. Text without an offset is in
// the given zone. With no zone, any offset is ignored, as it is for a date.
func parseDatetime(text string, zone func() (*time.Location, error)) (*big.Rat, error) {
	m := datetimePattern.FindStringSubmatch(text)
	if m == nil {
		return nil, errMismatch
	}
	year, month, day := int(digits(m[1])), time.Month(digits(m[2])), int(digits(m[3]))
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if y, mo, d := date.Date(); y != year || mo != month || d != day {
		return nil, fmt.Errorf("there is no date %s-%s-%s", m[1], m[2], m[3])
	}
	seconds := date.Unix() + clockSeconds(m[4], m[5], m[6])
	switch {
	case zone == nil:
	case m[9] == "-":
		seconds += clockSeconds(m[10], m[11], m[12])
	case m[8] != "":
		seconds -= clockSeconds(m[10], m[11], m[12])
	default:
		location, err := zone()
		if err != nil {
			return nil, fmt.Errorf("%q needs an offset such as Z, since the column's zone is unknown: %w", text, err)
		}
		instants := instantsOf(seconds, location)
		if len(instants) != 1 {
			return nil, fmt.Errorf("%q needs an offset, since the clocks of %v skip or repeat it", text, location)
		}
		seconds = instants[0]
	}
	return withFraction(seconds, m[7]), nil
}

// instantsOf returns when a zone's clocks show the given time.
func instantsOf(wall int64, zone *time.Location) []int64 {
	offsetAt := func(instant int64) int64 {
		_, offset := time.Unix(instant, 0).In(zone).Zone()
		return int64(offset)
	}
	var instants []int64
	for _, offset := range []int64{offsetAt(wall - SecondsPerDay), offsetAt(wall + SecondsPerDay)} {
		if instant := wall - offset; offsetAt(instant) == offset && (instants == nil || instants[0] != instant) {
			instants = append(instants, instant)
		}
	}
	return instants
}

// parseDuration reads Go's syntax, with days too, and of any length.
func parseDuration(text string) (*big.Rat, error) {
	rest, negative := strings.CutPrefix(text, "-")
	sum := new(big.Rat)
	for more := true; more; more = rest != "" {
		m := durationPartPattern.FindStringSubmatch(rest)
		if m == nil {
			return nil, errMismatch
		}
		count, _ := new(big.Rat).SetString(m[1])
		sum.Add(sum, count.Mul(count, big.NewRat(int64(durationUnits[m[2]]), 1e9)))
		rest = rest[len(m[0]):]
	}
	if negative {
		sum.Neg(sum)
	}
	return sum, nil
}

// parseInterval reads months and days before a duration, as in 14mo3d1.5s.
func parseInterval(text string) (arrow.MonthDayNanoInterval, bool) {
	m := intervalPattern.FindStringSubmatch(text)
	if m == nil || text == "" {
		return arrow.MonthDayNanoInterval{}, false
	}
	interval := arrow.MonthDayNanoInterval{Months: int32(digits(m[1])), Days: int32(digits(m[2]))}
	if int64(interval.Months) != digits(m[1]) || int64(interval.Days) != digits(m[2]) {
		return interval, false
	}
	if m[3] == "" {
		return interval, true
	}
	nanos, err := parseDuration(m[3])
	if err != nil || !nanos.Mul(nanos, big.NewRat(1e9, 1)).IsInt() {
		return interval, false
	}
	interval.Nanoseconds = nanos.Num().Int64()
	return interval, nanos.Num().IsInt64()
}
