package pqarrow

import "github.com/chevron/chevron/internal/schema"

// change says how a read differs from all of its file, for the metadata that describes the file.
func (f *File) change(o *ReadOptions) schema.Change {
	partial := o.Split != nil && (o.Split.Offset > 0 || o.Split.Length < f.pages.Size())
	return schema.Change{
		Columns: o.Columns != nil || o.Target != nil || o.RowIndex != "",
		Rows:    partial || o.RowGroups != nil || o.Rows != nil || !o.Filter.IsZero() || o.Offset > 0 || o.Limit > 0,
	}
}
