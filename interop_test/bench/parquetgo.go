package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

// A duel is the milliseconds that Chevron and parquet-go take for the same work.
type duel struct {
	Rows, Work         string
	Chevron, ParquetGo float64
}

// duels runs a job of the command in interop_test/parquetgo.
func (s *suite) duels(job string, args ...string) (all []duel, _ error) {
	root, err := peer.ModuleRoot()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(context.Background(), "go", append([]string{
		"run", ".", job, "-dir", s.scratch, fmt.Sprint("-seed=", s.seed), fmt.Sprint("-runs=", s.runs),
		fmt.Sprint("-threads=", s.threads), fmt.Sprint("-scale=", s.scale),
	}, args...)...)
	command.Dir, command.Stderr = filepath.Join(root, "interop_test", "parquetgo"), os.Stderr
	out, err := command.Output()
	if err == nil {
		err = json.Unmarshal(out, &all)
	}
	return all, err
}

// structs times Go structs to a file and back.
func (s *suite) structs() error {
	all, err := s.duels("structs")
	t := newTable("structs", "rows", "work", "chevron", "parquet-go", "over parquet-go")
	for _, d := range all {
		t.add(d.Rows, d.Work, number(d.Chevron), number(d.ParquetGo), times(d.ParquetGo/d.Chevron))
	}
	t.print()
	return err
}
