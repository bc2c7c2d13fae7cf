package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

const totalOrderWarning = "chevron: warning: with --total-order, filters in DuckDB 1.5 and Spark 4.1 lose rows that hold NaN, " +
	"and Polars refuses a file that has INT96"

type conversion struct {
	read  readFlags
	write writeFlags
	to    target
	quiet bool

	sortBy []pqarrow.SortKey
	memory int64
}

func newConvertCommand() *cobra.Command {
	var c conversion
	cmd := &cobra.Command{
		Use:   "convert IN... OUT",
		Short: "Convert, merge, filter, sort or partition files",
		Long: `Write the rows of the inputs to OUT. Its extension gives the format: .parquet, .arrow
or .feather (an IPC file), or .arrows (an IPC stream). It may also be a folder of
Parquet files, an s3 URL, or - for standard output.

A failure or Ctrl-C leaves OUT as it was, except with --journal. No input is ever replaced.`,
		Example: `  chevron convert trips.parquet trips.arrow
  chevron convert jan.parquet feb.parquet all.parquet --codec zstd --bloom trip_id
  chevron convert trips.parquet trips/ --partition-by year --where 'fare > 0'
  chevron convert trips/ sorted.parquet --sort-by city,fare:desc --memory 256MiB
  chevron convert plain.parquet secret.parquet --keys keys.json --footer-key main`,
		Args: needs(2, "an input and an output"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd, args[:len(args)-1], args[len(args)-1])
		},
	}
	c.to.register(cmd)
	c.registerSorting(cmd)
	cmd.Flags().BoolVarP(&c.quiet, "quiet", "q", false, "show no progress on a terminal")
	dropUnusedFlag(cmd, &c.write.options.DropUnusedEntries)
	c.write.register(cmd)
	c.read.registerWindow(cmd)
	c.read.register(cmd)
	return cmd
}

func (c *conversion) run(cmd *cobra.Command, paths []string, out string) error {
	ctx := cmd.Context()
	if err := c.to.find(ctx, out, stdoutOf(cmd)); err != nil {
		return err
	}
	if err := c.write.settle(cmd, c.to.format, &c.read); err != nil {
		return err
	}
	c.to.inPlace = c.write.options.Journal
	if c.to.inPlace && (c.to.folder || !c.to.isLocal()) {
		return usagef("--journal is for one local file")
	}
	if c.sortBy != nil && c.write.options.SortedBy != nil {
		return usagef("--sort-by records the order itself: leave out --sorted-by")
	}
	if err := c.shareBudget(); err != nil {
		return err
	}
	defer limitHeap(c.memory)()
	if c.write.options.TotalOrder {
		fmt.Fprintln(cmd.ErrOrStderr(), totalOrderWarning)
	}
	if out != standardStream {
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	c.read.read.Allocator = pqarrow.NewRecyclingAllocator() // the writers copy what they keep
	err := c.read.scan(ctx, cmd, paths, func(all *inputs) error {
		if err := c.to.spare(ctx, all); err != nil {
			return err
		}
		source, err := c.rows(ctx, all)
		if err != nil {
			return err
		}
		if screen := stderrOf(cmd); screen.terminal && !c.quiet {
			defer showProgress(screen, source)()
		}
		if c.to.folder {
			return c.writeFolder(ctx, source)
		}
		return c.writeFile(ctx, source)
	})
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case c.to.folder: // the error says if files are left
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	return errInterrupted
}

func (c *conversion) rows(ctx context.Context, all *inputs) (*rows, error) {
	if c.sortBy != nil {
		return c.sortedRows(ctx, all)
	}
	return c.read.rows(ctx, all)
}

func (c *conversion) writeFolder(ctx context.Context, source *rows) (err error) {
	options := c.to.dataset
	options.Store, options.File = c.to.store, &c.write.options
	if c.to.isLocal() && c.to.stat() == nil {
		defer func() {
			if err != nil {
				_ = os.Remove(c.to.key) // the writer made it, and has emptied it
			}
		}()
	}
	w, err := dataset.NewWriter(ctx, c.to.key, source.schema, &options)
	if err != nil {
		return err
	}
	err = source.writeTo(w)
	return errors.Join(err, w.Abort())
}

func (c *conversion) writeFile(ctx context.Context, source *rows) error {
	return c.to.writeWhole(ctx, func(sink io.Writer) error { return c.encode(ctx, sink, source) })
}

func (c *conversion) encode(ctx context.Context, sink io.Writer, source *rows) error {
	if c.to.format == parquetFile {
		w, err := pqarrow.NewWriter(ctx, sink, source.schema, &c.write.options)
		if err != nil {
			return err
		}
		defer w.Abort()
		return source.writeTo(w)
	}
	return source.writeArrow(sink, c.to.format, c.write.options.DropUnusedEntries)
}
