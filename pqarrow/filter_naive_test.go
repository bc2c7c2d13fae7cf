package pqarrow_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

// A truth is ordered so that "and" is the least and "or" the greatest.
type truth int

const (
	isFalse truth = iota - 1
	isUnknown
	isTrue
)

var truthOf = map[bool]truth{false: isFalse, true: isTrue}

// A predicate is a filter, and what it means for a row of arrowtest's values.
type predicate struct {
	pqarrow.Filter
	holds func(row []any) truth
}

// A subject is a field with only structs above it, or the value of a key.
type subject struct {
	name    string
	layout  arrow.DataType
	indices []int

	value  pqarrow.MapValue
	lookUp func(row []any) any // nil for a field
}

// An operand is a Col or a MapValue.
type operand interface {
	Eq(any) pqarrow.Filter
	Ne(any) pqarrow.Filter
	Lt(any) pqarrow.Filter
	Le(any) pqarrow.Filter
	Gt(any) pqarrow.Filter
	Ge(any) pqarrow.Filter
	Between(any, any) pqarrow.Filter
	In(...any) pqarrow.Filter
	IsNull() pqarrow.Filter
	Like(string) pqarrow.Filter
	ILike(string) pqarrow.Filter
	Matches(string) pqarrow.Filter
	Contains(any) pqarrow.Filter
	Any(pqarrow.Filter) pqarrow.Filter
	Key(any) pqarrow.MapValue
}

func (s subject) operand() operand {
	if s.lookUp != nil {
		return s.value
	}
	return pqarrow.Col(s.name)
}

func subjectsOf(fields []arrow.Field, parent subject) (all []subject) {
	for i, field := range fields {
		s := subject{name: parent.name + field.Name, layout: arrays.LayoutOf(field.Type), indices: append(slices.Clip(parent.indices), i)}
		all = append(all, s)
		if inner, ok := s.layout.(*arrow.StructType); ok {
			all = append(all, subjectsOf(inner.Fields(), subject{name: s.name + ".", indices: s.indices})...)
		}
	}
	return all
}

func (s subject) in(row []any) (value any) {
	if s.lookUp != nil {
		return s.lookUp(row)
	}
	for _, i := range s.indices {
		if value = row[i]; value == nil {
			break
		}
		row, _ = value.([]any)
	}
	return value
}

func (s subject) isOrdered() bool {
	id := s.layout.ID()
	return !arrow.IsNested(id) && id != arrow.INTERVAL_MONTHS && id != arrow.INTERVAL_DAY_TIME && id != arrow.INTERVAL_MONTH_DAY_NANO
}

// compare returns false for values that are neither equal nor in any order.
func (s subject) compare(a, b any) (order int, comparable bool) {
	switch a := a.(type) {
	case arrowtest.Bits:
		x, y := a.Float64(), b.(arrowtest.Bits).Float64()
		return cmp.Compare(x, y), !math.IsNaN(x) && !math.IsNaN(y)
	case []byte:
		return bytes.Compare(a, b.([]byte)), true
	case string, bool:
		if !arrow.IsDecimal(s.layout.ID()) {
			return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)), true
		}
	}
	if !s.isOrdered() {
		return 0, a == b
	}
	return exactly(a).Cmp(exactly(b)), true
}

func exactly(number any) *big.Rat {
	switch n := number.(type) {
	case *big.Rat:
		return n
	case int64:
		return new(big.Rat).SetInt64(n)
	}
	r, _ := new(big.Rat).SetString(fmt.Sprint(number))
	return r
}

// literal returns what a user would pass for one of arrowtest's values.
func (s subject) literal(value any) any {
	n, _ := value.(int64)
	switch s.layout.ID() {
	case arrow.FLOAT16, arrow.FLOAT32, arrow.FLOAT64:
		return value.(arrowtest.Bits).Float64()
	case arrow.DATE32:
		return arrow.Date32(n)
	case arrow.DATE64:
		return arrow.Date64(n)
	case arrow.TIME32:
		return scalar.NewTime32Scalar(arrow.Time32(n), s.layout)
	case arrow.TIME64:
		return scalar.NewTime64Scalar(arrow.Time64(n), s.layout)
	case arrow.DURATION:
		return scalar.NewDurationScalar(arrow.Duration(n), s.layout)
	case arrow.TIMESTAMP:
		return scalar.NewTimestampScalar(arrow.Timestamp(n), s.layout)
	}
	return value
}

// A predicateMaker draws predicates whose values are in the rows, or near them.
type predicateMaker struct {
	*arrowtest.Generator
	subjects []subject
	rows     [][]any
}

func (m predicateMaker) predicate(depth int) predicate {
	if depth == 0 || m.IntN(3) == 0 {
		return m.test(arrowtest.Pick(m.Generator, m.subjects...))
	}
	a, b := m.predicate(depth-1), m.predicate(depth-1)
	return arrowtest.Pick(m.Generator,
		predicate{a.And(b.Filter), func(row []any) truth { return min(a.holds(row), b.holds(row)) }},
		predicate{a.Or(b.Filter), func(row []any) truth { return max(a.holds(row), b.holds(row)) }},
		predicate{a.Not(), func(row []any) truth { return -a.holds(row) }})
}

// value returns nil only for a column that can hold nothing else.
func (m predicateMaker) value(s subject) any {
	value := s.in(arrowtest.Pick(m.Generator, m.rows...))
	if value == nil || m.IntN(4) == 0 {
		fresh := m.Array(arrow.Field{Type: s.layout}, 1)
		defer fresh.Release()
		value = arrowtest.Value(fresh, 0)
	}
	if id := s.layout.ID(); (arrow.IsInteger(id) || arrow.IsDecimal(id)) && m.IntN(4) == 0 {
		return new(big.Rat).Add(exactly(value), big.NewRat(m.Int64N(5)-2, 2))
	}
	return value
}

func (m predicateMaker) test(s subject) predicate {
	column := s.operand()
	if list, ok := s.layout.(arrow.ListLikeType); ok && m.IntN(6) > 0 {
		return m.testItems(s, list)
	}
	if id := s.layout.ID(); arrow.IsNested(id) || id == arrow.NULL || m.IntN(8) == 0 {
		return predicate{column.IsNull(), func(row []any) truth { return truthOf[s.in(row) == nil] }}
	}
	on := func(filter pqarrow.Filter, passes func(value any) bool) predicate {
		return predicate{filter, func(row []any) truth {
			if value := s.in(row); value != nil {
				return truthOf[passes(value)]
			}
			return isUnknown
		}}
	}
	is := func(value, other any, orders ...int) bool {
		order, comparable := s.compare(value, other)
		return comparable && slices.Contains(orders, order)
	}
	a, b := m.value(s), m.value(s)
	var listed, literals []any
	for range arrowtest.Pick(m.Generator, 0, 1, 2, 3, 20) {
		value := m.value(s)
		listed, literals = append(listed, value), append(literals, s.literal(value))
	}
	tests := []predicate{
		on(column.Eq(s.literal(a)), func(v any) bool { return is(v, a, 0) }),
		on(column.Ne(s.literal(a)), func(v any) bool { return !is(v, a, 0) }),
		on(column.In(literals...), func(v any) bool { return slices.ContainsFunc(listed, func(l any) bool { return is(v, l, 0) }) }),
	}
	if s.isOrdered() && m.IntN(3) > 0 {
		tests = []predicate{
			on(column.Lt(s.literal(a)), func(v any) bool { return is(v, a, -1) }),
			on(column.Le(s.literal(a)), func(v any) bool { return is(v, a, -1, 0) }),
			on(column.Gt(s.literal(a)), func(v any) bool { return is(v, a, 1) }),
			on(column.Ge(s.literal(a)), func(v any) bool { return is(v, a, 0, 1) }),
			on(column.Between(s.literal(a), s.literal(b)), func(v any) bool { return is(v, a, 0, 1) && is(v, b, -1, 0) }),
		}
	}
	if text, ok := a.(string); ok && !arrow.IsDecimal(s.layout.ID()) {
		pattern := string([]rune(text)[:m.IntN(len([]rune(text))+1)]) + arrowtest.Pick(m.Generator, "", "%", "%", "_", "%a", "_%b%")
		matcher := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$")
		like := on(column.Like(pattern), func(v any) bool { return matcher.MatchString(v.(string)) })
		folded := regexp.MustCompile(strings.ToLower(matcher.String()))
		expression := regexp.MustCompile(arrowtest.Pick(m.Generator, "", "^", "(?i)^") + regexp.QuoteMeta(pattern) + arrowtest.Pick(m.Generator, "", "x?", "$", "|a"))
		tests = append(tests, like, like,
			on(column.ILike(pattern), func(v any) bool { return folded.MatchString(strings.ToLower(v.(string))) }),
			on(column.Matches(expression.String()), func(v any) bool { return expression.MatchString(v.(string)) }))
	}
	return arrowtest.Pick(m.Generator, tests...)
}

// testItems looks into a list or a map. It sees each item as a row of one column.
func (m predicateMaker) testItems(s subject, list arrow.ListLikeType) predicate {
	item := subject{name: "item", layout: arrays.LayoutOf(list.Elem()), indices: []int{0}}
	inner := predicateMaker{Generator: m.Generator, subjects: []subject{item}, rows: [][]any{{nil}}}
	if fields, ok := item.layout.(*arrow.StructType); ok {
		inner.subjects = append(inner.subjects, subjectsOf(fields.Fields(), subject{indices: item.indices})...)
	}
	itemsIn := func(row []any) (rows [][]any) {
		items, _ := s.in(row).([]any)
		for _, item := range items {
			rows = append(rows, []any{item})
		}
		return rows
	}
	for _, row := range m.rows {
		inner.rows = append(inner.rows, itemsIn(row)...)
	}
	some := func(filter pqarrow.Filter, passes func(item []any) bool) predicate {
		return predicate{filter, func(row []any) truth {
			if s.in(row) == nil {
				return isUnknown
			}
			return truthOf[slices.ContainsFunc(itemsIn(row), passes)]
		}}
	}
	sought, isMap := item, list.ID() == arrow.MAP
	if isMap {
		sought = inner.subjects[1]
	}
	if id := sought.layout.ID(); arrow.IsNested(id) || id == arrow.NULL || m.IntN(3) == 0 {
		p := inner.predicate(m.IntN(3))
		return some(s.operand().Any(p.Filter), func(item []any) bool { return p.holds(item) == isTrue })
	}
	key := inner.value(sought)
	isSought := func(item []any) bool {
		if sought.in(item) == nil {
			return false
		}
		order, comparable := sought.compare(sought.in(item), key)
		return comparable && order == 0
	}
	if !isMap || m.IntN(4) == 0 {
		return some(s.operand().Contains(sought.literal(key)), isSought)
	}
	part := arrowtest.Pick(m.Generator, inner.subjects[2:]...)
	found := subject{layout: part.layout, value: s.operand().Key(sought.literal(key)), lookUp: func(row []any) any {
		for _, entry := range slices.Backward(itemsIn(row)) {
			if isSought(entry) {
				return part.in(entry)
			}
		}
		return nil
	}}
	if _, field, ok := strings.Cut(part.name, "."); ok {
		found.value = found.value.Field(field)
	}
	return m.test(found)
}

// naiveAggregate returns an answer as arrowtest would show it.
func naiveAggregate(function pqarrow.AggregateFunc, s subject, rows [][]any) (best any) {
	var count int64
	for _, row := range rows {
		value := s.in(row)
		if value == nil {
			continue
		}
		if count++; function == pqarrow.Count {
			continue
		}
		if float, ok := value.(arrowtest.Bits); ok && float.Float64() == 0 {
			value = arrowtest.Float(0)
		}
		if best == nil || isNaN(best) {
			best = value
		} else if order, comparable := s.compare(value, best); comparable && order > 0 == (function == pqarrow.Max) {
			best = value
		}
	}
	if function == pqarrow.Count {
		return count
	}
	return best
}

func isNaN(value any) bool {
	float, ok := value.(arrowtest.Bits)
	return ok && math.IsNaN(float.Float64())
}
