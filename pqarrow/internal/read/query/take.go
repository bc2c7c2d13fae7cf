package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
)

// Take returns the rows at some indices, in their order. It reads each row once, in the
// order of the files, and then puts the rows in place.
func (t *Table) Take(ctx context.Context, indices []int64, options Options) (arrow.Table, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	q, err := t.Query(ctx, options.forTaking(indices))
	if err != nil {
		return nil, err
	}
	for i, index := range indices {
		// A split does not know how many rows the others have.
		if index < 0 || index >= q.numRows && q.needsNumbers() {
			return nil, q.place(fmt.Errorf("index %d, at position %d of those to take, is outside the %d rows", index, i, q.numRows))
		}
	}
	sizes := asTable
	sizes.lookup = true
	r, err := q.newReader(ctx, sizes)
	if err != nil {
		return nil, err
	}
	plan := r.records.scan.Plan
	batches, err := r.readAll()
	if err != nil {
		return nil, err
	}
	if options.Offset == 0 && options.Limit == 0 && slices.Equal(indices, r.numbers) {
		return q.tableOf(batches), nil
	}
	defer arrays.ReleaseAll(batches)
	if len(r.numbers) > math.MaxInt32 {
		return nil, q.place(fault.Limit("at most %d rows can be taken out of order at a time", math.MaxInt32))
	}
	places := placesOf(indices, r.numbers)
	places = places[min(options.Offset, int64(len(places))):]
	taken, err := q.reorder(ctx, &plan, batches, places[:min(cmp.Or(options.Limit, math.MaxInt64), int64(len(places)))])
	if err != nil {
		return nil, q.place(err)
	}
	return q.tableOf(taken), nil
}

// forTaking returns the options that read the rows at some indices, in ascending order.
func (o Options) forTaking(indices []int64) Options {
	wanted := make(rows.Ranges, 0, len(indices))
	for _, index := range slices.Sorted(slices.Values(indices)) {
		if index >= 0 && index < math.MaxInt64 {
			wanted = wanted.Append(rows.Range{From: index, To: index + 1})
		}
	}
	if o.Rows != nil {
		wanted = append(rows.Ranges{}, wanted.Intersect(rows.Normalize(slices.Clone(o.Rows)))...)
	}
	o.Rows, o.Offset, o.Limit, o.RowGroups = wanted, 0, 0, slices.Clone(o.RowGroups)
	slices.Sort(o.RowGroups)
	o.RowGroups = slices.Compact(o.RowGroups)
	return o
}

// placesOf returns where each index is among the rows that were read, if it is.
func placesOf(indices, read []int64) []int32 {
	places := make([]int32, 0, len(indices))
	for _, index := range indices {
		if place, found := slices.BinarySearch(read, index); found {
			places = append(places, int32(place))
		}
	}
	return places
}

// reorder returns new batches of the rows at some places among those of others.
func (q *Query) reorder(ctx context.Context, plan *scan.Plan, batches []arrow.RecordBatch, places []int32) (all []arrow.RecordBatch, _ error) {
	var taken []arrow.RecordBatch
	defer func() { arrays.ReleaseAll(taken) }()
	for size, bytes := plan.BatchRows, int64(0); len(places) > 0; {
		size = min(size, len(places))
		batch, err := arrays.TakeRows(plan.Mem, batches, places[:size])
		switch {
		case errors.Is(err, arrays.ErrOverflow) && size > 1:
			size /= 2
			continue
		case err != nil:
			return nil, err
		}
		taken, places = append(taken, batch), places[size:]
		for _, column := range batch.Columns() {
			bytes += arrays.Size(column.Data(), 0, size)
		}
		if err := cmp.Or(plan.CheckTableSize(bytes), ctx.Err()); err != nil {
			return nil, err
		}
	}
	all, taken = taken, nil
	return all, nil
}
