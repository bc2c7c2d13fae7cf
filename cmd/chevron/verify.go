package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
)

func newVerifyCommand() *cobra.Command {
	var (
		open openFlags
		r    report
	)
	cmd := &cobra.Command{
		Use:   "verify PATH...",
		Short: "Read everything, and list each fault with its place",
		Long: `Read every page, and check checksums, counts, offsets, bounds, the page index, bloom
filters and sort orders against the data. The exit status is 1 if there is any fault.

A wrong statistic that reads do not rely on is a note, not a fault. With
--trust-statistics all, reads would rely on it.`,
		Example: `  chevron verify trips.parquet
  chevron verify s3://bucket/trips/ --format jsonl`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			ctx := cmd.Context()
			r.out = stdoutOf(cmd)
			return r.close(withInputs(ctx, cmd, paths, &open, func(all *inputs) error {
				files, err := all.files(ctx)
				if err != nil {
					return err
				}
				// A closed pipe does not end this early: the exit status is the verdict.
				var faults, faulty int64
				for _, in := range files {
					v := verdict{report: &r, cmd: cmd, File: in.String()}
					v.end(all.visit(ctx, in, func(f *pqarrow.File, src io.ReaderAt) error {
						v.Rows = f.NumRows()
						return verify.Check{Fault: v.fault, Note: v.note}.File(ctx, f, src)
					}))
					faults, faulty = faults+v.Faults, faulty+min(v.Faults, 1)
				}
				switch {
				case faults == 0:
					return nil
				case len(files) == 1:
					return fmt.Errorf("found %s", plural(faults, "fault"))
				}
				return fmt.Errorf("found %s, in %d of %d files", plural(faults, "fault"), faulty, len(files))
			}))
		},
	}
	r.register(cmd)
	trustFlag(cmd, &open.parquet.TrustStatistics)
	open.register(cmd)
	return cmd
}

// A verdict is what verify found in one file.
type verdict struct {
	*report `json:"-"`
	cmd     *cobra.Command
	Kind    string `json:"kind"`
	File    string `json:"file"`
	Rows    int64  `json:"rows"`
	Faults  int64  `json:"faults"`
}

func (v *verdict) fault(err error) {
	v.Faults++
	text := strings.TrimPrefix(describe(v.cmd, err), v.File+": ")
	v.line(v.File + ": " + text)
	v.record(struct {
		Kind  string `json:"kind"`
		File  string `json:"file"`
		Fault string `json:"fault"`
	}{"fault", v.File, text})
}

func (v *verdict) note(err error) {
	text := strings.TrimPrefix(describe(v.cmd, err), v.File+": ")
	v.line(v.File + ": note: " + text)
	v.record(struct {
		Kind string `json:"kind"`
		File string `json:"file"`
		Note string `json:"note"`
	}{"note", v.File, text})
}

// end takes what kept the file from being read to its end, if anything did.
func (v *verdict) end(err error) {
	if err != nil {
		v.fault(err)
	}
	if v.Faults == 0 {
		v.line(fmt.Sprintf("%s: ok, %s", v.File, plural(v.Rows, "row")))
	}
	v.Kind = "file"
	v.record(v)
}
