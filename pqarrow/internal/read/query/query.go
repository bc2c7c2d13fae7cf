package query

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Query is a table under one set of options. It is safe for concurrent use.
type Query struct {
	Options
	*result

	table   *Table
	matcher schema.Matcher
	keys    []hive.Key    // with the types that the files give them
	all     *schema.Tree  // every column, before the target
	offered *schema.Tree  // the predicate's columns, as it gets them
	union   *schema.Union // nil unless footers were surveyed
	own     *File         // whose trees those are, if the table has its own schema

	filter    *predicates
	numRows   int64       // in the table, if the query needs numbers
	fragments []*fragment // the files that may have rows, in order

	surveyedBytes atomic.Int64
}

// Query plans a read. It reads only the footers that the schema and the positions need.
func (t *Table) Query(ctx context.Context, options Options) (*Query, error) {
	q := &Query{Options: options, result: new(result), table: t, matcher: schema.Matcher{ByID: t.ByFieldID}, keys: t.Keys}
	q.fragments = make([]*fragment, len(t.Members))
	for i, member := range t.Members {
		q.fragments[i] = &fragment{Member: member, index: i}
	}
	if t.HasOwnSchema() {
		var err error
		q.own, _, err = t.Open(ctx, nil, 0)
		if err != nil {
			return nil, err
		}
	}
	for _, step := range []func(context.Context) error{q.checkOptions, q.subtractDeleted, q.findColumns, q.project, q.number, q.dropFiles} {
		if err := step(ctx); err != nil {
			return nil, q.place(err)
		}
	}
	return q, nil
}

// place names the file in an error of the query, if there is only one.
func (q *Query) place(err error) error {
	if q.own != nil {
		return q.own.Place(err)
	}
	return err
}

func (q *Query) checkOptions(context.Context) error { return q.check() }

func (q *Query) findColumns(ctx context.Context) (err error) {
	if q.own == nil {
		return q.surveyColumns(ctx)
	}
	q.fragments[0].summary = &summary{Extent: q.own.extent()}
	q.all, err = q.own.Tree()
	return err
}

// project checks the columns and the filter against the table, and works out the schema.
func (q *Query) project(ctx context.Context) (err error) {
	last := q.table.lastResult.Load()
	isKnown := q.own != nil && last.isFor(q)
	switch {
	case isKnown:
		q.result = last
	case q.Columns != nil:
		q.returned, err = q.all.Project(q.Columns, q.IgnoreCase)
	default:
		q.returned = q.all
	}
	if err == nil {
		q.filter, err = q.bindFilter()
	}
	if err == nil {
		q.offered, err = q.bindPredicate()
	}
	switch {
	case err != nil:
		return errors.Join(err, q.union.Conflict(q.all.Fields))
	case isKnown:
		return nil
	}
	if err := q.union.Conflict(q.needed()); err != nil {
		return err
	}
	return q.settleResult(ctx)
}

// needed returns the top fields that the query returns or tests.
func (q *Query) needed() []*schema.Node {
	needed := slices.Concat(q.returned.Fields, q.offered.Fields)
	for _, path := range q.filter.paths {
		needed = append(needed, path[0])
	}
	return needed
}

func indexOf(fields []arrow.Field, name string) int {
	return slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == name })
}

// Files returns the names of the files that the query would read.
func (q *Query) Files() (names []string) {
	for _, f := range q.fragments {
		names = append(names, f.Name)
	}
	return names
}
