package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRewriteSaysWhatItCopied(t *testing.T) {
	in, out := converted(t, sample, "in.parquet", "--columns", "id,planet,kind", "--row-group-rows", "4", "--codec", "zstd"), scratch(t, "out.parquet")
	chevron(t, "rewrite", in, in, out, "--drop", "kind", "--rename", "planet=name", "--where", "id != 2", "--metadata", "owner=a=b").
		prints(out + ": 14 rows in 4 row groups; 4 chunks copied, 0 recompressed, 4 encoded\n")
	chevron(t, "cat", out, "--format", "csv", "--limit", "2").prints("id,name\n1,Mercury\n3,Earth\n")
	chevron(t, "meta", out).shows("ZSTD", "a=b")

	if piped := chevron(t, "rewrite", in, "-"); piped.stdout != contentOf(t, in) || !strings.Contains(piped.stderr, "6 chunks copied") {
		t.Errorf("through a pipe: status %d, %s", piped.status, piped.stderr)
	}
}

func TestRewriteRefuses(t *testing.T) {
	in, out, folder := converted(t, sample, "in.parquet"), scratch(t, "out.parquet"), scratch(t, "kinds")
	chevron(t, "convert", in, folder, "--partition-by", "kind").prints("")
	chevron(t, "rewrite", in, in).fails(exitUsage, "is an input")
	chevron(t, "rewrite", in, scratch(t, "out.arrow")).fails(exitUsage, "writes one Parquet file")
	chevron(t, "rewrite", in, out, "--drop", "plant").fails(exitFailed, `--drop: no column is named "plant"`)
	chevron(t, "rewrite", in, textFile(t, "id", "x"), out).fails(exitFailed, "convert unifies")
	chevron(t, "rewrite", folder, out).fails(exitFailed, "--no-partitions")
	if _, err := os.Stat(out); err == nil {
		t.Error("a failure left an output")
	}
	holdsOnly(t, filepath.Dir(out))
}
