package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWrongUsage(t *testing.T) {
	out := scratch(t, "out")
	for line, message := range map[string]string{
		"":                                          "",
		"completion zs":                             "",
		"cta":                                       "Did you mean",
		"cat":                                       "cat needs a PATH",
		"cat - -":                                   "only once",
		"cat ftp://host/a":                          "ftp:// is not supported",
		"cat IN --colums id":                        "unknown flag",
		"cat IN --format xml":                       "one of table, jsonl, csv, arrow",
		"cat IN --limit -1":                         "not negative",
		"cat IN --columns ,":                        "the list is empty",
		"cat IN --where id>":                        "position 4",
		"cat IN --max Rows=1":                       "one of FooterBytes",
		"meta IN --format csv":                      "one of table, jsonl",
		"agg IN":                                    "then an aggregate",
		"agg IN sum(id)":                            "count, min, max",
		"convert IN":                                "an input and an output",
		"convert IN OUT.csv":                        "gives no format",
		"convert IN http://host/a.parquet":          "cannot be written over HTTP",
		"convert IN - --partition-by id":            "standard output",
		"convert IN OUT.arrow --partition-by a":     "only Parquet",
		"convert IN OUT.arrow --codec zstd":         "--codec is for Parquet output",
		"convert IN OUT.parquet --codec lzo":        "one of uncompressed",
		"convert IN OUT.parquet --append":           "for folders",
		"convert IN OUT/ --append --overwrite":      "choose one",
		"convert IN OUT.parquet --ctr":              "--ctr needs --footer-key",
		"convert IN OUT.parquet --footer-key a":     "--footer-key needs --keys",
		"convert IN OUT.pq --page-bytes 1TiB":       "--page-bytes is 1099511627776",
		"convert IN OUT.pq --codec gzip --level 10": "1 to 9",
	} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.NewReplacer("IN", sample, "OUT", out).Replace(args[i])
		}
		chevron(t, args...).fails(2, message)
	}
	holdsOnly(t, filepath.Dir(out))
}

func TestBadInput(t *testing.T) {
	planets := contentOf(t, sample)
	for content, message := range map[string]string{
		"":                          "the file is empty",
		"id,planet\n1,Mercury\n":    `not a Parquet file: it begins with "id,planet\n1,Merc"`,
		"\x1f\x8b\x08\x00 and more": `not a Parquet file: it begins with "\x1f\x8b\b`,
		"version https://git-lfs.github.com/spec/v1\n": `not a Parquet file: it begins with "version https://"`,
		planets[:len(planets)/2]:                       "the file is truncated",
	} {
		path := saved(t, "a.parquet", content)
		for _, args := range [][]string{{"cat"}, {"schema"}, {"meta"}, {"pages"}, {"agg", "count(*)"}, {"convert", scratch(t, "a.arrow")}} {
			chevron(t, append([]string{args[0], path}, args[1:]...)...).fails(1, path+": "+message)
		}
	}
	chevron(t, "cat", "missing.parquet").fails(1, "missing.parquet")
	chevron(t, "cat", t.TempDir()).fails(1, "found no files")
	chevron(t, "cat", saved(t, "a.arrow", "id,planet\n")).fails(1, `not an Arrow file or stream: it begins with "id,planet\n"`)
	chevron(t, "meta", fixture("flat.arrows")).fails(1, "it is Arrow")
	chevron(t, "cat", sample, "--columns", "plant").fails(1, `nearest: "planet"`)
	chevron(t, "cat", sample, "--where", "id = 'a'").fails(1, `"id"`)
	chevron(t, "pages", sample, "--row-groups", "1").fails(1, "there is no row group 1")
}

func TestErrorsNameTheFlagThatHelps(t *testing.T) {
	chevron(t, "cat", sample, "--max", "footer-bytes=1k").fails(1, "--max FooterBytes (1000)")
	hasIDs(t, allIDs, sample, "--max", "FooterBytes=1MiB, columns=6")

	plain := converted(t, textFile(t, "word", "caf?"), "a.parquet", "--codec=none", "--no-checksums", "--no-statistics")
	latin1 := saved(t, "a.parquet", strings.Replace(contentOf(t, plain), "caf?", "caf\xe9", 1))
	chevron(t, "cat", latin1).fails(1, "with --text-as-binary")
	chevron(t, "cat", latin1, "--text-as-binary", "--format=csv").prints("word\n0x636166e9\n")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		chevron(t, cmd.Name(), "--help").shows("Examples:\n  chevron " + cmd.Name())
	}
	chevron(t, "help", "cat").shows("--columns")
	chevron(t, "completion", "bash").shows("__start_chevron")
	if r := chevron(t, "__complete", "convert", "--codec", ""); r.status != 0 || !strings.Contains(r.stdout, "\nzstd\n") {
		t.Errorf("status %d, and the codecs are %q", r.status, r.stdout)
	}
	defer func(old string) { version = old }(version)
	version = "v1.2.3"
	chevron(t, "--version").prints("chevron version v1.2.3\n")
}

func TestAmounts(t *testing.T) {
	const refused = -1
	for text, want := range map[string]int64{
		"0": 0, "010": 10, "1_000": 1000, "64k": 64000, "1.5 GB": 15e8, "256MiB": 256 << 20, "1Mi": 1 << 20, "12B": 12,
		"": refused, "-1": refused, "1.000": refused, "1,000": refused, "1.0001k": refused, "9223372036854775808": refused, "9000000000T": refused,
	} {
		var got int64
		if setAmount(&got)(text) != nil {
			got = refused
		}
		if got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestListsOfNames(t *testing.T) {
	items, err := splitList(` a.b , "c, d ",e f,"g""h",`)
	check(t, err)
	for i := range items {
		items[i] = unquote(items[i])
	}
	if diff := cmp.Diff([]string{"a.b", "c, d ", "e f", `g"h`}, items); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsNameFlagsAndLeaveUsersTextAlone(t *testing.T) {
	chevron(t, "cat", "Limits.parquet").fails(1, `"Limits.parquet"`)
	chevron(t, "cat", sample, "--columns", "ReadOptions.RowIndex").fails(1, `no column is named "ReadOptions.RowIndex"`)
	named := converted(t, sample, "Limits.Columns.parquet")
	chevron(t, "cat", named, "--max", "Columns=1").fails(1, "Limits.Columns.parquet: footer: ")
	chevron(t, "cat", named, "--max", "Columns=1").fails(1, "more than --max Columns")
	chevron(t, "cat", named, "--row-index", "id").fails(1, `--row-index is "id"`)
}
