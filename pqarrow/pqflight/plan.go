package pqflight

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// A plan is a query with its files found. It must be closed.
type plan struct {
	*dataset.Dataset
	ticket
	read       *pqarrow.ReadOptions
	aggregates []pqarrow.Aggregate
}

func (s *service) plan(ctx context.Context, t ticket) (p *plan, err error) {
	p = &plan{ticket: t}
	p.read, err = s.readOptions(&p.query)
	if err == nil {
		p.aggregates, err = p.parseAggregates()
	}
	switch {
	case err != nil:
	case t.Split == nil:
		p.Dataset, err = dataset.Open(ctx, p.name(), s.datasetOptions())
	default:
		p.Dataset, err = dataset.OpenSplit(ctx, *t.Split, s.datasetOptions())
	}
	return p, err
}

// inspect lends a query's plan to a function, once the budget has room for its footers.
func (s *service) inspect(ctx context.Context, q query, use func(*plan) error) error {
	account, err := s.enter(ctx)
	if err != nil {
		return err
	}
	defer account.Close()
	p, err := s.plan(ctx, ticket{query: q})
	if err != nil {
		return err
	}
	defer p.Close()
	return use(p)
}

// after returns the ticket of the rows that follow so many, or nil if there are none. As a
// split, it holds to the files and versions that the plan has found.
func (p *plan) after(ctx context.Context, rows int64) (*ticket, error) {
	rest := p.ticket
	rest.Offset += rows
	if rest.Limit != nil {
		rest.Limit = new(*rest.Limit - rows)
	}
	if rest.Split != nil {
		return &rest, nil
	}
	whole := *p.read
	whole.Offset, whole.Limit = 0, 0
	splits, err := p.Splits(ctx, &whole, math.MaxInt64)
	if len(splits) == 0 {
		return nil, err
	}
	rest.Split = &splits[0]
	return &rest, nil
}

// rows returns the query's result.
func (p *plan) rows(ctx context.Context) (array.RecordReader, error) {
	if !p.isAggregate() {
		return p.NewReader(ctx, p.read)
	}
	answers, err := p.AggregateBy(ctx, p.read, p.GroupBy, p.aggregates...)
	if err != nil {
		return nil, err
	}
	defer answers.Release()
	return array.NewRecordReader(answers.Schema(), []arrow.RecordBatch{answers})
}

func (p *plan) resultSchema(ctx context.Context) (*arrow.Schema, error) {
	if !p.isAggregate() {
		return p.Schema(ctx, p.read)
	}
	return p.AggregateSchema(ctx, p.read, p.GroupBy, p.aggregates...)
}

// numRows returns how many rows the result has, or -1 if only a read would tell.
func (p *plan) numRows(ctx context.Context) (int64, error) {
	switch {
	case p.isAggregate() && len(p.GroupBy) == 0:
		return 1, nil
	case p.isAggregate() || !p.read.Filter.IsZero():
		return unknown, nil
	}
	rows, err := p.NumRows(ctx)
	if rows = max(rows-p.Offset, 0); p.Limit != nil {
		rows = min(rows, *p.Limit)
	}
	return rows, err
}

const unknown = -1
