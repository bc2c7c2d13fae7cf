package pqflight

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// A plan is a query with its files found. It must be closed.
type plan struct {
	*dataset.Dataset
	query      query
	read       *pqarrow.ReadOptions
	aggregates []pqarrow.Aggregate
	account    *budget.Account // for what the call holds besides its read
}

func (s *service) plan(ctx context.Context, t ticket) (_ *plan, err error) {
	p := &plan{query: t.query}
	p.read, err = s.readOptions(&p.query)
	if err == nil {
		p.aggregates, err = p.query.parseAggregates()
	}
	if err != nil {
		return nil, err
	}
	p.account, err = s.enter(ctx)
	if err != nil {
		return nil, err
	}
	if t.Split == nil {
		p.Dataset, err = dataset.Open(ctx, p.query.name(), s.datasetOptions())
	} else if err = checkRowBytes(t.Split); err == nil {
		p.Dataset, err = dataset.OpenSplit(ctx, *t.Split, s.datasetOptions())
	}
	if err != nil {
		p.account.Close()
		return nil, err
	}
	return p, nil
}

func (p *plan) Close() error {
	p.account.Close()
	return p.Dataset.Close()
}

// rows returns the query's result.
func (p *plan) rows(ctx context.Context) (array.RecordReader, error) {
	if !p.query.isAggregate() {
		return p.NewReader(ctx, p.read)
	}
	answers, err := p.AggregateBy(ctx, p.read, p.query.GroupBy, p.aggregates...)
	if err != nil {
		return nil, err
	}
	defer answers.Release()
	return array.NewRecordReader(answers.Schema(), []arrow.RecordBatch{answers})
}

func (p *plan) resultSchema(ctx context.Context) (*arrow.Schema, error) {
	if !p.query.isAggregate() {
		return p.Schema(ctx, p.read)
	}
	return p.AggregateSchema(ctx, p.read, p.query.GroupBy, p.aggregates...)
}

// numRows returns how many rows the result has, or -1 if only a read would tell.
func (p *plan) numRows(ctx context.Context) (int64, error) {
	switch {
	case p.query.isAggregate() && len(p.query.GroupBy) == 0:
		return 1, nil
	case p.query.isAggregate() || !p.read.Filter.IsZero():
		return unknown, nil
	}
	rows, err := p.NumRows(ctx)
	if rows = max(rows-p.query.Offset, 0); p.query.Limit != nil {
		rows = min(rows, *p.query.Limit)
	}
	return rows, err
}

const unknown = -1
