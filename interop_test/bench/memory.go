package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/httpstore"
)

// streamVariable makes this program do a streamJob, given as JSON, and report its memory. A
// peak belongs to a process, so each measurement needs a new one.
const streamVariable = "CHEVRON_BENCH_STREAM"

// A streamJob is some readers at once, each of which reads all the paths as a dataset.
type streamJob struct {
	Paths   []string
	URL     string // in place of the paths
	Readers int
	Memory  int64 // of the budget that they share; 0 for none
}

type footprint struct{ Rows, FileBytes, Before, Peak int64 }

// memory measures the resident memory of streaming a file of one row group.
// It needs Linux.
func (s *suite) memory() error {
	t := newTable("streaming one row group, in MiB", "rows", "row group", "resident at the start", "resident at the peak")
	defer t.print()
	for _, name := range []string{"large_group", "large_group" + tenfold} {
		path, err := s.file(name)
		if err != nil {
			return err
		}
		f, err := s.streamApart(streamJob{Paths: []string{path}, Readers: 1})
		if err != nil {
			return err
		}
		t.add(fmt.Sprint(f.Rows), mebibytes(f.FileBytes), mebibytes(f.Before), mebibytes(f.Peak))
	}
	return nil
}

// budget measures the resident memory of reads that would take much, left to themselves.
func (s *suite) budget() error {
	t := newTable("resident at the peak, in MiB", "case", "by default", "with a budget of 256 MiB")
	defer t.print()
	expanding, err := s.file("expanding")
	if err != nil {
		return err
	}
	trips, err := s.file("trips")
	if err != nil {
		return err
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, trips) }))
	defer server.Close()
	for _, c := range []struct {
		name string
		job  streamJob
	}{
		{"a small file with a page of 64 MiB", streamJob{Paths: []string{expanding}, Readers: 1}},
		{"12 copies of it", streamJob{Paths: slices.Repeat([]string{expanding}, 12), Readers: 1}},
		{"32 readers of trips", streamJob{Paths: []string{trips}, Readers: 32}},
		{"16 readers of trips over HTTP", streamJob{URL: server.URL + "/trips.parquet", Readers: 16}},
	} {
		row := []string{c.name}
		for _, c.job.Memory = range []int64{0, 256 << 20} {
			f, err := s.streamApart(c.job)
			if err != nil {
				return err
			}
			row = append(row, mebibytes(f.Peak))
		}
		t.add(row...)
	}
	return nil
}

func (s *suite) streamApart(job streamJob) (f footprint, err error) {
	text, err := json.Marshal(job)
	if err != nil {
		return f, err
	}
	self, err := os.Executable()
	if err != nil {
		return f, err
	}
	child := exec.Command(self)
	child.Env = append(os.Environ(), streamVariable+"="+string(text), fmt.Sprint("GOMAXPROCS=", s.threads))
	child.Stderr = os.Stderr
	out, err := child.Output()
	if err != nil {
		return f, err
	}
	err = json.Unmarshal(out, &f)
	return f, err
}

func (job streamJob) read(ctx context.Context, budget *pqarrow.Budget) (rows, bytes int64, err error) {
	options, names := &dataset.Options{}, job.Paths
	if job.URL != "" {
		names = make([]string, 1)
		if options.Store, names[0], err = httpstore.Locate(job.URL, nil); err != nil {
			return 0, 0, err
		}
	}
	d, err := dataset.OpenFiles(ctx, names, options)
	if err != nil {
		return 0, 0, err
	}
	defer d.Close()
	var counters pqarrow.Counters
	for batch, err := range d.Batches(ctx, &pqarrow.ReadOptions{Budget: budget, Counters: &counters}) {
		if err != nil {
			return 0, 0, err
		}
		rows += batch.NumRows()
	}
	return rows, counters.BytesRead(), nil
}

func streamAndReport(text string) (err error) {
	var job streamJob
	if err := json.Unmarshal([]byte(text), &job); err != nil {
		return err
	}
	var budget *pqarrow.Budget
	if job.Memory > 0 {
		if budget, err = pqarrow.NewBudget(&pqarrow.BudgetOptions{Memory: job.Memory}); err != nil {
			return err
		}
	}
	var report footprint
	if report.Before, err = residentPeak(); err != nil {
		return err
	}
	var readers errgroup.Group
	for i := range job.Readers {
		readers.Go(func() error {
			rows, bytes, err := job.read(context.Background(), budget)
			if i == 0 {
				report.Rows, report.FileBytes = rows, bytes
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	if report.Peak, err = residentPeak(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}

// residentPeak does not use getrusage, whose figure starts at the parent's.
func residentPeak() (int64, error) { return residentPeakOf("self") }

func residentPeakOf(process string) (bytes int64, err error) {
	status, err := os.ReadFile("/proc/" + process + "/status")
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(line, &kibibytes)
	return kibibytes << 10, err
}
