package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedConversionWithAJournalIsRecovered(t *testing.T) {
	stream := contentOf(t, converted(t, converted(t, sample, "groups.parquet", "--row-group-rows", "3"), "whole.arrows"))
	cut := saved(t, "cut.arrows", stream[:len(stream)-20])
	out, rescued := scratch(t, "out.parquet"), scratch(t, "rescued.parquet")
	chevron(t, "convert", cut, out, "--journal", "--row-group-rows", "3").fails(exitFailed, "cut.arrows")
	holdsOnly(t, filepath.Dir(out), ".out.parquet.journal", "out.parquet")
	chevron(t, "convert", sample, out, "--journal").fails(exitFailed, "exists")

	chevron(t, "recover", out, rescued).prints(rescued + ": 6 rows in 2 row groups; dropped 0 bytes after them\n")
	hasIDs(t, "1 2 3 4 5 6", rescued)
	hasMembers(t, chevron(t, "recover", out, rescued, "--format", "jsonl").records("file")[0], `{"rows": 6, "row_groups": 2}`)

	check(t, os.Truncate(out, int64(len(contentOf(t, out))-1)))
	chevron(t, "recover", out, rescued).fails(exitFailed, "rows that were flushed are lost: the file ends at byte")
	hasIDs(t, "1 2 3", rescued)
}

func TestAJournalGoesWithSuccess(t *testing.T) {
	out := converted(t, sample, "out.parquet", "--journal")
	holdsOnly(t, filepath.Dir(out), "out.parquet")
	chevron(t, "recover", out, scratch(t, "copy.parquet")).shows("8 rows in 1 row group")
	chevron(t, "recover", out, "-").fails(exitUsage, "only local files")
	chevron(t, "convert", sample, "-", "--journal").fails(exitUsage, "--journal is for one local file")
	chevron(t, "convert", sample, t.TempDir(), "--journal").fails(exitUsage, "--journal is for one local file")
}
