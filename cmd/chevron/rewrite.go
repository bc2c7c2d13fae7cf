package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/rewrite"
)

type rewriting struct {
	options    rewrite.Options
	open       openFlags
	dataset    dataset.Options
	encryption encryptionFlags
	to         target
}

func newRewriteCommand() *cobra.Command {
	var r rewriting
	cmd := &cobra.Command{
		Use:   "rewrite IN... OUT",
		Short: "Join or change Parquet files, and keep all else",
		Long: `Write the inputs, which have one schema, as one Parquet file. Whatever no flag changes
stays as it is: codecs, encodings, row groups, sort order, indexes, bloom filters, metadata
and encryption. Chunks are copied as bytes wherever that can be done.

OUT may be a URL of a store, or - for standard output. A failure or Ctrl-C leaves it as it
was. No input is ever replaced.`,
		Example: `  chevron rewrite jan.parquet feb.parquet both.parquet
  chevron rewrite in.parquet out.parquet --drop notes --rename user.id=key --metadata owner=sales
  chevron rewrite in.parquet out.parquet --where 'user.id != 42'
  chevron rewrite small/ compact.parquet --merge-rows 1Mi --bloom id`,
		Args: needs(2, "an input and an output"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return r.run(cmd, args[:len(args)-1], args[len(args)-1])
		},
	}
	r.registerColumns(cmd)
	r.registerStorage(cmd)
	r.encryption.register(cmd)
	flags, o := cmd.Flags(), &r.options
	flags.BoolVar(&o.Decrypt, "decrypt", false, "write the output in the clear")
	flags.BoolVar(&r.to.overwrite, "overwrite", false, "replace a file by a merge of several")
	flags.BoolVar(&r.dataset.NoPartitions, "no-partitions", false, "join files whatever their folders named key=value")
	flags.BoolVar(&o.IgnoreCase, "ignore-case", false, "match column names in any case")
	countFlag(cmd, &o.Threads, "threads", "use at most N threads (default: one for each core)")
	trustFlag(cmd, &r.open.parquet.TrustStatistics)
	r.open.register(cmd)
	return cmd
}

func (r *rewriting) registerColumns(cmd *cobra.Command) {
	o := &r.options
	namesFlag(cmd, &o.Columns, "columns", "only these columns, in this order; a.b is a nested field")
	namesFlag(cmd, &o.Drop, "drop", "leave out these columns")
	o.Rename = map[string]string{}
	pairsFlag(cmd, "rename", "a=b", "give columns new names", func(column, name string) error {
		if _, twice := o.Rename[column]; twice {
			return fmt.Errorf("%q is renamed twice", column)
		}
		o.Rename[column] = unquote(name)
		return nil
	})
	namesFlag(cmd, &o.Nullify, "nullify", "replace these columns' values with nulls")
	whereFlag(cmd, &o.Filter)
	metadataFlag(cmd, &o.Metadata)
	cmd.Flags().StringArrayVar(&o.RemoveMetadata, "remove-metadata", nil, "leave this `KEY` out of the metadata; can be repeated")
}

func (r *rewriting) registerStorage(cmd *cobra.Command) {
	o := &r.options
	choiceFlag(cmd, &o.Codec, "codec", "compress again: uncompressed, snappy, gzip, brotli, zstd or lz4_raw", codecNames...)
	countFlag(cmd, &o.Level, "level", "the codec's level")
	o.ColumnCodecs = map[string]codecs.Codec{}
	pairsFlag(cmd, "column-codec", "a=NAME", "the same for single columns", func(column, name string) (err error) {
		o.ColumnCodecs[column], err = choose(name, codecNames)
		return err
	})
	countFlag(cmd, &o.MergeRows, "merge-rows", "join neighbouring row groups, up to N rows")
	bloomFlags(cmd, &o.Bloom, &o.BloomRate)
	cmd.Flags().BoolVar(&o.Statistics, "statistics", false, "work out statistics that are missing or not trusted")
	cmd.Flags().BoolVar(&o.PageIndex, "page-index", false, "the same, and add a page index")
}

func (r *rewriting) run(cmd *cobra.Command, paths []string, out string) (err error) {
	ctx, told := cmd.Context(), stdoutOf(cmd)
	if err := r.settle(cmd, out); err != nil {
		return err
	}
	if out == standardStream {
		told = stderrOf(cmd)
	} else {
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	var done *rewrite.Report
	err = withInputs(ctx, cmd, paths, &r.open, func(all *inputs) error {
		if i := slices.IndexFunc(all.list, func(in input) bool { return in.arrow }); i >= 0 {
			return usagef("%s is Arrow, which convert turns into Parquet", all.list[i])
		}
		if err := r.to.spare(ctx, all); err != nil {
			return err
		}
		d, err := all.dataset(ctx, r.dataset)
		if err != nil {
			return err
		}
		return r.to.writeWhole(ctx, func(sink io.Writer) (err error) {
			done, err = rewrite.WriteDataset(ctx, sink, d, &r.options)
			return err
		})
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return err
	}
	_, err = fmt.Fprintf(told, "%s: %s in %s; %s copied, %d recompressed, %d encoded\n", render.Escape(r.to.String()),
		plural(done.Rows, "row"), plural(int64(done.RowGroups), "row group"), plural(int64(done.Copied), "chunk"), done.Recompressed, done.Encoded)
	return err
}

func (r *rewriting) settle(cmd *cobra.Command, out string) (err error) {
	o := &r.options
	r.to.format = parquetFile
	if err := r.to.find(cmd.Context(), out, stdoutOf(cmd)); err != nil {
		return err
	}
	switch {
	case r.to.folder || r.to.location.format() >= arrowFile:
		return usagef("rewrite writes one Parquet file: convert writes folders and Arrow")
	case o.Decrypt && cmd.Flags().Changed("footer-key"):
		return usagef("choose one of --decrypt and --footer-key")
	case o.Level != 0 && o.Codec == 0 && len(o.ColumnCodecs) == 0:
		return usagef("--level needs --codec or --column-codec")
	}
	if err := checkNeeds(cmd, [2]string{"bloom-rate", "bloom"}); err != nil {
		return err
	}
	o.Encryption, err = r.encryption.settle(cmd, &r.open)
	return err
}
