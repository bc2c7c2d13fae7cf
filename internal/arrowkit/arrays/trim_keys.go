package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// WithSchema returns a batch's rows under a schema that differs only in metadata. That
// of a nested field is part of its parent's type. The caller releases both batches.
func WithSchema(batch arrow.RecordBatch, s *arrow.Schema) arrow.RecordBatch {
	columns := make([]arrow.Array, batch.NumCols())
	for i := range columns {
		data := withType(batch.Column(i).Data(), s.Field(i).Type)
		columns[i] = array.MakeFromData(data)
		data.Release()
	}
	defer ReleaseAll(columns)
	return array.NewRecordBatch(s, columns, batch.NumRows())
}

func withType(data arrow.ArrayData, dt arrow.DataType) arrow.ArrayData {
	nested, ok := dt.(arrow.NestedType)
	if !ok || Unwrap(dt) != nil {
		data.Retain()
		return data
	}
	children := make([]arrow.ArrayData, nested.NumFields())
	for i, field := range nested.Fields() {
		children[i] = withType(data.Children()[i], field.Type)
	}
	defer ReleaseAll(children)
	return array.NewData(dt, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
