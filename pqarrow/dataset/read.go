package dataset

import (
	"context"
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
)

// Schema returns the schema of a read with opts. It comes from the footers of the
// files that the filter's partitions leave, so it can depend on the filter;
// [Options.Schema] and ReadOptions.Target fix it.
func (d *Dataset) Schema(ctx context.Context, opts *pqarrow.ReadOptions) (result *arrow.Schema, err error) {
	return engine.Reads(d.table).Schema(ctx, opts)
}

// NumRows returns the number of rows in all the files, from their footers.
func (d *Dataset) NumRows(ctx context.Context) (int64, error) { return d.table.NumRows(ctx) }

// NewReader returns a reader of the files' rows, in order, for use by one
// goroutine. The caller releases it, which stops its work. A batch is valid until
// the next call of Next, unless it is retained.
func (d *Dataset) NewReader(ctx context.Context, opts *pqarrow.ReadOptions) (array.RecordReader, error) {
	return engine.Reads(d.table).NewReader(ctx, opts)
}

// Batches yields the batches of a read, or an error as its last element. A batch is
// valid until the loop's next turn, unless it is retained.
func (d *Dataset) Batches(ctx context.Context, opts *pqarrow.ReadOptions) iter.Seq2[arrow.RecordBatch, error] {
	return engine.Reads(d.table).Batches(ctx, opts)
}

// ReadTable reads all that opts select into memory. The caller releases the table.
func (d *Dataset) ReadTable(ctx context.Context, opts *pqarrow.ReadOptions) (table arrow.Table, err error) {
	return engine.Reads(d.table).ReadTable(ctx, opts)
}

// Take returns the rows at some indices, as [pqarrow.File.Take] does. Indices count through
// the files as if they were laid end to end. The caller releases the table.
func (d *Dataset) Take(ctx context.Context, indices []int64, opts *pqarrow.ReadOptions) (arrow.Table, error) {
	return engine.Reads(d.table).Take(ctx, indices, opts)
}

// Layers reads one leaf of all the files, as [pqarrow.File.Layers] does. Where a file
// lacks the leaf, or a struct or list above it, that is null.
func (d *Dataset) Layers(ctx context.Context, leaf string, opts *pqarrow.ReadOptions) iter.Seq2[*pqarrow.LeafBatch, error] {
	return engine.Reads(d.table).Layers(ctx, leaf, opts)
}

// AlignedLayers is Layers for several leaves. Each turn has the same rows of all of them.
func (d *Dataset) AlignedLayers(ctx context.Context, leaves []string, opts *pqarrow.ReadOptions) iter.Seq2[[]*pqarrow.LeafBatch, error] {
	return engine.Reads(d.table).AlignedLayers(ctx, leaves, opts)
}

// Aggregate sums up the rows that a read with opts would return, as
// [pqarrow.File.Aggregate] does: from the footers, where that is exact.
func (d *Dataset) Aggregate(ctx context.Context, opts *pqarrow.ReadOptions, aggregates ...pqarrow.Aggregate) (answers pqarrow.Answers, err error) {
	return engine.Reads(d.table).Aggregate(ctx, opts, aggregates...)
}

// AggregateBy is Aggregate for each combination of values in some partition columns,
// or in the column of file names. It returns the keys and then the answers, with a
// row for each combination that has rows, in the order of the files. The caller
// releases the batch.
func (d *Dataset) AggregateBy(ctx context.Context, opts *pqarrow.ReadOptions, keys []string, aggregates ...pqarrow.Aggregate) (arrow.RecordBatch, error) {
	a, err := engine.Aggregation(ctx, d.table, opts, keys, aggregates)
	if err != nil {
		return nil, err
	}
	return a.Groups(ctx)
}

// AggregateSchema returns the schema of the batch that [Dataset.AggregateBy] would return.
// It reads only footers.
func (d *Dataset) AggregateSchema(ctx context.Context, opts *pqarrow.ReadOptions, keys []string, aggregates ...pqarrow.Aggregate) (*arrow.Schema, error) {
	a, err := engine.Aggregation(ctx, d.table, opts, keys, aggregates)
	if err != nil {
		return nil, err
	}
	return a.GroupSchema()
}

// An Explanation says what a read would do. It belongs to the caller.
type Explanation struct {
	// Explanation sums up the files that are kept. Its RowGroups are theirs, file
	// after file, and each is numbered within its file.
	pqarrow.Explanation

	// Files is how many files the dataset has.
	Files int
	// Kept names the files that would be read.
	Kept []string
}

// String sums the explanation up in lines for people, whose wording may change.
func (e *Explanation) String() string {
	return fmt.Sprintf("files: %d of %d kept\n%v", len(e.Kept), e.Files, &e.Explanation)
}

// Explain prunes as a read with opts would, and decodes no data page.
func (d *Dataset) Explain(ctx context.Context, opts *pqarrow.ReadOptions) (*Explanation, error) {
	return d.explanation(engine.Explain(ctx, d.table, opts))
}

// ExplainAggregate is Explain for [Dataset.Aggregate].
func (d *Dataset) ExplainAggregate(ctx context.Context, opts *pqarrow.ReadOptions, aggregates ...pqarrow.Aggregate) (*Explanation, error) {
	return d.explanation(engine.ExplainAggregate(ctx, d.table, opts, aggregates))
}

func (d *Dataset) explanation(e *pqarrow.Explanation, kept []string, err error) (*Explanation, error) {
	if err != nil {
		return nil, err
	}
	return &Explanation{*e, len(d.files), kept}, nil
}
