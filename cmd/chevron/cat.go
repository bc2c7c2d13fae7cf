package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newCatCommand() *cobra.Command {
	var (
		read   readFlags
		output printFlags
	)
	cmd := &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print rows",
		Long: `Print the rows of Parquet files, or of Arrow IPC files and streams, as one table.
On a terminal the table is fitted to its width. The other formats cut nothing.`,
		Example: `  chevron cat trips.parquet --limit 10
  chevron cat 'logs/**/*.parquet' --columns time,user.id --format jsonl
  chevron cat s3://bucket/trips/ --where "pickup >= '2024-01-15T08:00:00Z'" --stats`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			ctx := cmd.Context()
			return read.scan(ctx, cmd, paths, func(all *inputs) error {
				if !output.explain {
					source, err := read.rows(ctx, all)
					if err != nil {
						return err
					}
					return output.print(stdoutOf(cmd), source)
				}
				d, err := read.openDataset(ctx, all)
				if err != nil {
					return err
				}
				plan, err := d.Explain(ctx, &read.read)
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), plan)
				}
				return err
			})
		},
	}
	read.registerWindow(cmd)
	output.register(cmd)
	read.register(cmd)
	return cmd
}
