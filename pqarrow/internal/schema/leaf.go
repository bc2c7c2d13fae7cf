package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

const (
	maxDecimal128Digits = 38
	maxDecimal256Digits = 76
)

var arrowUnits = map[format.TimeUnit]arrow.TimeUnit{
	format.Millis: arrow.Millisecond, format.Micros: arrow.Microsecond, format.Nanos: arrow.Nanosecond,
}

// typeLeaf gives a new leaf its type. An annotation that is unknown, or does
// not suit the physical type, leaves the physical type.
func (m *mapper) typeLeaf(n *Node, annotation format.LogicalType) {
	dt := annotatedType(n.Source, annotation)
	if dt == nil {
		dt = m.physicalType(n.Source)
	} else {
		n.Field.Metadata = m.annotationKeys(annotation)
	}
	n.Field.Type, n.Layout, n.Stored = dt, dt, dt
}

func (m *mapper) physicalType(leaf *format.Node) arrow.DataType {
	switch leaf.Type.Value {
	case format.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case format.Int32:
		return arrow.PrimitiveTypes.Int32
	case format.Int64:
		return arrow.PrimitiveTypes.Int64
	case format.Int96:
		return m.int96
	case format.Float:
		return arrow.PrimitiveTypes.Float32
	case format.Double:
		return arrow.PrimitiveTypes.Float64
	case format.FixedLenByteArray:
		return &arrow.FixedSizeBinaryType{ByteWidth: leaf.Width()}
	default: // an unknown type is refused when its column is read
		return arrow.BinaryTypes.Binary
	}
}

// int96Type is in microseconds for Spark, which has nothing finer and writes
// years that nanoseconds do not reach.
func (m *mapper) int96Type() arrow.DataType {
	if unit, ok := arrowUnits[m.Int96Unit]; ok {
		return &arrow.TimestampType{Unit: unit}
	}
	if slices.ContainsFunc(m.KeyValueMetadata, func(kv format.KeyValue) bool {
		return kv.Key == "org.apache.spark.version" || kv.Key == "org.apache.spark.sql.parquet.row.metadata"
	}) {
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	return &arrow.TimestampType{Unit: arrow.Nanosecond}
}

func annotatedType(leaf *format.Node, t format.LogicalType) arrow.DataType {
	physical := leaf.Type.Value
	when := func(suits bool, dt arrow.DataType) arrow.DataType {
		if suits {
			return dt
		}
		return nil
	}
	fixed := func(width int) bool { return physical == format.FixedLenByteArray && leaf.Width() == width }
	unit, hasUnit := arrowUnits[t.Unit]

	switch t.Kind {
	case format.LogicalString, format.LogicalEnum, format.LogicalJSON:
		return when(physical == format.ByteArray, arrow.BinaryTypes.String)
	case format.LogicalBSON, format.LogicalGeometry, format.LogicalGeography:
		return when(physical == format.ByteArray, arrow.BinaryTypes.Binary)
	case format.LogicalInteger:
		return when(physical == format.Int32 && t.BitWidth <= 32 || physical == format.Int64 && t.BitWidth == 64, integerType(t))
	case format.LogicalDecimal:
		return when(slices.Contains([]format.Type{format.Int32, format.Int64, format.ByteArray, format.FixedLenByteArray}, physical), decimalType(t))
	case format.LogicalDate:
		return when(physical == format.Int32, arrow.FixedWidthTypes.Date32)
	case format.LogicalTime:
		if t.Unit == format.Millis {
			return when(physical == format.Int32, arrow.FixedWidthTypes.Time32ms)
		}
		return when(physical == format.Int64 && hasUnit, &arrow.Time64Type{Unit: unit})
	case format.LogicalTimestamp:
		timestamp := &arrow.TimestampType{Unit: unit}
		if t.IsAdjustedToUTC {
			timestamp.TimeZone = "UTC"
		}
		return when(physical == format.Int64 && hasUnit, timestamp)
	case format.LogicalInterval:
		return when(fixed(12), arrow.FixedWidthTypes.MonthDayNanoInterval)
	case format.LogicalUUID:
		return when(fixed(16), &arrow.FixedSizeBinaryType{ByteWidth: 16})
	case format.LogicalFloat16:
		return when(fixed(2), arrow.FixedWidthTypes.Float16)
	case format.LogicalUnknown:
		return when(leaf.MaxDef > 0, arrow.Null)
	default:
		return nil
	}
}

func integerType(t format.LogicalType) arrow.DataType {
	types := &arrow.PrimitiveTypes
	candidates := []arrow.DataType{types.Uint8, types.Uint16, types.Uint32, types.Uint64}
	if t.IsSigned {
		candidates = []arrow.DataType{types.Int8, types.Int16, types.Int32, types.Int64}
	}
	if i := slices.Index([]int8{8, 16, 32, 64}, t.BitWidth); i >= 0 {
		return candidates[i]
	}
	return nil
}

func decimalType(t format.LogicalType) arrow.DataType {
	switch {
	case t.Precision < 1 || t.Precision > maxDecimal256Digits || t.Scale < 0 || t.Scale > maxDecimal256Digits:
		return nil
	case t.Precision > maxDecimal128Digits:
		return &arrow.Decimal256Type{Precision: t.Precision, Scale: t.Scale}
	default:
		return &arrow.Decimal128Type{Precision: t.Precision, Scale: t.Scale}
	}
}

// annotationKeys returns the metadata that says what a leaf's type does not.
func (m *mapper) annotationKeys(t format.LogicalType) (metadata arrow.Metadata) {
	switch t.Kind {
	case format.LogicalEnum, format.LogicalBSON:
		return arrowschema.WithKey(metadata, arrowschema.AnnotationKey, t.Kind.String())
	case format.LogicalTime:
		return timeKeys(t)
	case format.LogicalJSON:
		return withExtension(metadata, arrowschema.JSONName, "")
	case format.LogicalUUID:
		return withExtension(metadata, arrowschema.UUIDName, "")
	case format.LogicalGeometry, format.LogicalGeography:
		return withExtension(metadata, arrowschema.WKBName, geoMetadata(t, m.KeyValueMetadata))
	default:
		return metadata
	}
}

var binaryTwins = map[arrow.Type]arrow.DataType{
	arrow.STRING:       arrow.BinaryTypes.Binary,
	arrow.LARGE_STRING: arrow.BinaryTypes.LargeBinary,
	arrow.STRING_VIEW:  arrow.BinaryTypes.BinaryView,
}

func textAsBinary(_ int, n *Node) *Node {
	twin, isText := binaryTwins[n.Layout.ID()]
	if !isText {
		return n.withChildren(mapNodes(n.Children, textAsBinary))
	}
	n = n.withLayout(twin)
	n.Field.Metadata = arrowschema.WithoutExtension(n.Field.Metadata)
	return n
}

// timeKeys marks a TIME that is adjusted to UTC, which Arrow's types cannot say.
func timeKeys(t format.LogicalType) (metadata arrow.Metadata) {
	if t.IsAdjustedToUTC {
		return arrowschema.WithKey(metadata, arrowschema.AnnotationKey, arrowschema.UTCTime)
	}
	return metadata
}
