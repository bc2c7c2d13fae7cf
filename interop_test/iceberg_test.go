package interop

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

// plannedFiles is what pyiceberg's manifests leave of a table under a filter.
type plannedFiles struct {
	Files, Deletes int
	Decimals       []string // their physical types
}

func TestTheIcebergExampleAgreesWithPyiceberg(t *testing.T) {
	catalog, program := scratch(t, "catalog.db"), scratch(t, "iceberg")
	tell(t, peer.Lake, "iceberg_tables.create", catalog)
	run := func(args ...string) []byte {
		var complaint bytes.Buffer
		process := exec.CommandContext(t.Context(), args[0], args[1:]...)
		process.Dir, process.Stderr = "../examples/iceberg", &complaint
		out, err := process.Output()
		if err != nil {
			t.Fatalf("%q: %v: %s%.2000q", args, err, &complaint, out)
		}
		return out
	}
	run("go", "build", "-o", program)
	run("go", "test", "-vet=off")
	compare := func(table, ours, theirs string, rows int64) plannedFiles {
		t.Helper()
		got, want := scratch(t, "got.arrows"), scratch(t, "want.arrows")
		check(t, os.WriteFile(got, run(program, catalog, table, "scan", ours), 0o666))
		planned := ask[plannedFiles](t, peer.Lake, "iceberg_tables.scan", catalog, table, theirs, want)
		if sameRowsInAnyOrder(t, readIPC(t, want), readIPC(t, got)); readIPC(t, got).NumRows() != rows {
			t.Errorf("%s where %s: got %d rows, want %d", table, theirs, readIPC(t, got).NumRows(), rows)
		}
		return planned
	}

	compare("lake.evolved", "", "true", 290)
	compare("lake.evolved", `{"type": "lt", "term": "cost", "value": "-3.50"}`, "cost < -3.50", 140)
	compare("lake.evolved", `{"type": "in", "term": "user.years", "values": [11, 21]}`, "user.years in (11, 21)", 7)
	compare("lake.evolved", `{"type": "and", "left": {"type": "starts-with", "term": "city", "value": "Os"}, "right": {"type": "gt-eq", "term": "day", "value": "2024-07-01"}}`,
		"city like 'Os%' and day >= '2024-07-01'", 39)

	run(program, catalog, "lake.plain", "delete", `{"type": "in", "term": "id", "values": [0, 7, 8, 199]}`)
	if planned := compare("lake.plain", "", "true", 196); planned.Deletes == 0 {
		t.Error("the table has no position deletes")
	}
	compare("lake.plain", `{"type": "is-nan", "term": "fare"}`, "fare is nan", 28)

	more := scratch(t, "more.parquet")
	tell(t, peer.Lake, "iceberg_tables.save_trips", more, 400, 200)
	run(program, catalog, "lake.plain", "append", more)
	ours := plannedFiles{Files: 1, Decimals: []string{"INT32", "INT64"}}
	for _, c := range []struct {
		ours, theirs string
		rows         int64
		want         plannedFiles
	}{
		{`{"type": "gt-eq", "term": "price", "value": "0.99"}`, "price >= 0.99", 1, ours},
		{`{"type": "gt", "term": "price", "value": "0.99"}`, "price > 0.99", 0, plannedFiles{Decimals: []string{}}},
		{`{"type": "eq", "term": "price", "value": "-1.00"}`, "price = -1.00", 1, ours},
		{`{"type": "eq", "term": "price", "value": "-1.01"}`, "price = -1.01", 0, plannedFiles{Decimals: []string{}}},
		{`{"type": "gt", "term": "id", "value": 299}`, "id > 299", 200, ours},
		{`{"type": "gt", "term": "at", "value": "2024-01-01T09:58:00+00:00"}`, "at > '2024-01-01T09:58:00+00:00'", 1, ours},
		{`{"type": "gt", "term": "at", "value": "2024-01-01T09:59:00+00:00"}`, "at > '2024-01-01T09:59:00+00:00'", 0, plannedFiles{Decimals: []string{}}},
		{`{"type": "gt", "term": "city", "value": "Oslo"}`, "city > 'Oslo'", 0, plannedFiles{Decimals: []string{}}},
	} {
		if diff := cmp.Diff(c.want, compare("lake.plain", c.ours, c.theirs, c.rows)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.theirs, diff)
		}
	}
}
