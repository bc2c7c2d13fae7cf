package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A divider tells the columns that become folders from those that are stored.
type divider struct {
	schema *arrow.Schema
	keys   []int         // the columns that become folders
	stored *arrow.Schema // the others
	// declared is stored without its kept dictionaries, which a file may expand.
	declared *arrow.Schema
}

func newDivider(s *arrow.Schema, keys []string) (*divider, error) {
	d := &divider{schema: s}
	for _, key := range keys {
		at := s.FieldIndices(key)
		switch {
		case len(at) != 1 || key == "":
			return nil, fmt.Errorf("a partition needs one column of its name, and %d are named %q", len(at), key)
		case slices.Contains(d.keys, at[0]):
			return nil, fault.Errorf("%v names %q twice", fault.Option("WriteOptions.PartitionBy"), key)
		case !hive.CanSpell(arrays.LayoutOf(s.Field(at[0]).Type)):
			return nil, fmt.Errorf("column %q is %s, which a folder's name cannot hold", key, s.Field(at[0]).Type)
		}
		d.keys = append(d.keys, at[0])
	}
	if d.keys != nil && len(d.keys) == s.NumFields() {
		return nil, errors.New("every column is a partition, which leaves none for the files")
	}
	d.stored = metadata.Corrected(d.storedSchema(s), metadata.Change{Columns: d.keys != nil, Rows: d.keys != nil})
	d.declared = schema.AsDeclared(d.stored)
	return d, nil
}

func (d *divider) keyFields() (fields []arrow.Field) {
	for _, i := range d.keys {
		fields = append(fields, d.schema.Field(i))
	}
	return fields
}

func (d *divider) storedSchema(s *arrow.Schema) *arrow.Schema {
	metadata := arrowschema.WithoutKey(s.Metadata(), arrowschema.PartitionsKey)
	return arrow.NewSchema(without(s.Fields(), d.keys), &metadata)
}

func without[T any](all []T, indices []int) (rest []T) {
	for i, one := range all {
		if !slices.Contains(indices, i) {
			rest = append(rest, one)
		}
	}
	return rest
}

// takeRows copies the rows at ascending indices, unless they lie together.
func takeRows(batch arrow.RecordBatch, indices []int32) (arrow.RecordBatch, error) {
	if first, n := int64(indices[0]), int64(len(indices)); int64(indices[n-1]) == first+n-1 {
		return batch.NewSlice(first, first+n), nil
	}
	var columns []arrow.Array
	defer func() { arrays.ReleaseAll(columns) }()
	for i, column := range batch.Columns() {
		data, err := arrays.Take(memory.DefaultAllocator, column.Data(), indices)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", batch.ColumnName(i), err)
		}
		columns = append(columns, array.MakeFromData(data))
		data.Release()
	}
	return array.NewRecordBatch(batch.Schema(), columns, int64(len(indices))), nil
}

// respell returns our name for the partition that holds a folder, if one does.
// Other writers escape other characters, and pad times and numbers.
func (d *divider) respell(folder string) (partition string, ok bool) {
	for _, field := range d.keyFields() {
		var level string
		level, folder, _ = strings.Cut(folder, "/")
		key, value, ok := hive.ParseFolder(level)
		if !ok || key != field.Name {
			return "", false
		}
		if data, _ := value.Parse(arrays.LayoutOf(field.Type)); data != nil {
			value, _ = hive.ValueAt(array.MakeFromData(data), 0)
		}
		partition += hive.FolderName(key, value) + "/"
	}
	return partition, true
}
