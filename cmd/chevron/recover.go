package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pqarrow"
)

func newRecoverCommand() *cobra.Command {
	var (
		open openFlags
		r    report
	)
	cmd := &cobra.Command{
		Use:   "recover FILE OUT",
		Short: "Rescue the rows of a file that was never closed",
		Long: `Write to OUT every row group that was flushed to FILE, and say how many rows that is.
FILE is a local file that was written with a journal, which lies beside it as
.FILE.journal. Both stay as they are.

If flushed row groups are damaged or missing, OUT gets those before them, and the
exit status is 1.`,
		Example: `  chevron recover events.parquet rescued.parquet
  chevron recover secret.parquet rescued.parquet --keys keys.json`,
		Args: cobra.MatchAll(needs(2, "a FILE and an output"), cobra.MaximumNArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.out = stdoutOf(cmd)
			return r.close(recoverFile(cmd, &open, &r, args[0], args[1]))
		},
	}
	r.register(cmd)
	cmd.Flags().StringVar(&open.keysPath, "keys", "", "JSON `FILE` with all the keys of an encrypted file")
	return cmd
}

func recoverFile(cmd *cobra.Command, open *openFlags, r *report, path, out string) error {
	for _, name := range []string{path, out} {
		if name == standardStream || strings.Contains(name, "://") {
			return usagef("recover reads and writes only local files")
		}
	}
	options, err := open.options()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	found, err := pqarrow.Recover(ctx, path, out, &pqarrow.RecoverOptions{Decryption: options.Decryption})
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	if err != nil {
		return err
	}
	r.line(fmt.Sprintf("%s: %s in %s; dropped %s after them", out,
		plural(found.Rows, "row"), plural(int64(found.RowGroups), "row group"), plural(found.DroppedBytes, "byte")))
	r.record(struct {
		Kind         string `json:"kind"`
		File         string `json:"file"`
		Rows         int64  `json:"rows"`
		RowGroups    int    `json:"row_groups"`
		DroppedBytes int64  `json:"dropped_bytes"`
	}{"file", out, found.Rows, found.RowGroups, found.DroppedBytes})
	if found.Damage != nil {
		return fmt.Errorf("%s: rows that were flushed are lost: %w", path, found.Damage)
	}
	return nil
}
