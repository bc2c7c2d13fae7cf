package schema

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// variantStorage holds a leaf of a variant to the table of shredded types in the
// specification's VariantShredding.md. Readers tell a value's type from its storage.
func variantStorage(s leafStorage, dt arrow.DataType) (leafStorage, error) {
	listed := false
	switch t := s.annotation; t.Kind {
	case format.LogicalNone:
		listed = s.physical != format.FixedLenByteArray && dt.ID() != arrow.DURATION
	case format.LogicalString, format.LogicalDate, format.LogicalUUID:
		listed = true
	case format.LogicalInteger:
		listed = t.IsSigned
	case format.LogicalTime:
		listed = t.Unit == format.Micros && !t.IsAdjustedToUTC
	case format.LogicalTimestamp:
		listed = t.Unit != format.Millis
	case format.LogicalDecimal:
		listed = t.Precision <= maxDecimal128Digits
	}
	if !listed {
		return s, fault.Unsupported("a variant cannot be shredded as %s", dt)
	}
	return s, nil
}
