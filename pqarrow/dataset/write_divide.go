package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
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

// A divider sorts the rows of batches into partitions.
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

// divide lends use the stored columns of each partition that has rows in a batch.
func (d *divider) divide(batch arrow.RecordBatch, use func(folder string, rows arrow.RecordBatch) error) error {
	if err := schema.CheckBatch(d.schema, batch.Schema()); err != nil || batch.NumRows() == 0 {
		return err
	}
	stored := array.NewRecordBatch(d.storedSchema(batch.Schema()), without(batch.Columns(), d.keys), batch.NumRows())
	defer stored.Release()
	if d.keys == nil {
		return use("", stored)
	}
	if batch.NumRows() > math.MaxInt32 {
		return fmt.Errorf("a batch of %d rows is too long to be partitioned", batch.NumRows())
	}
	for _, indices := range d.group(batch) {
		folder, err := d.folderOf(batch, int(indices[0]))
		if err != nil {
			return err
		}
		rows, err := takeRows(stored, indices)
		if err != nil {
			return err
		}
		err = use(folder, rows)
		if rows.Release(); err != nil {
			return err
		}
	}
	return nil
}

// group returns the rows of each combination of keys, in the order in which they appear.
func (d *divider) group(batch arrow.RecordBatch) (groups [][]int32) {
	var key, last []byte
	byKey, g := map[string]int{}, 0
	for row := range int(batch.NumRows()) {
		key, last = last[:0], key
		for _, i := range d.keys {
			key = arrays.AppendKey(key, batch.Column(i).Data(), row)
		}
		if row == 0 || !bytes.Equal(key, last) {
			var seen bool
			if g, seen = byKey[string(key)]; !seen {
				g, groups = len(groups), append(groups, nil)
				byKey[string(key)] = g
			}
		}
		groups[g] = append(groups[g], int32(row))
	}
	return groups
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

func (d *divider) folderOf(batch arrow.RecordBatch, row int) (folder string, err error) {
	for _, i := range d.keys {
		value, err := hive.ValueAt(batch.Column(i), row)
		if err != nil {
			return "", fmt.Errorf("column %q: %w", batch.ColumnName(i), err)
		}
		folder += hive.FolderName(batch.ColumnName(i), value) + "/"
	}
	return folder, nil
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
