package main

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
)

// scan returns the rows of the current snapshot that pass a filter. A batch is valid until the next.
func scan(ctx context.Context, t *table.Table, filter iceberg.BooleanExpression) (*arrow.Schema, iter.Seq2[arrow.RecordBatch, error], error) {
	r, err := newReader(ctx, t, filter)
	if err != nil {
		return nil, nil, err
	}
	tasks, err := t.Scan(table.WithRowFilter(filter)).PlanFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, task := range tasks {
		if err := checkTask(task); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", task.File.FilePath(), err)
		}
	}
	return r.files.Schema, func(yield func(arrow.RecordBatch, error) bool) {
		for _, task := range tasks {
			if more, err := r.read(ctx, task, yield); err != nil {
				yield(nil, err)
				return
			} else if !more {
				return
			}
		}
	}, nil
}

// checkTask refuses what would otherwise give wrong rows.
func checkTask(task table.FileScanTask) error {
	switch {
	case len(task.EqualityDeleteFiles) > 0:
		return fmt.Errorf("equality deletes: %w", errors.ErrUnsupported)
	case len(task.DeletionVectorFiles) > 0:
		return fmt.Errorf("deletion vectors: %w", errors.ErrUnsupported)
	}
	for _, file := range append([]iceberg.DataFile{task.File}, task.DeleteFiles...) {
		if file.FileFormat() != iceberg.ParquetFile {
			return fmt.Errorf("%s files: %w", file.FileFormat(), errors.ErrUnsupported)
		}
	}
	return nil
}

type reader struct {
	table *table.Table
	files dataset.Options
	rows  pqarrow.ReadOptions
}

func newReader(ctx context.Context, t *table.Table, filter iceberg.BooleanExpression) (*reader, error) {
	files, err := storeOf(ctx, t)
	if err != nil {
		return nil, err
	}
	schema, err := table.SchemaToArrowSchema(t.Schema(), nil, true, false)
	if err != nil {
		return nil, err
	}
	r := &reader{table: t, rows: pqarrow.ReadOptions{Allocator: pqarrow.NewRecyclingAllocator()}}
	r.files = dataset.Options{
		Store: files, NoPartitions: true, Open: &pqarrow.OpenOptions{Remote: !isLocal(t.Location())},
		Schema: schema, ByFieldID: true, FieldIDs: fieldIDs(t.NameMapping()),
	}
	r.rows.Filter, err = translate(t.Schema(), filter)
	return r, err
}

// read reports whether the caller wants more.
func (r *reader) read(ctx context.Context, task table.FileScanTask, yield func(arrow.RecordBatch, error) bool) (more bool, err error) {
	files, rows := r.files, r.rows
	if files.Defaults, err = r.defaults(task.File); err != nil {
		return false, err
	}
	if rows.Deleted, err = r.deleted(ctx, task); err != nil {
		return false, err
	}
	rows.Split = &pqarrow.Split{Offset: task.Start, Length: task.Length}
	d, err := dataset.OpenFiles(ctx, []string{task.File.FilePath()}, &files)
	if err != nil {
		return false, err
	}
	defer d.Close()
	for batch, err := range d.Batches(ctx, &rows) {
		if err != nil || !yield(batch, nil) {
			return false, err
		}
	}
	return true, nil
}

// deleted returns the positions that the task's delete files list for its file.
func (r *reader) deleted(ctx context.Context, task table.FileScanTask) (positions []int64, _ error) {
	if len(task.DeleteFiles) == 0 {
		return nil, nil
	}
	var names []string
	for _, file := range task.DeleteFiles {
		names = append(names, file.FilePath())
	}
	d, err := dataset.OpenFiles(ctx, names, &dataset.Options{Store: r.files.Store, Open: r.files.Open, NoPartitions: true})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	target := arrow.NewSchema([]arrow.Field{{Name: "pos", Type: arrow.PrimitiveTypes.Int64}}, nil)
	options := &pqarrow.ReadOptions{Columns: []string{"pos"}, Target: target, Filter: pqarrow.Col("file_path").Eq(task.File.FilePath())}
	for batch, err := range d.Batches(ctx, options) {
		if err != nil {
			return nil, err
		}
		positions = append(positions, batch.Column(0).(*array.Int64).Int64Values()...)
	}
	return positions, nil
}

// defaults are for the columns that a file may lack: its identity partition, or else the
// default with which the column was added.
func (r *reader) defaults(file iceberg.DataFile) (map[string]any, error) {
	schema, defaults := r.table.Schema(), map[string]any{}
	spec := r.table.Metadata().PartitionSpecByID(int(file.SpecID()))
	fields, err := schema.FlatFields()
	if err != nil {
		return nil, err
	}
	for field := range fields {
		if file.ValueCounts()[field.ID] > 0 {
			continue
		}
		name, _ := schema.FindColumnName(field.ID)
		value := field.InitialDefault
		if _, isText := value.(string); isText && (field.Type.Type() == "binary" || field.Type.Type() == "fixed") {
			return nil, fmt.Errorf("the default of the binary column %q: %w", name, errors.ErrUnsupported)
		}
		for _, partition := range spec.FieldsBySourceID(field.ID) {
			if partition.Transform.Equals(iceberg.IdentityTransform{}) {
				value = goValue(file.Partition()[partition.FieldID])
			}
		}
		if value != nil {
			defaults[name] = value
		}
	}
	return defaults, nil
}

// fieldIDs spells out a name mapping. A list's item has no name of its own in Chevron's.
func fieldIDs(mapping iceberg.NameMapping) map[string]int32 {
	ids := map[string]int32{}
	var add func(parent string, fields []iceberg.MappedField)
	add = func(parent string, fields []iceberg.MappedField) {
		for _, field := range fields {
			for _, name := range field.Names {
				if field.FieldID != nil {
					ids[parent+name] = int32(*field.FieldID)
				}
				if add(parent+name+".", field.Fields); name == "element" && len(fields) == 1 && parent != "" {
					add(parent, field.Fields)
				}
			}
		}
	}
	add("", mapping)
	return ids
}
