package pqarrow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
)

func openTrusting(t *testing.T, name string, policy stats.Policy) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.Open(t.Context(), "../testdata/"+name+".parquet", &pqarrow.OpenOptions{TrustStatistics: policy})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, f.Close()) })
	return f
}

// Real writers wrote these files, with statistics that give another answer when they are believed.
func TestWrongStatisticsChangeNoAnswer(t *testing.T) {
	for _, c := range []struct {
		file, aggregate, where, want string
		distrusted                   stats.Kind
	}{
		{"polars_decimal", "count(*)", "d < 0", "50000", stats.Bounds},
		{"polars_decimal", "min(d)", "true", "-50000", stats.Bounds},
		{"polars_nan", "count(*)", "x < 10", "9", stats.Bounds},
		{"polars_nan", "min(x)", "true", "0", stats.Bounds},
		{"xitongsys_nulls", "count(*)", "a is null", "1", stats.NullCount},
		{"xitongsys_nulls", "count(a)", "true", "2", stats.NullCount},
		{"xitongsys_nulls", "count(d)", "true", "2", stats.NullCount},
		{"duckdb_enum", "min(m)", "true", "b", stats.Exactness},
		{"duckdb_enum", "max(m)", "true", "b", stats.Exactness},
		{"arrowgo_null_as_zero", "min(x)", "true", "100", stats.Exactness},
		{"pyarrow_struct_dictionary", "count(*)", "s.c = 'NO'", "1", stats.NullCount},
		{"pyarrow_struct_dictionary", "count(*)", "s.c is null", "2", stats.NullCount},
	} {
		t.Run(fmt.Sprintf("%s %s where %s", c.file, c.aggregate, c.where), func(t *testing.T) {
			aggregate, err := pqarrow.ParseAggregate(c.aggregate)
			succeed(t, err)
			filter, err := pqarrow.ParseFilter(c.where)
			succeed(t, err)
			o := &pqarrow.ReadOptions{Filter: filter}
			for policy, right := range map[stats.Policy]bool{stats.TrustProven: true, stats.TrustNone: true, stats.TrustAll: false} {
				answers, err := openTrusting(t, "cases/"+c.file, policy).Aggregate(t.Context(), o, aggregate)
				succeed(t, err)
				if got := answers[0].Value.ValueStr(0); (got == c.want) != right {
					t.Errorf("policy %d gives %s, and the right answer is %s", policy, got, c.want)
				}
			}
			e, err := openTrusting(t, "cases/"+c.file, stats.TrustProven).ExplainAggregate(t.Context(), o, aggregate)
			succeed(t, err)
			if line := "not trusted: " + c.distrusted.String(); !strings.Contains(e.String(), line) {
				t.Errorf("%q is not in:\n%v", line, e)
			}
		})
	}
}

func TestExplainNamesOnlyWhatIsDistrusted(t *testing.T) {
	o := &pqarrow.ReadOptions{Filter: pqarrow.Col("d").Lt(0).Or(pqarrow.Col("d").Gt(5))}
	for policy, want := range map[stats.Policy][]pqarrow.Distrust{
		stats.TrustProven: {{Column: "d", Statistic: stats.Bounds, Reason: "Polars compares pages byte by byte", RowGroups: 1}},
		stats.TrustAll:    nil,
	} {
		e, err := openTrusting(t, "cases/polars_decimal", policy).Explain(t.Context(), o)
		succeed(t, err)
		expectEqual(t, "distrusted", want, e.Distrusted)
	}
}

func TestTrustNoneSkipsNothing(t *testing.T) {
	o := &pqarrow.ReadOptions{Filter: pqarrow.Col("m").Eq("z")}
	for policy, want := range map[stats.Policy][]int{stats.TrustProven: {}, stats.TrustNone: {0}} {
		kept, err := openTrusting(t, "cases/duckdb_enum", policy).KeptRowGroups(t.Context(), o)
		succeed(t, err)
		expectEqual(t, "row groups", want, kept)
	}
	bounds, err := openTrusting(t, "cases/polars_nan", stats.TrustNone).ChunkBounds(0, "x")
	succeed(t, err)
	if bounds.Min != nil || bounds.Nulls != stats.Unknown {
		t.Errorf("got %+v", bounds)
	}
}

func TestUnknownPolicyIsRefused(t *testing.T) {
	f := openTrusting(t, "cases/duckdb_enum", stats.TrustAll+1)
	_, err := f.Explain(t.Context(), &pqarrow.ReadOptions{Filter: pqarrow.Col("m").IsNull()})
	expectError(t, err, "OpenOptions.TrustStatistics is 3")
	_, err = f.Aggregate(t.Context(), nil, pqarrow.Aggregate{Func: pqarrow.Min, Column: "m"})
	expectError(t, err, "OpenOptions.TrustStatistics is 3")
}
