package expr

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

// A Literal is a value as text spells it, so that a built filter and its
// String mean the same. It gets a type when it meets a column.
type Literal struct {
	Kind Kind
	Text string
}

// A Kind is the sort of value that a literal spells.
type Kind string

// The kinds.
const (
	NumberKind  Kind = "number"
	BooleanKind Kind = "boolean"
	TextKind    Kind = "text"
	BytesKind   Kind = "bytes"

	// These are also the keywords that come before their text.
	DateKind      Kind = "date"
	TimeKind      Kind = "time"
	TimestampKind Kind = "timestamp"
	IntervalKind  Kind = "interval"
)

const (
	infinityText = "inf"
	// NaNText is the text of the number NaN.
	NaNText = "nan"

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

// LiteralOf returns the literal of a Go value or an Arrow scalar.
func LiteralOf(value any) (Literal, error) {
	if v := reflect.ValueOf(value); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return Literal{}, errNull
	}
	switch v := value.(type) {
	case time.Time:
		return instantLiteral(v), nil
	case time.Duration:
		return Literal{IntervalKind, v.String()}, nil
	case arrow.Date32:
		return Literal{DateKind, time.Unix(int64(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)}, nil
	case arrow.Date64:
		return instantLiteral(time.UnixMilli(int64(v)).UTC()), nil
	case arrow.Timestamp, arrow.Time32, arrow.Time64, arrow.Duration:
		return Literal{}, fmt.Errorf("an %T has no unit: use a time.Time, a time.Duration or a scalar", v)
	case arrow.MonthDayNanoInterval:
		return Literal{IntervalKind, fmt.Sprintf("%dmo%dd%v", v.Months, v.Days, time.Duration(v.Nanoseconds))}, nil
	case arrow.DayTimeInterval:
		return LiteralOf(arrow.MonthDayNanoInterval{Days: v.Days, Nanoseconds: int64(v.Milliseconds) * 1e6})
	case arrow.MonthInterval:
		return LiteralOf(arrow.MonthDayNanoInterval{Months: int32(v)})
	case float16.Num:
		return floatLiteral(HalfValue(v.Uint16())), nil
	case *big.Int:
		return decimalLiteral(v, 0)
	case *big.Rat:
		return rationalLiteral(v)
	case scalar.Scalar:
		return scalarLiteral(v)
	}
	return reflectedLiteral(reflect.ValueOf(value))
}

func reflectedLiteral(v reflect.Value) (Literal, error) {
	switch {
	case strings.HasPrefix(v.Type().PkgPath(), decimalPackages):
		return Literal{}, fmt.Errorf("a %v has no scale: use text, a *big.Rat or a scalar", v.Type())
	case v.CanInt():
		return Literal{NumberKind, strconv.FormatInt(v.Int(), 10)}, nil
	case v.CanUint():
		return Literal{NumberKind, strconv.FormatUint(v.Uint(), 10)}, nil
	case v.CanFloat():
		return floatLiteral(v.Float()), nil
	case v.Kind() == reflect.Bool:
		return Literal{BooleanKind, strconv.FormatBool(v.Bool())}, nil
	case v.Kind() == reflect.String:
		return Literal{TextKind, v.String()}, nil
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem() == reflect.TypeFor[byte]():
		raw := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(raw), v)
		return Literal{BytesKind, string(raw)}, nil
	}
	return Literal{}, fmt.Errorf("a %v cannot be compared: expected a number, text, bytes, a bool, a time or a scalar", v.Type())
}

const decimalPackages = "github.com/apache/arrow-go/v18/arrow/decimal"

// floatLiteral spells a fraction as briefly as it can, which is how the program
// wrote it: 0.1 must equal the decimal 0.10.
func floatLiteral(f float64) Literal {
	switch {
	case math.IsNaN(f):
		return Literal{NumberKind, NaNText}
	case math.IsInf(f, 1):
		return Literal{NumberKind, infinityText}
	case math.IsInf(f, -1):
		return Literal{NumberKind, "-" + infinityText}
	case f == math.Trunc(f):
		return Literal{NumberKind, strconv.FormatFloat(f, 'f', 0, 64)}
	}
	return Literal{NumberKind, strconv.FormatFloat(f, 'g', -1, 64)}
}

func decimalLiteral(unscaled *big.Int, scale int32) (Literal, error) {
	return rationalLiteral(new(big.Rat).Mul(new(big.Rat).SetInt(unscaled), PowerOfTen(-scale)))
}

func rationalLiteral(r *big.Rat) (Literal, error) {
	places, exact := r.FloatPrec()
	if text := r.FloatString(places); exact && isModest(text) {
		return Literal{NumberKind, text}, nil
	}
	return Literal{}, fmt.Errorf("%.40s cannot be written in %d decimal digits", r.RatString(), maxDigits)
}

func instantLiteral(t time.Time) Literal {
	layout := time.RFC3339Nano
	if _, offset := t.Zone(); offset%60 != 0 {
		layout += ":00" // local mean time
	}
	return Literal{TimestampKind, t.Format(layout)}
}

func scalarLiteral(s scalar.Scalar) (Literal, error) {
	if !s.IsValid() {
		return Literal{}, errNull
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
		return Literal{TextKind, string(s.(scalar.BinaryScalar).Data())}, nil
	case scalar.BinaryScalar:
		return Literal{BytesKind, string(s.Data())}, nil
	case scalar.PrimitiveScalar:
		return LiteralOf(reflect.Indirect(reflect.ValueOf(s)).FieldByName("Value").Interface())
	}
	return Literal{}, fmt.Errorf("a scalar of type %v cannot be compared", s.DataType())
}

func secondsLiteral(count int64, unit arrow.TimeUnit) Literal {
	seconds := new(big.Rat).Mul(new(big.Rat).SetInt64(count), SecondsIn(unit))
	places, _ := seconds.FloatPrec()
	return Literal{IntervalKind, seconds.FloatString(places) + "s"}
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// EscapePattern returns the pattern for [Like] that matches only text.
func EscapePattern(text string) string { return patternEscaper.Replace(text) }
