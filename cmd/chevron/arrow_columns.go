package main

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/metadata"
)

// blankAllBut gives the null type to the top fields that none of some names is, or lies
// in. They keep their names, for errors to suggest. Nil names all of them.
func (r *rows) blankAllBut(names []string) {
	if names == nil {
		return
	}
	fields := r.schema.Fields()
	for i, field := range fields {
		if !slices.ContainsFunc(names, func(name string) bool {
			return strings.HasPrefix(strings.ToLower(name)+".", strings.ToLower(field.Name)+".")
		}) {
			fields[i] = arrow.Field{Name: field.Name, Type: arrow.Null, Nullable: true}
		}
	}
	r.reshape(fields, func(batch arrow.RecordBatch, i int) arrow.Array {
		if fields[i].Type.ID() == arrow.NULL {
			return array.NewNull(int(batch.NumRows()))
		}
		return batch.Column(i)
	})
}

// topColumns returns the index of each name's field, or false unless each is one whole top field.
func topColumns(schema *arrow.Schema, names []string) (indices []int, ok bool) {
	for _, name := range names {
		found := schema.FieldIndices(name)
		if len(found) != 1 {
			return nil, false
		}
		if !slices.Contains(indices, found[0]) {
			indices = append(indices, found[0])
		}
	}
	return indices, true
}

// project keeps the top fields at some indices.
func (r *rows) project(indices []int) {
	fields := make([]arrow.Field, len(indices))
	for i, index := range indices {
		fields[i] = r.schema.Field(index)
	}
	r.reshape(fields, func(batch arrow.RecordBatch, i int) arrow.Array { return batch.Column(indices[i]) })
	r.schema = metadata.Corrected(r.schema, metadata.Change{Columns: true})
}

func (r *rows) reshape(fields []arrow.Field, column func(batch arrow.RecordBatch, i int) arrow.Array) {
	r.schema = arrow.NewSchema(fields, new(r.schema.Metadata()))
	next := r.next
	r.next = func() (arrow.RecordBatch, error) {
		batch, err := next()
		if err != nil {
			return nil, err
		}
		columns := make([]arrow.Array, len(fields))
		for i := range columns {
			columns[i] = column(batch, i)
		}
		return array.NewRecordBatch(r.schema, columns, batch.NumRows()), nil
	}
}
