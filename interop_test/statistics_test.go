package interop

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/internal/createdby"
	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// This is the evidence for the rows of stats/writers.go that are marked as tested.
// With -v, it also lists the wrong statistics that the table rightly distrusts.
func TestStatisticsConformance(t *testing.T) {
	sources := t.TempDir()
	for _, writer := range matrixWriters() {
		for _, file := range writer.files {
			t.Run(writer.name+"/"+file.name, func(t *testing.T) {
				lacks := strings.Fields(writer.lacks)
				if file.source == dictionarySource {
					lacks = append(lacks, strings.Fields(writer.dictionaryLacks)...)
				}
				stem, out := filepath.Join(sources, file.source+strings.Join(lacks, "")), scratch(t, "matrix.parquet")
				if _, err := os.Stat(stem + ".arrows"); err != nil {
					tell(t, peer.Engines, "matrix.save", stem, file.source, lacks)
				}
				file.write(t, stem, out)
				data, err := os.ReadFile(out)
				check(t, err)

				proven, anonymous := openUnder(t, data, stats.TrustProven), openUnder(t, data, stats.TrustProven)
				if footer := proven.Pages().Metadata(); createdby.Of(footer).Application == createdby.Unknown {
					t.Errorf("the writer %q is not known", footer.CreatedBy.Value)
				}
				anonymous.Pages().Metadata().CreatedBy = format.Some("anonymous version 1.0.0")
				for _, note := range trustedStatisticsAreRight(t, proven, data) {
					t.Log(note)
				}
				t.Run("as an unknown writer", func(t *testing.T) { trustedStatisticsAreRight(t, anonymous, data) })
				sameAnswers(t, openUnder(t, data, stats.TrustNone), proven)
				t.Run("rewritten", func(t *testing.T) { rewritten(t, rewrite.Options{}, out) })
			})
		}
	}
}

func openUnder(t *testing.T, data []byte, policy stats.Policy) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &pqarrow.OpenOptions{TrustStatistics: policy})
	check(t, err)
	return f
}

// notStatistics matches the faults in parts of a file that no filter or aggregate goes by.
var notStatistics = regexp.MustCompile(`", (page \d+, statistics|size statistics|offset index|metadata)\b`)

// trustedStatisticsAreRight compares every statistic with the values. It returns
// one example for each column of what is wrong and is not trusted.
func trustedStatisticsAreRight(t *testing.T, f *pqarrow.File, data []byte) (notes []string) {
	t.Helper()
	var faults int
	seen := map[string]bool{}
	check(t, verify.Check{
		Fault: func(err error) {
			if notStatistics.MatchString(err.Error()) {
				return
			}
			if faults++; faults <= 20 {
				t.Error(err)
			}
		},
		Note: func(err error) {
			if _, reason, _ := strings.Cut(err.Error(), "(reads do not use it"); !seen[reason] {
				seen[reason], notes = true, append(notes, err.Error())
			}
		},
	}.File(t.Context(), f, bytes.NewReader(data)))
	return notes
}

// A filterable is a column that has one value in each row.
type filterable struct {
	name   string
	values *arrow.Chunked
}

func filterables(t *testing.T, f *pqarrow.File) (columns []filterable) {
	t.Helper()
	all, err := f.Schema(t.Context(), &declared)
	check(t, err)
	for _, field := range all.Fields() {
		if _, isList := field.Type.(arrow.ListLikeType); isList {
			continue
		}
		table, err := f.ReadTable(t.Context(), &pqarrow.ReadOptions{Columns: []string{field.Name}})
		check(t, err)
		t.Cleanup(table.Release)
		if field.Type.ID() == arrow.STRUCT {
			field.Name += ".x"
		}
		columns = append(columns, filterable{field.Name, table.Column(0).Data()})
	}
	return columns
}

// randomValue returns one of the column's values, or nil for a null.
func (c filterable) randomValue(t *testing.T, random *rand.Rand) any {
	values := c.values.Chunk(random.IntN(len(c.values.Chunks())))
	row := random.IntN(values.Len())
	for values.IsValid(row) {
		switch outer := values.(type) {
		case *array.Struct:
			values = outer.Field(0)
		case *array.Dictionary:
			values, row = outer.Dictionary(), outer.GetValueIndex(row)
		default:
			value, err := scalar.GetScalar(values, row)
			check(t, err)
			return value
		}
	}
	return nil
}

func (c filterable) randomFilter(t *testing.T, random *rand.Rand) (filter pqarrow.Filter) {
	column := pqarrow.Col(c.name)
	if c.name == "geometry" {
		x, y := random.Float64()*220-110, random.Float64()*140-60
		filter = column.Intersects(x, y, x+20, y+20)
	} else if value := c.randomValue(t, random); value == nil {
		filter = column.IsNull()
	} else {
		tests := []func(any) pqarrow.Filter{column.Eq, column.Eq, column.Ne, column.Lt, column.Le, column.Gt, column.Ge}
		filter = tests[random.IntN(len(tests))](value)
	}
	if random.IntN(4) == 0 {
		return filter.Not()
	}
	return filter
}

// sameAnswers puts random questions to a file that is read without statistics, and with them.
func sameAnswers(t *testing.T, without, with *pqarrow.File) {
	t.Helper()
	random, columns := rand.New(rand.NewPCG(1, 2)), filterables(t, without)
	for _, c := range columns {
		aggregates := []pqarrow.Aggregate{{}, {Func: pqarrow.Count, Column: c.name}, {Func: pqarrow.Min, Column: c.name}, {Func: pqarrow.Max, Column: c.name}}
		if c.name == "geometry" {
			aggregates = aggregates[:2]
		}
		questions := []pqarrow.ReadOptions{{}, {Filter: pqarrow.Col(c.name).IsNull()}}
		for group := range with.NumRowGroups() {
			questions = append(questions, pqarrow.ReadOptions{RowGroups: []int{group}})
		}
		for range 6 {
			filter, other := c.randomFilter(t, random), columns[random.IntN(len(columns))].randomFilter(t, random)
			questions = append(questions, pqarrow.ReadOptions{Filter: []pqarrow.Filter{filter, filter, filter.And(other), filter.Or(other)}[random.IntN(4)]})
		}
		for _, o := range questions {
			if want, got := answersOf(t, without, &o, aggregates), answersOf(t, with, &o, aggregates); !slices.Equal(want, got) {
				t.Errorf("%v where %.200v, in row groups %v: got %.80q, want %.80q", aggregates, o.Filter, o.RowGroups, got, want)
			}
			if !o.Filter.IsZero() && !slices.Equal(passingIDs(t, without, o), passingIDs(t, with, o)) {
				t.Errorf("other rows pass %.200v", o.Filter)
			}
		}
	}
}

func answersOf(t *testing.T, f *pqarrow.File, o *pqarrow.ReadOptions, aggregates []pqarrow.Aggregate) (texts []string) {
	t.Helper()
	answers, err := f.Aggregate(t.Context(), o, aggregates...)
	check(t, err)
	for _, answer := range answers {
		text := answer.Value.ValueStr(0)
		if text == "-0" {
			text = "0" // they are equal, so either may be the least
		}
		texts = append(texts, fmt.Sprint(answer.Value.IsValid(0), text))
	}
	return texts
}

func passingIDs(t *testing.T, f *pqarrow.File, o pqarrow.ReadOptions) (ids []int64) {
	t.Helper()
	o.Columns = []string{"id"}
	for batch, err := range f.Batches(t.Context(), &o) {
		check(t, err)
		ids = append(ids, batch.Column(0).(*array.Int64).Int64Values()...)
	}
	return ids
}
