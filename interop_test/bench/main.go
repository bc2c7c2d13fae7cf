// Command bench times Chevron beside arrow-go, pyarrow, Polars and DuckDB, and
// prints Markdown tables. `make bench` installs the peers and runs it.
//
// Start at jobs. A job is a method of suite that prints one table.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/cpuid/v2"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

var jobs = []struct {
	name string
	run  func(*suite) error
}{
	{"read", (*suite).read},
	{"write", (*suite).write},
	{"filter", (*suite).filter},
	{"nested", (*suite).nested},
	{"open", (*suite).open},
	{"lookups", (*suite).lookups},
	{"structs", (*suite).structs},
	{"rewrite", (*suite).rewrite},
	{"sort", (*suite).sort},
	{"forms", (*suite).forms},
	{"limit", (*suite).limit},
	{"snappy", (*suite).snappy},
	{"threads", (*suite).threadGain},
	{"memory", (*suite).memory},
	{"budget", (*suite).budget},
	{"many", (*suite).many},
	{"write-memory", (*suite).writeMemory},
	{"ingest", (*suite).ingest},
	{"scaling", (*suite).scaling},
	{"http", (*suite).remote},
	{"flight", (*suite).flight},
}

// A suite is one run of the benchmark.
type suite struct {
	jobs, files, filters, engines choice
	seed, runs, threads           int
	scale                         float64
	dir, scratch, chart, profile  string

	python      *peer.Python
	comparisons []*comparison // For the chart.
}

// A choice is a list of names from a flag. The empty one chooses everything.
type choice []string

func (c choice) has(name string) bool { return len(c) == 0 || slices.Contains(c, name) }

func (c *choice) define(name string, known []string) {
	flag.Func(name, "only these `names`, with commas between: "+strings.Join(known, ", "), func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			name = strings.ToLower(strings.TrimSpace(name))
			if !slices.Contains(known, name) {
				return fmt.Errorf("%q is unknown", name)
			}
			*c = append(*c, name)
		}
		return nil
	})
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	if job := os.Getenv(streamVariable); job != "" {
		return streamAndReport(job)
	}
	s, err := parseFlags()
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(s.threads)
	if s.scratch, err = os.MkdirTemp(s.scratch, "chevron-bench"); err != nil {
		return fmt.Errorf("-scratch: %w", err)
	}
	if s.python, err = peer.Engines.Start(fmt.Sprint("POLARS_MAX_THREADS=", s.threads)); err == nil {
		err = errors.Join(s.profiled(s.runJobs), s.python.Close())
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}

func parseFlags() (*suite, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	var jobNames, filterNames []string
	for _, f := range filters {
		filterNames = append(filterNames, f.name)
	}
	for _, job := range jobs {
		jobNames = append(jobNames, job.name)
	}
	s := &suite{}
	s.jobs.define("jobs", jobNames)
	s.files.define("files", slices.Concat(readFiles, []string{"wide"}, lookupFiles, awkwardFiles, growingFiles))
	s.filters.define("filters", filterNames)
	s.engines.define("engines", engines)
	flag.IntVar(&s.seed, "seed", 1, "seed of the files' data")
	flag.Float64Var(&s.scale, "scale", 1, "factor on the files' rows")
	flag.IntVar(&s.runs, "runs", 5, "timed runs of each case, after one to warm up")
	flag.IntVar(&s.threads, "threads", 2, "threads of every engine")
	flag.StringVar(&s.dir, "dir", filepath.Join(cache, "chevron", "bench"), "`directory` that keeps the files between runs")
	flag.StringVar(&s.scratch, "scratch", "/dev/shm", "`directory` to write in; one in memory, since only Chevron syncs its files")
	flag.StringVar(&s.chart, "chart", "", "draw the comparisons in this SVG `file`")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a CPU profile to this `file`; best with -engines chevron")
	flag.Parse()
	if s.runs < 1 || s.threads < 1 || s.scale <= 0 {
		return nil, errors.New("-runs, -threads and -scale must be above zero")
	}
	return s, nil
}

func (s *suite) runJobs() error {
	var versions string
	if err := s.python.Call(&versions, "bench_peers.versions"); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d threads. %s, arrow-go %s, %s.\n", cpuid.CPU.BrandName, runtime.GOOS, runtime.GOARCH,
		s.threads, runtime.Version(), arrow.PkgVersion, versions)
	fmt.Printf("Seed %d, scale %g. Milliseconds, the median of %d runs after a warm-up.\n", s.seed, s.scale, s.runs)
	for _, job := range jobs {
		if s.jobs.has(job.name) {
			if err := job.run(s); err != nil {
				return fmt.Errorf("%s: %w", job.name, err)
			}
		}
	}
	if s.chart == "" {
		return nil
	}
	return os.WriteFile(s.chart, drawChart(s.comparisons), 0o666)
}

func (s *suite) profiled(work func() error) error {
	if s.profile == "" {
		return work()
	}
	out, err := os.Create(s.profile)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(out); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, out.Close())
}
