package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// many times what must not grow with the number of files.
func (s *suite) many() error {
	small, err := s.file("small")
	if err != nil {
		return err
	}
	folder := filepath.Join(s.scratch, "many")
	for i := 0; i < 1000 && err == nil; i++ {
		err = errors.Join(os.MkdirAll(folder, 0o777), os.Symlink(small, filepath.Join(folder, fmt.Sprint(i))))
	}
	if err != nil {
		return err
	}
	// Both lists pass the same rows, as the file's values are below 200.
	values := []any{5, 150}
	for len(values) < 10_000 {
		values = append(values, 1000+3*len(values))
	}
	column := pqarrow.Col("c0")
	millis, err := s.measureAll(chevronRead(folder, pqarrow.ReadOptions{Filter: column.In(values[:2]...)}),
		chevronRead(folder, pqarrow.ReadOptions{Filter: column.In(values...)}))
	if err != nil {
		return err
	}
	stopping, err := timeCancelling(values)
	t := newTable("many files", "`in` with 2 values, 1,000 files", "with 10,000 values", "cost", "from cancelling to the end of pruning")
	t.add(number(millis[0]), number(millis[1]), times(millis[1]/millis[0]), number(stopping))
	t.print()
	return err
}

// timeCancelling prunes 100,000 partitions by 10,000 tests that cannot be merged, and
// returns the milliseconds that it goes on for once it is cancelled.
func timeCancelling(values []any) (float64, error) {
	names, tests := make([]string, 100_000), make([]pqarrow.Filter, len(values))
	for i := range names {
		names[i] = fmt.Sprintf("a=%d/b=%d/absent.parquet", i, i+1)
	}
	for i, value := range values {
		tests[i] = pqarrow.Col("a").Eq(value).And(pqarrow.Col("b").Eq(value))
	}
	d, err := dataset.OpenFiles(context.Background(), names, nil)
	if err != nil {
		return 0, err
	}
	defer d.Close()
	deadline := time.Now().Add(time.Second)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if _, err := d.Schema(ctx, &pqarrow.ReadOptions{Filter: tests[0].Or(tests[1:]...)}); !errors.Is(err, context.DeadlineExceeded) {
		return 0, errors.Join(errors.New("pruning ended before it was cancelled"), err)
	}
	return time.Since(deadline).Seconds() * 1000, nil
}
