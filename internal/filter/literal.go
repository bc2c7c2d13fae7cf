package filter

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// A literal is a value as text spells it, so that a built filter and its
// String mean the same. It gets a type when it meets a column.
type literal struct {
	kind kind
	text string
}

type kind string

const (
	numberKind  kind = "number"
	booleanKind kind = "boolean"
	textKind    kind = "text"
	bytesKind   kind = "bytes"

	// These are also the keywords that come before their text.
	dateKind      kind = "date"
	timeKind      kind = "time"
	timestampKind kind = "timestamp"
	intervalKind  kind = "interval"
)

const (
	infinityText = "inf"
	nanText      = "nan"

	// maxDigits spells any float64, and keeps exact arithmetic cheap.
	maxDigits = 1100
)

// isModest reports whether a number is within maxDigits.
func isModest(number string) bool {
	digits, exponent, scaled := strings.Cut(strings.ToLower(number), "e")
	power, err := strconv.Atoi(exponent)
	return len(digits) <= maxDigits && (!scaled || err == nil && -maxDigits <= power && power <= maxDigits)
}

var errNull = errors.New("nothing compares with null: use IsNull")

func literalOf(value any) (literal, error) {
	if v := reflect.ValueOf(value); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return literal{}, errNull
	}
	switch v := value.(type) {
	case time.Time:
		return instantLiteral(v), nil
	case time.Duration:
		return literal{intervalKind, v.String()}, nil
	case arrow.Date32:
		return literal{dateKind, time.Unix(int64(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)}, nil
	case arrow.Date64:
		return instantLiteral(time.UnixMilli(int64(v)).UTC()), nil
	case arrow.Timestamp, arrow.Time32, arrow.Time64, arrow.Duration:
		return literal{}, fmt.Errorf("an %T has no unit: use a time.Time, a time.Duration or a scalar", v)
	case arrow.MonthDayNanoInterval:
		return literal{intervalKind, fmt.Sprintf("%dmo%dd%v", v.Months, v.Days, time.Duration(v.Nanoseconds))}, nil
	case arrow.DayTimeInterval:
		return literalOf(arrow.MonthDayNanoInterval{Days: v.Days, Nanoseconds: int64(v.Milliseconds) * 1e6})
	case arrow.MonthInterval:
		return literalOf(arrow.MonthDayNanoInterval{Months: int32(v)})
	case float16.Num:
		return floatLiteral(halfValue(v.Uint16())), nil
	case *big.Int:
		return decimalLiteral(v, 0)
	case *big.Rat:
		return rationalLiteral(v)
	case scalar.Scalar:
		return scalarLiteral(v)
	}
	return reflectedLiteral(reflect.ValueOf(value))
}

func reflectedLiteral(v reflect.Value) (literal, error) {
	switch {
	case strings.HasPrefix(v.Type().PkgPath(), decimalPackages):
		return literal{}, fmt.Errorf("a %v has no scale: use text, a *big.Rat or a scalar", v.Type())
	case v.CanInt():
		return literal{numberKind, strconv.FormatInt(v.Int(), 10)}, nil
	case v.CanUint():
		return literal{numberKind, strconv.FormatUint(v.Uint(), 10)}, nil
	case v.CanFloat():
		return floatLiteral(v.Float()), nil
	case v.Kind() == reflect.Bool:
		return literal{booleanKind, strconv.FormatBool(v.Bool())}, nil
	case v.Kind() == reflect.String:
		return literal{textKind, v.String()}, nil
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem() == reflect.TypeFor[byte]():
		raw := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(raw), v)
		return literal{bytesKind, string(raw)}, nil
	}
	return literal{}, fmt.Errorf("a %v cannot be compared: expected a number, text, bytes, a bool, a time or a scalar", v.Type())
}

const decimalPackages = "github.com/apache/arrow-go/v18/arrow/decimal"

// floatLiteral spells a fraction as briefly as it can, which is how the program
// wrote it: 0.1 must equal the decimal 0.10.
func floatLiteral(f float64) literal {
	switch {
	case math.IsNaN(f):
		return literal{numberKind, nanText}
	case math.IsInf(f, 1):
		return literal{numberKind, infinityText}
	case math.IsInf(f, -1):
		return literal{numberKind, "-" + infinityText}
	case f == math.Trunc(f):
		return literal{numberKind, strconv.FormatFloat(f, 'f', 0, 64)}
	}
	return literal{numberKind, strconv.FormatFloat(f, 'g', -1, 64)}
}

func decimalLiteral(unscaled *big.Int, scale int32) (literal, error) {
	return rationalLiteral(new(big.Rat).Mul(new(big.Rat).SetInt(unscaled), powerOfTen(-scale)))
}

func rationalLiteral(r *big.Rat) (literal, error) {
	places, exact := r.FloatPrec()
	if text := r.FloatString(places); exact && isModest(text) {
		return literal{numberKind, text}, nil
	}
	return literal{}, fmt.Errorf("%.40s cannot be written in %d decimal digits", r.RatString(), maxDigits)
}

func instantLiteral(t time.Time) literal {
	layout := time.RFC3339Nano
	if _, offset := t.Zone(); offset%60 != 0 {
		layout += ":00" // local mean time
	}
	return literal{timestampKind, t.Format(layout)}
}

func scalarLiteral(s scalar.Scalar) (literal, error) {
	if !s.IsValid() {
		return literal{}, errNull
	}
	switch s := s.(type) {
	case *scalar.Decimal32:
		return decimalLiteral(big.NewInt(int64(s.Value)), s.Type.(arrow.DecimalType).GetScale())
	case *scalar.Decimal64:
		return decimalLiteral(big.NewInt(int64(s.Value)), s.Type.(arrow.DecimalType).GetScale())
	case *scalar.Decimal128:
		return decimalLiteral(s.Value.BigInt(), s.Type.(arrow.DecimalType).GetScale())
	case *scalar.Decimal256:
		return decimalLiteral(s.Value.BigInt(), s.Type.(arrow.DecimalType).GetScale())
	case *scalar.Timestamp:
		return instantLiteral(s.Value.ToTime(s.Unit())), nil
	case *scalar.Time32:
		return secondsLiteral(int64(s.Value), s.Unit()), nil
	case *scalar.Time64:
		return secondsLiteral(int64(s.Value), s.Unit()), nil
	case *scalar.Duration:
		return secondsLiteral(int64(s.Value), s.Unit()), nil
	case *scalar.Extension:
		return scalarLiteral(s.Value)
	case *scalar.String, *scalar.LargeString, *scalar.StringView:
		return literal{textKind, string(s.(scalar.BinaryScalar).Data())}, nil
	case scalar.BinaryScalar:
		return literal{bytesKind, string(s.Data())}, nil
	case scalar.PrimitiveScalar:
		return literalOf(reflect.Indirect(reflect.ValueOf(s)).FieldByName("Value").Interface())
	}
	return literal{}, fmt.Errorf("a scalar of type %v cannot be compared", s.DataType())
}

func secondsLiteral(count int64, unit arrow.TimeUnit) literal {
	seconds := new(big.Rat).Mul(new(big.Rat).SetInt64(count), secondsIn(unit))
	places, _ := seconds.FloatPrec()
	return literal{intervalKind, seconds.FloatString(places) + "s"}
}

// A number is exact. It is infinite, with that sign, where rat is nil, or NaN
// if the sign is 0 as well.
type number struct {
	rat  *big.Rat
	sign int
}

func parseNumber(text string) (number, bool) {
	switch text {
	case nanText:
		return number{}, true
	case infinityText:
		return number{sign: 1}, true
	case "-" + infinityText:
		return number{sign: -1}, true
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number{rat: new(big.Rat).SetInt64(n)}, true
	}
	if digits := strings.TrimLeft(text, "+-"); numberPattern.FindString(digits) != digits || !isModest(digits) {
		return number{}, false
	}
	rat, ok := new(big.Rat).SetString(text)
	return number{rat: rat}, ok
}

func (n number) isNaN() bool { return n.rat == nil && n.sign == 0 }

func powerOfTen(exponent int32) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		return power.Inv(power)
	}
	return power
}

// floorAndCeiling returns the integers next to r, which are equal if r is one.
func floorAndCeiling(r *big.Rat) (floor, ceiling *big.Int) {
	if r.IsInt() {
		return r.Num(), r.Num()
	}
	floor = new(big.Int).Div(r.Num(), r.Denom())
	return floor, new(big.Int).Add(floor, big.NewInt(1))
}
