package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// ingest times small batches into partitions, beside the same batches into one file.
// Both sides sync what they write.
func (s *suite) ingest() error {
	t := newTable("small batches", "case", "one file", "dataset", "cost", "with KeepFinished", "cost", "files")
	for _, c := range []struct {
		rows, rowsEach, partitions int
		memory                     int64
	}{{1_000_000, 10, 8, 0}, {100_000, 10, 8, 0}, {100_000, 1, 500, 32 << 20}} {
		batches, folder, files := events(c.rows, c.rowsEach, c.partitions), filepath.Join(s.scratch, "ingest"), 0
		runs := 0
		partitioned := func(keepFinished bool) work {
			return func() (int64, error) {
				runs++
				w, err := dataset.NewWriter(context.Background(), fmt.Sprint(folder, "/", runs), eventSchema, &dataset.WriteOptions{
					PartitionBy: []string{"shard"}, Memory: c.memory, KeepFinished: keepFinished,
				})
				if err != nil {
					return 0, err
				}
				err = errors.Join(writeEach(w, batches), w.Close())
				files = len(w.Files())
				return int64(c.rows), err
			}
		}
		plain := func() (int64, error) { return int64(c.rows), writeSynced(folder, batches) }
		millis, err := s.measureAll(plain, partitioned(false), partitioned(true))
		if err = errors.Join(err, os.RemoveAll(folder)); err != nil {
			return err
		}
		t.add(fmt.Sprintf("%d rows, %d a call, %d partitions", c.rows, c.rowsEach, c.partitions),
			number(millis[0]), number(millis[1]), times(millis[1]/millis[0]), number(millis[2]), times(millis[2]/millis[0]), fmt.Sprint(files))
	}
	t.print()
	return nil
}

var eventSchema = arrow.NewSchema([]arrow.Field{
	{Name: "id", Type: arrow.PrimitiveTypes.Int64},
	{Name: "value", Type: arrow.PrimitiveTypes.Float64},
	{Name: "user", Type: arrow.BinaryTypes.String},
	{Name: "shard", Type: arrow.PrimitiveTypes.Int32},
}, nil)

func events(rows, rowsEach, partitions int) (batches []arrow.RecordBatch) {
	b, random := array.NewRecordBuilder(memory.DefaultAllocator, eventSchema), rand.New(rand.NewPCG(1, 2))
	defer b.Release()
	for id := range rows {
		b.Field(0).(*array.Int64Builder).Append(int64(id))
		b.Field(1).(*array.Float64Builder).Append(random.Float64())
		b.Field(2).(*array.StringBuilder).Append(fmt.Sprint("user-", random.IntN(1000)))
		b.Field(3).(*array.Int32Builder).Append(int32(random.IntN(partitions)))
		if (id+1)%rowsEach == 0 {
			batches = append(batches, b.NewRecordBatch())
		}
	}
	return batches
}

// writeSynced writes one file as a dataset does each of its own.
func writeSynced(folder string, batches []arrow.RecordBatch) error {
	file, err := store.Dir(folder).Create(context.Background(), "plain/one.parquet")
	if err != nil {
		return err
	}
	w, err := pqarrow.NewWriter(context.Background(), file, eventSchema, nil)
	if err == nil {
		err = errors.Join(writeEach(w, batches), w.Close())
	}
	if err != nil {
		return errors.Join(err, file.Abort())
	}
	return file.Commit()
}

func writeEach(w batchWriter, batches []arrow.RecordBatch) error {
	for _, batch := range batches {
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return nil
}
