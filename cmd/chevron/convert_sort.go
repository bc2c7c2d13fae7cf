package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

// parseSortKey reads a column and its suffixes: a, "a:b":desc or a:desc:nulls-first.
func parseSortKey(item string) (key pqarrow.SortKey) {
	for colon := strings.LastIndexByte(item, ':'); colon >= 0; colon = strings.LastIndexByte(item, ':') {
		switch withoutSeparators.Replace(strings.ToLower(item[colon+1:])) {
		case "desc":
			key.Descending = true
		case "nullsfirst":
			key.NullsFirst = true
		case "asc", "nullslast":
		default:
			key.Column = unquote(item)
			return key
		}
		item = item[:colon]
	}
	key.Column = unquote(item)
	return key
}

func (c *conversion) registerSorting(cmd *cobra.Command) {
	listFlag(cmd, "sort-by", "a,b:desc", "sort the rows, and record the order; :nulls-first moves a column's nulls", func(item string) error {
		c.sortBy = append(c.sortBy, parseSortKey(item))
		return nil
	})
	sizeFlag(cmd, &c.memory, "memory", "use about this much memory; a larger sort spills to TMPDIR")
}

// shareBudget holds the read, the sort and the write together to --threads and --memory.
func (c *conversion) shareBudget() error {
	if c.sortBy == nil && c.memory == 0 {
		return nil
	}
	read := &c.read.read
	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: read.Threads, Memory: c.memory})
	read.Budget, c.write.options.Budget = budget, budget
	if c.memory > 0 {
		// The budget does not count the batch that is being handed on, nor a partition's waiting rows.
		read.BatchBytes, c.to.dataset.Memory = int(min(c.memory/32+1, 16<<20)), c.memory/4+1
	}
	return err
}

// sortedRows applies --offset and --limit after the sort, as SQL does.
func (c *conversion) sortedRows(ctx context.Context, all *inputs) (*rows, error) {
	unwindowed := c.read
	read := &unwindowed.read
	read.Offset, read.Limit, unwindowed.noRows = 0, 0, false
	read.Allocator = pqarrow.NewRecyclingAllocator()
	options := &sorter.Options{IgnoreCase: read.IgnoreCase, TotalOrder: c.write.options.TotalOrder, Budget: read.Budget, Allocator: read.Allocator}

	arrowRows, d, err := unwindowed.prepare(ctx, all)
	if err != nil {
		return nil, err
	}
	var sorted *sorter.Reader
	if d != nil {
		sorted, err = sorter.Read(ctx, d, read, c.sortBy, options)
	} else {
		input := arrowRows.reader()
		defer input.Release()
		sorted, err = sorter.Sort(ctx, input, c.sortBy, options)
	}
	if err != nil && read.Columns != nil {
		return nil, fault.Errorf("%w (--sort-by takes only columns that are written)", err)
	} else if err != nil {
		return nil, err
	}
	c.write.options.SortedBy = sorted.SortedBy(&c.write.options, c.to.dataset.PartitionBy...)
	source := all.rowsFrom(sorted)
	source.whole = read.Filter.IsZero()
	if d != nil {
		source.count = counter(ctx, d, read)
	}
	c.read.window(source)
	return source, nil
}
