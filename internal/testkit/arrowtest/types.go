// Package arrowtest makes random Arrow data of every type that Parquet can
// hold, and compares and checks Arrow data. Only tests import it. It imports
// arrow-go and arrays, and reads values through arrow-go's own accessors.
//
// Start with [New], [Values], [DiffSchemas] and [Validate].
package arrowtest

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// Types lists every type without children, in each unit and width.
var Types = []arrow.DataType{
	arrow.Null, arrow.FixedWidthTypes.Boolean,
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
	arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView,
	arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView,
	&arrow.FixedSizeBinaryType{ByteWidth: 3}, &arrow.FixedSizeBinaryType{ByteWidth: 16},
	&arrow.Decimal32Type{Precision: 2, Scale: 0}, &arrow.Decimal32Type{Precision: 9, Scale: 2},
	&arrow.Decimal64Type{Precision: 11, Scale: 11}, &arrow.Decimal64Type{Precision: 18, Scale: 4},
	&arrow.Decimal128Type{Precision: 5, Scale: 2}, &arrow.Decimal128Type{Precision: 38, Scale: 10},
	&arrow.Decimal256Type{Precision: 20, Scale: 3}, &arrow.Decimal256Type{Precision: 76, Scale: 20},
	arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64,
	arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64ns,
	&arrow.TimestampType{Unit: arrow.Second}, &arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"},
	&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}, &arrow.TimestampType{Unit: arrow.Microsecond},
	&arrow.TimestampType{Unit: arrow.Nanosecond}, &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "+05:30"},
	arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ms, arrow.FixedWidthTypes.Duration_us, arrow.FixedWidthTypes.Duration_ns,
	arrow.FixedWidthTypes.MonthInterval, arrow.FixedWidthTypes.DayTimeInterval, arrow.FixedWidthTypes.MonthDayNanoInterval,
	Registered(arrow.PrimitiveTypes.Int32), Unregistered(arrow.BinaryTypes.String),
}

// A Container is one way to put a type inside another.
type Container struct {
	Name string
	// Of returns the container around item, or nil if it cannot hold it. Only
	// lists, maps and structs keep more of item than its type.
	Of func(item arrow.Field) arrow.DataType
}

// Containers lists every container.
var Containers = []Container{
	{"list", func(item arrow.Field) arrow.DataType { return arrow.ListOfField(item) }},
	{"large_list", func(item arrow.Field) arrow.DataType { return arrow.LargeListOfField(item) }},
	{"list_view", func(item arrow.Field) arrow.DataType { return arrow.ListViewOfField(item) }},
	{"large_list_view", func(item arrow.Field) arrow.DataType { return arrow.LargeListViewOfField(item) }},
	{"fixed_size_list", func(item arrow.Field) arrow.DataType { return arrow.FixedSizeListOfField(2, item) }},
	{"struct", func(item arrow.Field) arrow.DataType { return arrow.StructOf(item) }},
	{"wide_struct", func(item arrow.Field) arrow.DataType {
		return arrow.StructOf(arrow.Field{Name: "before", Type: arrow.PrimitiveTypes.Int32}, item,
			arrow.Field{Name: "after", Type: arrow.BinaryTypes.String, Nullable: true})
	}},
	{"map_value", func(item arrow.Field) arrow.DataType {
		return arrow.MapOfFields(arrow.Field{Type: arrow.BinaryTypes.String}, item)
	}},
	{"sorted_map_key", func(item arrow.Field) arrow.DataType {
		if onlyNull(item.Type) {
			return nil
		}
		item.Nullable = false
		dt := arrow.MapOfFields(item, arrow.Field{Type: arrow.PrimitiveTypes.Int64, Nullable: true})
		dt.KeysSorted = true
		return dt
	}},
	{"dictionary", dictionaryOf(arrow.PrimitiveTypes.Int32, false)},
	{"ordered_int8_dictionary", dictionaryOf(arrow.PrimitiveTypes.Int8, true)},
	{"uint16_dictionary", dictionaryOf(arrow.PrimitiveTypes.Uint16, false)},
	{"int64_dictionary", dictionaryOf(arrow.PrimitiveTypes.Int64, false)},
	{"int16_runs", runsOf(arrow.PrimitiveTypes.Int16)},
	{"int32_runs", runsOf(arrow.PrimitiveTypes.Int32)},
	{"int64_runs", runsOf(arrow.PrimitiveTypes.Int64)},
	{"registered", extensionOf(Registered)},
	{"unregistered", extensionOf(Unregistered)},
}

// A schema gives a field one extension type, around one dictionary.
func dictionaryOf(index arrow.DataType, ordered bool) func(arrow.Field) arrow.DataType {
	return func(item arrow.Field) arrow.DataType {
		if id := item.Type.ID(); id == arrow.DICTIONARY || id == arrow.EXTENSION || id == arrow.RUN_END_ENCODED {
			return nil
		}
		return &arrow.DictionaryType{IndexType: index, ValueType: item.Type, Ordered: ordered}
	}
}

func runsOf(ends arrow.DataType) func(arrow.Field) arrow.DataType {
	return func(item arrow.Field) arrow.DataType {
		if arrays.Storage(item.Type).ID() == arrow.RUN_END_ENCODED {
			return nil
		}
		return arrow.RunEndEncodedOf(ends, item.Type)
	}
}

func extensionOf(wrap func(arrow.DataType) arrow.ExtensionType) func(arrow.Field) arrow.DataType {
	return func(item arrow.Field) arrow.DataType {
		if item.Type.ID() == arrow.EXTENSION {
			return nil
		}
		return wrap(item.Type)
	}
}

// onlyNull reports whether a field of type dt has to be nullable.
func onlyNull(dt arrow.DataType) bool {
	switch dt := arrays.Storage(dt).(type) {
	case *arrow.DictionaryType:
		return onlyNull(dt.ValueType)
	case *arrow.RunEndEncodedType:
		return onlyNull(dt.Encoded())
	default:
		return dt.ID() == arrow.NULL
	}
}

// Fields returns a nullable field for each of Types, bare and in each of Containers.
func Fields() []arrow.Field {
	var fields []arrow.Field
	for i, dt := range Types {
		name := fmt.Sprintf("%s_%d", dt.Name(), i)
		fields = append(fields, arrow.Field{Name: name, Type: dt, Nullable: true})
		for _, container := range Containers {
			if nested := container.Of(arrow.Field{Name: "item", Type: dt, Nullable: true}); nested != nil {
				fields = append(fields, arrow.Field{Name: container.Name + "_of_" + name, Type: nested, Nullable: true})
			}
		}
	}
	return fields
}

// A Generator makes the same data for the same seed, on one goroutine.
type Generator struct {
	*rand.Rand
	mem memory.Allocator
}

// New returns a generator whose arrays come from mem.
func New(seed uint64, mem memory.Allocator) *Generator {
	return &Generator{rand.New(rand.NewPCG(seed, 0)), mem}
}

// Pick returns one of choices.
func Pick[T any](g *Generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// Field returns a field with at most depth containers around one of Types. It
// and its children may be required, and may have metadata and field ids.
func (g *Generator) Field(name string, depth int) arrow.Field {
	field := arrow.Field{Name: name}
	for field.Type == nil {
		if depth == 0 || g.IntN(3) == 0 {
			field.Type = Pick(g, Types...)
		} else {
			field.Type = Pick(g, Containers...).Of(g.Field(Pick(g, "item", "element", "x"), depth-1))
		}
	}
	field.Nullable = g.IntN(3) > 0 || onlyNull(field.Type)
	switch g.IntN(8) {
	case 0:
		field.Metadata = arrow.NewMetadata([]string{"unit", "empty"}, []string{"µm", ""})
	case 1:
		field.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{strconv.Itoa(g.IntN(1000))})
	}
	return field
}

// Schema returns one to five fields, named c0, c1 and so on, nested up to three deep.
func (g *Generator) Schema() *arrow.Schema {
	fields := make([]arrow.Field, 1+g.IntN(5))
	for i := range fields {
		fields[i] = g.Field("c"+strconv.Itoa(i), 3)
	}
	metadata := Pick(g, arrow.Metadata{}, arrow.NewMetadata([]string{"origin", "empty"}, []string{"tést", ""}))
	return arrow.NewSchema(fields, &metadata)
}
