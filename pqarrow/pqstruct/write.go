package pqstruct

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
	"github.com/chevron/chevron/thriftlite/format"
)

// WriteFile writes rows beside path, syncs the file and renames it. If anything fails
// or the context ends, path is as it was and nothing is left behind. The options may be
// nil, and are as for [NewFileWriter].
func WriteFile[T any](ctx context.Context, path string, rows []T, options *pqarrow.WriteOptions) error {
	if _, err := SchemaOf[T](); err != nil {
		return err
	}
	o := option.ValueOf(options)
	o.RefuseBadBatches = false // there is only one chance to write them
	return engine.WriteWhole(path, &o, func(file io.Writer) error {
		w, err := NewFileWriter[T](ctx, file, &o)
		if err != nil {
			return err
		}
		defer w.Abort()
		_ = w.Write(rows...) // Close repeats its error
		return w.Close()
	})
}

// NewFileWriter starts a file, as pqarrow.NewWriter does, and never closes out. The
// codecs and encodings in T's tags are added to the Columns of the options, which may be
// nil. Where those have an entry for the same leaf, that wins.
func NewFileWriter[T any](ctx context.Context, out io.Writer, options *pqarrow.WriteOptions) (*Writer[T], error) {
	plan, err := prepare[T](&settings{}, nil)
	if err != nil {
		return nil, err
	}
	options = withTags(options, plan, nil)
	sink, err := pqarrow.NewWriter(ctx, out, plan.Schema, options)
	if err != nil {
		return nil, err
	}
	w := newWriter[T](ctx, sink, plan, settings{threads: options.Threads, budget: options.Budget})
	w.refuses = options.RefuseBadBatches
	return w, nil
}

// NewDatasetWriter starts a dataset in a folder, as dataset.NewWriter does. The options
// may be nil, and those for its files are as for [NewFileWriter].
func NewDatasetWriter[T any](ctx context.Context, folder string, options *dataset.WriteOptions) (*Writer[T], error) {
	plan, err := prepare[T](&settings{}, nil)
	if err != nil {
		return nil, err
	}
	o := option.ValueOf(options)
	o.File = withTags(o.File, plan, o.PartitionBy)
	sink, err := dataset.NewWriter(ctx, folder, plan.Schema, &o)
	if err != nil {
		return nil, err
	}
	w := newWriter[T](ctx, sink, plan, settings{threads: o.File.Threads, budget: o.File.Budget})
	w.refuses = o.KeepFinished || o.File.RefuseBadBatches
	return w, nil
}

var dictionaryTags = map[string]pqarrow.Switch{"dict": pqarrow.On, "plain": pqarrow.Off}

// withTags returns a copy of the options. Partition columns are in no file, and get none.
func withTags(options *pqarrow.WriteOptions, plan *bridge.Plan, partitions []string) *pqarrow.WriteOptions {
	o := option.ValueOf(options)
	columns := map[string]pqarrow.ColumnOptions{}
	maps.Copy(columns, o.Columns)
	for _, tagged := range plan.Storages() {
		if slices.Contains(partitions, tagged.Column) {
			continue
		}
		c := columns[tagged.Column]
		c.Codec = cmp.Or(c.Codec, tagged.Codec)
		if c.Encoding == format.Plain && c.Dictionary == 0 {
			c.Encoding, c.Dictionary = tagged.Values, dictionaryTags[tagged.Encoding]
		}
		columns[tagged.Column] = c
	}
	o.Columns = columns
	return &o
}
