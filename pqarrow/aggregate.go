package pqarrow

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
)

// An AggregateFunc is a way to sum up a column. All of them pass over nulls.
type AggregateFunc uint8

// The functions. Min and Max are null without values, NaN only where there is no
// other value, and +0 for either zero.
const (
	Count AggregateFunc = iota
	Min
	Max
)

var aggregateNames = []string{Count: "count", Min: "min", Max: "max"}

// String returns the name that [ParseAggregate] knows the function by.
func (f AggregateFunc) String() string {
	if f > Max {
		return fmt.Sprintf("AggregateFunc(%d)", uint8(f))
	}
	return aggregateNames[f]
}

// An Aggregate is a question about all the rows of a read. The zero value is count(*).
type Aggregate struct {
	Func AggregateFunc
	// Column is named as in a [Filter]. Count without one counts rows.
	Column string
}

// ParseAggregate reads count(*), count(x), min(x) or max(x).
func ParseAggregate(text string) (Aggregate, error) {
	function, column, err := expr.ParseCall(text, aggregateNames...)
	a := Aggregate{AggregateFunc(function), column}
	if err == nil {
		err = a.check()
	}
	if err != nil {
		return Aggregate{}, fmt.Errorf("aggregate %.60q: %w", text, err)
	}
	return a, nil
}

func (a Aggregate) check() error {
	switch {
	case a.Func > Max:
		return fmt.Errorf("expected Count, Min or Max, found %v", a.Func)
	case a.Func != Count && a.Column == "":
		return fmt.Errorf("%v needs a column", a.Func)
	}
	return nil
}

// String returns text from which [ParseAggregate] makes the same aggregate.
func (a Aggregate) String() string {
	if a.Column == "" {
		return a.Func.String() + "(*)"
	}
	return a.Func.String() + "(" + expr.QuoteName(a.Column) + ")"
}

// An Answer is the value of an [Aggregate]. It is safe to share.
type Answer struct {
	Aggregate
	// Value has one row: an int64 for a count, and else of the column's type, without
	// any dictionary or extension. It is in Go's memory, and need not be released.
	Value arrow.Array
	// FromFooter is how many row groups were settled by their statistics.
	FromFooter int
	// Scanned is how many row groups had to be read.
	Scanned int
}

// String returns text such as "max(fare) = 99.5".
func (a Answer) String() string {
	if a.Value == nil {
		return a.Aggregate.String()
	}
	return a.Aggregate.String() + " = " + a.Value.ValueStr(0)
}

// Merge returns the answer over the rows of both, which must have the same
// function and type.
func (a Answer) Merge(other Answer) (Answer, error) {
	if a.Value == nil || other.Value == nil {
		return Answer{}, fmt.Errorf("%v: an answer has no value", a.Aggregate)
	}
	dataType := a.Value.DataType()
	if a.Func != other.Func || !arrow.TypeEqual(dataType, other.Value.DataType()) {
		return Answer{}, fmt.Errorf("%v of type %v cannot be merged with %v of type %v", a.Aggregate, dataType, other.Aggregate, other.Value.DataType())
	}
	merged, err := a.query().Merge(query.Func(a.Func), other.query())
	if err != nil {
		return Answer{}, fmt.Errorf("%v: %w", a.Aggregate, err)
	}
	return answersOf([]Aggregate{a.Aggregate}, merged)[0], nil
}

func (a Answer) query() query.Answer {
	return query.Answer{Value: a.Value, FromFooter: a.FromFooter, Scanned: a.Scanned}
}

func answersOf(aggregates []Aggregate, values ...query.Answer) Answers {
	answers := make(Answers, len(values))
	for i, v := range values {
		answers[i] = Answer{aggregates[i], v.Value, v.FromFooter, v.Scanned}
	}
	return answers
}

// Answers are in the order in which they were asked.
type Answers []Answer

// Batch returns the answers as one row, with each column named after its aggregate.
func (answers Answers) Batch() arrow.RecordBatch {
	fields, columns := make([]arrow.Field, len(answers)), make([]arrow.Array, len(answers))
	for i, a := range answers {
		fields[i] = arrow.Field{Name: a.Aggregate.String(), Type: a.Value.DataType(), Nullable: a.Func != Count}
		columns[i] = a.Value
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 1)
}

// Aggregate sums up the rows that a read with opts would return, whatever its
// Columns. It answers from the footer where that is exact, and scans the other
// row groups.
func (r reads) Aggregate(ctx context.Context, opts *ReadOptions, aggregates ...Aggregate) (Answers, error) {
	a, err := r.aggregation(ctx, opts, nil, aggregates)
	if err != nil {
		return nil, err
	}
	values, err := a.Answers(ctx)
	if err != nil {
		return nil, err
	}
	return answersOf(aggregates, values...), nil
}

func (r reads) aggregation(ctx context.Context, opts *ReadOptions, keys []string, aggregates []Aggregate) (*query.Aggregation, error) {
	asked := make([]query.Aggregate, len(aggregates))
	for i, a := range aggregates {
		if err := a.check(); err != nil {
			return nil, fmt.Errorf("%v: %w", a, err)
		}
		asked[i] = query.Aggregate{Func: query.Func(a.Func), Column: a.Column, Name: a.String()}
	}
	return r.table.Aggregate(ctx, opts.query(), keys, asked)
}
