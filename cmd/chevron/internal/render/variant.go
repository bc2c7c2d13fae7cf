package render

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/variant"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
)

// A variantColumn holds what the parts of one variant share: the row's metadata.
type variantColumn struct {
	*compiler
	name     string
	metadata variant.Metadata
}

func (v *variantColumn) invalid(format string, args ...any) {
	v.fail(fault.At(fault.Format(format, args...), "variant %q", v.name))
}

func child(a *array.Struct, name string) arrow.Array {
	if i, ok := a.DataType().(*arrow.StructType).FieldIdx(name); ok {
		return a.Field(i)
	}
	return nil
}

// variant prints JSON, putting shredded values together again.
func (k *compiler) variant(name string, a *array.Struct) printer {
	v := &variantColumn{compiler: k, name: name}
	metadata, root := v.binaryChild(a, "metadata"), v.part(a)
	return func(dst []byte, i int) []byte {
		if metadata.null(i) {
			v.invalid("it has no metadata")
			return dst
		}
		if raw := metadata.bytes(i); len(raw) == 0 || !bytes.Equal(raw, v.metadata.Bytes()) {
			var err error
			v.metadata, err = variant.NewMetadata(raw)
			if err != nil {
				v.invalid("%w", err)
			}
		}
		return root.appendJSON(dst, i)
	}
}

func (v *variantColumn) binaryChild(a *array.Struct, name string) column {
	values := child(a, name)
	if values == nil || values.Len() == 0 {
		return absent
	}
	c := v.named(name, "", values)
	if c.bytes == nil {
		v.invalid("its %s has type %s", name, values.DataType())
		return absent
	}
	return c
}

// part is a group of value and typed_value. It is null where both are: missing.
func (v *variantColumn) part(values arrow.Array) column {
	a, ok := values.(*array.Struct)
	if !ok {
		v.invalid("a shredded part has type %s", values.DataType())
		return absent
	}
	value, typed := v.binaryChild(a, "value"), absent
	if i, ok := a.DataType().(*arrow.StructType).FieldIdx("typed_value"); ok {
		typed = v.typed(a.DataType().(*arrow.StructType).Field(i), a.Field(i), value)
	}
	_, object := child(a, "typed_value").(*array.Struct)
	return column{
		null: func(i int) bool { return a.IsNull(i) || value.null(i) && typed.null(i) },
		json: func(dst []byte, i int) []byte {
			switch {
			case typed.null(i):
				return v.appendValue(dst, v.decode(value.bytes(i)))
			case !object && !value.null(i):
				v.invalid("value and typed_value conflict")
			}
			return typed.json(dst, i)
		},
	}
}

func (v *variantColumn) typed(field arrow.Field, values arrow.Array, rest column) column {
	switch a := values.(type) {
	case *array.Struct:
		return column{null: a.IsNull, json: v.object(a, rest)}
	case array.ListLike:
		item := v.part(a.ListValues())
		return column{null: a.IsNull, json: listOf(a, item.appendJSON)}
	}
	dt, c := field.Type, v.column(field, values)
	if dictionary, ok := dt.(*arrow.DictionaryType); ok {
		dt = dictionary.ValueType
	}
	switch id := dt.ID(); {
	case arrow.IsDecimal(id):
		c.json = c.cell
	case arrow.IsUnsignedInteger(id), id == arrow.FIXED_SIZE_BINARY && extensionOf(field) != arrowschema.UUIDName:
		v.invalid("a value cannot be shredded as %s", dt)
	}
	return c
}

// A member of an object is shredded, or else in the encoded rest.
type member struct {
	key      string
	shredded *column
	value    variant.Value
}

func (v *variantColumn) object(a *array.Struct, rest column) printer {
	var shredded []member
	for i, field := range a.DataType().(*arrow.StructType).Fields() {
		shredded = append(shredded, member{key: field.Name, shredded: new(v.part(a.Field(i)))})
	}
	byKey := func(a, b member) int { return strings.Compare(a.key, b.key) }
	slices.SortStableFunc(shredded, byKey)
	return func(dst []byte, i int) []byte {
		members := shredded
		if !rest.null(i) {
			// Where both have a key, the shredded one stands.
			members = append(slices.Clone(shredded), v.membersOf(v.decode(rest.bytes(i)))...)
			slices.SortStableFunc(members, byKey)
			members = slices.CompactFunc(members, func(a, b member) bool { return a.key == b.key })
		}
		return v.appendObject(dst, members, i)
	}
}

func (v *variantColumn) membersOf(value variant.Value) (members []member) {
	object, ok := value.Value().(variant.ObjectValue)
	if !ok {
		v.invalid("a value that is not an object has shredded fields")
		return nil
	}
	for key, value := range object.Values() {
		members = append(members, member{key: key, value: value})
	}
	return members
}

func (v *variantColumn) appendObject(dst []byte, members []member, i int) []byte {
	dst = append(dst, '{')
	for _, m := range members {
		if m.shredded == nil {
			dst = append(v.appendValue(append(v.appendText(dst, m.key), ':'), m.value), ',')
		} else if !m.shredded.null(i) {
			dst = append(m.shredded.json(append(v.appendText(dst, m.key), ':'), i), ',')
		}
	}
	return closeWith(dst, '}')
}

func (v *variantColumn) appendText(dst []byte, text string) []byte {
	if !utf8.ValidString(text) {
		v.invalid("text is not UTF-8")
	}
	return appendQuoted(dst, text)
}

// decode checks the whole of a value, so that walking it is safe.
func (v *variantColumn) decode(raw []byte) variant.Value {
	if v.err == nil {
		value, err := variant.NewWithMetadata(v.metadata, raw)
		if err == nil {
			return value
		}
		v.invalid("%w", err)
	}
	return variant.NullValue
}

func (v *variantColumn) appendValue(dst []byte, value variant.Value) []byte {
	switch x := value.Value().(type) {
	case nil:
		return append(dst, "null"...)
	case variant.ObjectValue:
		return v.appendObject(dst, v.membersOf(value), 0)
	case variant.ArrayValue:
		dst = append(dst, '[')
		for item := range x.Values() {
			dst = append(v.appendValue(dst, item), ',')
		}
		return closeWith(dst, ']')
	case bool, int8, int16, int32, int64:
		return fmt.Append(dst, x)
	case float32:
		return appendJSONFloat(dst, float64(x), 32)
	case float64:
		return appendJSONFloat(dst, x, 64)
	case string:
		return v.appendText(dst, x)
	case []byte:
		return appendBase64(dst, x)
	case arrow.Date32:
		return append(appendDate(append(dst, '"'), int64(x)), '"')
	case arrow.Time64:
		return append(appendTime(append(dst, '"'), int64(x), arrow.Microsecond), '"')
	case arrow.Timestamp:
		unit, zone := timestampOf(value.Type())
		return append(appendTimestamp(append(dst, '"'), int64(x), unit, zone), '"')
	}
	if value.Type() == variant.UUID {
		return append(appendUUID(append(dst, '"'), value.Bytes()[1:]), '"')
	}
	return appendVariantDecimal(dst, value.Bytes()[1], value.Bytes()[2:])
}

func timestampOf(t variant.Type) (unit arrow.TimeUnit, zone *time.Location) {
	unit = arrow.Microsecond
	if t == variant.TimestampNanos || t == variant.TimestampNanosNTZ {
		unit = arrow.Nanosecond
	}
	if t == variant.TimestampMicros || t == variant.TimestampNanos {
		zone = time.UTC
	}
	return unit, zone
}

// appendVariantDecimal takes the digits as 4, 8 or 16 little-endian bytes.
func appendVariantDecimal(dst []byte, scale byte, unscaled []byte) []byte {
	start, order := len(dst), binary.LittleEndian
	switch len(unscaled) {
	case 4:
		dst = strconv.AppendInt(dst, int64(int32(order.Uint32(unscaled))), 10)
	case 8:
		dst = appendWords(dst, order.Uint64(unscaled))
	default:
		dst = appendWords(dst, order.Uint64(unscaled), order.Uint64(unscaled[8:]))
	}
	return placePoint(dst, start, int(scale))
}
