package schema

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

// leafStorage is a leaf's physical type, its length if fixed, and its annotation.
type leafStorage struct {
	physical   format.Type
	length     int
	annotation format.LogicalType
}

func storedAs(physical format.Type, length int, kind format.LogicalKind) leafStorage {
	return leafStorage{physical, length, format.LogicalType{Kind: kind}}
}

func storedInteger(physical format.Type, bits int8, signed bool) leafStorage {
	return leafStorage{physical, 0, format.LogicalType{Kind: format.LogicalInteger, BitWidth: bits, IsSigned: signed}}
}

// fixedStorage covers the types whose parameters do not change their storage.
var fixedStorage = map[arrow.Type]leafStorage{
	arrow.NULL:                    storedAs(format.Int32, 0, format.LogicalUnknown),
	arrow.BOOL:                    {physical: format.Boolean},
	arrow.INT8:                    storedInteger(format.Int32, 8, true),
	arrow.INT16:                   storedInteger(format.Int32, 16, true),
	arrow.INT32:                   {physical: format.Int32},
	arrow.INT64:                   {physical: format.Int64},
	arrow.UINT8:                   storedInteger(format.Int32, 8, false),
	arrow.UINT16:                  storedInteger(format.Int32, 16, false),
	arrow.UINT32:                  storedInteger(format.Int32, 32, false),
	arrow.UINT64:                  storedInteger(format.Int64, 64, false),
	arrow.FLOAT16:                 storedAs(format.FixedLenByteArray, 2, format.LogicalFloat16),
	arrow.FLOAT32:                 {physical: format.Float},
	arrow.FLOAT64:                 {physical: format.Double},
	arrow.DATE32:                  storedAs(format.Int32, 0, format.LogicalDate),
	arrow.DATE64:                  storedAs(format.Int32, 0, format.LogicalDate),
	arrow.DURATION:                {physical: format.Int64},
	arrow.INTERVAL_MONTHS:         storedAs(format.FixedLenByteArray, 12, format.LogicalInterval),
	arrow.INTERVAL_DAY_TIME:       storedAs(format.FixedLenByteArray, 12, format.LogicalInterval),
	arrow.INTERVAL_MONTH_DAY_NANO: storedAs(format.FixedLenByteArray, 12, format.LogicalInterval),
}

var storedUnits = [...]format.TimeUnit{
	arrow.Second: format.Millis, arrow.Millisecond: format.Millis,
	arrow.Microsecond: format.Micros, arrow.Nanosecond: format.Nanos,
}

// leaf sets a leaf's physical type, and returns its annotation.
func (w *elementWriter) leaf(e *format.SchemaElement, v stored) (format.LogicalType, error) {
	s, err := w.storage(v)
	if s.annotation.Kind == format.LogicalTime {
		s.annotation.IsAdjustedToUTC = v.annotation == arrowschema.UTCTime
	}
	if w.inVariant && err == nil {
		s, err = variantStorage(s, v.layout)
	}
	e.Type = format.Some(s.physical)
	e.TypeLength = format.Optional[int32]{Value: int32(s.length), Set: s.length > 0}
	return s.annotation, err
}

func (w *elementWriter) storage(v stored) (leafStorage, error) {
	if s, ok := fixedStorage[v.layout.ID()]; ok {
		return s, nil
	}
	switch dt := v.layout.(type) {
	case arrow.BinaryDataType:
		return w.bytesStorage(v, dt.IsUtf8())
	case arrow.DecimalType:
		return decimalStorage(dt, w.IntegerDecimals || w.inVariant)
	case *arrow.FixedSizeBinaryType:
		if dt.ByteWidth == 16 && v.extension == arrowschema.UUIDName {
			return storedAs(format.FixedLenByteArray, 16, format.LogicalUUID), nil
		}
		if dt.ByteWidth > 0 {
			return storedAs(format.FixedLenByteArray, dt.ByteWidth, format.LogicalNone), nil
		}
	case *arrow.Time32Type:
		if dt.Unit <= arrow.Millisecond {
			return leafStorage{format.Int32, 0, format.LogicalType{Kind: format.LogicalTime, Unit: format.Millis}}, nil
		}
	case *arrow.Time64Type:
		if dt.Unit >= arrow.Microsecond {
			return leafStorage{format.Int64, 0, format.LogicalType{Kind: format.LogicalTime, Unit: storedUnits[dt.Unit]}}, nil
		}
	case *arrow.TimestampType:
		if w.Int96 && !w.inVariant {
			return leafStorage{physical: format.Int96}, nil
		}
		t := format.LogicalType{Kind: format.LogicalTimestamp, Unit: storedUnits[dt.Unit], IsAdjustedToUTC: dt.TimeZone != ""}
		return leafStorage{format.Int64, 0, t}, nil
	}
	return leafStorage{}, errNoStorage(v.layout)
}

func (w *elementWriter) bytesStorage(v stored, text bool) (s leafStorage, err error) {
	s.physical = format.ByteArray
	switch {
	case text && v.extension == arrowschema.JSONName:
		s.annotation.Kind = format.LogicalJSON
	case text && v.annotation == format.LogicalEnum.String():
		s.annotation.Kind = format.LogicalEnum
	case text:
		s.annotation.Kind = format.LogicalString
	case v.extension == arrowschema.WKBName:
		s.annotation, err = geoAnnotation(v.parameters, w.metadata)
	case v.annotation == format.LogicalBSON.String():
		s.annotation.Kind = format.LogicalBSON
	}
	return s, err
}

// The most digits of decimals that are stored as integers.
const (
	maxInt32Digits = 9
	maxInt64Digits = 18
)

func decimalStorage(dt arrow.DecimalType, asInteger bool) (leafStorage, error) {
	t := format.LogicalType{Kind: format.LogicalDecimal, Precision: dt.GetPrecision(), Scale: dt.GetScale()}
	bits := math.Ceil(float64(t.Precision)*math.Log2(10)) + 1 // with the sign
	switch {
	case t.Precision < 1 || t.Scale < 0 || t.Scale > t.Precision || bits > float64(dt.BitWidth()):
		return leafStorage{}, errNoStorage(dt)
	case asInteger && t.Precision <= maxInt32Digits:
		return leafStorage{format.Int32, 0, t}, nil
	case asInteger && t.Precision <= maxInt64Digits:
		return leafStorage{format.Int64, 0, t}, nil
	}
	return leafStorage{format.FixedLenByteArray, (int(bits) + 7) / 8, t}, nil
}
