package main

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// pickFlags choose rows by their place among those that pass --where.
type pickFlags struct {
	tail, sample, seed int64
	all                bool

	tails, samples, previews bool
	unseen                   int64 // rows that a preview has not read
}

func (f *pickFlags) register(cmd *cobra.Command) {
	countFlag(cmd, &f.tail, "tail", "only the last N rows")
	countFlag(cmd, &f.sample, "sample", "only N rows at random, in their order")
	countFlag(cmd, &f.seed, "seed", "another sample; the same seed gives the same rows (default 0)")
	cmd.Flags().BoolVar(&f.all, "all", false, "on a terminal, show every row of a table")
}

func (f *pickFlags) settle(cmd *cobra.Command, output *printFlags) error {
	given := cmd.Flags().Changed
	f.tails, f.samples = given("tail"), given("sample")
	picks := f.tails || f.samples
	if f.tails && f.samples || picks && (given("limit") || given("offset") || output.explain) {
		return usagef("--tail and --sample go neither together nor with --limit, --offset or --explain")
	}
	f.previews = stdoutOf(cmd).terminal && output.format == asTable && !picks && !f.all && !given("limit")
	return checkNeeds(cmd, [2]string{"seed", "sample"})
}

func (f *pickFlags) rows(ctx context.Context, read *readFlags, all *inputs) (*rows, error) {
	if !f.tails && !f.samples {
		source, d, err := read.prepare(ctx, all)
		if d == nil {
			return source, err
		}
		if f.previews && read.read.Filter.IsZero() {
			if err := f.keepEnds(ctx, d, &read.read); err != nil {
				return nil, err
			}
		}
		return read.datasetRows(ctx, all, d, read.read)
	}
	d, err := read.openDataset(ctx, all)
	if err != nil {
		return nil, err
	}
	o := read.read
	passing, err := d.Aggregate(ctx, &pqarrow.ReadOptions{Filter: o.Filter, IgnoreCase: o.IgnoreCase, Threads: o.Threads, Counters: o.Counters}, pqarrow.Aggregate{})
	if err != nil {
		return nil, err
	}
	count := passing[0].Value.(*array.Int64).Value(0)
	if f.tails {
		o.Offset = max(count-f.tail, 0)
		return read.datasetRows(ctx, all, d, o)
	}
	indices, err := indicesOf(ctx, d, o, chooseAmong(count, f.sample, f.seed))
	if err != nil {
		return nil, err
	}
	table, err := d.Take(ctx, indices, &o)
	if err != nil {
		return nil, err
	}
	defer table.Release()
	return all.rowsFrom(array.NewTableReader(table, 0)), nil
}

// keepEnds spares a preview the rows that it does not show.
func (f *pickFlags) keepEnds(ctx context.Context, d *dataset.Dataset, o *pqarrow.ReadOptions) error {
	total, err := d.NumRows(ctx)
	f.unseen = max(total-o.Offset-2*render.EndRows, 0)
	if f.unseen > 0 {
		o.Rows, o.Offset = []pqarrow.RowRange{{From: o.Offset, To: o.Offset + render.EndRows}, {From: total - render.EndRows, To: total}}, 0
	}
	return err
}

// chooseAmong returns up to n different numbers below a count, in order, by Floyd's method.
func chooseAmong(count, n, seed int64) []int64 {
	random, chosen := rand.New(rand.NewPCG(uint64(seed), 0)), map[int64]bool{}
	for last := max(count-n, 0); last < count; last++ {
		if next := random.Int64N(last + 1); chosen[next] {
			chosen[last] = true
		} else {
			chosen[next] = true
		}
	}
	return slices.Sorted(maps.Keys(chosen))
}

// indicesOf returns those of the rows that have some places among the rows that pass.
func indicesOf(ctx context.Context, d *dataset.Dataset, o pqarrow.ReadOptions, places []int64) (indices []int64, _ error) {
	if o.Filter.IsZero() {
		return places, nil
	}
	o.Columns, o.RowIndex = []string{}, "row"
	var before int64
	for batch, err := range d.Batches(ctx, &o) {
		if err != nil {
			return nil, err
		}
		for ; len(places) > 0 && places[0] < before+batch.NumRows(); places = places[1:] {
			indices = append(indices, batch.Column(0).(*array.Int64).Value(int(places[0]-before)))
		}
		before += batch.NumRows()
	}
	return indices, nil
}
