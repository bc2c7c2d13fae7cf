package pqstruct

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
)

// A Source is a *pqarrow.File or a *dataset.Dataset.
type Source interface {
	Schema(context.Context, *pqarrow.ReadOptions) (*arrow.Schema, error)
	NewReader(context.Context, *pqarrow.ReadOptions) (array.RecordReader, error)
	Take(context.Context, []int64, *pqarrow.ReadOptions) (arrow.Table, error)
	Aggregate(context.Context, *pqarrow.ReadOptions, ...pqarrow.Aggregate) (pqarrow.Answers, error)
}

// ReadFile reads the file at a path as rows of type T. It fetches only the columns that
// T has. The read options may be nil, and all of them apply.
func ReadFile[T any](ctx context.Context, path string, readOptions *pqarrow.ReadOptions, options ...Option) ([]T, error) {
	r, err := newRead[T](readOptions, options)
	if err != nil {
		return nil, err
	}
	open := option.ValueOf(r.options.Open)
	open.Counters = cmp.Or(open.Counters, r.options.Counters)
	f, err := pqarrow.Open(ctx, path, &open)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read[T](ctx, f, readOptions, options...)
}

// Read is [ReadFile] for an open file or a dataset.
func Read[T any](ctx context.Context, source Source, readOptions *pqarrow.ReadOptions, options ...Option) ([]T, error) {
	r, err := newRead[T](readOptions, options)
	if err != nil {
		return nil, err
	}
	r.shareThreads()
	if err := r.start(ctx, source); err != nil {
		return nil, err
	}
	count, err := r.count(ctx, source)
	if err != nil {
		return nil, err
	}
	reader, err := source.NewReader(ctx, &r.options)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return collect[T](ctx, r, reader, count)
}

// Take returns the rows at some indices, in the order asked and with repeats, as
// [pqarrow.File.Take] does.
func Take[T any](ctx context.Context, source Source, indices []int64, readOptions *pqarrow.ReadOptions, options ...Option) ([]T, error) {
	r, err := newRead[T](readOptions, options)
	if err == nil {
		err = r.start(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	table, err := source.Take(ctx, indices, &r.options)
	if err != nil {
		return nil, err
	}
	defer table.Release()
	return collectTable[T](ctx, r, table)
}

// Project returns read options that fetch only what T has fields for, down to nested
// leaves. They are a copy of those given, which may be nil, with other Columns. If those
// name columns already, the result keeps to them.
//
// Use it for a read that a [Reader] or [FromTable] is to convert.
func Project[T any](ctx context.Context, source Source, readOptions *pqarrow.ReadOptions, options ...Option) (*pqarrow.ReadOptions, error) {
	r, err := newRead[T](readOptions, options)
	if err == nil {
		err = r.project(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return &r.options, nil
}

// A read is a plan under one set of options.
type read struct {
	settings
	plan    *bridge.Plan
	options pqarrow.ReadOptions
	name    string // of the file, if there is just one
}

func newRead[T any](readOptions *pqarrow.ReadOptions, options []Option) (_ *read, err error) {
	o := option.ValueOf(readOptions)
	r := &read{settings: settings{ignoreCase: o.IgnoreCase, threads: max(o.Threads, 0), budget: o.Budget}}
	r.plan, err = prepare[T](&r.settings, options)
	// A negative number is left for the engine to refuse, which names the option.
	o.Threads, o.Budget = cmp.Or(min(o.Threads, 0), r.threads), r.budget
	r.options = o
	return r, err
}

// shareThreads keeps decoding and converting, which go on at once, to Threads between them.
func (r *read) shareThreads() {
	switch {
	case r.threads == 0 || r.options.Threads < 0:
	case r.budget == nil:
		r.budget, _ = pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: r.threads})
		r.options.Budget = r.budget
	default:
		// Both count the caller's goroutine.
		r.options.Threads = r.threads/2 + 1
		r.threads += 1 - r.options.Threads
	}
}

// project narrows the options' columns.
func (r *read) project(ctx context.Context, source Source) error {
	if f, ok := source.(*pqarrow.File); ok {
		r.name = f.Name()
	}
	// The row index is no column to ask for, and dictionaries are found out from page headers.
	whole := r.options
	whole.RowIndex, whole.Dictionaries = "", pqarrow.Declared
	available, err := source.Schema(ctx, &whole)
	if err != nil {
		return err
	}
	r.options.Columns, err = r.plan.Projection(available, whole.Columns != nil, r.ignoreCase)
	return r.place(err)
}

// start refuses columns that do not suit their fields, before any is read.
func (r *read) start(ctx context.Context, source Source) error {
	if err := r.project(ctx, source); err != nil {
		return err
	}
	if r.options.Allocator == nil {
		r.options.Allocator = recycle.Scratch // no batch reaches the caller
	}
	schema, err := source.Schema(ctx, &r.options)
	if err != nil {
		return err
	}
	return r.place(r.decoder().Check(schema))
}

func (r *read) decoder() *bridge.Decoder { return r.plan.NewDecoder(r.bridge()) }

// count returns how many rows there will be, or -1 where only reading them would tell.
func (r *read) count(ctx context.Context, source Source) (int64, error) {
	if !r.options.Filter.IsZero() || r.options.Predicate != nil {
		return -1, nil
	}
	uncounted := r.options
	uncounted.Counters = nil
	answers, err := source.Aggregate(ctx, &uncounted, pqarrow.Aggregate{})
	if err != nil {
		return 0, err
	}
	return answers[0].Value.(*array.Int64).Value(0), nil
}

func (r *read) place(err error) error {
	if err == nil || r.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

// trustedBytes is how large a result is made on the word of a footer, which may be damaged.
// One that is said to be larger grows to its size as its rows come.
const trustedBytes = 256 << 20

// collect converts all of a reader's batches, while the reader decodes the next.
func collect[T any](ctx context.Context, r *read, reader array.RecordReader, count int64) ([]T, error) {
	var (
		rows    []T
		earlier [][]T // where the count is unknown
		decoder = r.decoder()
	)
	for reader.Next() {
		batch := reader.RecordBatch()
		done, n := len(rows), int(batch.NumRows())
		switch {
		case done+n <= cap(rows):
		case count < 0:
			earlier, rows, done = append(earlier, rows), make([]T, 0, n), 0
		default:
			trusted := max(trustedBytes/int64(reflect.TypeFor[T]().Size()), 8*int64(done))
			rows = append(make([]T, 0, max(min(count, trusted), int64(done+n))), rows...)
		}
		rows = rows[:done+n]
		if err := decoder.Decode(ctx, batch, bridge.RowsOf(rows[done:])); err != nil {
			return nil, r.place(err)
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	if len(earlier) > 1 {
		rows = slices.Concat(append(earlier, rows)...)
	}
	return rows, nil
}
