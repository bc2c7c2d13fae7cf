package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// differs checks the output of a diff that found something.
func (r result) differs(want string) {
	r.t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), r.stdout+r.stderr); diff != "" || r.status != 1 {
		r.t.Errorf("%q: status %d (-want +got):\n%s", r.args, r.status, diff)
	}
}

func TestDiffLooksPastStorage(t *testing.T) {
	for _, other := range []string{
		converted(t, sample, "a.parquet", "--codec=gzip", "--no-dictionary", "--row-group-rows=3", "--metadata=k=v"),
		converted(t, sample, "a.arrow"),
		converted(t, sample, "folder", "--file-bytes=1"),
	} {
		chevron(t, "diff", sample, other).prints("")
		chevron(t, "diff", other, sample, "--exclude=id", "--where=id > 2").prints("")
	}
}

func TestDiffShowsRows(t *testing.T) {
	a, b := textFile(t, "x", "a", "b", "c", "d"), textFile(t, "x", "a", "B", "")
	chevron(t, "diff", a, b).differs(`
row  column  A    B
---  ------  ---  --
  1  x       b    B
  2  x       "c"  ""

A has 4 rows, and B has 3
`)
	chevron(t, "diff", a, b, "--limit=1", "--format=jsonl").differs(`
{"kind":"value","row":1,"column":"x","a":"b","b":"B"}
{"kind":"stopped","row":2}
`)
	chevron(t, "diff", a, textFile(t, "y", "a", "b", "c", "d")).differs(`
column "x" is only in A
column "y" is only in B
`)
}

func TestDiffTellsTroubleFromDifference(t *testing.T) {
	chevron(t, "diff", sample).fails(2, "needs two paths")
	chevron(t, "diff", sample, sample, sample).fails(2, "at most 2")
	chevron(t, "diff", sample, scratch(t, "missing.parquet")).fails(2, "missing.parquet")
	chevron(t, "diff", saved(t, "bad.parquet", "not a Parquet file"), sample).fails(2, "bad.parquet")
}
