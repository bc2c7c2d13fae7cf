package interop

import (
	"bytes"
	"os"
	"slices"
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
	fewer := scratch(t, "fewer")
	tell(t, peer.Spark, "spark_tables.write_numbers_only", fewer)
	for name, c := range map[string]struct {
		inputs  []string
		out     string
		flags   []string
		columns []string // of the inputs, as Spark should find them in the output
	}{
		"flattened":    {[]string{partitioned}, "a.parquet", nil, []string{"n", "s", "t", "months", "cast(year as long) as year"}},
		"projected":    {[]string{ints}, "a.parquet", []string{"--columns", "months,s.b,n"}, []string{"months", "named_struct('b', s.b) as s", "n"}},
		"merged":       {[]string{ints, longs}, "a.parquet", nil, []string{"*"}},
		"more columns": {[]string{fewer, ints}, "a.parquet", nil, []string{"*"}},
		"partitioned":  {[]string{ints}, "folder", []string{"--partition-by", "year"}, []string{"n", "s", "t", "months", "year"}},
		"as INT96":     {[]string{ints, longs}, "a.parquet", []string{"--int96", "--columns", "t,n"}, []string{"t", "n"}},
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

func convert(t *testing.T, out string, arguments ...string) string {
	t.Helper()
	out = scratch(t, out)
	_, err := runChevron(t, slices.Concat([]string{"convert"}, arguments, []string{out})...)
	check(t, err)
	return out
}

func TestPandasDtypesFollowAMergeAndAProjection(t *testing.T) {
	coarse, fine, whole := scratch(t, "coarse.parquet"), scratch(t, "fine.parquet"), scratch(t, "whole.parquet")
	tell(t, peer.Engines, "frames.write_units", coarse, false)
	tell(t, peer.Engines, "frames.write_units", fine, true)
	tell(t, peer.Engines, "frames.assert_merged_units", []string{coarse, fine}, convert(t, "merged.parquet", coarse, fine))

	tell(t, peer.Engines, "frames.write", "range index", whole)
	got := ask[[]map[string]int](t, peer.Engines, "frames.spans", convert(t, "left.parquet", whole, "--columns", "span.left", "--limit", "2"))
	if diff := cmp.Diff([]map[string]int{{"left": 0}, {"left": 1}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPolarsReadsWhatConvertMakesOfItsEnums(t *testing.T) {
	first, second := scratch(t, "first.parquet"), scratch(t, "second.parquet")
	tell(t, peer.Engines, "enums.write", first, []string{"a", "secret"})
	tell(t, peer.Engines, "enums.write", second, []string{"c", "a"})
	erased := convert(t, "erased.arrows", first, "--where", "e = 'a'", "--drop-unused-entries")
	for path, want := range map[string][]string{
		convert(t, "same.parquet", second, second):  {"Enum", "c c c", "a a a", "c c c", "a a a"},
		convert(t, "merged.parquet", first, second): {"Categorical", "a a a", "secret secret secret", "c c c", "a a a"},
		erased: {"Categorical", "a a a"},
	} {
		if diff := cmp.Diff(want, ask[[]string](t, peer.Engines, "enums.read", path)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
	data, err := os.ReadFile(erased)
	check(t, err)
	if bytes.Contains(data, []byte("secret")) {
		t.Error("the stream still has the dropped entry")
	}
}
