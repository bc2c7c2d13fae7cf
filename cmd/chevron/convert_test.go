package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func TestConvertKeepsWhatPyarrowWrote(t *testing.T) {
	for _, name := range []string{"flat", "nested", "dictionaries", "annotated", "empty"} {
		path := fixture(name + ".arrows")
		wantSchema, want := streamOf(t, contentOf(t, path))
		for _, next := range []string{"a.PARQUET", "b.arrow", "c.parquet", "d.arrows"} {
			path = converted(t, path, next, "--dictionaries", "declared")
		}
		gotSchema, got := streamOf(t, contentOf(t, path))
		if diff := arrowtest.DiffSchemas(wantSchema, gotSchema) + arrowtest.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestArrowFileFromRowGroupsWithOtherDictionaries(t *testing.T) {
	halves := converted(t, sample, "halves.parquet", "--row-group-rows", "4", "--dictionaries", "declared", "--encoding", "planet=rle_dictionary")
	r, err := ipc.NewFileReader(strings.NewReader(contentOf(t, converted(t, halves, "a.arrow", "--columns", "planet"))))
	check(t, err)
	defer r.Close()
	var got []string
	for i := range r.NumRecords() {
		batch, err := r.RecordBatch(i)
		check(t, err)
		for row := range int(batch.NumRows()) {
			got = append(got, batch.Column(0).(*array.Dictionary).ValueStr(row))
		}
	}
	if want := "Mercury Venus Earth Mars Jupiter Saturn Uranus Neptune"; r.NumRecords() != 2 || strings.Join(got, " ") != want {
		t.Errorf("got %q in %d batches", got, r.NumRecords())
	}
}

func TestConvertSelectsAndMerges(t *testing.T) {
	out := scratch(t, "all.parquet")
	merge := []string{"convert", converted(t, sample, "a.arrow"), sample, out, "--columns", "planet,id", "--where", "id > 6"}
	chevron(t, merge...).prints("")
	chevron(t, "cat", out, "--format=csv").prints("planet,id\nUranus,7\nNeptune,8\nUranus,7\nNeptune,8\n")
	chevron(t, merge...).fails(2, "may be meant as one more input")
	chevron(t, append(merge, "--overwrite", "--limit=1")...).prints("")
	hasIDs(t, "7", out)
}

func TestConvertToStandardOutput(t *testing.T) {
	for to, start := range map[string]string{"parquet": "PAR1", "arrow": "ARROW1", "arrows": "\xff\xff\xff\xff"} {
		out := chevron(t, "convert", sample, "-", "--to", to).ok()
		if hasIDs(t, allIDs, saved(t, "a."+to, out)); !strings.HasPrefix(out, start) {
			t.Errorf("%s begins with %.8q", to, out)
		}
	}
}

func TestWriterFlags(t *testing.T) {
	out := converted(t, sample, "a.parquet", "--codec", "ZSTD", "--level", "5", "--column-codec", "planet=lz4-raw", "--no-dictionary",
		"--encoding", "id=DELTA_BINARY_PACKED, kind=rle_dictionary", "--bloom", "id", "--bloom-rate", "0.1", "--row-group-rows", "5", "--page-rows", "3",
		"--page-version", "2", "--no-checksums", "--sorted-by", "id,kind:desc:nulls-first", "--metadata", "a=b,c=d", "--no-arrow-schema",
		"--created-by", "me", "--bound-bytes", "3", "--dictionaries", "declared")
	meta := chevron(t, "meta", out, "--format=jsonl")
	hasMembers(t, meta.records("file")[0], `{"row_groups": 2, "created_by": "me"}`)
	hasMembers(t, meta.records("file")[0]["metadata"].(map[string]any), `{"a": "b,c=d", "ARROW:schema": null}`)
	hasMembers(t, meta.records("row_group")[0], `{"rows": 5, "sorted_by": ["id", "kind:desc:nulls-first"]}`)
	columns := meta.records("column")
	hasMembers(t, columns[0], `{"codecs": ["ZSTD"], "encodings": ["DELTA_BINARY_PACKED", "RLE"], "has": ["index", "bloom"]}`)
	hasMembers(t, columns[1], `{"codecs": ["LZ4_RAW"], "encodings": ["PLAIN", "RLE"], "min": {"value": "Ear", "exact": false}}`)
	hasMembers(t, columns[2], `{"encodings": ["PLAIN", "RLE", "RLE_DICTIONARY"]}`)
	hasMembers(t, chevron(t, "pages", out, "--format=jsonl").records("")[0], `{"type": "DATA_PAGE_V2", "values": 3, "checksum": false}`)

	bare := converted(t, sample, "a.parquet", "--no-statistics", "--no-page-index")
	hasMembers(t, chevron(t, "meta", bare, "--format=jsonl").records("column")[0], `{"codecs": ["SNAPPY"], "has": [], "min": null, "nulls": null}`)
	chevron(t, "schema", converted(t, fixture("int96.parquet"), "a.parquet", "--int96")).shows("INT96")
}

func TestPartitionedOutput(t *testing.T) {
	out := converted(t, sample, "kinds", "--partition-by", "kind")
	holdsOnly(t, out, "kind=gas%20giant", "kind=ice%20giant", "kind=rocky")
	again := func(where string, flags ...string) result {
		return chevron(t, append([]string{"convert", sample, out, "--partition-by", "kind", "--where", where}, flags...)...)
	}
	again("id = 1").fails(1, "--append or --overwrite")
	again("id = 1", "--overwrite-partitions").prints("")
	hasIDs(t, "5 6 7 8 1", out)
	again("id = 5", "--overwrite").prints("")
	again("id = 2", "--append").prints("")
	hasIDs(t, "5 2", out)

	check(t, os.WriteFile(filepath.Join(out, "notes.txt"), nil, 0o600))
	again("id = 1", "--overwrite").fails(1, "notes.txt is not named as a Parquet file")
	holdsOnly(t, out, "kind=gas%20giant", "kind=rocky", "notes.txt")
}

func TestConvertSparesItsInput(t *testing.T) {
	planets := contentOf(t, sample)
	in := saved(t, "in.parquet", planets)
	folder, link, alias := filepath.Dir(in), scratch(t, "link.parquet"), scratch(t, "alias")
	check(t, os.Symlink(in, link))
	check(t, os.Symlink(folder, alias))
	for _, args := range [][]string{
		{in, in}, {in, folder + "/./in.parquet"}, {in, link}, {link, in}, {"-", in}, {folder, in}, {folder + "/*.parquet", in},
		{sample, in, in, "--overwrite"}, {in, folder, "--overwrite"}, {folder, alias, "--partition-by", "kind", "--overwrite-partitions"},
	} {
		session{stdin: in}.run(t, append([]string{"convert", "--limit=1"}, args...)...).fails(2, "is an input")
	}
	if holdsOnly(t, folder, "in.parquet"); contentOf(t, in) != planets {
		t.Error("the input has changed")
	}
}

func TestFailedConvertLeavesTheOldFile(t *testing.T) {
	stream := contentOf(t, fixture("flat.arrows"))
	for _, in := range []string{saved(t, "cut.arrows", stream[:len(stream)-100]), damagedSample(t)} {
		for _, name := range []string{"old.parquet", "old.arrow", "old.arrows"} {
			out := saved(t, name, "old")
			chevron(t, "convert", in, out).fails(1, in)
			if holdsOnly(t, filepath.Dir(out), name); contentOf(t, out) != "old" {
				t.Errorf("%s has changed", name)
			}
		}
	}
	folder := t.TempDir()
	chevron(t, "convert", sample, filepath.Join(folder, "mistyped", "a.parquet")).fails(1, "mistyped")
	cut := saved(t, "cut.arrows", stream[:len(stream)-4])
	chevron(t, "convert", cut, filepath.Join(folder, "parts"), "--partition-by", "bool", "--file-bytes", "1").fails(1, "cut short")
	holdsOnly(t, folder)
}

func TestArrowInputIsLimited(t *testing.T) {
	const rows = 20 << 20
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.Null, Nullable: true}}, nil)
	var stream strings.Builder
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	check(t, w.Write(array.NewRecordBatch(schema, []arrow.Array{array.NewNull(rows)}, rows)))
	check(t, w.Close())
	in, out := saved(t, "nulls.arrows", stream.String()), scratch(t, "a.arrow")
	chevron(t, "convert", in, out).fails(1, "--max ExpansionBytes")
	chevron(t, "convert", in, out, "--max", "ExpansionBytes=80MiB").prints("")
}
