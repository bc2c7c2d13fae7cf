package pqarrow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

// expectAnswers asks for the aggregates of lines such as "max(a) = 7 (1 scanned)".
func expectAnswers(t *testing.T, f *pqarrow.File, options *pqarrow.ReadOptions, want ...string) {
	t.Helper()
	var aggregates []pqarrow.Aggregate
	for _, line := range want {
		text, _, _ := strings.Cut(line, " = ")
		aggregate, err := pqarrow.ParseAggregate(text)
		succeed(t, err)
		aggregates = append(aggregates, aggregate)
	}
	answers, err := f.Aggregate(t.Context(), options, aggregates...)
	succeed(t, err)
	explanation, err := f.ExplainAggregate(t.Context(), options, aggregates...)
	succeed(t, err)
	var got []string
	for i, a := range answers {
		got = append(got, fmt.Sprintf("%v (%d scanned)", a, a.Scanned))
		expectEqual(t, "the plan", pqarrow.AggregatePlan{Aggregate: a.Aggregate, FromFooter: a.FromFooter, Scanned: a.Scanned}, explanation.Aggregates[i])
	}
	expectEqual(t, "answers", want, got)
}

func TestFooterAnswersWithoutReading(t *testing.T) {
	var counters pqarrow.Counters
	f := fileOfBytes(t, prunableBytes(t))
	expectAnswers(t, f, &pqarrow.ReadOptions{Counters: &counters, Filter: pqarrow.Col("a").Ge(100)},
		"count(*) = 300 (0 scanned)", "count(c) = 300 (0 scanned)", "min(b) = 2 (0 scanned)", "max(c) = zebra (0 scanned)")
	expectEqual(t, "bytes read", 0, counters.BytesRead())
}

func TestOnlyRowGroupsInDoubtAreScanned(t *testing.T) {
	f := fileOfBytes(t, prunableBytes(t))
	expectAnswers(t, f, where(t, "a >= 150"), "count(*) = 250 (1 scanned)", "min(a) = 150 (1 scanned)", "max(a) = 399 (0 scanned)", "count(d) = 250 (3 scanned)")
	expectAnswers(t, f, where(t, "a < 0"), "count(*) = 0 (0 scanned)", "min(a) = (null) (0 scanned)")
	expectAnswers(t, f, &pqarrow.ReadOptions{Offset: 10, Limit: 5}, "count(*) = 5 (4 scanned)", "max(a) = 14 (4 scanned)")
	expectAnswers(t, f, &pqarrow.ReadOptions{RowGroups: []int{}, Limit: 5}, "count(*) = 0 (0 scanned)")

	cut := fileOfJSON(t, arrow.BinaryTypes.String, pqarrow.WriteOptions{BoundBytes: 2}, `["b", "cherry"]`, `["apple", "z"]`, `[null, null]`)
	expectAnswers(t, cut, nil, "min(a) = apple (1 scanned)", "max(a) = z (0 scanned)", "count(a) = 4 (0 scanned)")
	bare := fileOfJSON(t, arrow.PrimitiveTypes.Int8, pqarrow.WriteOptions{Statistics: pqarrow.Off}, `[1, null]`, `[-3, 2]`)
	expectAnswers(t, bare, nil, "count(*) = 4 (0 scanned)", "count(a) = 3 (2 scanned)", "min(a) = -3 (2 scanned)")
}

func TestColumnIndexAnswersWhereANaNTookTheBounds(t *testing.T) {
	groups := []string{`[3, 4, null, null, 1, 9]`, `[5, "NaN", -2, 6, 6, 6]`, `[null, null, null, null, null, null]`, `[7, 8, 20, 2]`}
	for _, dt := range []arrow.DataType{arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64} {
		f := fileOfJSON(t, dt, pqarrow.WriteOptions{PageRows: 2}, groups...)
		expectAnswers(t, f, nil, "min(a) = -2 (1 scanned)", "max(a) = 20 (1 scanned)")
		expectAnswers(t, f, &pqarrow.ReadOptions{RowGroups: []int{0, 2, 3}}, "min(a) = 1 (0 scanned)", "max(a) = 20 (0 scanned)")
		expectAnswers(t, f, where(t, "a < 9"), "max(a) = 8 (3 scanned)")
		f = fileOfJSON(t, dt, pqarrow.WriteOptions{SkipPageIndex: true}, groups...)
		expectAnswers(t, f, nil, "min(a) = -2 (3 scanned)")
	}
}

// pyarrow calls a dictionary's unused entry the exact maximum, where a row is null.
func TestUnusedDictionaryEntryIsNoAnswer(t *testing.T) {
	for _, ignore := range []bool{false, true} {
		f, err := pqarrow.Open(t.Context(), "../testdata/fixtures/dictionaries.parquet", &pqarrow.OpenOptions{IgnoreArrowSchema: ignore})
		succeed(t, err)
		expectAnswers(t, f, &pqarrow.ReadOptions{RowGroups: []int{0}}, "max(sizes) = small (1 scanned)")
		succeed(t, f.Close())
	}
}

func TestAnswersTakeTheTargetsTypeAndMerge(t *testing.T) {
	options := &pqarrow.ReadOptions{Target: arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.FixedWidthTypes.Time64us}}, nil)}
	ask := func(options *pqarrow.ReadOptions, dt arrow.DataType, values string) pqarrow.Answers {
		answers, err := fileOfJSON(t, dt, pqarrow.WriteOptions{}, values).Aggregate(t.Context(), options, pqarrow.Aggregate{}, pqarrow.Aggregate{Func: pqarrow.Max, Column: "a"})
		succeed(t, err)
		return answers
	}
	total := ask(options, arrow.FixedWidthTypes.Time32s, `[null]`)
	for _, answers := range []pqarrow.Answers{ask(options, arrow.FixedWidthTypes.Time32s, `[1, 3]`), ask(nil, arrow.FixedWidthTypes.Time64us, `[2000000]`)} {
		for i := range total {
			var err error
			total[i], err = total[i].Merge(answers[i])
			succeed(t, err)
		}
	}
	expectEqual(t, "merged", "[count(*) = 4 max(a) = 00:00:03.000000] 3", fmt.Sprint(total, total[0].FromFooter))
	_, err := total[1].Merge(ask(nil, arrow.PrimitiveTypes.Int64, `[1]`)[1])
	expectError(t, err, "cannot be merged")
}

func TestAnswersUnderEveryWiderTarget(t *testing.T) {
	for _, stored := range arrowtest.Types {
		json := `[1, 2]`
		switch id := stored.ID(); {
		case id == arrow.DATE64:
			json = `[0, 86400000]`
		case arrow.IsDecimal(id) && stored.(arrow.DecimalType).GetScale() > 0:
			json = `[0.1, 0.2]`
		}
		values, _, err := array.FromJSON(memory.DefaultAllocator, stored, strings.NewReader(json))
		if err != nil {
			continue // not a number
		}
		f := fileOfBytes(t, encoded(t, nil, batchOfArrays(values)))
		for _, wider := range arrowtest.Types {
			options := pqarrow.ReadOptions{Target: arrow.NewSchema([]arrow.Field{{Name: "a", Type: wider}}, nil)}
			if _, err := f.Schema(t.Context(), &options); err != nil {
				continue
			}
			answers, err := f.Aggregate(t.Context(), &options, pqarrow.Aggregate{Func: pqarrow.Max, Column: "a"})
			succeed(t, err)
			expectEqual(t, fmt.Sprint(stored, " as ", wider), filteredRows(t, f, options)[1], arrowtest.Values(answers[0].Value))
		}
	}
}

func TestAggregateErrors(t *testing.T) {
	for text, want := range map[string]string{
		"sum(a)": "position 1: expected one of count, min, max", "max(*)": "max needs a column", "min(a": `expected ")"`, `count("")`: "a column's name",
	} {
		_, err := pqarrow.ParseAggregate(text)
		expectError(t, err, want)
	}
	f := fileOfBytes(t, prunableBytes(t))
	for aggregate, want := range map[pqarrow.Aggregate]string{
		{Func: pqarrow.Max, Column: "d"}:      "max(d): values of type list<",
		{Func: pqarrow.Max, Column: "d.item"}: "inside the list",
		{Column: "e"}:                         `no column is named "e"`,
		{Func: 9, Column: "a"}:                "expected Count, Min or Max",
	} {
		_, err := f.Aggregate(t.Context(), nil, aggregate)
		expectError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Aggregate(ctx, nil, pqarrow.Aggregate{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}
