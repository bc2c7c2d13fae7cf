package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go"

	"github.com/chevron/chevron/pqarrow"
)

const lookupsPerRun = 1000

// timeLookups has both libraries fetch all columns of the same random rows, one at a time,
// from a file that stays open. Its first column is an int64, whose sums must agree.
func timeLookups(s *settings) ([]comparison, error) {
	ctx := context.Background()
	ours, err := pqarrow.Open(ctx, s.file, nil)
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	theirs, err := openWithParquetGo(s.file)
	if err != nil {
		return nil, err
	}
	var sums [2]int64
	timeOne := func(sum *int64, lookUp func(row int64) (int64, error)) (float64, error) {
		random := rand.New(rand.NewPCG(uint64(s.seed), 0))
		millis, err := s.measure(func() error {
			for range lookupsPerRun {
				value, err := lookUp(random.Int64N(ours.NumRows()))
				if err != nil {
					return err
				}
				*sum += value
			}
			return nil
		})
		return millis / lookupsPerRun, err
	}
	c := comparison{Work: "one random row"}
	c.Chevron, err = timeOne(&sums[0], func(row int64) (int64, error) {
		table, err := ours.Take(ctx, []int64{row}, nil)
		if err != nil {
			return 0, err
		}
		defer table.Release()
		return table.Column(0).Data().Chunk(0).(*array.Int64).Value(0), nil
	})
	if err == nil {
		c.ParquetGo, err = timeOne(&sums[1], theirs)
	}
	if err == nil && sums[0] != sums[1] {
		err = fmt.Errorf("the libraries found different rows: their sums are %v", sums)
	}
	return []comparison{c}, err
}

// openWithParquetGo keeps a reader open for each row group, as that is its fastest way.
func openWithParquetGo(path string) (lookUp func(row int64) (int64, error), _ error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	size, err := opened.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(opened, size)
	if err != nil {
		return nil, err
	}
	groups, found := file.RowGroups(), make([]parquet.Row, 1)
	readers := make([]parquet.Rows, len(groups))
	for g := range groups {
		readers[g] = groups[g].Rows()
	}
	return func(row int64) (int64, error) {
		g := 0
		for ; row >= groups[g].NumRows(); g++ {
			row -= groups[g].NumRows()
		}
		if err := readers[g].SeekToRow(row); err != nil {
			return 0, err
		}
		if n, err := readers[g].ReadRows(found); n == 0 {
			return 0, errors.Join(errors.New("parquet-go found no row"), err)
		}
		return found[0][0].Int64(), nil
	}, nil
}
