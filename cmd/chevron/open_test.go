package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATableNeedsTheFlagForRawFiles(t *testing.T) {
	table, in := t.TempDir(), textFile(t, "a", "x")
	check(t, os.Mkdir(filepath.Join(table, "_delta_log"), 0o700))
	check(t, os.WriteFile(filepath.Join(table, "_delta_log", "00000000000000000000.json"), []byte("{}"), 0o600))
	chevron(t, "convert", in, filepath.Join(table, "old.parquet")).ok()
	for _, args := range [][]string{{"cat", table}, {"cat", table, in}, {"meta", table}, {"convert", in, table, "--overwrite"}} {
		chevron(t, args...).fails(exitFailed, "a Delta table")
		chevron(t, args...).fails(exitFailed, "set --raw-table-files")
		holdsOnly(t, table, "_delta_log", "old.parquet")
		chevron(t, append(args, "--raw-table-files")...).ok()
	}
}

func TestALegacyCalendarIsRebasedOnce(t *testing.T) {
	const legacy = "../../testdata/cases/spark_legacy_calendar.parquet"
	chevron(t, "cat", legacy, "--ignore-legacy-calendar").shows("1500-06-11")
	rebased := converted(t, legacy, "rebased.parquet")
	if strings.Contains(contentOf(t, rebased), "org.apache.spark.legacy") {
		t.Error("the copy has Spark's legacy keys")
	}
	merged := scratch(t, "merged.parquet")
	chevron(t, "convert", legacy, rebased, converted(t, legacy, "stored.parquet", "--ignore-legacy-calendar"), merged).ok()
	chevron(t, "cat", merged, "--columns", "e", "--format", "csv").prints("e\n1500-06-01\n1500-06-01\n1500-06-01\n")
}
