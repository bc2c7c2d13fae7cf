package pqarrow

import (
	"cmp"

	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// A Filter is a predicate on rows, parsed by [ParseFilter] or built from [Col].
// The zero value passes every row. Filters are immutable, so safe to share.
//
// Nulls follow SQL: a comparison with null is unknown, and so is its negation,
// and only rows for which the filter is true pass. Floats follow IEEE 754: NaN
// fails every comparison but !=, and -0 equals 0. Names and types are checked
// when the filter meets a file.
type Filter struct {
	expr expr.Expr // nil for the zero value
}

func (f Filter) exprOrTrue() expr.Expr { return cmp.Or(f.expr, expr.True) }

// ParseFilter reads a predicate in a syntax like SQL's:
//
//	fare between 10 and 20.5 and (city in ('Oslo', 'Lima') or user.name like 'A%')
//	pickup >= '2024-01-31 18:00' and "tip amount" is not null
//	'new' in tags and attrs['os'] ilike 'linux%' and any(items, sku ~ '^a' and count > 1)
//
// An error gives the position, and what was expected there.
func ParseFilter(text string) (Filter, error) {
	e, err := expr.Parse(text)
	return Filter{e}, err
}

// String returns text from which [ParseFilter] makes the same filter.
func (f Filter) String() string { return f.exprOrTrue().String() }

// IsZero reports whether f is the zero value.
func (f Filter) IsZero() bool { return f.expr == nil }

// Columns returns the names of the columns that f tests, once each, as they were written.
// What it tests inside a list or a map goes by the name of that.
func (f Filter) Columns() []string { return expr.Names(f.exprOrTrue()) }

// And passes the rows that f and all the others pass.
func (f Filter) And(others ...Filter) Filter {
	var parts []expr.Expr
	for _, part := range append([]Filter{f}, others...) {
		if !part.IsZero() {
			parts = append(parts, part.expr)
		}
	}
	if parts == nil {
		return f
	}
	return Filter{expr.And(parts...)}
}

// Or passes the rows that f or any of the others passes. The zero value passes every row,
// so to gather alternatives use [AnyOf].
func (f Filter) Or(others ...Filter) Filter {
	parts := []expr.Expr{f.exprOrTrue()}
	for _, other := range others {
		parts = append(parts, other.exprOrTrue())
	}
	return Filter{expr.Or(parts...)}
}

// AllOf passes the rows that all the filters pass, and so every row if there are none.
func AllOf(filters ...Filter) Filter { return Filter{}.And(filters...) }

// AnyOf passes the rows that any of the filters passes, and so no row if there are none.
func AnyOf(filters ...Filter) Filter {
	if len(filters) == 0 {
		return Filter{expr.False}
	}
	return filters[0].Or(filters[1:]...)
}

// Not passes the rows for which f is false, but not those where it is unknown.
func (f Filter) Not() Filter { return Filter{expr.Not(f.exprOrTrue())} }

// A Col names a column, or with dots a field inside structs, and builds filters
// on it: Col("id").Ge(8).
//
// Values are copied, and compared exactly, whatever the column's width, scale
// or unit. A value may be a Go number, bool, string, byte slice or byte array; a
// [time.Time] or [time.Duration]; a *big.Int or *big.Rat; or an Arrow scalar.
// A string may also spell a date, time, duration, decimal or UUID.
type Col string

func (c Col) whole() MapValue { return MapValue{expr.Operand{Column: string(c)}} }

func (c Col) test(op expr.Op, values ...any) Filter { return c.whole().test(op, values...) }

// Eq is the column = value.
func (c Col) Eq(value any) Filter { return c.test(expr.Eq, value) }

// Ne is the column != value.
func (c Col) Ne(value any) Filter { return c.test(expr.Ne, value) }

// Lt is the column < value.
func (c Col) Lt(value any) Filter { return c.test(expr.Lt, value) }

// Le is the column <= value.
func (c Col) Le(value any) Filter { return c.test(expr.Le, value) }

// Gt is the column > value.
func (c Col) Gt(value any) Filter { return c.test(expr.Gt, value) }

// Ge is the column >= value.
func (c Col) Ge(value any) Filter { return c.test(expr.Ge, value) }

// Between includes both ends.
func (c Col) Between(least, greatest any) Filter { return c.test(expr.Between, least, greatest) }

// In passes the rows that equal any of the values. A slice stands for its elements,
// unless it is of bytes, and so one binary value.
func (c Col) In(values ...any) Filter { return c.whole().In(values...) }

// IsNull passes the rows where the column, or a struct around it, is null.
func (c Col) IsNull() Filter { return c.test(expr.IsNull) }

// IsNotNull passes the rows that IsNull does not.
func (c Col) IsNotNull() Filter { return c.IsNull().Not() }

// Like matches a pattern in which % is any run of characters and _ is any one.
// A backslash makes the next character plain.
func (c Col) Like(pattern string) Filter { return c.test(expr.Like, pattern) }

// ILike is Like in any case. In binary, only ASCII letters have a case.
func (c Col) ILike(pattern string) Filter { return c.test(expr.ILike, pattern) }

// Matches passes the rows in which a regular expression of package regexp matches anywhere.
func (c Col) Matches(expression string) Filter { return c.test(expr.Matches, expression) }

// HasPrefix passes the rows that start with prefix, in which nothing is special.
func (c Col) HasPrefix(prefix string) Filter { return c.whole().HasPrefix(prefix) }

// Intersects passes the geometries, in well-known binary, whose vertices have a
// bounding box that shares a point with this one. With xmin above xmax, the box
// wraps around the antimeridian. Empty and malformed geometries do not pass.
func (c Col) Intersects(xmin, ymin, xmax, ymax float64) Filter {
	return c.test(expr.Intersects, xmin, ymin, xmax, ymax)
}

// Contains passes the rows whose list holds the value, or whose map has it as a key.
// Null items are passed over, and a null list makes it unknown.
func (c Col) Contains(value any) Filter { return c.test(expr.Contains, value) }

// Any passes the rows in whose list one item passes the whole filter. A null list makes
// it unknown. The filter's columns are the fields of the item, or Col("item") for one that
// is no struct, or in a map Col("key") and Col("value").
func (c Col) Any(items Filter) Filter { return c.whole().Any(items) }

// Key is the value that a map has for a key, or null if it has none.
func (c Col) Key(key any) MapValue { return c.whole().Key(key) }
