package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func TestCatFormats(t *testing.T) {
	cat := func(flags ...string) result {
		return chevron(t, append([]string{"cat", sample, "--offset", "5", "--limit", "2", "--columns", "moons, id,discovered"}, flags...)...)
	}
	cat().prints(`
moons                 id  discovered
--------------------  --  ----------
["Titan","Rhea"]       6  null
["Titania","Oberon"]   7  1781-03-13
`)
	cat("--format", "JSONL").prints(`
{"moons":["Titan","Rhea"],"id":6,"discovered":null}
{"moons":["Titania","Oberon"],"id":7,"discovered":"1781-03-13"}
`)
	cat("--format=csv").prints(`
moons,id,discovered
"[""Titan"",""Rhea""]",6,
"[""Titania"",""Oberon""]",7,1781-03-13
`)
	cat("--format=csv", "--limit=0").prints("moons,id,discovered\n")
}

// streamOf reads a stream with arrow-go.
func streamOf(t *testing.T, stream string) (*arrow.Schema, [][]any) {
	t.Helper()
	r, err := ipc.NewReader(strings.NewReader(stream))
	check(t, err)
	defer r.Release()
	var rows [][]any
	for r.Next() {
		rows = append(rows, arrowtest.Rows(r.RecordBatch())...)
	}
	check(t, r.Err())
	return r.Schema(), rows
}

func TestCatStreamsWhatPyarrowWrote(t *testing.T) {
	for _, name := range []string{"flat", "nested", "dictionaries", "empty"} {
		_, want := streamOf(t, contentOf(t, fixture(name+".arrows")))
		_, got := streamOf(t, chevron(t, "cat", fixture(name+".parquet"), "--format", "arrow").ok())
		if diff := arrowtest.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDictionaryModes(t *testing.T) {
	for mode, want := range map[string][2]arrow.Type{
		"strings": {arrow.INT64, arrow.DICTIONARY}, "all": {arrow.DICTIONARY, arrow.DICTIONARY}, "declared": {arrow.INT64, arrow.STRING},
	} {
		schema, _ := streamOf(t, chevron(t, "cat", sample, "--format", "arrow", "--dictionaries", mode).ok())
		if got := [2]arrow.Type{schema.Field(0).Type.ID(), schema.Field(1).Type.ID()}; got != want {
			t.Errorf("%s: got %v, want %v", mode, got, want)
		}
	}
}

func TestWhere(t *testing.T) {
	hasIDs(t, "5 6", sample, "--where", "kind like 'gas%'")
	hasIDs(t, "6", sample, "--where", "kind like 'gas%'", "--where", "radius_km < 60000")
	hasIDs(t, "8", sample, "--where", "DISCOVERED > '1800-01-01'", "--ignore-case")
	hasIDs(t, "", sample, "--where", "id > 8")
	chevron(t, "cat", sample, "--where", "id = 3", "--columns", "planet", "--row-index", "at", "--file-column", "in", "--format", "csv").
		prints("planet,in,at\nEarth," + sample + ",2\n")
}

func statsOf(t *testing.T, args ...string) (stats map[string]any) {
	t.Helper()
	r := chevron(t, append(args, "--stats")...)
	if check(t, json.Unmarshal([]byte(r.stderr), &stats)); r.status != 0 || len(stats) != 4 || strings.Count(r.stderr, "\n") != 1 {
		t.Errorf("status %d: %s", r.status, r.stderr)
	}
	return stats
}

func TestStatsAndExplain(t *testing.T) {
	pairs := converted(t, sample, "pairs.parquet", "--row-group-rows", "2", "--no-dictionary")
	hasMembers(t, statsOf(t, "cat", pairs, "--columns", "id"), `{"row_groups_read": 4, "pages_read": 4}`)
	hasMembers(t, statsOf(t, "cat", pairs, "--columns", "id", "--where", "id > 6"), `{"row_groups_read": 1, "pages_read": 1}`)
	hasMembers(t, statsOf(t, "agg", sample, "count(*)", "max(id)"), `{"requests": 1, "row_groups_read": 0, "pages_read": 0}`)
	chevron(t, "cat", pairs, "--where", "id > 6", "--explain").shows("filter: id > 6", "row groups: 1 of 4 kept")
	chevron(t, "agg", pairs, "max(id)", "--explain").shows("max(id): 4 of 4 row groups from the footer\n")
}

func TestAgg(t *testing.T) {
	chevron(t, "agg", sample, "max(planet)", "COUNT(*)", "min(discovered)", "count(discovered)", "--format", "jsonl").
		prints(`{"max(planet)":"Venus","count(*)":8,"min(discovered)":"1781-03-13","count(discovered)":2}` + "\n")
	chevron(t, "agg", sample, sample, "count(*)", "max(radius_km)", "--where", "kind = 'rocky'", "--format", "csv").
		prints("count(*),max(radius_km)\n8,6371.0\n")
	chevron(t, "agg", sample, "count(*)", "min(id)", "--where", "id < 0", "--format", "jsonl").prints(`{"count(*)":0,"min(id)":null}` + "\n")
	chevron(t, "agg", converted(t, sample, "kinds", "--partition-by", "kind"), "count(*)", "--by", "kind", "--format", "csv").
		prints("kind,count(*)\ngas giant,2\nice giant,2\nrocky,4\n")
}

func TestFoldersAndGlobs(t *testing.T) {
	kinds := converted(t, sample, "kinds", "--partition-by", "kind")
	hasIDs(t, "5 6 7 8 1 2 3 4", kinds)
	hasIDs(t, "1 2 3 4", kinds, "--where", "kind = 'rocky'")
	hasIDs(t, "5 6 7 8", filepath.Join(kinds, "*giant", "*.parquet"))
	hasIDs(t, "7 8 7 8", kinds, sample, "--where", "kind = 'ice giant'")
	hasIDs(t, "8 1", sample, sample, "--offset", "7", "--limit", "2")
}

func TestURLs(t *testing.T) {
	files := map[string]string{"all": sample, "last": converted(t, sample, "last.parquet", "--offset", "7"), "arrow": converted(t, sample, "a.arrow")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path, ok := files[r.URL.Query().Get("secret")]; ok {
			http.ServeFile(w, r, path)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	url := server.URL + "/planets.parquet"
	hasIDs(t, allIDs, url+"?secret=all")
	hasIDs(t, "8 "+allIDs, url+"?secret=last", url+"?secret=all")
	hasIDs(t, allIDs, server.URL+"/planets.arrow?secret=arrow")
	chevron(t, "verify", url+"?secret=all").prints(url + ": ok, 8 rows\n")
	missing := chevron(t, "cat", url+"?secret=hush")
	if missing.fails(1, url); strings.Contains(missing.stderr, "hush") {
		t.Errorf("the query is in %q", missing.stderr)
	}
}

func TestArrowInputReadsAsParquetDoes(t *testing.T) {
	for _, flags := range [][]string{
		{}, {"--limit", "0"}, {"--offset", "3"}, {"--limit", "3"}, {"--offset", "3", "--limit", "4"}, {"--offset", "99"},
		{"--columns", "moons,id"}, {"--where", "id > 6", "--row-index", "at"},
	} {
		want := chevron(t, append([]string{"cat", sample}, flags...)...).ok()
		pairs := converted(t, sample, "pairs.parquet", "--row-group-rows", "2")
		for _, name := range []string{"a.FEATHER", "a.arrows"} {
			chevron(t, append([]string{"cat", converted(t, pairs, name)}, flags...)...).prints(want)
		}
	}
}

func TestStandardInput(t *testing.T) {
	for _, name := range []string{"a.parquet", "a.arrow", "a.arrows"} {
		piped := session{stdin: converted(t, sample, name)}
		piped.run(t, "cat", "-").prints(chevron(t, "cat", sample).ok())
		piped.run(t, "agg", sample, "-", "count(*)", "--format", "csv").prints("count(*)\n16\n")
	}
	session{stdin: sample}.run(t, "verify", "-").prints("standard input: ok, 8 rows\n")
	chevron(t, "cat", "-").fails(1, "standard input: it is empty")
	session{stdin: saved(t, "a", "id,planet\n")}.run(t, "cat", "-").fails(1, `standard input: not a Parquet file: it begins with "id,planet\n"`)
}

func TestArrowColumnsThatParquetCannotHoldDoNotFailTheOthers(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: arrow.PrimitiveTypes.Int32},
		{Name: "fine", Type: arrow.FixedWidthTypes.MonthDayNanoInterval},
		{Name: "s", Type: arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int32})},
		{Name: "empty", Type: arrow.StructOf()},
	}, nil)
	const rest = `"fine": {"months": 0, "days": 0, "nanoseconds": 1}, "s": {"x": 5}, "empty": {}}`
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"a": 1, `+rest+`, {"a": 2, `+rest+`]`))
	check(t, err)
	var stream strings.Builder
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	check(t, errors.Join(w.Write(batch), w.Close()))
	path := saved(t, "a.arrows", stream.String())

	chevron(t, "cat", path, "--columns", "a", "--format", "csv").prints("a\n1\n2\n")
	chevron(t, "cat", path, path, "--columns", "a", "--where", "s.x = 5 and a > 1", "--format", "csv").prints("a\n2\n2\n")
	session{stdin: path}.run(t, "cat", "-", "--columns", "s.x", "--limit", "1", "--format", "jsonl").prints(`{"s":{"x":5}}` + "\n")
	chevron(t, "agg", path, "count(*)", "max(a)", "--format", "csv").prints("count(*),max(a)\n2,2\n")
	chevron(t, "cat", path, "--columns", "fine,a", "--format", "csv").shows("fine,a\n")
	chevron(t, "cat", path, "--columns", "fina").fails(1, `nearest: "fine"`)
}
