package pqstruct

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
)

// SchemaOf returns the Arrow schema in which rows of type T are written.
func SchemaOf[T any]() (*arrow.Schema, error) {
	plan, err := prepare[T](&settings{}, nil)
	if err != nil {
		return nil, err
	}
	return plan.Schema, nil
}

// ToBatch copies rows into a batch of the schema that [SchemaOf] gives. The caller
// releases it.
func ToBatch[T any](rows []T) (arrow.RecordBatch, error) {
	plan, err := prepare[T](&settings{}, nil)
	if err != nil {
		return nil, err
	}
	return plan.Batch(bridge.RowsOf(rows))
}

// FromBatch copies a batch, which must be valid Arrow, into rows of type T.
func FromBatch[T any](ctx context.Context, batch arrow.RecordBatch, options ...Option) ([]T, error) {
	r, err := newRead[T](nil, options)
	if err != nil {
		return nil, err
	}
	rows := make([]T, batch.NumRows())
	if err := r.decoder().Decode(ctx, batch, bridge.RowsOf(rows)); err != nil {
		return nil, err
	}
	return rows, nil
}

// FromTable is [FromBatch] for a table.
func FromTable[T any](ctx context.Context, table arrow.Table, options ...Option) ([]T, error) {
	r, err := newRead[T](nil, options)
	if err != nil {
		return nil, err
	}
	return collectTable[T](ctx, r, table)
}

func collectTable[T any](ctx context.Context, r *read, table arrow.Table) ([]T, error) {
	reader := array.NewTableReader(table, 0)
	defer reader.Release()
	return collect[T](ctx, r, reader, table.NumRows())
}
