package pqarrow

import (
	"reflect"

	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// A MapValue comes from [Col.Key], and builds the same filters as a column does:
// Col("attrs").Key("os").Eq("linux"). Where a map repeats a key, its last value counts.
type MapValue struct{ operand expr.Operand }

func (v MapValue) test(op expr.Op, values ...any) Filter {
	return Filter{expr.NewTest(v.operand, op, values...)}
}

// Field is a field of a value that is a struct.
func (v MapValue) Field(name string) MapValue { return MapValue{v.operand.Field(name)} }

// Key is [Col.Key], for a value that is a map too.
func (v MapValue) Key(key any) MapValue { return MapValue{v.operand.Key(key)} }

// In is [Col.In].
func (v MapValue) In(values ...any) Filter {
	flat := make([]any, 0, len(values))
	for _, value := range values {
		list := reflect.ValueOf(value)
		if list.Kind() != reflect.Slice || list.Type().Elem() == reflect.TypeFor[byte]() {
			flat = append(flat, value)
			continue
		}
		for _, element := range list.Seq2() {
			flat = append(flat, element.Interface())
		}
	}
	return v.test(expr.In, flat...)
}

// Any is [Col.Any].
func (v MapValue) Any(items Filter) Filter { return Filter{expr.NewAny(v.operand, items.exprOrTrue())} }

// Eq is [Col.Eq].
func (v MapValue) Eq(value any) Filter { return v.test(expr.Eq, value) }

// Ne is [Col.Ne].
func (v MapValue) Ne(value any) Filter { return v.test(expr.Ne, value) }

// Lt is [Col.Lt].
func (v MapValue) Lt(value any) Filter { return v.test(expr.Lt, value) }

// Le is [Col.Le].
func (v MapValue) Le(value any) Filter { return v.test(expr.Le, value) }

// Gt is [Col.Gt].
func (v MapValue) Gt(value any) Filter { return v.test(expr.Gt, value) }

// Ge is [Col.Ge].
func (v MapValue) Ge(value any) Filter { return v.test(expr.Ge, value) }

// Contains is [Col.Contains].
func (v MapValue) Contains(value any) Filter { return v.test(expr.Contains, value) }

// Between is [Col.Between].
func (v MapValue) Between(least, greatest any) Filter { return v.test(expr.Between, least, greatest) }

// IsNull is [Col.IsNull].
func (v MapValue) IsNull() Filter { return v.test(expr.IsNull) }

// IsNotNull is [Col.IsNotNull].
func (v MapValue) IsNotNull() Filter { return v.IsNull().Not() }

// Like is [Col.Like].
func (v MapValue) Like(pattern string) Filter { return v.test(expr.Like, pattern) }

// ILike is [Col.ILike].
func (v MapValue) ILike(pattern string) Filter { return v.test(expr.ILike, pattern) }

// Matches is [Col.Matches].
func (v MapValue) Matches(expression string) Filter { return v.test(expr.Matches, expression) }

// HasPrefix is [Col.HasPrefix].
func (v MapValue) HasPrefix(prefix string) Filter { return v.Like(expr.EscapePattern(prefix) + "%") }

// Intersects is [Col.Intersects].
func (v MapValue) Intersects(xmin, ymin, xmax, ymax float64) Filter {
	return v.test(expr.Intersects, xmin, ymin, xmax, ymax)
}
