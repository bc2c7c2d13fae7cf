package pqarrow

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A FileSummary describes a file that has been written, as a table's manifest needs it.
// It is in Go's memory, and need not be released.
type FileSummary struct {
	// Size is the file's length in bytes.
	Size int64
	Rows int64
	// Footer is the file's footer. That of an encrypted file is in the clear here, as
	// are the metrics.
	Footer *format.FileMetaData
	// Columns has the metrics of each leaf, in the order of the file's schema.
	Columns []ColumnMetrics
}

// ColumnMetrics describe one leaf column in all of a file's row groups.
type ColumnMetrics struct {
	// FieldID is the field's PARQUET:field_id, or -1 if it has none.
	FieldID int32
	// Path is the leaf's in the Parquet schema, such as {"tags", "list", "element"}.
	Path []string
	// CompressedBytes is what the column's pages take in the file, and UncompressedBytes
	// what they would take without a codec.
	CompressedBytes, UncompressedBytes int64
	// Values includes the nulls and NaNs. An empty list, and a null above the leaf,
	// count as a null. NaNs is -1 for floats that are written without statistics.
	Values, Nulls, NaNs int64
	// Min and Max enclose the values that are not NaN, with -0 below 0, also where the
	// footer has no bounds because of a NaN. They have the column's type, without any
	// dictionary or extension. They are nil if there are no such values or no
	// statistics, if the type has no order, or if a long value cannot be shortened.
	Min, Max scalar.Scalar
	// An exact bound equals one of the values, as -0 equals 0. Text and bytes past
	// WriteOptions.BoundBytes give a shorter value below or above them.
	MinExact, MaxExact bool
}

// Column returns the metrics of the leaf with a field id, or nil if there is none.
func (s *FileSummary) Column(fieldID int32) *ColumnMetrics {
	i := slices.IndexFunc(s.Columns, func(m ColumnMetrics) bool { return m.FieldID == fieldID })
	if i < 0 || fieldID < 0 {
		return nil
	}
	return &s.Columns[i]
}

// Summary returns the footer and the columns' metrics once [Writer.Close] has
// succeeded, and nil otherwise.
func (w *Writer) Summary() *FileSummary {
	if !w.complete {
		return nil
	}
	footer := w.out.Footer()
	s := &FileSummary{Size: w.Written(), Rows: footer.NumRows, Footer: footer, Columns: make([]ColumnMetrics, len(w.plan.columns))}
	for _, field := range w.plan.names.tree().Fields {
		for _, node := range field.Leaves() {
			leaf := node.Source.Column
			s.Columns[leaf] = metricsOf(footer, node, w.plan.columns[leaf], w.groups.Totals()[leaf])
		}
	}
	return s
}

func metricsOf(footer *format.FileMetaData, node *schema.Node, c *encode.Column, totals encode.Totals) ColumnMetrics {
	m := ColumnMetrics{FieldID: -1, Path: c.Leaf.Path()}
	if c.Leaf.FieldID.Set {
		m.FieldID = c.Leaf.FieldID.Value
	}
	for i := range footer.RowGroups {
		chunk, _ := footer.RowGroups[i].Columns.At(c.Leaf.Column) // we encoded it
		m.CompressedBytes += chunk.MetaData.Value.TotalCompressedSize
		m.UncompressedBytes += chunk.MetaData.Value.TotalUncompressedSize
		m.Values += chunk.MetaData.Value.NumValues
	}
	m.Nulls = m.Values - totals.Values
	if totals.Statistics == nil {
		if stats.OrderOf(c.Leaf, format.TypeDefinedOrder) == stats.Float {
			m.NaNs = -1
		}
		return m
	}
	m.NaNs = totals.Statistics.NaNs
	if m.NaNs < totals.Values { // in total order, NaNs alone have bounds
		bounds := totals.Statistics.Statistics(c.BoundBytes)
		lower, upper := prune.EdgesOf(node, &bounds, stats.OrderOf(c.Leaf, c.Order))
		m.Min, m.MinExact = scalarOfEdge(lower)
		m.Max, m.MaxExact = scalarOfEdge(upper)
	}
	return m
}

func scalarOfEdge(edge prune.Edge) (_ scalar.Scalar, exact bool) {
	if edge.Value == nil {
		return nil, false
	}
	value, err := scalar.GetScalar(edge.Value, 0)
	if err != nil {
		return nil, false // arrow-go has no scalar of this type
	}
	return value, edge.Exact
}
