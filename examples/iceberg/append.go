package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/scalar"
	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// appendFile writes the rows of a Parquet file as a data file, and commits it with the writer's metrics.
func appendFile(ctx context.Context, t *table.Table, input string) error {
	files, err := t.FS(ctx)
	if err != nil {
		return err
	}
	writable, ok := files.(icebergio.WriteFileIO)
	if !ok || !t.Spec().IsUnpartitioned() {
		return fmt.Errorf("appending to a partitioned or read-only table: %w", errors.ErrUnsupported)
	}
	locations, err := t.LocationProvider()
	if err != nil {
		return err
	}
	path := locations.NewDataLocation(rand.Text() + ".parquet")
	sink, err := writable.Create(path)
	if err != nil {
		return err
	}
	written, err := writeDataFile(ctx, sink, t.Schema(), input)
	if err = errors.Join(err, sink.Close()); err != nil {
		return errors.Join(err, files.Remove(path))
	}
	file, err := describe(t, path, written)
	if err != nil {
		return err
	}
	transaction := t.NewTransaction()
	if err := transaction.AddDataFiles(ctx, []iceberg.DataFile{file}, nil); err != nil {
		return err
	}
	_, err = transaction.Commit(ctx)
	return err
}

// writeDataFile matches the input's columns by name, and gives them the table's types and ids.
func writeDataFile(ctx context.Context, sink io.Writer, s *iceberg.Schema, input string) (*pqarrow.FileSummary, error) {
	schema, err := table.SchemaToArrowSchema(s, nil, true, false)
	if err != nil {
		return nil, err
	}
	if err := checkColumns(ctx, s, input); err != nil {
		return nil, err
	}
	d, err := dataset.Open(ctx, input, &dataset.Options{Schema: schema, NoPartitions: true})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	rows, err := d.NewReader(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	w, err := pqarrow.NewWriter(ctx, sink, schema, &pqarrow.WriteOptions{Codec: codecs.Zstd, IntegerDecimals: true})
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	if err := w.WriteAll(rows); err != nil {
		return nil, err
	}
	err = w.Close()
	return w.Summary(), err
}

// checkColumns refuses those that the table's schema would leave out.
func checkColumns(ctx context.Context, s *iceberg.Schema, input string) error {
	f, err := pqarrow.Open(ctx, input, nil)
	if err != nil {
		return err
	}
	defer f.Close()
	schema, err := f.Schema(ctx, nil)
	for i := 0; err == nil && i < schema.NumFields(); i++ {
		if _, ok := s.FindFieldByName(schema.Field(i).Name); !ok {
			err = fmt.Errorf("%s: the table has no column %q", input, schema.Field(i).Name)
		}
	}
	return err
}

func describe(t *table.Table, path string, written *pqarrow.FileSummary) (iceberg.DataFile, error) {
	b, err := iceberg.NewDataFileBuilder(t.Spec(), iceberg.EntryContentData, path, iceberg.ParquetFile, nil, nil, nil, written.Rows, written.Size)
	if err != nil {
		return nil, err
	}
	sizes, values, nulls, nans := map[int]int64{}, map[int]int64{}, map[int]int64{}, map[int]int64{}
	lower, upper := map[int][]byte{}, map[int][]byte{}
	for _, column := range written.Columns {
		id := int(column.FieldID)
		sizes[id], values[id], nulls[id], nans[id] = column.CompressedBytes, column.Values, column.Nulls, column.NaNs
		if column.Min == nil || column.Max == nil {
			continue
		}
		if lower[id], err = boundOf(column.Min); err != nil {
			return nil, err
		}
		if upper[id], err = boundOf(column.Max); err != nil {
			return nil, err
		}
	}
	return b.ColumnSizes(sizes).ValueCounts(values).NullValueCounts(nulls).NaNValueCounts(nans).LowerBoundValues(lower).UpperBoundValues(upper).Build(), nil
}

// boundOf serializes a value for a manifest. But for decimals, that is as Arrow lays it out.
func boundOf(value scalar.Scalar) ([]byte, error) {
	switch value := value.(type) {
	case *scalar.Decimal128:
		return iceberg.DecimalLiteral{Val: value.Value}.MarshalBinary()
	case interface{ Data() []byte }:
		return append([]byte{}, value.Data()...), nil
	}
	return nil, fmt.Errorf("bounds of the type %v: %w", value.DataType(), errors.ErrUnsupported)
}
