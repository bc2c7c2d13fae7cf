package dataset_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

func sales(t *testing.T) *dataset.Dataset {
	return openAll(t, fstest.MapFS{
		"y=1/c=NO/a":                         fileOf(t, `{"v": 5}, {"v": -3}, {}`, col("v", int32s)),
		"y=1/c=NO/b":                         fileOf(t, `{"v": 9000000000}`, col("v", int64s)),
		"y=2/c=NO/a":                         fileOf(t, `{"v": 7}, {"v": 1}`, col("v", int32s)),
		"y=2/c=__HIVE_DEFAULT_PARTITION__/a": fileOf(t, `{"w": "x"}`, col("w", text)),
		"y=3/c=PE/a":                         fileOf(t, "", col("v", int32s)),
	})
}

func asking(t *testing.T, questions string) (aggregates []pqarrow.Aggregate) {
	t.Helper()
	for _, question := range strings.Fields(questions) {
		aggregate, err := pqarrow.ParseAggregate(question)
		check(t, err)
		aggregates = append(aggregates, aggregate)
	}
	return aggregates
}

func TestAggregatesComeFromFootersWhereTheyCan(t *testing.T) {
	d, questions := sales(t), asking(t, "count(*) count(v) min(v) max(v) count(c) max(c) max(y) min(w)")
	for condition, want := range map[string]struct {
		row     string
		scanned bool
	}{
		"true":            {"7|5|-3|9000000000|6|NO|2|x", false},
		"y = 2":           {"3|2|1|7|2|NO|2|x", false},
		"y = 9":           {"0|0|null|null|0|null|null|null", false},
		"v > 1 and v < 8": {"2|2|5|7|2|NO|2|null", true},
	} {
		var counters pqarrow.Counters
		answers, err := d.Aggregate(t.Context(), &read{Filter: where(condition), Counters: &counters}, questions...)
		check(t, err)
		same(t, []string{want.row}, printRows(answers.Batch()))
		same(t, want.scanned, counters.RowGroupsRead() > 0)
	}
}

func TestAggregatesAreGroupedByPartitions(t *testing.T) {
	d := sales(t)
	for _, c := range []struct {
		keys, filter string
		want         []string
	}{
		{"y c", "true", []string{"1|NO|4|9000000000", "2|NO|2|7", "2|null|1|null"}},
		{"c", "true", []string{"NO|6|9000000000", "null|1|null"}},
		{"y", "v < 0", []string{"1|1|-3"}},
		{"y", "y = 9", nil},
		{"", "true", []string{"7|9000000000"}},
		{"", "y = 9", []string{"0|null"}},
	} {
		batch, err := d.AggregateBy(t.Context(), &read{Filter: where(c.filter)}, strings.Fields(c.keys), asking(t, "count(*) max(v)")...)
		check(t, err)
		same(t, c.want, printRows(batch))
		s, err := d.AggregateSchema(t.Context(), &read{Filter: where(c.filter)}, strings.Fields(c.keys), asking(t, "count(*) max(v)")...)
		check(t, err)
		same(t, batch.Schema().String(), s.String())
	}
	_, err := d.AggregateBy(t.Context(), nil, []string{"v"}, pqarrow.Aggregate{})
	failsWith(t, err, `"v"`, "partition")
}

func TestExplainSumsUpTheFilesThatAreKept(t *testing.T) {
	d, opts := openAll(t, threeFiles(t)), &read{Filter: where("k > 1 and id > 6")}
	e, err := d.Explain(t.Context(), opts)
	check(t, err)
	same(t, []string{"k=2/f", "k=3/f"}, e.Kept)
	for _, line := range []string{"files: 2 of 3 kept", "column k: int64", "row groups: 3 of 4 kept"} {
		if !strings.Contains(e.String(), line) {
			t.Errorf("no %q in:\n%v", line, e)
		}
	}

	questions := asking(t, "max(k) count(*) min(id)")
	e, err = d.ExplainAggregate(t.Context(), opts, questions...)
	check(t, err)
	answers, err := d.Aggregate(t.Context(), opts, questions...)
	check(t, err)
	same(t, []string{"3|5|7"}, printRows(answers.Batch()))
	for i, a := range answers {
		same(t, pqarrow.AggregatePlan{Aggregate: questions[i], FromFooter: a.FromFooter, Scanned: 1}, e.Aggregates[i])
	}
}
