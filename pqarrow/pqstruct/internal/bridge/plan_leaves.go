package bridge

import (
	"cmp"
	"encoding/json"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
	"github.com/chevron/chevron/thriftlite/format"
)

var (
	timeType       = reflect.TypeFor[time.Time]()
	durationType   = reflect.TypeFor[time.Duration]()
	rawMessageType = reflect.TypeFor[json.RawMessage]()
)

// arrowStructs are laid out in Go as they are in Arrow. A decimal's type comes from its tag.
var arrowStructs = map[reflect.Type]arrow.DataType{
	reflect.TypeFor[float16.Num]():                arrow.FixedWidthTypes.Float16,
	reflect.TypeFor[arrow.MonthDayNanoInterval](): arrow.FixedWidthTypes.MonthDayNanoInterval,
	reflect.TypeFor[decimal128.Num]():             nil,
	reflect.TypeFor[decimal256.Num]():             nil,
}

func isLeafStruct(t reflect.Type) bool {
	_, isArrows := arrowStructs[t]
	return isArrows || t.ConvertibleTo(timeType)
}

func (n *node) planLeaf(tag tags.Tag) error {
	t := n.goType
	n.logical, n.storage = tag.Type, tag.Storage
	switch k := t.Kind(); {
	case k == reflect.Bool:
		n.kind = boolKind
	case k >= reflect.Int && k <= reflect.Float64:
		n.kind = numberKind
	case k == reflect.String:
		n.kind = stringKind
	case k == reflect.Slice:
		n.kind = bytesKind
	case k == reflect.Array:
		n.kind = fixedKind
	case k == reflect.Struct && t.ConvertibleTo(timeType):
		n.kind = instantKind
	case k == reflect.Struct && isLeafStruct(t):
		n.kind = arrowKind
	case k == reflect.Struct || k == reflect.Map:
		return n.refuse("the tag %s does not suit %v", tag.Type.Name, t)
	default:
		return n.refuse("Parquet has no type for %v: the tag \"-\" leaves it out", t)
	}
	if n.logical.Name == "" {
		n.field.Type = n.defaultType()
	} else {
		n.field.Type = n.taggedType(n.logical)
	}
	if n.field.Type == nil && n.logical.Name == "" {
		return n.refuse("%v needs a tag such as decimal(2:18)", t)
	}
	if n.field.Type == nil {
		return n.refuse("the tag %s does not suit %v, or not with these arguments", n.logical.Name, t)
	}
	if _, ok := n.encoding(); !ok {
		return n.refuse("the tag %s does not suit %v", tag.Encoding, t)
	}
	return nil
}

func (n *node) defaultType() arrow.DataType {
	switch t := n.goType; {
	case t == durationType:
		return arrow.FixedWidthTypes.Duration_ns
	case t == reflect.TypeFor[arrow.Date32]():
		return arrow.FixedWidthTypes.Date32
	case t == rawMessageType:
		return n.taggedType(tags.Type{Name: "json"})
	case n.kind == fixedKind && t.Len() == uuidBytes && t.Name() == "UUID":
		return n.taggedType(tags.Type{Name: "uuid"})
	case t.Kind() == reflect.Int:
		return arrow.PrimitiveTypes.Int64
	case t.Kind() == reflect.Uint || t.Kind() == reflect.Uintptr:
		return arrow.PrimitiveTypes.Uint64
	}
	switch n.kind {
	case boolKind:
		return arrow.FixedWidthTypes.Boolean
	case numberKind:
		return numberOf(n.goType).arrowType()
	case stringKind:
		return arrow.BinaryTypes.String
	case bytesKind:
		return arrow.BinaryTypes.Binary
	case fixedKind:
		return &arrow.FixedSizeBinaryType{ByteWidth: n.goType.Len()}
	case instantKind:
		return arrow.FixedWidthTypes.Timestamp_ns
	}
	return arrowStructs[n.goType]
}

// taggedType returns nil if the tag does not suit the node.
func (n *node) taggedType(tag tags.Type) arrow.DataType {
	isInteger := n.kind == numberKind && numberOf(n.goType).class != floating
	isBytes, goKind := n.kind == stringKind || n.kind == bytesKind, n.goType.Kind()
	switch name := tag.Name; {
	case name == "bytes" && isBytes:
		return arrow.BinaryTypes.Binary
	case name == "string" && isBytes:
		return arrow.BinaryTypes.String
	case name == "enum" && isBytes:
		n.setMetadata(arrowschema.AnnotationKey, format.LogicalEnum.String())
		return arrow.BinaryTypes.String
	case name == "json" && isBytes:
		n.setExtension(arrowschema.JSONName, "")
		return arrow.BinaryTypes.String
	case (name == "geometry" || name == "geography") && isBytes:
		n.setExtension(arrowschema.WKBName, string(arrowschema.PlainJSON(struct {
			CRS   string `json:"crs"`
			Edges string `json:"edges,omitempty"`
		}{cmp.Or(tag.CRS, arrowschema.DefaultCRS), tag.Edges})))
		return arrow.BinaryTypes.Binary
	case name == "uuid" && (n.kind == stringKind || n.kind == fixedKind && n.goType.Len() == uuidBytes):
		n.setExtension(arrowschema.UUIDName, "")
		return &arrow.FixedSizeBinaryType{ByteWidth: uuidBytes}
	case name == "int" && isInteger:
		return number{signed, tag.Bits / 8}.arrowType()
	case name == "uint" && isInteger:
		return number{unsigned, tag.Bits / 8}.arrowType()
	case name == "date" && (goKind == reflect.Int32 || n.kind == instantKind):
		return arrow.FixedWidthTypes.Date32
	case name == "timestamp" && (goKind == reflect.Int64 && n.goType != durationType || n.kind == instantKind):
		if tag.Local {
			return &arrow.TimestampType{Unit: tag.Unit}
		}
		return &arrow.TimestampType{Unit: tag.Unit, TimeZone: "UTC"}
	case name == "time" && (goKind == reflect.Int32 || goKind == reflect.Int64):
		return n.timeOfDayType(tag)
	case name == "interval" && n.goType == reflect.TypeFor[arrow.MonthDayNanoInterval]():
		return arrowStructs[n.goType]
	case name == "decimal" && (isInteger || isBytes || n.kind == fixedKind || n.kind == arrowKind && arrowStructs[n.goType] == nil):
		if tag.Precision > decimal128.MaxPrecision {
			return &arrow.Decimal256Type{Precision: tag.Precision, Scale: tag.Scale}
		}
		return &arrow.Decimal128Type{Precision: tag.Precision, Scale: tag.Scale}
	}
	return nil
}

func (n *node) timeOfDayType(tag tags.Type) arrow.DataType {
	if !tag.Local {
		n.setMetadata(arrowschema.AnnotationKey, arrowschema.UTCTime)
	}
	isDuration, isNarrow := n.goType == durationType, n.goType.Kind() == reflect.Int32
	switch {
	case isDuration && !tag.HasUnit:
		return arrow.FixedWidthTypes.Time64ns
	case tag.Unit == arrow.Millisecond && (isDuration || isNarrow):
		return arrow.FixedWidthTypes.Time32ms
	case tag.Unit != arrow.Millisecond && !isNarrow:
		return &arrow.Time64Type{Unit: tag.Unit}
	}
	return nil
}

func (n *node) setExtension(name, parameters string) {
	n.setMetadata(arrowschema.ExtensionNameKey, name)
	n.setMetadata(arrowschema.ExtensionMetadataKey, parameters)
}

// encoding returns what the tags delta and split mean for a leaf, and whether its type
// can have the encoding in its tag.
func (n *node) encoding() (_ format.Encoding, ok bool) {
	stored, isNumber := numberIn(n.field.Type)
	_, isBinary := n.field.Type.(arrow.BinaryDataType)
	switch isBool := n.kind == boolKind; {
	case n.storage.Encoding == "delta" && isNumber:
		return format.DeltaBinaryPacked, stored.class != floating
	case n.storage.Encoding == "delta":
		return format.DeltaByteArray, !isBool
	case n.storage.Encoding == "split":
		return format.ByteStreamSplit, !isBool && !isBinary
	}
	return format.Plain, true
}
