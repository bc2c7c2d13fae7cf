package interop

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

func TestSparkReadsWhatConvertMakesOfItsOutput(t *testing.T) {
	partitioned, ints, longs := scratch(t, "partitioned"), scratch(t, "ints"), scratch(t, "longs")
	tell(t, peer.Spark, "spark_tables.write", partitioned, 0, "int", []string{"year"})
	tell(t, peer.Spark, "spark_tables.write", ints, 0, "int", []string{})
	tell(t, peer.Spark, "spark_tables.write", longs, 1<<40, "long", []string{})
	for name, c := range map[string]struct {
		inputs  []string
		out     string
		flags   []string
		columns []string // of the inputs, as Spark should find them in the output
	}{
		"flattened":   {[]string{partitioned}, "a.parquet", nil, []string{"n", "s", "t", "months", "cast(year as long) as year"}},
		"projected":   {[]string{ints}, "a.parquet", []string{"--columns", "months,s.b,n"}, []string{"months", "named_struct('b', s.b) as s", "n"}},
		"merged":      {[]string{ints, longs}, "a.parquet", nil, []string{"*"}},
		"partitioned": {[]string{ints}, "folder", []string{"--partition-by", "year"}, []string{"n", "s", "t", "months", "year"}},
		"as INT96":    {[]string{ints, longs}, "a.parquet", []string{"--int96", "--columns", "t,n"}, []string{"t", "n"}},
	} {
		t.Run(name, func(t *testing.T) {
			out := scratch(t, c.out)
			_, err := runChevron(t, append(append(append([]string{"convert"}, c.inputs...), out), c.flags...)...)
			check(t, err)
			want := ask[map[string]any](t, peer.Spark, "spark_tables.describe", c.inputs, c.columns)
			got := ask[map[string]any](t, peer.Spark, "spark_tables.describe", []string{out}, []string{"*"})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestPandasReadsWhatConvertMakesOfItsFrames(t *testing.T) {
	for _, name := range ask[[]string](t, peer.Engines, "frames.names") {
		original := scratch(t, "pandas.parquet")
		tell(t, peer.Engines, "frames.write", name, original)
		columns, out := []string{"month", "count", "size"}, scratch(t, "part.parquet")
		_, err := runChevron(t, "convert", original, out, "--columns", strings.Join(columns, ","), "--offset", "7")
		check(t, err)
		tell(t, peer.Engines, "frames.assert_part", original, out, columns, 7)
	}
	narrow, wide, merged := scratch(t, "narrow.parquet"), scratch(t, "wide.parquet"), scratch(t, "merged.parquet")
	tell(t, peer.Engines, "frames.write_numbers", narrow, 1, 32)
	tell(t, peer.Engines, "frames.write_numbers", wide, 1<<40+1, 64)
	_, err := runChevron(t, "convert", narrow, wide, merged)
	check(t, err)
	tell(t, peer.Engines, "frames.assert_merged", []string{narrow, wide}, merged)
}
