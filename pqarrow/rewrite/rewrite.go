// Package rewrite changes and joins Parquet files, and decodes only what it must. It keeps
// whatever it is not asked to change: codecs, encodings, row groups, sort order, indexes,
// bloom filters, field ids, metadata and encryption.
//
// Each chunk of the output is made in one of three ways:
//
//	copied         its pages are the input's bytes, under other keys if need be
//	recompressed   the same, under another codec
//	encoded        it lost rows or values, was merged, or relied on its writer's quirks
//
// The output says that Chevron wrote it, so readers trust its statistics. One that would
// not be trusted in the input is dropped or worked out again.
//
// Start at [Files].
package rewrite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/store"
)

var engine = friend.Of(new(pqarrow.File))

// A Report says what a rewrite has written.
type Report struct {
	Rows      int64
	RowGroups int
	// Copied, Recompressed and Encoded count the column chunks by how they were made.
	Copied, Recompressed, Encoded int
}

// Files writes the rows of some files, in order, as one. The output appears whole or not at
// all, and may replace an input. The names are paths, or else those of [Options.Store].
func Files(ctx context.Context, inputs []string, output string, options *Options) (*Report, error) {
	o := option.ValueOf(options)
	files := cmp.Or[store.Store](o.Store, store.Dir(""))
	d, err := dataset.OpenFiles(ctx, inputs, &dataset.Options{Store: files, Open: o.Open, NoPartitions: true})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	upload, err := files.Create(ctx, output)
	if err != nil {
		return nil, err
	}
	report, err := WriteDataset(ctx, upload, d, &o)
	if err = errors.Join(err, ctx.Err()); err == nil {
		err = upload.Commit()
	}
	if err != nil {
		return nil, errors.Join(err, upload.Abort())
	}
	return report, nil
}

// Write is [Files] for open files and any sink, which it never closes. After an error, what
// the sink has is no Parquet file.
func Write(ctx context.Context, sink io.Writer, inputs []*pqarrow.File, options *Options) (*Report, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there are no files to rewrite")
	}
	return run(ctx, sink, len(inputs), option.ValueOf(options), func(i int) (*pqarrow.File, io.Closer, error) {
		return inputs[i], io.NopCloser(nil), nil
	})
}

// WriteDataset is [Write] for the files of a dataset, of which it opens one at a time. They
// must lie in one partition, as the output has no column for it.
func WriteDataset(ctx context.Context, sink io.Writer, d *dataset.Dataset, options *Options) (*Report, error) {
	files := d.Files()
	for i := 0; i < len(files) && d.Partitions() != nil; i++ {
		if !slices.Equal(partitionsOf(files[0].Name), partitionsOf(files[i].Name)) {
			return nil, fault.Errorf("%s and %s are in different partitions, whose values one file would lose: convert keeps them as columns, and %v joins them anyway",
				files[0].Name, files[i].Name, fault.Option("Options.NoPartitions"))
		}
	}
	return run(ctx, sink, len(files), option.ValueOf(options), func(i int) (*pqarrow.File, io.Closer, error) { return d.OpenFile(ctx, i) })
}

func partitionsOf(name string) []string {
	parts := strings.Split(name, "/")
	return slices.DeleteFunc(parts[:len(parts)-1], func(folder string) bool { return !strings.Contains(folder, "=") })
}
