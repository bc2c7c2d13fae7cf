package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/chevron/chevron/pqarrow"
)

// translate gives a filter the current names of its fields. A read finds those in each file by id.
func translate(schema *iceberg.Schema, filter iceberg.BooleanExpression) (pqarrow.Filter, error) {
	bound, err := iceberg.BindExpr(schema, filter, true)
	if err != nil {
		return pqarrow.Filter{}, err
	}
	t := &translator{schema: schema}
	translated, err := iceberg.VisitExpr(bound, t)
	return translated, errors.Join(err, t.err)
}

type translator struct {
	schema *iceberg.Schema
	err    error
}

func (*translator) VisitTrue() pqarrow.Filter                   { return pqarrow.AllOf() }
func (*translator) VisitFalse() pqarrow.Filter                  { return pqarrow.AnyOf() }
func (*translator) VisitNot(f pqarrow.Filter) pqarrow.Filter    { return f.Not() }
func (*translator) VisitAnd(a, b pqarrow.Filter) pqarrow.Filter { return a.And(b) }
func (*translator) VisitOr(a, b pqarrow.Filter) pqarrow.Filter  { return a.Or(b) }

func (t *translator) VisitUnbound(p iceberg.UnboundPredicate) pqarrow.Filter { return t.refuse(p) }

func (t *translator) refuse(p iceberg.BooleanExpression) pqarrow.Filter {
	t.err = fmt.Errorf("the filter %v: %w", p, errors.ErrUnsupported)
	return pqarrow.Filter{}
}

func (t *translator) VisitBound(p iceberg.BoundPredicate) pqarrow.Filter {
	if _, isColumn := p.Term().(iceberg.BoundReference); !isColumn {
		return t.refuse(p)
	}
	name, _ := t.schema.FindColumnName(p.Ref().Field().ID)
	column := pqarrow.Col(name)
	var values []any
	switch p := p.(type) {
	case iceberg.BoundLiteralPredicate:
		values = append(values, goValue(p.Literal().Any()))
	case iceberg.BoundSetPredicate:
		for _, member := range p.Literals().Members() {
			values = append(values, goValue(member.Any()))
		}
	}
	switch isNumber := column.Between(math.Inf(-1), math.Inf(1)); p.Op() {
	case iceberg.OpIsNull:
		return column.IsNull()
	case iceberg.OpNotNull:
		return column.IsNotNull()
	case iceberg.OpIsNan:
		return isNumber.Not()
	case iceberg.OpNotNan:
		return isNumber
	case iceberg.OpLT:
		return column.Lt(values[0])
	case iceberg.OpLTEQ:
		return column.Le(values[0])
	case iceberg.OpGT:
		return column.Gt(values[0])
	case iceberg.OpGTEQ:
		return column.Ge(values[0])
	case iceberg.OpEQ, iceberg.OpIn:
		return column.In(values...)
	case iceberg.OpNEQ, iceberg.OpNotIn:
		return column.In(values...).Not()
	case iceberg.OpStartsWith:
		return column.HasPrefix(fmt.Sprintf("%s", values[0]))
	case iceberg.OpNotStartsWith:
		return column.HasPrefix(fmt.Sprintf("%s", values[0])).Not()
	}
	return t.refuse(p)
}

// goValue gives a unit to those of Iceberg's values that are bare numbers.
func goValue(value any) any {
	switch value := value.(type) {
	case iceberg.Time:
		return time.Duration(value) * time.Microsecond
	case interface{ ToTime() time.Time }:
		return value.ToTime()
	case iceberg.Decimal:
		return value.String()
	}
	return value
}
