package query

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A result is the columns that a query returns. A file keeps that of its last query, as
// lookups ask for the same one again and again.
type result struct {
	// Schema is that of the batches.
	Schema   *arrow.Schema
	returned *schema.Tree // the columns asked for, as asked for

	names []string
	form  resultForm
}

// A resultForm is all that a file's result depends on, but for the names of its columns.
type resultForm struct {
	all, ignoreCase bool
	dictionaries    DictionaryMode
	target          *arrow.Schema
	rowIndex        string
	change          metadata.Change
}

func (q *Query) resultForm() resultForm {
	return resultForm{q.Columns == nil, q.IgnoreCase, q.Dictionaries, q.Target, q.RowIndex, q.change()}
}

// isFor may be called on nil.
func (r *result) isFor(q *Query) bool {
	return r != nil && r.form == q.resultForm() && slices.Equal(r.names, q.Columns)
}

// settleResult gives the projected columns their types, and makes the schema.
func (q *Query) settleResult(ctx context.Context) (err error) {
	if q.own != nil {
		q.returned, err = q.own.keepDictionaries(q.own.Input(ctx, nil, q.Counters), q.returned, q.Dictionaries, false)
	}
	if err == nil && q.Target != nil {
		q.returned, err = q.returned.Retarget(q.Target)
	}
	if err != nil {
		return err
	}
	fields := schema.FieldsOf(q.returned.Fields)
	if q.RowIndex != "" {
		if indexOf(fields, q.RowIndex) >= 0 {
			return fault.Errorf("%v is %q, but a column has that name", fault.Option("ReadOptions.RowIndex"), q.RowIndex)
		}
		fields = append(fields, arrow.Field{Name: q.RowIndex, Type: arrow.PrimitiveTypes.Int64})
	}
	q.names, q.form = slices.Clone(q.Columns), q.resultForm()
	q.Schema = metadata.Corrected(arrow.NewSchema(fields, &q.returned.Metadata), q.form.change)
	if q.own != nil {
		q.table.lastResult.Store(q.result)
	}
	return nil
}

// change says how the query differs from all of one file, whose metadata it carries.
func (q *Query) change() metadata.Change {
	members := q.table.Members
	// The schema of a split is that of the query that it came from, and so corrected already.
	imposed := q.table.Schema != nil && members[0].Share == nil
	partial := slices.ContainsFunc(members, func(m *Member) bool { return m.Share != nil && !m.Share.covers(m.Share.Bytes) }) ||
		q.Split != nil && (q.own == nil || !q.Split.covers(q.own.Footer.Size()))
	return metadata.Change{
		Columns: imposed || len(q.keys) > 0 || q.Columns != nil || q.Target != nil || q.RowIndex != "",
		Rows:    partial || q.RowGroups != nil || q.Rows != nil || q.Filter != expr.True || q.Predicate != nil || q.Offset > 0 || q.Limit > 0,
		Merged:  len(members) > 1,
	}
}
