package query

import (
	"context"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
)

// An Explanation says what a query would do. See pqarrow.Explanation.
type Explanation struct {
	RowGroups []RowGroupPlan
	// Doubts are the statistics that could have helped, once for each row group that has them.
	Doubts []prune.Doubt
}

// A RowGroupPlan says what pruning leaves of a row group. See pqarrow.RowGroupPlan.
type RowGroupPlan struct {
	RowGroup           int
	Rows, Kept, Proven int64
	PrunedBy           prune.Reason
}

// Explain prunes each file as a read would, and decodes no data page.
func (q *Query) Explain(ctx context.Context) (Explanation, error) {
	return q.explain(ctx, func(int, *openFragment) ([]*tally, error) { return nil, nil })
}

// explain also gives the doubts of the tallies that plan returns for each fragment.
func (q *Query) explain(ctx context.Context, plan func(i int, f *openFragment) ([]*tally, error)) (all Explanation, _ error) {
	files := make([]Explanation, len(q.fragments))
	err := q.eachFile(ctx, q.fragments, func(account *budget.Account, i int, file *File) error {
		f, err := q.openFragment(q.fragments[i], file, file.Input(ctx, account, q.Counters))
		if err != nil {
			return err
		}
		tallies, err := plan(i, f)
		chosen := f.chosenRowGroups(file)
		for j := 0; j < len(chosen) && err == nil; j++ {
			err = files[i].add(f, chosen[j], tallies)
		}
		return err
	})
	for _, file := range files {
		all.RowGroups, all.Doubts = append(all.RowGroups, file.RowGroups...), append(all.Doubts, file.Doubts...)
	}
	return all, err
}

func (e *Explanation) add(f *openFragment, rowGroup int, tallies []*tally) error {
	rows := f.file.rowGroups()[rowGroup].NumRows
	plan := RowGroupPlan{RowGroup: rowGroup, Rows: rows, Kept: rows, Proven: rows}
	var doubts []prune.Doubt
	if f.filter != nil {
		verdict, err := f.filter.Prune(f.input, rowGroup)
		if err != nil {
			return err
		}
		plan.Kept, plan.Proven, plan.PrunedBy = verdict.Maybe.Count(), verdict.Sure.Count(), verdict.By
		doubts = f.filter.Doubts(rowGroup)
	}
	if f.predicate != nil {
		plan.Proven = 0
	}
	for _, t := range tallies {
		if statistics := t.statisticsIn(f.file); statistics != nil {
			doubts = statistics.AggregateDoubts(doubts, rowGroup, t.function == Count)
		}
	}
	e.RowGroups, e.Doubts = append(e.RowGroups, plan), append(e.Doubts, doubts...)
	return nil
}
