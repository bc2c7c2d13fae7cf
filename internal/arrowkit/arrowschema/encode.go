package arrowschema

import (
	"encoding/base64"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
)

// Encode returns the value of ARROW:schema: one IPC schema message in base64.
//
// The format gives a field one dictionary and one extension type, around the
// dictionary. So a dictionary directly inside a dictionary is an error, and one
// of an extension type reads back as an extension type over a dictionary.
func Encode(schema *arrow.Schema) (string, error) {
	message, err := EncodeMessage(schema)
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(flatbuf.Frame(message)), nil
}

// EncodeMessage returns the flatbuffer of a schema message.
func EncodeMessage(schema *arrow.Schema) ([]byte, error) {
	b := flatbuffers.NewBuilder(256 + 64*schema.NumFields())
	table, err := Build(b, schema)
	if err != nil {
		return nil, err
	}
	return flatbuf.FinishMessage(b, flatbuf.Schema, table, 0), nil
}

// Build adds a Schema table to b. Dictionaries are numbered from 0, depth
// first, each before those in its values.
func Build(b *flatbuffers.Builder, schema *arrow.Schema) (flatbuffers.UOffsetT, error) {
	e := encoder{Builder: b}
	fields, err := e.fields(schema.Fields(), 1)
	if err != nil {
		return 0, err
	}
	metadata := e.metadata(schema.Metadata())
	e.StartObject(schemaSlots)
	e.PrependUOffsetTSlot(schemaFields, fields, 0)
	e.PrependUOffsetTSlot(schemaMetadata, metadata, 0)
	return e.EndObject(), nil
}

type reference = flatbuffers.UOffsetT

type encoder struct {
	*flatbuffers.Builder
	dictionaries int64
}

func (e *encoder) fields(fields []arrow.Field, depth int) (reference, error) {
	tables := make([]reference, len(fields))
	for i, field := range fields {
		var err error
		if tables[i], err = e.field(field, depth); err != nil {
			if depth == 1 {
				err = fault.At(err, "column %q", field.Name)
			}
			return 0, err
		}
	}
	return e.CreateVectorOfTables(tables), nil
}

func (e *encoder) field(field arrow.Field, depth int) (reference, error) {
	if depth > maxDepth {
		return 0, fault.Unsupported("fields are nested more than %d deep", maxDepth)
	}
	dt, extension, dictionary, err := unwrap(field.Type)
	if err != nil {
		return 0, err
	}
	var encoding reference
	if dictionary != nil {
		encoding = e.dictionary(dictionary)
	}
	var children []arrow.Field
	if nested, ok := dt.(arrow.NestedType); ok {
		children = nested.Fields()
	}
	// pyarrow wants the vector of children even when it is empty.
	childTables, err := e.fields(children, depth+1)
	if err != nil {
		return 0, err
	}
	tag, typeTable := e.dataType(dt)
	if tag == 0 {
		return 0, fault.Unsupported("type %s is not supported", dt)
	}
	if extension != nil {
		field.Metadata = withExtension(field.Metadata, extension)
	}
	metadata := e.metadata(field.Metadata)
	name := e.CreateString(field.Name)

	e.StartObject(fieldSlots)
	e.PrependUOffsetTSlot(fieldName, name, 0)
	e.PrependUOffsetTSlot(fieldType, typeTable, 0)
	e.PrependUOffsetTSlot(fieldDictionary, encoding, 0)
	e.PrependUOffsetTSlot(fieldChildren, childTables, 0)
	e.PrependUOffsetTSlot(fieldMetadata, metadata, 0)
	e.PrependByteSlot(fieldTag, byte(tag), 0)
	e.PrependBoolSlot(fieldNullable, field.Nullable, false)
	return e.EndObject(), nil
}

// unwrap parts a type from the extension type and the dictionary around it.
func unwrap(dt arrow.DataType) (bare arrow.DataType, extension arrow.ExtensionType, dictionary *arrow.DictionaryType, err error) {
	for bare = dt; ; {
		switch wrapper := bare.(type) {
		case arrow.ExtensionType:
			if extension != nil {
				return nil, nil, nil, fault.Unsupported("an Arrow schema cannot give one field two extension types: %s", dt)
			}
			extension, bare = wrapper, wrapper.StorageType()
		case *arrow.DictionaryType:
			if dictionary != nil {
				return nil, nil, nil, fault.Unsupported("an Arrow schema cannot give one field two dictionaries: %s", dt)
			}
			if !arrow.IsInteger(wrapper.IndexType.ID()) {
				return nil, nil, nil, fault.Unsupported("a dictionary cannot have indices of type %s", wrapper.IndexType)
			}
			dictionary, bare = wrapper, wrapper.ValueType
		default:
			return bare, extension, dictionary, nil
		}
	}
}

func (e *encoder) metadata(metadata arrow.Metadata) reference {
	if metadata.Len() == 0 {
		return 0
	}
	pairs := make([]reference, metadata.Len())
	for i := range pairs {
		key, value := e.CreateString(metadata.Keys()[i]), e.CreateString(metadata.Values()[i])
		e.StartObject(pairSlots)
		e.PrependUOffsetTSlot(pairKey, key, 0)
		e.PrependUOffsetTSlot(pairValue, value, 0)
		pairs[i] = e.EndObject()
	}
	return e.CreateVectorOfTables(pairs)
}

func (e *encoder) dictionary(dt *arrow.DictionaryType) reference {
	_, index := e.dataType(dt.IndexType)
	e.StartObject(dictionarySlots)
	e.PrependInt64Slot(dictionaryID, e.dictionaries, 0)
	e.PrependUOffsetTSlot(dictionaryIndex, index, 0)
	e.PrependBoolSlot(dictionaryOrdered, dt.Ordered, false)
	e.dictionaries++
	return e.EndObject()
}

// dataType adds the table of a type's parameters. The tag is 0 if there is none.
func (e *encoder) dataType(dt arrow.DataType) (tag, reference) {
	var zone reference
	if timestamp, ok := dt.(*arrow.TimestampType); ok && timestamp.TimeZone != "" {
		zone = e.CreateString(timestamp.TimeZone)
	}
	e.StartObject(3) // a decimal has the most slots
	tag := e.parameters(dt, zone)
	return tag, e.EndObject()
}

func (e *encoder) parameters(dt arrow.DataType, zone reference) tag {
	switch dt := dt.(type) {
	case arrow.DecimalType:
		e.PrependInt32Slot(0, dt.GetPrecision(), 0)
		e.PrependInt32Slot(1, dt.GetScale(), 0)
		e.PrependInt32Slot(2, int32(dt.BitWidth()), defaultDecimalBits)
		return tagDecimal
	case *arrow.TimestampType:
		e.PrependInt16Slot(0, int16(dt.Unit), 0)
		e.PrependUOffsetTSlot(1, zone, 0)
		return tagTimestamp
	case *arrow.Time32Type:
		e.PrependInt16Slot(0, int16(dt.Unit), defaultTimeUnit)
		return tagTime
	case *arrow.Time64Type:
		e.PrependInt16Slot(0, int16(dt.Unit), defaultTimeUnit)
		e.PrependInt32Slot(1, 64, defaultTimeBits)
		return tagTime
	case *arrow.DurationType:
		e.PrependInt16Slot(0, int16(dt.Unit), defaultTimeUnit)
		return tagDuration
	case *arrow.FixedSizeBinaryType:
		e.PrependInt32Slot(0, int32(dt.ByteWidth), 0)
		return tagFixedSizeBinary
	case *arrow.FixedSizeListType:
		e.PrependInt32Slot(0, dt.Len(), 0)
		return tagFixedSizeList
	case *arrow.MapType:
		e.PrependBoolSlot(0, dt.KeysSorted, false)
		return tagMap
	case *arrow.ListType:
		return tagList
	case *arrow.LargeListType:
		return tagLargeList
	case *arrow.ListViewType:
		return tagListView
	case *arrow.LargeListViewType:
		return tagLargeListView
	case *arrow.StructType:
		return tagStruct
	case *arrow.RunEndEncodedType:
		return tagRunEndEncoded
	}

	if arrow.IsInteger(dt.ID()) {
		e.PrependInt32Slot(0, int32(dt.(arrow.FixedWidthDataType).BitWidth()), 0)
		e.PrependBoolSlot(1, arrow.IsSignedInteger(dt.ID()), false)
		return tagInt
	}
	same := func(other arrow.DataType) bool { return other != nil && other.ID() == dt.ID() }
	for number, family := range families {
		if member := slices.IndexFunc(family.types, same); member >= 0 {
			e.PrependInt16Slot(0, int16(member), family.absent)
			return tag(number)
		}
	}
	return tag(max(0, slices.IndexFunc(plainTypes[:], same)))
}
