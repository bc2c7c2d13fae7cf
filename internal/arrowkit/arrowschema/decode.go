package arrowschema

import (
	"encoding/base64"
	"encoding/binary"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
)

// Decode reads the value of ARROW:schema, as [DecodeMessage] does its flatbuffer.
func Decode(text string) (*arrow.Schema, error) {
	framed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fault.Format("the Arrow schema is not base64: %w", err)
	}
	if len(framed) >= 4 && binary.LittleEndian.Uint32(framed) == flatbuf.Continuation {
		framed = framed[4:]
	}
	if len(framed) < 4 || int64(binary.LittleEndian.Uint32(framed)) > int64(len(framed)-4) {
		return nil, fault.Format("the Arrow schema is cut short")
	}
	return DecodeMessage(framed[4:][:binary.LittleEndian.Uint32(framed)])
}

// DecodeMessage reads the flatbuffer of a schema message, in time and memory
// that are linear in its size, whatever it holds.
//
// Names and metadata keys go through [ValidNames], and a zone that is not UTF-8 is invalid.
// A field whose type is unknown, invalid or a union gets the null type. Extension
// types are not resolved: such a field has its storage type and keeps its keys.
func DecodeMessage(flatbuffer []byte) (*arrow.Schema, error) {
	message, err := flatbuf.ReadMessage(flatbuffer)
	if err != nil {
		return nil, err
	}
	if message.Kind != flatbuf.Schema {
		return nil, fault.Format("a message of kind %d stands where the Arrow schema should", message.Kind)
	}
	return new(decoder).schema(message.Header)
}

// Read reads a Schema table by which arrays will be read, so it refuses what
// [DecodeMessage] passes over. It also returns the identifiers of the
// dictionaries, depth first, each before those in its values.
func Read(table flatbuf.Table) (schema *arrow.Schema, dictionaries []int64, err error) {
	if table.Int16(schemaEndianness, 0) != 0 {
		return nil, nil, fault.Unsupported("big-endian Arrow data is not supported")
	}
	d := decoder{strict: true}
	schema, err = d.schema(table)
	return schema, d.dictionaries, err
}

type decoder struct {
	strict       bool
	dictionaries []int64
}

func (d *decoder) schema(table flatbuf.Table) (*arrow.Schema, error) {
	fields, err := d.fields(table.Tables(schemaFields), 1)
	metadata := decodeMetadata(table.Tables(schemaMetadata))
	if table.Err() != nil {
		return nil, table.Err()
	}
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(fields, &metadata), nil
}

func (d *decoder) fields(tables flatbuf.Tables, depth int) ([]arrow.Field, error) {
	if tables.Len() == 0 {
		return nil, nil
	}
	if depth > maxDepth {
		return nil, fault.Format("fields are nested more than %d deep", maxDepth)
	}
	fields := make([]arrow.Field, tables.Len())
	for i := range fields {
		if err := d.field(&fields[i], tables.At(i), depth); err != nil {
			return nil, err
		}
	}
	ValidNames(fields, func(field *arrow.Field) *string { return &field.Name })
	return fields, nil
}

func (d *decoder) field(field *arrow.Field, table flatbuf.Table, depth int) error {
	field.Name = table.String(fieldName)
	field.Nullable = table.Bool(fieldNullable)
	field.Metadata = decodeMetadata(table.Tables(fieldMetadata))
	// arrow-go hashes every name. Short ones are free, since writers may share them.
	if !table.Spend(len(field.Name) / 64) {
		return table.Err()
	}
	encoding := table.Table(fieldDictionary)
	if encoding.Present() {
		d.dictionaries = append(d.dictionaries, encoding.Int64(dictionaryID))
	}
	children, err := d.fields(table.Tables(fieldChildren), depth+1)
	if err != nil {
		return err
	}

	field.Type = decodeType(tag(table.Byte(fieldTag)), table.Table(fieldType), children)
	if encoding.Present() && field.Type != nil {
		field.Type = decodeDictionary(encoding, field.Type)
	}
	if field.Type == nil {
		if d.strict {
			return fault.Unsupported("field %q has a union, an unknown or an invalid type", field.Name)
		}
		field.Type = arrow.Null
	}
	return nil
}

func decodeMetadata(pairs flatbuf.Tables) arrow.Metadata {
	if pairs.Len() == 0 {
		return arrow.Metadata{}
	}
	keys, values := make([]string, pairs.Len()), make([]string, pairs.Len())
	for i := range keys {
		pair := pairs.At(i)
		keys[i], values[i] = pair.String(pairKey), pair.String(pairValue)
		if !pair.Spend(len(keys[i]) / 64) {
			return arrow.Metadata{}
		}
	}
	ValidNames(keys, func(key *string) *string { return key })
	return arrow.NewMetadata(keys, values)
}

// Each function below returns nil for a type that is unknown or invalid.

func decodeDictionary(encoding flatbuf.Table, values arrow.DataType) arrow.DataType {
	index := arrow.PrimitiveTypes.Int32
	if table := encoding.Table(dictionaryIndex); table.Present() {
		if index = decodeInteger(table); index == nil {
			return nil
		}
	}
	return &arrow.DictionaryType{IndexType: index, ValueType: values, Ordered: encoding.Bool(dictionaryOrdered)}
}

func decodeType(tag tag, table flatbuf.Table, children []arrow.Field) arrow.DataType {
	switch {
	case tag == tagStruct:
		return arrow.StructOf(children...)
	case len(children) == 0:
		return decodeLeaf(tag, table)
	case len(children) == 1:
		return decodeList(tag, table, children[0])
	case len(children) == 2 && tag == tagRunEndEncoded:
		runs := arrow.RunEndEncodedOf(children[0].Type, typeWithKeys(children[1]))
		runs.ValueNullable = children[1].Nullable
		if runs.ValidRunEndsType(runs.RunEnds()) {
			return runs
		}
	}
	return nil
}

func decodeList(tag tag, table flatbuf.Table, element arrow.Field) arrow.DataType {
	switch tag {
	case tagList:
		return arrow.ListOfField(element)
	case tagLargeList:
		return arrow.LargeListOfField(element)
	case tagListView:
		return arrow.ListViewOfField(element)
	case tagLargeListView:
		return arrow.LargeListViewOfField(element)
	case tagFixedSizeList:
		if size := table.Int32(0, 0); size >= 0 {
			return arrow.FixedSizeListOfField(size, element)
		}
	case tagMap:
		// arrow-go has fixed names for a map's fields, and no room for metadata on its entries.
		if entries, ok := element.Type.(*arrow.StructType); ok && entries.NumFields() == 2 && !entries.Field(0).Nullable {
			dt := arrow.MapOfFields(entries.Field(0), entries.Field(1))
			dt.KeysSorted = table.Bool(0)
			return dt
		}
	}
	return nil
}

func decodeLeaf(tag tag, table flatbuf.Table) arrow.DataType {
	switch tag {
	case tagInt:
		return decodeInteger(table)
	case tagDecimal:
		return decodeDecimal(table)
	case tagTime, tagTimestamp, tagDuration:
		return decodeTemporal(tag, table)
	case tagFloat, tagDate, tagInterval:
		family := families[tag]
		if member := int(table.Int16(0, family.absent)); member >= 0 && member < len(family.types) {
			return family.types[member]
		}
	case tagFixedSizeBinary:
		if width := table.Int32(0, 0); width >= 0 {
			return &arrow.FixedSizeBinaryType{ByteWidth: int(width)}
		}
	default:
		if int(tag) < len(plainTypes) {
			return plainTypes[tag]
		}
	}
	return nil
}

func decodeInteger(table flatbuf.Table) arrow.DataType {
	var signed, unsigned arrow.DataType
	switch bits := table.Int32(0, 0); bits {
	case 8:
		signed, unsigned = arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint8
	case 16:
		signed, unsigned = arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Uint16
	case 32:
		signed, unsigned = arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint32
	case 64:
		signed, unsigned = arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint64
	}
	if table.Bool(1) {
		return signed
	}
	return unsigned
}

func decodeDecimal(table flatbuf.Table) arrow.DataType {
	precision, scale, bits := table.Int32(0, 0), table.Int32(1, 0), table.Int32(2, defaultDecimalBits)
	switch {
	case precision < 1:
	case bits == 32 && precision <= 9:
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case bits == 64 && precision <= 18:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case bits == 128 && precision <= 38:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	case bits == 256 && precision <= 76:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return nil
}

func decodeTemporal(tag tag, table flatbuf.Table) arrow.DataType {
	absent := defaultTimeUnit
	if tag == tagTimestamp {
		absent = int16(arrow.Second)
	}
	switch unit := arrow.TimeUnit(table.Int16(0, absent)); {
	case unit < arrow.Second || unit > arrow.Nanosecond:
	case tag == tagTimestamp:
		if zone := table.String(1); table.Spend(len(zone)/64) && utf8.ValidString(zone) {
			return &arrow.TimestampType{Unit: unit, TimeZone: zone}
		}
	case tag == tagDuration:
		return &arrow.DurationType{Unit: unit}
	case unit <= arrow.Millisecond && table.Int32(1, defaultTimeBits) == 32:
		return &arrow.Time32Type{Unit: unit}
	case unit > arrow.Millisecond && table.Int32(1, defaultTimeBits) == 64:
		return &arrow.Time64Type{Unit: unit}
	}
	return nil
}
