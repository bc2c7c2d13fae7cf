package interop

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
	"github.com/chevron/chevron/pqarrow/verify"
)

// rewritten returns the path of an output whose every statistic has been held to its values.
func rewritten(t *testing.T, o rewrite.Options, inputs ...string) string {
	t.Helper()
	out := scratch(t, "rewritten.parquet")
	_, err := rewrite.Files(t.Context(), inputs, out, &o)
	check(t, err)
	data, err := os.ReadFile(out)
	check(t, err)
	check(t, verify.File(t.Context(), openFile(t, out), bytes.NewReader(data), func(err error) { t.Error(err) }))
	return out
}

func TestPublishedFilesSurviveARewrite(t *testing.T) {
	test := func(t *testing.T, path string) {
		name := filepath.Base(path)
		if strings.Contains(name, "corrupt") || strings.HasPrefix(name, "large_string_map") {
			t.Skip("it is damaged, or takes gigabytes")
		}
		want := read(t, path, declared)
		for _, o := range []rewrite.Options{{}, {PageIndex: true, Codec: codecs.Zstd}} {
			out := rewritten(t, o, path)
			sameValues(t, want, read(t, out, declared))
			if published[name] == nil {
				sameValues(t, pyarrow.read(t, path), pyarrow.read(t, out))
			}
		}
		// Merging a file with itself has every chunk encoded.
		twice := rewritten(t, rewrite.Options{MergeRows: 1 << 30}, path, path)
		sameValues(t, want, read(t, twice, pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Offset: want.NumRows()}))
	}
	eachFile(t, parquetTesting(t, "data", "*.parquet"), 65, test)
	eachFile(t, parquetTesting(t, "data", "geospatial", "*.parquet"), 10, test)
}

func TestEnginesReadWhatIsRewritten(t *testing.T) {
	for _, reader := range []engine{pyarrow, duckDB, spark} {
		t.Run(reader.name, func(t *testing.T) {
			table, path := reader.everyType(t)
			names := columnNames(table.Schema())
			slices.Reverse(names)
			// The engine's reading of pyarrow's own file of the same columns is the measure.
			want := reader.read(t, pyarrow.rewrite(t, write(t, read(t, path, pqarrow.ReadOptions{Columns: names, Dictionaries: pqarrow.Declared}), nil), options{}))
			for _, o := range []rewrite.Options{{}, {MergeRows: 1 << 30}, {Codec: codecs.Gzip, PageIndex: true, Bloom: names}} {
				o.Columns = names
				sameValues(t, want, reader.read(t, rewritten(t, o, pyarrow.rewrite(t, path, options{"row_group_size": 2}))))
			}
		})
	}
}

func TestSparkReadsItsLegacyDatesAfterARewrite(t *testing.T) {
	const path = "../testdata/cases/spark_legacy_calendar.parquet"
	want := spark.read(t, path)
	sameValues(t, want, spark.read(t, rewritten(t, rewrite.Options{}, path)))
}
