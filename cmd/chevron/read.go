package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/stats"
)

// readFlags select rows and columns from the inputs.
type readFlags struct {
	open     openFlags
	read     pqarrow.ReadOptions
	dataset  dataset.Options
	counters *pqarrow.Counters
	exclude  []string
	noRows   bool // --limit 0, which to the reader would be no limit
	stats    bool
}

// registerWindow adds the flags of the commands that return rows.
func (f *readFlags) registerWindow(cmd *cobra.Command) {
	f.registerColumns(cmd)
	countFlag(cmd, &f.read.Offset, "offset", "skip the first N rows that pass --where")
	funcFlag(cmd, "limit", "N", "stop after N rows", func(text string) error {
		err := setAmount(&f.read.Limit)(text)
		f.noRows = f.read.Limit == 0
		return err
	})
	dictionariesFlag(cmd, &f.read.Dictionaries)
	cmd.Flags().StringVar(&f.read.RowIndex, "row-index", "", "add a column of this `NAME` with each row's position")
}

func (f *readFlags) registerColumns(cmd *cobra.Command) {
	namesFlag(cmd, &f.read.Columns, "columns", "only these columns, in this order; a.b is a nested field")
	namesFlag(cmd, &f.exclude, "exclude", "leave out these columns")
}

// register adds the flags of every command that scans.
func (f *readFlags) register(cmd *cobra.Command) {
	whereFlag(cmd, &f.read.Filter)
	cmd.Flags().BoolVar(&f.stats, "stats", false, "print what was read, as JSON on standard error")
	cmd.Flags().BoolVar(&f.read.IgnoreCase, "ignore-case", false, "match column names in any case")
	countFlag(cmd, &f.read.Threads, "threads", "use at most N threads (default: one for each core)")
	trustFlag(cmd, &f.open.parquet.TrustStatistics)
	f.registerDataset(cmd)
	f.open.register(cmd)
}

func (f *readFlags) registerDataset(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dataset.FileColumn, "file-column", "", "add a column of this `NAME` with each row's file")
	cmd.Flags().BoolVar(&f.dataset.NoPartitions, "no-partitions", false, "make no columns of folders named key=value")
	cmd.Flags().BoolVar(&f.dataset.ByFieldID, "by-field-id", false, "match the columns of several files by id, not by name")
}

func whereFlag(cmd *cobra.Command, all *pqarrow.Filter) {
	funcFlag(cmd, "where", "EXPR", `only the rows that pass: "fare > 10 and city = 'Oslo'"`, func(text string) error {
		filter, err := pqarrow.ParseFilter(text)
		*all = all.And(filter)
		return err
	})
}

func dictionariesFlag(cmd *cobra.Command, mode *pqarrow.DictionaryMode) {
	choiceFlag(cmd, mode, "dictionaries", "which stay Arrow dictionaries: strings (default), all or declared",
		[]option[pqarrow.DictionaryMode]{{"strings", pqarrow.KeepStrings}, {"all", pqarrow.KeepAll}, {"declared", pqarrow.Declared}}...)
}

func trustFlag(cmd *cobra.Command, policy *stats.Policy) {
	choiceFlag(cmd, policy, "trust-statistics", "which to rely on: none, proven (default: those that the writer gets right) or all",
		[]option[stats.Policy]{{"none", stats.TrustNone}, {"proven", stats.TrustProven}, {"all", stats.TrustAll}}...)
}

// scan gives use the inputs, and then prints the counters if they were asked for.
func (f *readFlags) scan(ctx context.Context, cmd *cobra.Command, paths []string, use func(*inputs) error) error {
	f.counters = new(pqarrow.Counters)
	f.open.parquet.Counters, f.read.Counters = f.counters, f.counters
	if name := f.dataset.FileColumn; name != "" && f.read.Columns != nil && !slices.Contains(f.read.Columns, name) {
		f.read.Columns = append(f.read.Columns, name)
	}
	err := withInputs(ctx, cmd, paths, &f.open, func(all *inputs) error {
		// The dictionaries of a staged file are not the user's.
		if !cmd.Flags().Changed("dictionaries") && slices.ContainsFunc(all.list, func(in input) bool { return in.arrow }) {
			f.read.Dictionaries = pqarrow.Declared
		}
		if f.read.Columns != nil {
			all.needed = append(slices.Clone(f.read.Columns), f.read.Filter.Columns()...)
		}
		all.budget = f.read.Budget
		return use(all)
	})
	if !f.stats || err != nil && !errors.Is(err, errClosedPipe) {
		return err
	}
	return render.WriteJSON(cmd.ErrOrStderr(), struct {
		BytesRead     int64 `json:"bytes_read"`
		Requests      int64 `json:"requests"`
		RowGroupsRead int64 `json:"row_groups_read"`
		PagesRead     int64 `json:"pages_read"`
	}{f.counters.BytesRead(), f.counters.Requests(), f.counters.RowGroupsRead(), f.counters.PagesRead()})
}

// rows starts the read. They last as long as the inputs do.
func (f *readFlags) rows(ctx context.Context, all *inputs) (*rows, error) {
	source, d, err := f.prepare(ctx, all)
	if d == nil {
		return source, err
	}
	return f.datasetRows(ctx, all, d, f.read)
}

// prepare returns the rows of Arrow input that needs no staging. Otherwise it returns a
// dataset, and settles the columns to read of it.
func (f *readFlags) prepare(ctx context.Context, all *inputs) (*rows, *dataset.Dataset, error) {
	o := &f.read
	if in := &all.list[0]; len(all.list) == 1 && in.arrow && o.Filter.IsZero() &&
		o.RowIndex == "" && f.dataset.FileColumn == "" && o.Dictionaries == pqarrow.Declared {
		source, err := all.arrowRows(ctx, *in)
		if err != nil {
			return nil, nil, err
		}
		if f.projectArrow(source) {
			f.window(source)
			return source, nil, nil
		}
		in.rows = source
	}
	d, err := f.openDataset(ctx, all)
	return nil, d, err
}

func (f *readFlags) openDataset(ctx context.Context, all *inputs) (*dataset.Dataset, error) {
	d, err := all.dataset(ctx, f.dataset)
	if err == nil && f.exclude != nil {
		f.read.Columns, err = columnsWithout(ctx, d, f.read, f.exclude)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// projectArrow selects the columns, unless that takes more than picking top fields.
func (f *readFlags) projectArrow(source *rows) bool {
	if f.read.Columns == nil && f.exclude == nil {
		return true
	}
	wanted, allWanted := topColumns(source.schema, f.read.Columns)
	excluded, allExcluded := topColumns(source.schema, f.exclude)
	if f.read.Columns == nil {
		for i := range source.schema.NumFields() {
			wanted = append(wanted, i)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(i int) bool { return slices.Contains(excluded, i) })
	if !allWanted || !allExcluded || f.read.IgnoreCase || len(wanted) == 0 {
		return false
	}
	source.project(wanted)
	return true
}

// window applies --offset and --limit to rows that were read without them.
func (f *readFlags) window(source *rows) {
	if o := &f.read; o.Offset > 0 || o.Limit > 0 || f.noRows {
		source.window(o.Offset, o.Limit, o.Limit > 0 || f.noRows)
	}
}

func (f *readFlags) datasetRows(ctx context.Context, all *inputs, d *dataset.Dataset, o pqarrow.ReadOptions) (*rows, error) {
	reader, err := d.NewReader(ctx, &o)
	if err != nil {
		return nil, err
	}
	source := all.rowsFrom(reader)
	source.whole = o.Filter.IsZero() && o.Offset == 0 && o.Limit == 0
	source.count = counter(ctx, d, &o)
	if f.noRows {
		source.next = func() (arrow.RecordBatch, error) { return nil, io.EOF }
	}
	return source, nil
}

// counter returns the count of [rows] for a read.
func counter(ctx context.Context, d *dataset.Dataset, o *pqarrow.ReadOptions) func() int64 {
	return func() (n int64) {
		if o.Filter.IsZero() {
			n, _ = d.NumRows(ctx) // the read meets the same error
		}
		return rowsInWindow(n, o.Offset, o.Limit)
	}
}

// rowsFrom takes over a reader.
func (all *inputs) rowsFrom(reader array.RecordReader) *rows {
	all.closers = append(all.closers, releaser{reader})
	return rowsIn(reader)
}

type releaser struct{ held interface{ Release() } }

func (r releaser) Close() error {
	r.held.Release()
	return nil
}

// arrowRows are in Go's memory, and so need no releasing.
func (all *inputs) arrowRows(ctx context.Context, in input) (*rows, error) {
	if in.rows != nil {
		return in.rows, nil
	}
	reader, err := all.openArrow(ctx, in)
	if err != nil {
		return nil, err
	}
	next := func() (arrow.RecordBatch, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		batch, err := reader.Read()
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a failure
			err = fmt.Errorf("%s: %w", in, err)
		}
		return batch, err
	}
	return &rows{reader.Schema(), next, func() int64 { return 0 }, true}, nil
}
