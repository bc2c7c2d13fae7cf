package schema

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

type elements = []format.SchemaElement

const required, optional, repeated = format.Required, format.Nullable, format.Repeated

func column(repetition format.Repetition, name string) elements {
	return elements{{Name: name, RepetitionType: format.Some(repetition), Type: format.Some(format.Int32)}}
}

func group(repetition format.Repetition, name string, children ...elements) elements {
	head := elements{{Name: name, RepetitionType: format.Some(repetition), NumChildren: format.Some(int32(len(children)))}}
	return append(head, slices.Concat(children...)...)
}

func as(converted format.ConvertedType, e elements) elements {
	e[0].ConvertedType = format.Some(converted)
	return e
}

// The lists and maps are those of the specification's rules for backward compatibility.
func TestNestingAsOldWritersStoreIt(t *testing.T) {
	list := func(child elements) elements { return as(format.ConvertedList, group(optional, "a", child)) }
	pairs := func(kind format.ConvertedType, fields ...elements) elements {
		return as(kind, group(optional, "a", group(repeated, "map", fields...)))
	}
	x, y := column(required, "x"), column(optional, "y")
	for want, stored := range map[string]elements{
		"a list<y int32>":                                       list(group(repeated, "bag", y)),
		"a list<n! int32>":                                      list(column(repeated, "n")),
		"a list<p! struct<x! int32, y int32>>":                  list(group(repeated, "p", x, y)),
		"a list<array! list<array! int32>>":                     list(as(format.ConvertedList, group(repeated, "array", column(repeated, "array")))),
		"a list<array! struct<x! int32>>":                       list(group(repeated, "array", x)),
		"a list<a_tuple! struct<x! int32>>":                     list(group(repeated, "a_tuple", x)),
		"a! list<a! int32>":                                     column(repeated, "a"),
		"a! list<a! struct<x! int32>>":                          group(repeated, "a", x),
		"a map<entries! struct<key! int32, value int32>>":       pairs(format.ConvertedMapKeyValue, x, y),
		"a map<entries! struct<key! int32, value! int32>>":      pairs(format.ConvertedMap, y, x),
		"a list<x! int32>":                                      pairs(format.ConvertedMap, x),
		"a struct<x! int32>":                                    group(optional, "a", group(optional, "empty"), x),
		"a struct<y int32>":                                     list(y),
		"a list<map! struct<x! int32, y int32, x! int32>>":      pairs(format.ConvertedMap, x, y, x),
		"a struct<a.b! int32, a.b! list<a.b! int32>, x! int32>": group(optional, "a", column(required, "a.b"), column(repeated, "a.b"), x),
	} {
		expectOutline(t, "nesting", FromParquet(footerOf(group(repeated, "root", stored), nil), ReadOptions{}), want)
	}
}

func TestLeavesWithoutAHint(t *testing.T) {
	type logical = format.LogicalType
	for _, c := range []struct {
		physical   format.Type
		length     int32
		annotation logical
		want       string
	}{
		{format.Int32, 0, logical{Kind: format.LogicalInteger, BitWidth: 8}, "uint8"},
		{format.Int32, 0, logical{Kind: format.LogicalDecimal, Precision: 9, Scale: 2}, "decimal(9, 2)"},
		{format.ByteArray, 0, logical{Kind: format.LogicalDecimal, Precision: 39}, "decimal256(39, 0)"},
		{format.Int64, 0, logical{Kind: format.LogicalTimestamp, Unit: format.Micros, IsAdjustedToUTC: true}, "timestamp[us, tz=UTC]"},
		{format.Int64, 0, logical{Kind: format.LogicalTime, Unit: format.Nanos}, "time64[ns]"},
		{format.Int96, 0, logical{}, "timestamp[ns]"},
		{format.ByteArray, 0, logical{Kind: format.LogicalEnum}, "utf8 annotation=ENUM"},
		{format.ByteArray, 0, logical{Kind: format.LogicalJSON}, "utf8 name=arrow.json"},
		{format.FixedLenByteArray, 16, logical{Kind: format.LogicalUUID}, "fixed_size_binary[16] name=arrow.uuid"},
		{format.FixedLenByteArray, 12, logical{Kind: format.LogicalInterval}, "month_day_nano_interval"},
		// An annotation that is unknown or does not suit leaves the physical type.
		{format.ByteArray, 0, logical{Kind: 99}, "binary"},
		{format.Int64, 0, logical{Kind: format.LogicalDate}, "int64"},
		{format.Int32, 0, logical{Kind: format.LogicalInteger, BitWidth: 64}, "int32"},
		{format.Int32, 0, logical{Kind: format.LogicalInteger, BitWidth: 7}, "int32"},
		{format.Double, 0, logical{Kind: format.LogicalDecimal, Precision: 5}, "float64"},
		{format.ByteArray, 0, logical{Kind: format.LogicalDecimal, Precision: 77}, "binary"},
		{format.FixedLenByteArray, 15, logical{Kind: format.LogicalUUID}, "fixed_size_binary[15]"},
	} {
		leaf := column(optional, "a")
		leaf[0].Type, leaf[0].TypeLength = format.Some(c.physical), format.Some(c.length)
		leaf[0].Annotate(c.annotation)
		expectOutline(t, c.annotation, FromParquet(footerOf(group(required, "root", leaf), nil), ReadOptions{}), "a "+c.want)
	}
}

func TestTheUnitOfInt96(t *testing.T) {
	s := schemaOf(fieldOf("a", &arrow.TimestampType{Unit: arrow.Second, TimeZone: "CET"}))
	footer := footerOf(must(Elements(s, StorageChoices{Int96: true})), s)
	expectOutline(t, "another writer", FromParquet(footer, ReadOptions{}), "a timestamp[ns]")
	footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: "org.apache.spark.version"})
	expectOutline(t, "Spark", FromParquet(footer, ReadOptions{}), "a timestamp[us]")
	expectOutline(t, "by option", FromParquet(footer, ReadOptions{Int96Unit: format.Millis}), "a timestamp[ms]")
	footer.CreatedBy = format.Some("chevron version 1.0.0 (build 1)")
	expectOutline(t, "our own", FromParquet(footer, ReadOptions{}), "a timestamp[s, tz=CET]")
}

func TestTextAsBinary(t *testing.T) {
	s := schemaOf(fieldOf("a", arrow.ListOf(dictionaryOf(arrow.BinaryTypes.LargeString))), fieldOf("b", texts, "ARROW:extension:name", arrowschema.JSONName))
	expectOutline(t, "text", FromParquet(hinted(s, s), ReadOptions{TextAsBinary: true}), "a list<item dictionary:large_binary>, b binary")
}
