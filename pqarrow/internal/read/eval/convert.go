package eval

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// A position places a literal among a domain's keys without rounding it. The
// keys that equal it, of which there may be none, lie between the two cuts.
type position struct{ before, after Cut }

// nowhere is the position of NaN.
var nowhere = position{before: End, after: Cut{Key: "NaN", End: true}}

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){4}[[:xdigit:]]{8}$`)

// compare returns the keys that pass a comparison, an "in" or a "between".
func (d *Domain) compare(op expr.Op, literals []expr.Literal) (Set, error) {
	if op != expr.Eq && op != expr.Ne && op != expr.In {
		if err := d.CheckOrdered(); err != nil {
			return nil, err
		}
	}
	var positions []position
	for _, l := range literals {
		p, err := d.locate(l)
		if errors.Is(err, errMismatch) {
			err = fmt.Errorf("type %v expects %s, not %.60q", d.DataType, d.expects(), l.String())
		}
		if err != nil {
			return nil, err
		}
		if p != nowhere {
			positions = append(positions, p)
		}
	}
	switch {
	case op == expr.Eq || op == expr.In:
		return equal(positions), nil
	case op == expr.Ne:
		return equal(positions).Complement(d.Least()), nil
	case len(positions) < len(literals):
		return nil, nil
	}
	from, to := d.Ordinary()
	switch p := positions[0]; op {
	case expr.Lt:
		to = p.before
	case expr.Le:
		to = p.after
	case expr.Gt:
		from = p.after
	case expr.Ge:
		from = p.before
	default:
		from, to = p.before, positions[1].after
	}
	return span(from, to), nil
}

// Equal returns the keys that equal a literal.
func (d *Domain) Equal(l expr.Literal) (Set, error) { return d.compare(expr.Eq, []expr.Literal{l}) }

func equal(positions []position) Set {
	sets := make([]Set, len(positions))
	for i, p := range positions {
		sets[i] = span(p.before, p.after)
	}
	return overlap(sets, 1)
}

func (d *Domain) expects() string {
	switch id := d.DataType.ID(); {
	case id == arrow.MAP:
		return `"is null", or a key in brackets`
	case d.Class == Opaque && id != arrow.STRUCT:
		return `"is null", "any(…)" or a value before "in"`
	case d.Class == Opaque:
		return `"is null", or a test of a field inside it`
	case d.isUUID:
		return "a UUID such as '123e4567-e89b-12d3-a456-426614174000'"
	case !d.IsOrdered():
		return "an interval such as '14mo3d1.5s'"
	case d.Class == BytesClass:
		return "text in single quotes, or bytes such as x'00ff'"
	case id == arrow.BOOL:
		return "true or false"
	case id == arrow.DATE32 || id == arrow.DATE64:
		return "a date such as '2024-01-31'"
	case id == arrow.TIMESTAMP:
		return "a date and time such as '2024-01-31 23:59:59'"
	case id == arrow.TIME32 || id == arrow.TIME64:
		return "a time such as '23:59:59'"
	case id == arrow.DURATION:
		return "a duration such as '1h30m'"
	}
	return "a number"
}

func (d *Domain) locate(l expr.Literal) (position, error) {
	switch {
	case d.DataType.ID() == arrow.NULL:
		return nowhere, nil
	case d.Class == Opaque:
		return position{}, errMismatch
	case d.Class == BytesClass:
		key, err := d.bytesOf(l)
		return position{Cut{Key: key}, d.Next(key)}, err
	}
	n, err := d.numberOf(l)
	switch {
	case err != nil || n.IsNaN():
		return nowhere, err
	case d.Class == FloatClass:
		floor, ceiling := floatsAround(n, strings.ContainsAny(l.Text, ".eE"))
		return position{d.firstFloat(ceiling, false), d.firstFloat(floor, true)}, nil
	case n.Sign > 0:
		return position{End, End}, nil
	case n.Sign < 0:
		return position{Cut{Key: d.Least()}, Cut{Key: d.Least()}}, nil
	}
	floor, ceiling := expr.FloorAndCeiling(n.Rat.Quo(n.Rat, d.Unit))
	before, _ := d.FirstInteger(ceiling)
	after, _ := d.FirstInteger(new(big.Int).Add(floor, big.NewInt(1)))
	return position{before, after}, nil
}

// floatsAround returns the float64s next to n. One that is written as a float
// means the nearest, as in any language, unless that is infinite or zero.
func floatsAround(n expr.Number, nearest bool) (floor, ceiling float64) {
	if n.Rat == nil {
		return math.Inf(n.Sign), math.Inf(n.Sign)
	}
	f, exact := n.Rat.Float64()
	if exact || nearest && f != 0 && !math.IsInf(f, 0) {
		return f, f
	}
	if math.IsInf(f, 1) || !math.IsInf(f, -1) && new(big.Rat).SetFloat64(f).Cmp(n.Rat) > 0 {
		return math.Nextafter(f, math.Inf(-1)), f
	}
	return f, math.Nextafter(f, math.Inf(1))
}

// numberOf returns a literal as a number, which for a time is in seconds.
func (d *Domain) numberOf(l expr.Literal) (n expr.Number, err error) {
	is := func(k expr.Kind) bool { return l.Kind == k || l.Kind == expr.TextKind }
	switch id := d.DataType.ID(); {
	case id == arrow.BOOL && l.Kind == expr.BooleanKind:
		n.Rat = new(big.Rat)
		if l.Text == "true" {
			n.Rat.SetInt64(1)
		}
	case (id == arrow.DATE32 || id == arrow.DATE64 || id == arrow.TIMESTAMP) && (is(expr.DateKind) || is(expr.TimestampKind)):
		n.Rat, err = parseDatetime(l.Text, d.zone)
	case (id == arrow.TIME32 || id == arrow.TIME64) && is(expr.TimeKind):
		n.Rat, err = parseClock(l.Text)
	case (id == arrow.TIME32 || id == arrow.TIME64 || id == arrow.DURATION) && is(expr.IntervalKind):
		n.Rat, err = parseDuration(l.Text)
	case (arrow.IsInteger(id) || d.Class == FloatClass) && l.Kind == expr.NumberKind, arrow.IsDecimal(id) && is(expr.NumberKind):
		var ok bool
		if n, ok = expr.ParseNumber(l.Text); !ok {
			err = errMismatch
		}
	default:
		err = errMismatch
	}
	return n, err
}

func (d *Domain) bytesOf(l expr.Literal) (string, error) {
	switch {
	case !d.IsOrdered():
		if interval, ok := parseInterval(l.Text); ok && (l.Kind == expr.TextKind || l.Kind == expr.IntervalKind) {
			return intervalBytes(interval, d.DataType.ID()), nil
		}
	case d.isUUID && l.Kind == expr.TextKind:
		if uuidPattern.MatchString(l.Text) {
			raw, err := hex.DecodeString(strings.ReplaceAll(l.Text, "-", ""))
			return string(raw), err
		}
	case l.Kind == expr.TextKind || l.Kind == expr.BytesKind:
		return l.Text, nil
	}
	return "", errMismatch
}

// intervalBytes lays an interval out as the type does. One that the type cannot
// hold keeps a length that none of its values has.
func intervalBytes(v arrow.MonthDayNanoInterval, id arrow.Type) string {
	millis := int32(v.Nanoseconds / 1e6)
	switch {
	case id == arrow.INTERVAL_MONTHS && v.Days == 0 && v.Nanoseconds == 0:
		return string(cast.Bytes([]int32{v.Months}))
	case id == arrow.INTERVAL_DAY_TIME && v.Months == 0 && int64(millis)*1e6 == v.Nanoseconds:
		return string(cast.Bytes([]int32{v.Days, millis}))
	}
	return string(cast.Bytes([]arrow.MonthDayNanoInterval{v}))
}
