package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
)

func newCatCommand() *cobra.Command {
	var (
		read   readFlags
		output printFlags
		pick   pickFlags
	)
	cmd := &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print rows",
		Long: `Print the rows of Parquet files, or of Arrow IPC files and streams, as one table.
On a terminal the table is fitted to its width, and a long one shows only its ends.
The other formats cut nothing.`,
		Example: `  chevron cat trips.parquet --limit 10
  chevron cat trips/ --sample 100 --exclude notes
  chevron cat 'logs/**/*.parquet' --columns time,user.id --format jsonl
  chevron cat s3://bucket/trips/ --where "pickup >= '2024-01-15T08:00:00Z'" --stats`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			ctx := cmd.Context()
			if err := pick.settle(cmd, &output); err != nil {
				return err
			}
			return read.scan(ctx, cmd, paths, func(all *inputs) error {
				if output.explain {
					return explainRead(cmd, &read, all)
				}
				source, err := pick.rows(ctx, &read, all)
				switch out := stdoutOf(cmd); {
				case err != nil:
					return err
				case pick.previews:
					return source.writeTo(render.NewPreview(out, source.schema, out.width, pick.unseen))
				default:
					return output.print(out, source)
				}
			})
		},
	}
	read.registerWindow(cmd)
	pick.register(cmd)
	output.register(cmd)
	read.register(cmd)
	return cmd
}

func explainRead(cmd *cobra.Command, read *readFlags, all *inputs) error {
	d, err := read.openDataset(cmd.Context(), all)
	if err != nil {
		return err
	}
	plan, err := d.Explain(cmd.Context(), &read.read)
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), plan)
	}
	return err
}
