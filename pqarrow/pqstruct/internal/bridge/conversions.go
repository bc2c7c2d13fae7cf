package bridge

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
)

// A conversion stores the values of one Go type as those of another.
type conversion struct {
	stored               reflect.Type
	toStored, fromStored func(value, stored address) error
}

// Register has values of T stored as values of Stored, in all later plans.
func Register[T, Stored any](toStored func(T) (Stored, error), fromStored func(Stored) (T, error)) {
	registry.Lock()
	defer registry.Unlock()
	registry.conversions[reflect.TypeFor[T]()] = conversionBy(toStored, fromStored)
	clear(registry.plans)
}

func conversionBy[T, Stored any](toStored func(T) (Stored, error), fromStored func(Stored) (T, error)) conversion {
	return conversion{
		stored: reflect.TypeFor[Stored](),
		toStored: func(value, stored address) (err error) {
			*valueAt[Stored](stored, 0), err = toStored(*valueAt[T](value, 0))
			return err
		},
		fromStored: func(value, stored address) (err error) {
			*valueAt[T](value, 0), err = fromStored(*valueAt[Stored](stored, 0))
			return err
		},
	}
}

// conversionOf returns the conversion that a type has under its tags, if any. The
// caller holds the registry's lock.
func conversionOf(t reflect.Type, f tags.Field) (_ conversion, ok bool) {
	if c, ok := registry.conversions[t]; ok {
		return c, true
	}
	isBytes := t.Kind() == reflect.String || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
	switch name := f.Type.Name; {
	case isBytes || f.List:
	case name == "json":
		return jsonConversion(t), true
	case name == "interval" && isInterval(t):
		return conversionBy(intervalToArrow, intervalFromArrow), true
	case !reflect.PointerTo(t).Implements(reflect.TypeFor[textual]()):
	case name == "string" || name == "enum" || t.Kind() == reflect.Struct && !isLeafStruct(t) && !hasExportedField(t):
		return textConversion(t), true
	}
	return conversion{}, false
}

func hasExportedField(t reflect.Type) bool {
	for f := range t.Fields() {
		if f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct && hasExportedField(f.Type) {
			return true
		}
	}
	return false
}

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func textConversion(t reflect.Type) conversion {
	asText := pointerAs[textual](t)
	return conversion{
		stored: reflect.TypeFor[string](),
		toStored: func(value, stored address) error {
			text, err := asText(value).MarshalText()
			*valueAt[string](stored, 0) = string(text)
			return err
		},
		fromStored: func(value, stored address) error {
			return asText(value).UnmarshalText([]byte(*valueAt[string](stored, 0)))
		},
	}
}

func jsonConversion(t reflect.Type) conversion {
	asAny := pointerAs[any](t)
	return conversion{
		stored: reflect.TypeFor[[]byte](),
		toStored: func(value, stored address) error {
			var text bytes.Buffer
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			err := encoder.Encode(asAny(value))
			*valueAt[[]byte](stored, 0) = bytes.TrimSpace(text.Bytes())
			return err
		},
		fromStored: func(value, stored address) error {
			return json.Unmarshal(*valueAt[[]byte](stored, 0), asAny(value))
		},
	}
}

// An interval is as Parquet stores it: months, days and milliseconds, of 32 bits each.
type interval = [12]byte

// isInterval reports whether t is laid out as an interval, as parquet-go's Interval is.
func isInterval(t reflect.Type) bool {
	return t.Kind() == reflect.Array && t.Len() == len(interval{}) && t.Elem().Kind() == reflect.Uint8 ||
		t.ConvertibleTo(reflect.TypeFor[struct{ Months, Days, Milliseconds uint32 }]())
}

func intervalToArrow(b interval) (arrow.MonthDayNanoInterval, error) {
	months, days, millis := binary.LittleEndian.Uint32(b[:]), binary.LittleEndian.Uint32(b[4:]), binary.LittleEndian.Uint32(b[8:])
	if max(months, days) > math.MaxInt32 {
		return arrow.MonthDayNanoInterval{}, fmt.Errorf("%d months and %d days do not fit in Arrow's interval", months, days)
	}
	return arrow.MonthDayNanoInterval{Months: int32(months), Days: int32(days), Nanoseconds: int64(millis) * int64(time.Millisecond)}, nil
}

func intervalFromArrow(v arrow.MonthDayNanoInterval) (b interval, err error) {
	millis := uint32(v.Nanoseconds / int64(time.Millisecond))
	if v.Months < 0 || v.Days < 0 || int64(millis)*int64(time.Millisecond) != v.Nanoseconds {
		return b, fmt.Errorf("%+v does not fit in Parquet's interval", v)
	}
	for i, part := range [...]uint32{uint32(v.Months), uint32(v.Days), millis} {
		binary.LittleEndian.PutUint32(b[4*i:], part)
	}
	return b, nil
}
