package query

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Predicate is pqarrow's.
type Predicate struct {
	Columns []string
	Keep    func(batch arrow.RecordBatch, keep []bool) error
}

// columns may be called on nil.
func (p *Predicate) columns() []string {
	if p == nil {
		return nil
	}
	return p.Columns
}

// bindPredicate returns the predicate's columns. They keep no dictionary that the schema
// does not declare, so that a function can know its arrays' types.
func (q *Query) bindPredicate() (*schema.Tree, error) {
	if len(q.Predicate.columns()) == 0 {
		return &schema.Tree{}, nil
	}
	all := q.all
	if q.own == nil {
		all = schema.FromArrow(schema.AsDeclared(all.Schema()))
	}
	offered, err := all.Project(q.Predicate.Columns, q.IgnoreCase)
	if err == nil {
		err = q.checkMapDepth(offered.Fields, nil, 0)
	}
	return offered, fault.At(err, "%v", fault.Option("ReadOptions.Predicate"))
}

func (q *Query) filePredicate(f *openFragment, declared *schema.Tree) (*scan.Predicate, error) {
	fields, err := q.conform(f, q.offered, declared)
	if err != nil {
		return nil, err
	}
	shared, p, err := q.newLayout(f, fields)
	offered := arrow.NewSchema(schema.FieldsOf(fields), nil)

	var test func(mem memory.Allocator, b *scan.Batch, keep []bool) error
	test = func(mem memory.Allocator, b *scan.Batch, keep []bool) error {
		own := shared.clone() // as calls overlap
		defer own.release()
		columns, _, err := buildColumns(mem, own, b)
		defer arrays.ReleaseAll(columns)
		if errors.Is(err, arrays.ErrOverflow) && b.Rows > 1 {
			first, second := b.Slice(mem, 0, b.Rows/2), b.Slice(mem, b.Rows/2, b.Rows)
			defer first.Release()
			defer second.Release()
			return errors.Join(test(mem, first, keep[:first.Rows]), test(mem, second, keep[first.Rows:]))
		}
		if err != nil {
			return err
		}
		batch := array.NewRecordBatch(offered, columns, b.Rows)
		defer batch.Release()
		return fault.At(q.Predicate.Keep(batch, slices.Clip(keep)), "%v", fault.Option("ReadOptions.Predicate"))
	}
	return &scan.Predicate{Projection: p, Test: test}, err
}
