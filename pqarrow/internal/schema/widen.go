package schema

import "github.com/apache/arrow-go/v18/arrow"

// Widens reports whether a leaf of one type can be read as another without
// loss. A finer time unit counts, though a value may turn out not to fit it.
func Widens(from, to arrow.DataType) bool {
	if from.ID() == arrow.NULL {
		return !arrow.IsUnion(to.ID())
	}
	if arrow.TypeEqual(from, to) {
		return true
	}
	if fromDigits, toDigits := binaryDigits[from.ID()], binaryDigits[to.ID()]; fromDigits > 0 {
		switch {
		case arrow.IsFloating(from.ID()) || from.ID() == arrow.FLOAT16:
			return toDigits > fromDigits && (to.ID() == arrow.FLOAT32 || to.ID() == arrow.FLOAT64)
		case arrow.IsSignedInteger(from.ID()) && arrow.IsUnsignedInteger(to.ID()), to.ID() == arrow.FLOAT16:
			return false
		default:
			return toDigits >= fromDigits
		}
	}
	switch from := from.(type) {
	case arrow.BinaryDataType:
		to, ok := to.(arrow.BinaryDataType)
		return ok && (from.IsUtf8() || !to.IsUtf8())
	case arrow.DecimalType:
		to, ok := to.(arrow.DecimalType)
		return ok && holdsItsDigits(to) && to.GetScale() >= from.GetScale() &&
			to.GetPrecision()-to.GetScale() >= from.GetPrecision()-from.GetScale()
	case *arrow.Date32Type:
		return to.ID() == arrow.DATE64
	case *arrow.TimestampType:
		to, ok := to.(*arrow.TimestampType)
		return ok && to.Unit >= from.Unit && (from.TimeZone == "") == (to.TimeZone == "")
	case arrow.TemporalWithUnit:
		to, ok := to.(arrow.TemporalWithUnit)
		return ok && to.TimeUnit() >= from.TimeUnit() && (to.ID() == from.ID() || from.ID() == arrow.TIME32 && to.ID() == arrow.TIME64)
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType:
		return to.ID() == arrow.INTERVAL_MONTH_DAY_NANO
	}
	return false
}

// binaryDigits is how many bits of magnitude a number holds exactly.
var binaryDigits = map[arrow.Type]int{
	arrow.INT8: 7, arrow.INT16: 15, arrow.INT32: 31, arrow.INT64: 63,
	arrow.UINT8: 8, arrow.UINT16: 16, arrow.UINT32: 32, arrow.UINT64: 64,
	arrow.FLOAT16: 11, arrow.FLOAT32: 24, arrow.FLOAT64: 53,
}

var decimalDigits = map[arrow.Type]int32{
	arrow.DECIMAL32: 9, arrow.DECIMAL64: 18, arrow.DECIMAL128: maxDecimal128Digits, arrow.DECIMAL256: maxDecimal256Digits,
}

func holdsItsDigits(dt arrow.DecimalType) bool { return dt.GetPrecision() <= decimalDigits[dt.ID()] }
