package pqarrow

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/stats"
)

// A Stage is a step of pruning.
type Stage uint8

// The stages, cheapest first.
const (
	NotPruned Stage = iota
	ByBounds
	ByBloom
	ByDictionary
	ByPageIndex
)

// String names what the stage goes by.
func (s Stage) String() string {
	if s > ByPageIndex {
		return fmt.Sprintf("Stage(%d)", uint8(s))
	}
	return [...]string{"nothing", "bounds", "bloom filter", "dictionary", "page index"}[s]
}

// An Explanation says what a read would do. It belongs to the caller.
type Explanation struct {
	// Schema is that of the batches, or of [Answers.Batch].
	Schema *arrow.Schema
	Filter Filter
	// RowGroups are those that RowGroups or Split chose. Rows, Offset and Limit
	// may skip more than is shown here.
	RowGroups  []RowGroupPlan
	Aggregates []AggregatePlan
	// Distrusted lists the statistics that the file has and that could have helped,
	// but that are not relied on. See [OpenOptions.TrustStatistics].
	Distrusted []Distrust
}

// A Distrust is a kind of statistic of one column that is not relied on.
type Distrust struct {
	Column    string
	Statistic stats.Kind
	// Reason is for people, and its wording may change.
	Reason string
	// RowGroups is how many row groups it holds for.
	RowGroups int
}

// A RowGroupPlan says what pruning leaves of a row group.
type RowGroupPlan struct {
	// RowGroup is the row group's index in its file.
	RowGroup int
	// Rows is how many rows it has.
	Rows int64
	// Kept is how many of them statistics could not rule out.
	Kept int64
	// Proven is how many of the kept rows are sure to pass the filter, and so are
	// returned without being tested.
	Proven int64
	// PrunedBy is the last stage that removed rows.
	PrunedBy Stage
}

// An AggregatePlan says how an aggregate would be answered.
type AggregatePlan struct {
	Aggregate
	// FromFooter is how many row groups their statistics would settle.
	FromFooter int
	// Scanned is how many row groups would be read.
	Scanned int
}

// Explain prunes as a read with opts would, and decodes no data page.
func (f *File) Explain(ctx context.Context, opts *ReadOptions) (*Explanation, error) {
	e, _, err := f.explain(ctx, opts)
	return e, err
}

// ExplainAggregate is Explain for [File.Aggregate].
func (f *File) ExplainAggregate(ctx context.Context, opts *ReadOptions, aggregates ...Aggregate) (*Explanation, error) {
	e, _, err := f.explainAggregate(ctx, opts, aggregates)
	return e, err
}

// KeptRowGroups returns those of the row groups that opts chooses in which its
// filter may pass a row. It is never nil, so it can serve as RowGroups.
func (f *File) KeptRowGroups(ctx context.Context, opts *ReadOptions) ([]int, error) {
	o := option.ValueOf(opts)
	o.Columns, o.Target, o.RowIndex, o.Rows = []string{}, nil, "", nil
	e, err := f.Explain(ctx, &o)
	if err != nil {
		return nil, err
	}
	kept := []int{}
	for _, plan := range e.RowGroups {
		if plan.Kept > 0 {
			kept = append(kept, plan.RowGroup)
		}
	}
	return kept, nil
}

func (r reads) explain(ctx context.Context, opts *ReadOptions) (_ *Explanation, files []string, _ error) {
	q, err := r.table.Query(ctx, opts.query())
	if err != nil {
		return nil, nil, err
	}
	plan, err := q.Explain(ctx)
	if err != nil {
		return nil, nil, err
	}
	return newExplanation(plan, q.Schema, opts), q.Files(), nil
}

func (r reads) explainAggregate(ctx context.Context, opts *ReadOptions, aggregates []Aggregate) (_ *Explanation, files []string, _ error) {
	a, err := r.aggregation(ctx, opts, nil, aggregates)
	if err != nil {
		return nil, nil, err
	}
	plan, values, err := a.Explain(ctx)
	if err != nil {
		return nil, nil, err
	}
	answers := answersOf(aggregates, values...)
	e := newExplanation(plan, answers.Batch().Schema(), opts)
	for _, answer := range answers {
		e.Aggregates = append(e.Aggregates, AggregatePlan{answer.Aggregate, answer.FromFooter, answer.Scanned})
	}
	return e, a.Files(), nil
}

func newExplanation(plan query.Explanation, schema *arrow.Schema, opts *ReadOptions) *Explanation {
	e := &Explanation{Schema: schema, Filter: option.ValueOf(opts).Filter}
	for _, g := range plan.RowGroups {
		e.RowGroups = append(e.RowGroups, RowGroupPlan{g.RowGroup, g.Rows, g.Kept, g.Proven, Stage(g.PrunedBy)})
	}
	places := map[prune.Doubt]int{}
	for _, doubt := range plan.Doubts {
		if _, seen := places[doubt]; !seen {
			places[doubt], e.Distrusted = len(e.Distrusted), append(e.Distrusted, Distrust{doubt.Column, doubt.Kind, doubt.Reason, 0})
		}
		e.Distrusted[places[doubt]].RowGroups++
	}
	return e
}

// String sums the explanation up in lines for people, whose wording may change.
// Control characters are escaped.
func (e *Explanation) String() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, printable(fmt.Sprintf(format, args...))) }
	if e.Schema != nil {
		for _, field := range e.Schema.Fields() {
			add("column %s: %v", expr.QuoteName(field.Name), field.Type)
		}
	}
	if !e.Filter.IsZero() {
		add("filter: %v", e.Filter)
	}
	all := e.sum(func(RowGroupPlan) bool { return true })
	add("row groups: %d of %d kept", all.groupsKept, all.groups)
	add("rows: %d of %d kept, %d of them proven to pass", all.Kept, all.Rows, all.Proven)
	for stage := ByBounds; stage <= ByPageIndex; stage++ {
		if s := e.sum(func(plan RowGroupPlan) bool { return plan.PrunedBy == stage }); s.groups > 0 {
			add("pruned by %v: %d rows (row groups: %d whole, %d in part)", stage, s.Rows-s.Kept, s.groups-s.groupsKept, s.groupsKept)
		}
	}
	for _, a := range e.Aggregates {
		add("aggregate %v: %d of %d row groups from the footer", a.Aggregate, a.FromFooter, a.FromFooter+a.Scanned)
	}
	for _, d := range e.Distrusted {
		add("not trusted: %v of %s (row groups: %d): %s", d.Statistic, d.Column, d.RowGroups, d.Reason)
	}
	return strings.Join(lines, "\n")
}

type planSum struct {
	RowGroupPlan
	groups, groupsKept int
}

func (e *Explanation) sum(includes func(RowGroupPlan) bool) (s planSum) {
	for _, plan := range e.RowGroups {
		if includes(plan) {
			s.Rows, s.Kept, s.Proven = s.Rows+plan.Rows, s.Kept+plan.Kept, s.Proven+plan.Proven
			s.groups, s.groupsKept = s.groups+1, s.groupsKept+int(min(plan.Kept, 1))
		}
	}
	return s
}

func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
