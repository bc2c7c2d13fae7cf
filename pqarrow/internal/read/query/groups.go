package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/hive"
)

// A keyGroup is the files whose keys have the same values.
type keyGroup struct {
	values []arrow.Array
	files  []*fileTallies
}

// GroupSchema returns that of [Aggregation.Groups]: the keys, and then the answers.
func (a *Aggregation) GroupSchema() (*arrow.Schema, error) {
	fields, err := a.keyFields()
	if err != nil {
		return nil, err
	}
	nothing, _ := a.merge(nil) // no file, so no value to parse
	for i, aggregate := range a.aggregates {
		fields = append(fields, arrow.Field{Name: aggregate.Name, Type: nothing[i].Value.DataType(), Nullable: aggregate.Func != Count})
	}
	return arrow.NewSchema(fields, nil), nil
}

// Groups returns a row for each combination of keys that has rows, in the order of the files.
func (a *Aggregation) Groups(ctx context.Context) (arrow.RecordBatch, error) {
	s, err := a.GroupSchema()
	if err == nil {
		err = a.run(ctx)
	}
	if err != nil {
		return nil, err
	}
	groups, err := a.group(s.Fields()[:len(a.keys)])
	if err != nil {
		return nil, err
	}
	return a.tabulate(s, groups)
}

func (a *Aggregation) keyFields() (fields []arrow.Field, _ error) {
	for _, name := range a.keys {
		path, err := a.returned.Find(name, a.IgnoreCase)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(a.Query.keys, func(key hive.Key) bool { return key.Name == path[0].Field.Name }) {
			return nil, fmt.Errorf("rows can be grouped only by partition columns, and %q is not one", name)
		}
		fields = append(fields, arrow.Field{Name: path[0].Field.Name, Type: path[0].Layout, Nullable: true})
	}
	return fields, nil
}

func (a *Aggregation) group(keys []arrow.Field) (groups []*keyGroup, err error) {
	if len(keys) == 0 {
		return []*keyGroup{{files: a.files}}, nil // even without rows, as in SQL
	}
	byValues := map[string]*keyGroup{}
	for _, file := range a.files {
		if file == nil || file.rows.count == 0 {
			continue
		}
		g, id := &keyGroup{}, []byte(nil)
		for _, key := range keys {
			value, err := file.keyValue(key)
			if err != nil {
				return nil, err
			}
			g.values, id = append(g.values, array.MakeFromData(value)), arrays.AppendKey(id, value, 0)
		}
		if byValues[string(id)] == nil {
			byValues[string(id)], groups = g, append(groups, g)
		}
		g = byValues[string(id)]
		g.files = append(g.files, file)
	}
	return groups, nil
}

func (f *fragment) keyValue(key arrow.Field) (arrow.ArrayData, error) {
	value, ok := f.Values[key.Name]
	switch {
	case !ok:
		return nil, fmt.Errorf("%s cannot be grouped, as it lies in no folder of the partition %q", f.Name, key.Name)
	case value.Null:
		return arrays.Nulls(heap, key.Type, 1), nil
	}
	return value.Parse(key.Type)
}

func (a *Aggregation) tabulate(s *arrow.Schema, groups []*keyGroup) (_ arrow.RecordBatch, err error) {
	for _, g := range groups {
		answers, err := a.merge(g.files)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			g.values = append(g.values, answer.Value)
		}
	}
	columns := make([]arrow.Array, s.NumFields())
	for i, field := range s.Fields() {
		cells := []arrow.Array{array.MakeFromData(arrays.Nulls(heap, field.Type, 0))}
		for _, g := range groups {
			cells = append(cells, g.values[i])
		}
		if columns[i], err = array.Concatenate(cells, heap); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(s, columns, int64(len(groups))), nil
}
