package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/sorter"
)

// rewrite measures the command on orders, beside convert making the same change. It needs Linux.
func (s *suite) rewrite() error {
	t := newTable("rewrite: CPU in milliseconds, and the peak in MiB", "change", "convert", "rewrite", "less by", "its peak")
	defer t.print()
	path, err := s.file("orders")
	for _, c := range []struct {
		name             string
		copies           int
		convert, rewrite string
	}{
		{"join two files", 2, "", ""},
		{"join twenty", 20, "", ""},
		{"drop the largest column", 1, "--exclude comment", "--drop comment"},
		{"drop it (convert only copies)", 1, "", "--drop comment"},
		{"drop another", 1, "--exclude part", "--drop part"},
		{"rename one (convert only copies)", 1, "", "--rename part=item"},
		{"another codec", 1, "--codec zstd", "--codec zstd"},
		{"add a bloom filter", 1, "--bloom part", "--bloom part"},
		{"remove a row", 1, "--where order!=7", "--where order!=7"},
		{"remove a scattered 1%", 1, "--where supplier>100", "--where supplier>100"},
	} {
		var costs [2]cost
		for i, words := range []string{"convert " + c.convert, "rewrite " + c.rewrite} {
			if err == nil {
				costs[i], err = s.runCommand(slices.Concat(strings.Fields(words), slices.Repeat([]string{path}, c.copies)), s.runs/c.copies+1)
			}
		}
		if err != nil {
			return err
		}
		t.add(c.name, number(costs[0].cpu), number(costs[1].cpu), times(costs[0].cpu/costs[1].cpu), mebibytes(costs[1].peak))
	}
	return nil
}

// sort times orders from a file to a file, and then measures the command under a limit.
func (s *suite) sort() error {
	path, err := s.file("orders")
	c, out := s.compare("sort"), filepath.Join(s.scratch, "sorted.parquet")
	for _, keys := range [][]string{{"part"}, {"price"}, {"shipped", "comment"}} {
		err = errors.Join(err, s.addCase(c, strings.Join(keys, ", "), func(engine string) (timing, error) {
			switch engine {
			case chevron:
				return s.measure(func() (int64, error) { return sortFile(path, out, keys) })
			case arrowGo:
				return timing{}, nil
			}
			return s.measurePeer("sort", engine, path, out, keys)
		}))
	}
	c.print()
	t := newTable("sorting with --memory 128MiB", "copies of orders", "milliseconds", "peak, in MiB")
	defer t.print()
	for _, copies := range []int{1, 10} {
		if err != nil {
			break
		}
		var spent cost
		spent, err = s.runCommand(append(strings.Fields("convert --sort-by part --memory 128MiB"), slices.Repeat([]string{path}, copies)...), 1)
		t.add(fmt.Sprint(copies), number(spent.wall), mebibytes(spent.peak))
	}
	return err
}

// sortFile does what `chevron convert --sort-by` does.
func sortFile(path, out string, columns []string) (int64, error) {
	ctx, mem := context.Background(), pqarrow.NewRecyclingAllocator()
	f, err := pqarrow.Open(ctx, path, nil)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var keys []pqarrow.SortKey
	for _, column := range columns {
		keys = append(keys, pqarrow.SortKey{Column: column})
	}
	sorted, err := sorter.Read(ctx, f, &pqarrow.ReadOptions{Allocator: mem}, keys, &sorter.Options{Allocator: mem})
	if err != nil {
		return 0, err
	}
	defer sorted.Release()
	sink, err := os.Create(out)
	if err != nil {
		return 0, err
	}
	w, err := pqarrow.NewWriter(ctx, sink, sorted.Schema(), &pqarrow.WriteOptions{SortedBy: keys})
	if err == nil {
		err = errors.Join(w.WriteAll(sorted), w.Close())
	}
	return f.NumRows(), errors.Join(err, sink.Close())
}

// A cost is that of a process, in milliseconds and bytes.
type cost struct {
	cpu, wall float64
	peak      int64
}

// runCommand adds an output to the arguments, and returns the run of median CPU time.
func (s *suite) runCommand(args []string, runs int) (cost, error) {
	ctx, program, out := context.Background(), filepath.Join(s.scratch, "chevron"), filepath.Join(s.scratch, "out.parquet")
	if _, err := os.Stat(program); err != nil {
		if complaint, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/chevron/chevron/cmd/chevron").CombinedOutput(); err != nil {
			return cost{}, fmt.Errorf("%w: %s", err, complaint)
		}
	}
	costs := make([]cost, runs)
	for i := range costs {
		child, start := exec.CommandContext(ctx, program, append(args, out, fmt.Sprint("--threads=", s.threads))...), time.Now()
		child.Stderr = os.Stderr
		if err := child.Start(); err != nil {
			return cost{}, err
		}
		// A process that has ended has no peak any more.
		for peak, err := int64(0), error(nil); err == nil; peak, err = residentPeakOf(fmt.Sprint(child.Process.Pid)) {
			costs[i].peak = peak
			time.Sleep(2 * time.Millisecond)
		}
		if err := errors.Join(child.Wait(), os.Remove(out)); err != nil {
			return cost{}, err
		}
		costs[i].cpu, costs[i].wall = 1000*(child.ProcessState.UserTime()+child.ProcessState.SystemTime()).Seconds(), 1000*time.Since(start).Seconds()
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.cpu - b.cpu) })
	return costs[runs/2], nil
}
