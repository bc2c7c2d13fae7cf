package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// writeVariable is streamVariable for a writeJob.
const writeVariable = "CHEVRON_BENCH_WRITE"

// A writeJob copies a file in batches, as `chevron convert` does.
type writeJob struct {
	In, Out     string
	Partitioned bool  // by the first column
	Memory      int64 // of the budget that the read and the write share; 0 for none
}

// writeMemory measures the resident memory of writing many columns. It needs Linux.
func (s *suite) writeMemory() error {
	t := newTable("writing, resident at the peak, in MiB", "case", "as Arrow", "by default", "with a budget of 256 MiB")
	defer t.print()
	job := writeJob{In: filepath.Join(s.scratch, "in.parquet"), Out: filepath.Join(s.scratch, "out")}
	for _, c := range []struct {
		name          string
		columns, rows int
		partitioned   bool
	}{
		{"100 columns to 64 partitions", 100, 270_000, true},
		{"the same, ten times the rows", 100, 2_700_000, true},
		{"400 columns to one file", 400, 25_000, false},
		{"the same, ten times the rows", 400, 250_000, false},
		{"the same, fifty times the rows", 400, 1_250_000, false},
	} {
		rows := max(1, int(float64(c.rows)*s.scale))
		if err := writeIntegers(job.In, c.columns, rows, uint64(s.seed)); err != nil {
			return err
		}
		job.Partitioned = c.partitioned
		row := []string{c.name, mebibytes(8 * int64(c.columns) * int64(rows))}
		for _, job.Memory = range []int64{0, 256 << 20} {
			peak, err := s.writeApart(job)
			if err := errors.Join(err, os.RemoveAll(job.Out)); err != nil {
				return err
			}
			row = append(row, mebibytes(peak))
		}
		t.add(row...)
	}
	return os.Remove(job.In)
}

// writeIntegers writes int64 columns. The first has 64 values. The others have from a
// thousand to a trillion, so that some keep their dictionaries and some give them up.
func writeIntegers(path string, columns, rows int, seed uint64) error {
	const batchRows = 8192
	fields := make([]arrow.Field, columns)
	for i := range fields {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: arrow.PrimitiveTypes.Int64}
	}
	b, random := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil)), rand.New(rand.NewPCG(seed, 0))
	return writeOneFile(path, b.Schema(), nil, func(w batchWriter) error {
		for ; rows > 0; rows -= batchRows {
			for i, column := range b.Fields() {
				distinct := int64(64)
				if i > 0 {
					distinct = 1 << [...]int{10, 15, 20, 40}[i%4]
				}
				for range min(rows, batchRows) {
					column.(*array.Int64Builder).Append(random.Int64N(distinct))
				}
			}
			if err := w.Write(b.NewRecordBatch()); err != nil {
				return err
			}
		}
		return nil
	})
}

type batchWriter interface{ Write(arrow.RecordBatch) error }

func writeOneFile(path string, s *arrow.Schema, options *pqarrow.WriteOptions, fill func(batchWriter) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, err := pqarrow.NewWriter(context.Background(), file, s, options)
	if err == nil {
		err = errors.Join(fill(w), w.Close())
	}
	return errors.Join(err, file.Close())
}

func (s *suite) writeApart(job writeJob) (peak int64, err error) {
	text, err := json.Marshal(job)
	if err != nil {
		return 0, err
	}
	child := exec.Command("/proc/self/exe")
	child.Env = append(os.Environ(), writeVariable+"="+string(text), fmt.Sprint("GOMAXPROCS=", s.threads))
	child.Stderr = os.Stderr
	out, err := child.Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &peak)
	}
	return peak, err
}

func writeAndReport(text string) error {
	var job writeJob
	if err := json.Unmarshal([]byte(text), &job); err != nil {
		return err
	}
	if err := job.run(context.Background()); err != nil {
		return err
	}
	peak, err := residentPeak()
	fmt.Println(peak)
	return err
}

func (job writeJob) run(ctx context.Context) (err error) {
	options := &pqarrow.WriteOptions{}
	if job.Memory > 0 {
		if options.Budget, err = pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: job.Memory}); err != nil {
			return err
		}
	}
	in, err := pqarrow.Open(ctx, job.In, nil)
	if err != nil {
		return err
	}
	defer in.Close()
	reader, err := in.NewReader(ctx, &pqarrow.ReadOptions{Budget: options.Budget, Allocator: pqarrow.NewRecyclingAllocator()})
	if err != nil {
		return err
	}
	defer reader.Release()
	fill := func(w batchWriter) error {
		for reader.Next() {
			if err := w.Write(reader.RecordBatch()); err != nil {
				return err
			}
		}
		return reader.Err()
	}
	if !job.Partitioned {
		return writeOneFile(job.Out, reader.Schema(), options, fill)
	}
	w, err := dataset.NewWriter(ctx, job.Out, reader.Schema(), &dataset.WriteOptions{PartitionBy: []string{"c0"}, File: options})
	if err != nil {
		return err
	}
	return errors.Join(fill(w), w.Close())
}

// The child does its job in place of main.
func init() {
	if job := os.Getenv(writeVariable); job != "" {
		if err := writeAndReport(job); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}
