package main

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

var (
	codecNames = []option[codecs.Codec]{
		{"uncompressed", codecs.Uncompressed}, {"snappy", codecs.Snappy}, {"gzip", codecs.Gzip},
		{"brotli", codecs.Brotli}, {"zstd", codecs.Zstd}, {"lz4_raw", codecs.LZ4Raw}, {"none", codecs.Uncompressed},
	}
	encodingNames = []option[format.Encoding]{
		{"plain", format.Plain}, {"rle", format.RLE}, {"delta_binary_packed", format.DeltaBinaryPacked},
		{"delta_length_byte_array", format.DeltaLengthByteArray}, {"delta_byte_array", format.DeltaByteArray},
		{"byte_stream_split", format.ByteStreamSplit}, {"alp", format.ALP}, {"rle_dictionary", format.RLEDictionary},
	}
)

// writeFlags are the options of the Parquet writer.
type writeFlags struct {
	options pqarrow.WriteOptions
	names   []string // of all these flags

	bloom                      []string
	bloomRate                  float64
	noDictionary, noStatistics bool
	encryption                 encryptionFlags
}

func (f *writeFlags) register(cmd *cobra.Command) {
	earlier := map[string]bool{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { earlier[flag.Name] = true })
	f.registerEncoding(cmd)
	f.registerLayout(cmd)
	f.registerFooter(cmd)
	f.encryption.register(cmd)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !earlier[flag.Name] {
			f.names = append(f.names, flag.Name)
		}
	})
}

func (f *writeFlags) registerEncoding(cmd *cobra.Command) {
	choiceFlag(cmd, &f.options.Codec, "codec", "uncompressed, snappy (default), gzip, brotli, zstd or lz4_raw", codecNames...)
	countFlag(cmd, &f.options.Level, "level", "the codec's level")
	pairsFlag(cmd, "column-codec", "a=NAME", "other codecs for single columns", func(column, name string) error {
		codec, err := choose(name, codecNames)
		f.change(column, func(c *pqarrow.ColumnOptions) { c.Codec = codec })
		return err
	})
	pairsFlag(cmd, "encoding", "a=NAME", "encodings for single columns: id=delta_binary_packed", func(column, name string) error {
		encoding, err := choose(name, encodingNames)
		f.change(column, func(c *pqarrow.ColumnOptions) {
			c.Encoding, c.Dictionary = encoding, pqarrow.Off
			if encoding.IsDictionary() {
				c.Encoding, c.Dictionary = format.Plain, pqarrow.On
			}
		})
		return err
	})
	cmd.Flags().BoolVar(&f.noDictionary, "no-dictionary", false, "write no dictionary pages")
	cmd.Flags().BoolVar(&f.options.Int96, "int96", false, "store timestamps as INT96, for old Hive and Impala")
	cmd.Flags().BoolVar(&f.options.IntegerDecimals, "integer-decimals", false, "store decimals of up to 18 digits as INT32 and INT64")
}

func (f *writeFlags) change(column string, edit func(*pqarrow.ColumnOptions)) {
	if f.options.Columns == nil {
		f.options.Columns = map[string]pqarrow.ColumnOptions{}
	}
	options := f.options.Columns[column]
	edit(&options)
	f.options.Columns[column] = options
}

func (f *writeFlags) registerLayout(cmd *cobra.Command) {
	o := &f.options
	countFlag(cmd, &o.RowGroupRows, "row-group-rows", "the most rows in a row group (default 1Mi)")
	sizeFlag(cmd, &o.RowGroupBytes, "row-group-bytes", "the most bytes in one, before compression (default 256MiB)")
	sizeFlag(cmd, &o.BlockBytes, "block-bytes", "align row groups to blocks of this size")
	countFlag(cmd, &o.PageRows, "page-rows", "the most rows in a page (default 20k)")
	sizeFlag(cmd, &o.PageBytes, "page-bytes", "the most bytes in one, before encoding (default 1MiB)")
	sizeFlag(cmd, &o.DictionaryBytes, "dictionary-bytes", "the size at which a dictionary is given up (default 1MiB)")
	choiceFlag(cmd, &o.PageVersion, "page-version", "1 (default) or 2", []option[int]{{"1", 1}, {"2", 2}}...)
	cmd.Flags().BoolVar(&o.SkipChecksums, "no-checksums", false, "write no page checksums")
}

func (f *writeFlags) registerFooter(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	bloomFlags(cmd, &f.bloom, &f.bloomRate)
	listFlag(cmd, "sorted-by", "a,b:desc", "record, unchecked, that the rows are in this order", func(item string) error {
		o.SortedBy = append(o.SortedBy, parseSortKey(item))
		return nil
	})
	metadataFlag(cmd, &o.Metadata)
	flags.StringVar(&o.CreatedBy, "created-by", "", "`TEXT` that names the writer in the footer")
	sizeFlag(cmd, &o.BoundBytes, "bound-bytes", "shorten the bounds of text and bytes to this (default 64)")
	flags.BoolVar(&o.TotalOrder, "total-order", false, "bound floats in IEEE 754 total order, and INT96 at all; not every reader copes")
	flags.BoolVar(&f.noStatistics, "no-statistics", false, "write no bounds or counts")
	flags.BoolVar(&o.SkipPageIndex, "no-page-index", false, "write no page index")
	flags.BoolVar(&o.Journal, "journal", false, "write OUT in place with a journal, so that recover can rescue it")
	flags.BoolVar(&o.SkipArrowSchema, "no-arrow-schema", false, "store no Arrow types")
}

// settle completes the options, and refuses those that would be passed over.
func (f *writeFlags) settle(cmd *cobra.Command, format fileFormat, read *readFlags) (err error) {
	given, o := cmd.Flags().Changed, &f.options
	for _, name := range f.names {
		if format != parquetFile && given(name) {
			return usagef("--%s is for Parquet output, and this is Arrow", name)
		}
	}
	if err := checkNeeds(cmd, [2]string{"bloom-rate", "bloom"}); err != nil {
		return err
	}
	if f.noDictionary {
		o.Dictionary = pqarrow.Off
	}
	if f.noStatistics {
		o.Statistics = pqarrow.Off
	}
	o.Threads = read.read.Threads
	if err := checkWithoutColumns(cmd.Context(), *o); err != nil {
		return usageError{err}
	}
	for _, column := range f.bloom {
		f.change(column, func(c *pqarrow.ColumnOptions) { c.Bloom, c.BloomRate = pqarrow.On, f.bloomRate })
	}
	o.Encryption, err = f.encryption.settle(cmd, &read.open)
	return err
}

// checkWithoutColumns finds the options that are wrong for any input.
func checkWithoutColumns(ctx context.Context, options pqarrow.WriteOptions) error {
	options.Columns, options.SortedBy, options.Journal = nil, nil, false
	w, err := pqarrow.NewWriter(ctx, io.Discard, arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int32}}, nil), &options)
	if err == nil {
		w.Abort()
	}
	return err
}

func bloomFlags(cmd *cobra.Command, columns *[]string, rate *float64) {
	namesFlag(cmd, columns, "bloom", "write bloom filters for these columns")
	funcFlag(cmd, "bloom-rate", "RATE", "their rate of false positives (default 0.01)", func(text string) (err error) {
		*rate, err = strconv.ParseFloat(text, 64)
		if err != nil || !(*rate > 0 && *rate < 1) {
			return errors.New("expected a number between 0 and 1")
		}
		return nil
	})
}

func metadataFlag(cmd *cobra.Command, metadata *map[string]string) {
	*metadata = map[string]string{}
	funcFlag(cmd, "metadata", "KEY=VALUE", "add to the file's metadata; can be repeated", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		(*metadata)[key] = value
		if !ok {
			return errors.New("expected KEY=VALUE")
		}
		return nil
	})
}
