package pqarrow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/stats"
)

// A Stage is a step of pruning.
type Stage uint8

// The stages, cheapest first.
const (
	NotPruned    = Stage(filter.NotPruned)
	ByBounds     = Stage(filter.ByBounds)
	ByBloom      = Stage(filter.ByBloom)
	ByDictionary = Stage(filter.ByDictionary)
	ByPageIndex  = Stage(filter.ByPageIndex)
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
	RowGroup int
	// Of its Rows, Kept may pass the filter. Of those, Proven do, and are not compared.
	Rows, Kept, Proven int64
	// PrunedBy is the last stage that removed rows.
	PrunedBy Stage
}

// An AggregatePlan counts row groups as its [Answer] would.
type AggregatePlan struct {
	Aggregate
	FromFooter, Scanned int
}

// Explain prunes as a read with opts would, and decodes no data page.
func (f *File) Explain(ctx context.Context, opts *ReadOptions) (*Explanation, error) {
	read, err := f.Schema(ctx, opts)
	if err != nil {
		return nil, err
	}
	return f.explain(ctx, opts, &Explanation{Schema: read})
}

// ExplainAggregate is Explain for [File.Aggregate].
func (f *File) ExplainAggregate(ctx context.Context, opts *ReadOptions, aggregates ...Aggregate) (*Explanation, error) {
	plan, err := f.planAggregates(ctx, opts, aggregates)
	if err != nil {
		return nil, f.place(err)
	}
	e := &Explanation{}
	var answers Answers
	for _, t := range plan.tallies {
		answers = append(answers, t.answer())
		e.Aggregates = append(e.Aggregates, AggregatePlan{t.Aggregate, t.FromFooter, t.Scanned})
	}
	e.Schema = answers.Batch().Schema()
	return f.explain(ctx, opts, e, plan.tallies...)
}

// KeptRowGroups returns those of the row groups that opts chooses in which its
// filter may pass a row. It is never nil, so it can serve as RowGroups.
func (f *File) KeptRowGroups(ctx context.Context, opts *ReadOptions) ([]int, error) {
	e, err := f.explain(ctx, opts, &Explanation{})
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

func (f *File) explain(ctx context.Context, opts *ReadOptions, e *Explanation, tallies ...*tally) (*Explanation, error) {
	opts = cmp.Or(opts, &ReadOptions{})
	bound, err := f.bind(opts)
	if err != nil {
		return nil, f.place(err)
	}
	groups, err := f.rowGroups(opts)
	if err != nil {
		return nil, f.place(err)
	}
	e.Filter = opts.Filter
	src := f.source(ctx, opts.Counters)
	for _, group := range groups {
		rows := f.pages.Metadata().RowGroups[group].NumRows
		plan := RowGroupPlan{RowGroup: group, Rows: rows, Kept: rows, Proven: rows}
		var doubts []filter.Doubt
		if bound != nil {
			doubts = bound.Doubts(f.pages, group)
			verdict, err := bound.Prune(f.pages, src, group)
			if err != nil {
				return nil, f.place(err)
			}
			plan.Kept, plan.Proven, plan.PrunedBy = verdict.Maybe.Count(), verdict.Sure.Count(), Stage(verdict.By)
		}
		for _, t := range tallies {
			if t.leaf != nil {
				doubts = t.leaf.AggregateDoubts(doubts, group, t.Func == Count)
			}
		}
		e.RowGroups = append(e.RowGroups, plan)
		e.addDoubts(doubts)
	}
	return e, f.place(ctx.Err())
}

// addDoubts takes those of one row group.
func (e *Explanation) addDoubts(doubts []filter.Doubt) {
	for _, doubt := range doubts {
		i := slices.IndexFunc(e.Distrusted, func(d Distrust) bool {
			return d.Column == doubt.Column && d.Statistic == doubt.Kind && d.Reason == doubt.Reason
		})
		if i < 0 {
			i, e.Distrusted = len(e.Distrusted), append(e.Distrusted, Distrust{doubt.Column, doubt.Kind, doubt.Reason, 0})
		}
		e.Distrusted[i].RowGroups++
	}
}

// String sums the explanation up in lines for people, whose wording may change.
// Control characters are escaped.
func (e *Explanation) String() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, printable(fmt.Sprintf(format, args...))) }
	if e.Schema != nil {
		for _, field := range e.Schema.Fields() {
			add("column %s: %v", filter.QuoteName(field.Name), field.Type)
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
