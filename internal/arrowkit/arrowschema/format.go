// Package arrowschema writes and reads Arrow schemas in their IPC form, which
// is also the value of the footer key ARROW:schema. It imports only flatbuf and
// Chevron's errors.
//
// It does not use arrow/ipc, whose writer repeats extension keys and fails on
// extension types over dictionaries, and whose reader trusts every length.
// Start with [Encode] and [Decode].
package arrowschema

import "github.com/apache/arrow-go/v18/arrow"

// The keys of a field's metadata that name an extension type and hold its parameters.
const (
	ExtensionNameKey     = "ARROW:extension:name"
	ExtensionMetadataKey = "ARROW:extension:metadata"
)

// maxDepth caps the nesting of fields.
const maxDepth = 256

// The numbers below are those of Arrow's Schema.fbs. The tables of types have
// few slots, which are named where they are used.

const (
	schemaEndianness = iota
	schemaFields
	schemaMetadata
	schemaSlots
)

const (
	fieldName = iota
	fieldNullable
	fieldTag
	fieldType
	fieldDictionary
	fieldChildren
	fieldMetadata
	fieldSlots
)

const (
	dictionaryID = iota
	dictionaryIndex
	dictionaryOrdered
	dictionarySlots
)

const (
	pairKey = iota
	pairValue
	pairSlots
)

// A tag says which table describes a field's type.
type tag byte

const (
	tagNull tag = 1 + iota
	tagInt
	tagFloat
	tagBinary
	tagString
	tagBool
	tagDecimal
	tagDate
	tagTime
	tagTimestamp
	tagInterval
	tagList
	tagStruct
	_ // unions
	tagFixedSizeBinary
	tagFixedSizeList
	tagMap
	tagDuration
	tagLargeBinary
	tagLargeString
	tagLargeList
	tagRunEndEncoded
	tagBinaryView
	tagStringView
	tagListView
	tagLargeListView
)

// plainTypes have neither parameters nor children.
var plainTypes = [...]arrow.DataType{
	tagNull:        arrow.Null,
	tagBool:        arrow.FixedWidthTypes.Boolean,
	tagBinary:      arrow.BinaryTypes.Binary,
	tagString:      arrow.BinaryTypes.String,
	tagLargeBinary: arrow.BinaryTypes.LargeBinary,
	tagLargeString: arrow.BinaryTypes.LargeString,
	tagBinaryView:  arrow.BinaryTypes.BinaryView,
	tagStringView:  arrow.BinaryTypes.StringView,
}

// families lists types by the value of their table's one slot, a unit or a precision.
var families = [...]struct {
	types  []arrow.DataType
	absent int16
}{
	tagFloat: {types: []arrow.DataType{arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64}},
	tagDate:  {types: []arrow.DataType{arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64}, absent: 1},
	tagInterval: {types: []arrow.DataType{
		arrow.FixedWidthTypes.MonthInterval, arrow.FixedWidthTypes.DayTimeInterval, arrow.FixedWidthTypes.MonthDayNanoInterval,
	}},
}

// Defaults of slots. arrow.TimeUnit is numbered as the format's units are.
const (
	defaultDecimalBits = 128
	defaultTimeBits    = 32
	defaultTimeUnit    = int16(arrow.Millisecond) // but seconds for timestamps
)
