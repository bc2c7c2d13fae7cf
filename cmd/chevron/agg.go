package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pqarrow"
)

func newAggCommand() *cobra.Command {
	var (
		read   readFlags
		output printFlags
		keys   []string
	)
	cmd := &cobra.Command{
		Use:   "agg PATH... AGGREGATE...",
		Short: "Count rows, and find least and greatest values",
		Long: `Answer count(*), count(x), min(x) and max(x). Footers answer where their statistics
are exact, and only the other row groups are read.`,
		Example: `  chevron agg trips.parquet 'count(*)' 'max(fare)' --where "vendor = 'A'"
  chevron agg trips/ 'count(*)' --by year,month --format csv`,
		Args: needs(1, "a PATH and an aggregate, such as 'count(*)'"),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, aggregates, err := splitAggregates(args)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			read.read.Columns = append([]string{}, keys...)
			for _, aggregate := range aggregates {
				read.read.Columns = append(read.read.Columns, aggregate.Column)
			}
			return read.scan(ctx, cmd, paths, func(all *inputs) error {
				d, err := all.dataset(ctx, read.dataset)
				if err != nil {
					return err
				}
				if output.explain {
					plan, err := d.ExplainAggregate(ctx, &read.read, aggregates...)
					if err == nil {
						_, err = fmt.Fprintln(cmd.OutOrStdout(), plan)
					}
					return err
				}
				answers, err := d.AggregateBy(ctx, &read.read, keys, aggregates...)
				if err != nil {
					return err
				}
				defer answers.Release()
				return output.print(stdoutOf(cmd), rowsOf(answers))
			})
		},
	}
	namesFlag(cmd, &keys, "by", "a row for each value of these partition columns")
	output.register(cmd)
	read.register(cmd)
	return cmd
}

var call = regexp.MustCompile(`(?s)^\s*\w+\s*\(.*\)\s*$`)

// splitAggregates allows for the many paths that a shell makes of a glob.
func splitAggregates(args []string) (paths []string, aggregates []pqarrow.Aggregate, err error) {
	first := 1 + slices.IndexFunc(args[1:], call.MatchString)
	if first == 0 {
		return nil, nil, usagef("agg needs a PATH and then an aggregate: 'count(*)', 'count(x)', 'min(x)' or 'max(x)'")
	}
	for _, text := range args[first:] {
		aggregate, err := pqarrow.ParseAggregate(text)
		if err != nil {
			return nil, nil, usageError{err}
		}
		aggregates = append(aggregates, aggregate)
	}
	return args[:first], aggregates, nil
}

func rowsOf(batch arrow.RecordBatch) *rows {
	var end error
	return &rows{schema: batch.Schema(), next: func() (arrow.RecordBatch, error) {
		err := end
		end = io.EOF
		return batch, err
	}}
}
