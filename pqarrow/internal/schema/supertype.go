package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// supertypes are tried in order when neither of two types holds the other, or both do.
var supertypes = []arrow.DataType{
	arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
	arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// widest returns a leaf type that holds every value of two others, or nil.
func widest(a, b arrow.DataType) arrow.DataType {
	if arrow.TypeEqual(a, b) {
		return a
	}
	candidates := []arrow.DataType{a, b}
	switch x := a.(type) {
	case arrow.BinaryDataType:
		if y, ok := b.(arrow.BinaryDataType); ok {
			return widestBytes(x, y)
		}
	case arrow.DecimalType:
		if y, ok := b.(arrow.DecimalType); ok {
			candidates = decimalsFor(x, y)
		}
	case *arrow.TimestampType:
		// A filter's times are in the column's zone, which must not vary by file.
		if y, ok := b.(*arrow.TimestampType); ok && x.TimeZone != y.TimeZone && (!isUTC(x.TimeZone) || !isUTC(y.TimeZone)) {
			return nil
		}
	}
	for _, dt := range append(candidates, supertypes...) {
		if Widens(a, dt) && Widens(b, dt) {
			return dt
		}
	}
	return nil
}

func isUTC(zone string) bool {
	return slices.Contains([]string{"UTC", "utc", "Etc/UTC", "+00:00", "Z"}, zone)
}

func widestBytes(a, b arrow.BinaryDataType) arrow.DataType {
	large := arrow.IsLargeBinaryLike(a.ID()) || arrow.IsLargeBinaryLike(b.ID())
	switch text := a.IsUtf8() && b.IsUtf8(); {
	case text && large:
		return arrow.BinaryTypes.LargeString
	case text:
		return arrow.BinaryTypes.String
	case large:
		return arrow.BinaryTypes.LargeBinary
	}
	return arrow.BinaryTypes.Binary
}

// decimalsFor returns the types with enough digits on both sides of the point, in
// each width from the wider of the two.
func decimalsFor(a, b arrow.DecimalType) []arrow.DataType {
	scale := max(a.GetScale(), b.GetScale())
	precision := scale + max(a.GetPrecision()-a.GetScale(), b.GetPrecision()-b.GetScale())
	return slices.DeleteFunc([]arrow.DataType{
		&arrow.Decimal32Type{Precision: precision, Scale: scale},
		&arrow.Decimal64Type{Precision: precision, Scale: scale},
		&arrow.Decimal128Type{Precision: precision, Scale: scale},
		&arrow.Decimal256Type{Precision: precision, Scale: scale},
	}, func(dt arrow.DataType) bool {
		return dt.(arrow.DecimalType).BitWidth() < max(a.BitWidth(), b.BitWidth())
	})
}

// widestList returns a list of the kind that holds the rows of two others.
func widestList(a, b arrow.DataType, item arrow.Field) arrow.DataType {
	x, xFixed := a.(*arrow.FixedSizeListType)
	y, yFixed := b.(*arrow.FixedSizeListType)
	isLarge := func(dt arrow.DataType) bool { return dt.ID() == arrow.LARGE_LIST || dt.ID() == arrow.LARGE_LIST_VIEW }
	switch {
	case xFixed && yFixed && x.Len() != y.Len():
	case a.ID() == b.ID():
		return containerLike(a, []arrow.Field{item})
	case isLarge(a) || isLarge(b):
		return arrow.LargeListOfField(item)
	}
	return arrow.ListOfField(item)
}
