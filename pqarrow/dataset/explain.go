package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/chevron/chevron/pqarrow"
)

// An Explanation says what a read would do. It belongs to the caller.
type Explanation struct {
	// Explanation sums up the files that are kept. Its RowGroups are theirs, file
	// after file, and each is numbered within its file.
	pqarrow.Explanation

	// Files is how many the dataset has, and Kept names those that would be read.
	Files int
	Kept  []string
}

// String sums the explanation up in lines for people, whose wording may change.
func (e *Explanation) String() string {
	return fmt.Sprintf("files: %d of %d kept\n%v", len(e.Kept), e.Files, &e.Explanation)
}

// Explain prunes as a read with opts would, and decodes no data page.
func (d *Dataset) Explain(ctx context.Context, opts *pqarrow.ReadOptions) (*Explanation, error) {
	if f, opts := d.alone(opts); f != nil {
		return d.explainAlone(ctx, func(h *handle) (*pqarrow.Explanation, error) { return h.Explain(ctx, opts) })
	}
	s, err := d.newScan(ctx, opts)
	if err != nil {
		return nil, err
	}
	return s.explain(ctx, pqarrow.Explanation{Schema: s.schema}, func(r *request, h *handle) (*pqarrow.Explanation, error) {
		return h.Explain(ctx, &r.options)
	})
}

// ExplainAggregate is Explain for [Dataset.Aggregate]. It leaves Offset and Limit aside.
func (d *Dataset) ExplainAggregate(ctx context.Context, opts *pqarrow.ReadOptions, aggregates ...pqarrow.Aggregate) (*Explanation, error) {
	if f, opts := d.alone(opts); f != nil {
		return d.explainAlone(ctx, func(h *handle) (*pqarrow.Explanation, error) { return h.ExplainAggregate(ctx, opts, aggregates...) })
	}
	a, err := d.newAggregation(ctx, opts, nil, aggregates)
	if err != nil {
		return nil, err
	}
	total := pqarrow.Explanation{Schema: a.nothing.Batch().Schema()}
	for _, aggregate := range aggregates {
		total.Aggregates = append(total.Aggregates, pqarrow.AggregatePlan{Aggregate: aggregate})
	}
	return a.explain(ctx, total, func(r *request, h *handle) (*pqarrow.Explanation, error) {
		asked, sources := a.questions(r)
		e, err := h.ExplainAggregate(ctx, &r.options, asked...)
		if err != nil {
			return nil, err
		}
		plans := make([]pqarrow.AggregatePlan, len(sources))
		for i, j := range sources {
			if j >= 0 {
				plans[i] = e.Aggregates[j]
			}
		}
		e.Aggregates = plans
		return e, nil
	})
}

func (d *Dataset) explainAlone(ctx context.Context, explain func(*handle) (*pqarrow.Explanation, error)) (e *Explanation, err error) {
	err = d.visit(ctx, d.files[0], func(h *handle) error {
		own, err := explain(h)
		if err == nil {
			e = &Explanation{Explanation: *own, Files: 1, Kept: []string{h.Name()}}
		}
		return err
	})
	return e, err
}

func (s *scan) explain(ctx context.Context, total pqarrow.Explanation, explain func(*request, *handle) (*pqarrow.Explanation, error)) (*Explanation, error) {
	each := make([]*pqarrow.Explanation, len(s.parts))
	err := inParallel(ctx, len(each), atOnce, func(i int) error {
		return s.visit(ctx, s.parts[i].file, func(h *handle) error {
			r, err := s.newRequest(ctx, s.parts[i], h)
			if err == nil {
				each[i], err = explain(r, h)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	e := &Explanation{Explanation: total, Files: len(s.files)}
	e.Filter = s.read.Filter
	for i, own := range each {
		e.Kept, e.RowGroups = append(e.Kept, s.parts[i].Name), append(e.RowGroups, own.RowGroups...)
		e.addDistrusted(own.Distrusted)
		for j, plan := range own.Aggregates {
			e.Aggregates[j].FromFooter += plan.FromFooter
			e.Aggregates[j].Scanned += plan.Scanned
		}
	}
	return e, nil
}

// addDistrusted takes those of one file.
func (e *Explanation) addDistrusted(own []pqarrow.Distrust) {
	for _, d := range own {
		alike := func(o pqarrow.Distrust) bool {
			return o.Column == d.Column && o.Statistic == d.Statistic && o.Reason == d.Reason
		}
		if i := slices.IndexFunc(e.Distrusted, alike); i >= 0 {
			e.Distrusted[i].RowGroups += d.RowGroups
		} else {
			e.Distrusted = append(e.Distrusted, d)
		}
	}
}
