package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/chevron/chevron/pqarrow"
)

var lookupFiles = []string{"short_pages", "usual_pages", "sorted_groups"}

// lookups times single rows of files that stay open: by index, and by the sorted key.
func (s *suite) lookups() error {
	t := newTable("lookups, in microseconds", "file", "Take", "parquet-go", "over parquet-go", "filter on a sorted key", "its allocations")
	defer t.print()
	return s.eachFile(lookupFiles, func(name, path string) error {
		byIndex, err := s.duels("lookups", "-file", path)
		if err != nil {
			return err
		}
		millis, allocations, err := s.timeKeys(path)
		ours, theirs := byIndex[0].Chevron, byIndex[0].ParquetGo
		t.add(name, number(1000*ours), number(1000*theirs), times(theirs/ours), number(1000*millis), fmt.Sprint(allocations))
		return err
	})
}

func (s *suite) timeKeys(path string) (millis float64, allocations uint64, _ error) {
	const keysPerRun = 200
	f, err := pqarrow.Open(context.Background(), path, nil)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	random := rand.New(rand.NewPCG(uint64(s.seed), 0))
	t, err := s.measure(func() (int64, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range keysPerRun {
			filter := pqarrow.Col("order").Eq(1 + random.Int64N(f.NumRows()/5))
			if rows, err := countRows(f.ReadTable(context.Background(), &pqarrow.ReadOptions{Filter: filter})); rows == 0 {
				return 0, errors.Join(fmt.Errorf("no row passes %v", filter), err)
			}
		}
		runtime.ReadMemStats(&after)
		allocations = (after.Mallocs - before.Mallocs) / keysPerRun
		return keysPerRun, nil
	})
	return t.Millis / keysPerRun, allocations, err
}
