package pqarrow

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/thriftlite/format"
)

// engineKey, which a [File] embeds, leads packages dataset and pqflight to the engine.
type engineKey = friend.Key[engine]

// Its only users are in other packages, where linters do not look.
var _ = friend.Of(File{}.engineKey)

// engine puts public options in the engine's terms, for the subpackages.
type engine struct{}

func (engine) Reads(table *query.Table) reads       { return reads{table} }
func (engine) Options(o *ReadOptions) query.Options { return o.query() }
func (engine) Limits(o *OpenOptions) query.Limits   { return option.ValueOf(o).Limits.query() }
func (engine) Budget(b *Budget) *budget.Budget      { return b.shared() }
func (engine) File(f *File) *query.File             { return f.file }

func (engine) FileOptions(o *OpenOptions) query.FileOptions {
	return cmp.Or(o, &OpenOptions{}).query()
}

// FileOf returns the public form of a file that was opened on r.
func (engine) FileOf(file *query.File, r io.ReaderAt, limits query.Limits) *File {
	return fileOf(file, stampOf(r, file.Footer.Size()), limits)
}

// InAnyZone returns a file whose old timestamps read without the zone of their writer.
func (engine) InAnyZone(f *File) reads {
	return reads{query.TableOf(f.file.InAnyZone(), f.table.Limits)}
}

func (engine) Aggregation(ctx context.Context, table *query.Table, o *ReadOptions, keys []string, aggregates []Aggregate) (*query.Aggregation, error) {
	return reads{table}.aggregation(ctx, o, keys, aggregates)
}

// Explain and ExplainAggregate also return the names of the files that are kept.
func (engine) Explain(ctx context.Context, table *query.Table, o *ReadOptions) (*Explanation, []string, error) {
	return reads{table}.explain(ctx, o)
}

func (engine) ExplainAggregate(ctx context.Context, table *query.Table, o *ReadOptions, aggregates []Aggregate) (*Explanation, []string, error) {
	return reads{table}.explainAggregate(ctx, o, aggregates)
}

func (engine) WriteWhole(path string, o *WriteOptions, write func(io.Writer) error) error {
	return writeWhole(path, o, write)
}

// NewChecker returns the check of [WriteOptions.RefuseBadBatches] alone, for a schema and
// options. The check returns a [*BatchError], and is for one goroutine at a time. It may
// retain the dictionaries of its last batch until release is called.
func (engine) NewChecker(s *arrow.Schema, options *WriteOptions) (check func(arrow.RecordBatch) error, release func(), err error) {
	o := option.ValueOf(options)
	plan, err := o.plan(s)
	if err != nil {
		return nil, nil, err
	}
	c := newBatchChecker(s, plan.columns)
	return c.Check, c.Release, nil
}

// LeafColumn returns how a leaf is written under some options, or what is wrong with them.
func (engine) LeafColumn(leaf *shred.Column, o *WriteOptions, c ColumnOptions) (*encode.Column, error) {
	return o.column(leaf, c), c.check(leaf.Leaf)
}

// FooterKeys returns what gives the key-value metadata of a file, once its rows are known.
func (engine) FooterKeys(declared *arrow.Schema, o *WriteOptions) (func(rows int64) ([]format.KeyValue, error), error) {
	keys := new(footerKeys)
	return keys.finish, keys.start(declared, o)
}

func (engine) CreatedBy() string { return createdBy() }
