// Command parquetgo runs Chevron beside parquet-go, in one process. It is a module of
// its own, so that parquet-go is not among Chevron's dependencies.
//
//	parquetgo JOB [flags]
//
// The live tests and the benchmark run it. Start at jobs.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
)

// A job fails if the libraries disagree. What it has timed is printed as JSON.
var jobs = map[string]func(*settings) ([]comparison, error){
	"lookups":  timeLookups,
	"structs":  timeStructs,
	"exchange": func(s *settings) ([]comparison, error) { return nil, exchange(s) },
}

// A comparison is the milliseconds that each library takes for the same work.
type comparison struct {
	Rows, Work         string
	Chevron, ParquetGo float64
}

type settings struct {
	dir, file           string
	seed, runs, threads int
	scale               float64
}

func main() {
	if len(os.Args) < 2 || jobs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "the first argument is one of", slices.Sorted(maps.Keys(jobs)))
		os.Exit(2)
	}
	var s settings
	flags := flag.NewFlagSet(os.Args[1], flag.ExitOnError)
	flags.StringVar(&s.dir, "dir", ".", "`directory` to write in")
	flags.StringVar(&s.file, "file", "", "`file` to look rows up in")
	flags.IntVar(&s.seed, "seed", 1, "seed of the data")
	flags.IntVar(&s.runs, "runs", 5, "timed runs of each case, after one to warm up")
	flags.IntVar(&s.threads, "threads", 2, "threads of both libraries")
	flags.Float64Var(&s.scale, "scale", 1, "factor on the rows")
	_ = flags.Parse(os.Args[2:]) // it exits on an error
	runtime.GOMAXPROCS(s.threads)
	timed, err := jobs[os.Args[1]](&s)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(timed)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
