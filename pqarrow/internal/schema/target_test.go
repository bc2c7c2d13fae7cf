package schema

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func TestTargetsChooseForms(t *testing.T) {
	tree := treeOf(fieldOf("a", texts, "unit", "m"), fieldOf("b", arrow.ListOf(arrow.StructOf(fieldOf("x", int8s), fieldOf("y", texts)))), fieldOf("c", texts))
	tree = tree.Keep(func(leaf *Node) bool { return leaf.Layout == texts })
	target := schemaOf(
		fieldOf("b", arrow.LargeListOf(arrow.StructOf(fieldOf("x", dictionaryOf(int64s))))),
		arrow.Field{Name: "a", Type: arrow.BinaryTypes.StringView}, fieldOf("absent", texts))
	expectOutline(t, "target", must(tree.Retarget(target)), "a string_view unit=m, "+
		"b large_list<item struct<x dictionary:int64, y dictionary:utf8 kept_dictionary=true>>, c dictionary:utf8 kept_dictionary=true")
}

func TestTargetsMayOnlyWiden(t *testing.T) {
	p, f := &arrow.PrimitiveTypes, &arrow.FixedWidthTypes
	decimal := func(precision, scale int32) arrow.DataType {
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	sorted := arrow.MapOf(texts, texts)
	sorted.KeysSorted = true
	type types = []arrow.DataType
	for _, c := range []struct {
		from             arrow.DataType
		allowed, refused types
	}{
		{p.Int16, types{p.Int32, p.Float32}, types{p.Int8, p.Uint64, f.Float16, texts, f.Date32, arrow.ListOf(p.Int16), nil}},
		{p.Uint32, types{p.Uint64, p.Int64, p.Float64}, types{p.Int32, p.Float32}},
		{p.Int64, nil, types{p.Float64, p.Uint64, f.Duration_s}},
		{f.Float16, types{p.Float32, p.Float64}, types{p.Int64}},
		{p.Float64, nil, types{p.Float32, p.Int64}},
		{texts, types{blobs, arrow.BinaryTypes.LargeString}, types{&arrow.FixedSizeBinaryType{ByteWidth: 1}}},
		{blobs, types{arrow.BinaryTypes.BinaryView}, types{texts}},
		{decimal(10, 2), types{decimal(11, 3), &arrow.Decimal64Type{Precision: 10, Scale: 2}}, types{decimal(10, 3), decimal(20, 1), &arrow.Decimal32Type{Precision: 10, Scale: 2}}},
		{f.Date32, types{f.Date64}, types{f.Timestamp_s}},
		{f.Time32ms, types{f.Time64ns}, types{f.Time32s, f.Duration_ms, f.Timestamp_ms}},
		{f.Timestamp_ms, types{f.Timestamp_ns, &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "CET"}}, types{f.Timestamp_s, &arrow.TimestampType{Unit: arrow.Millisecond}}},
		{arrow.ListOf(p.Int16), types{arrow.FixedSizeListOf(2, p.Int32)}, types{arrow.ListOf(p.Int8), arrow.StructOf(fieldOf("item", p.Int16)), p.Int16}},
		{arrow.MapOf(texts, texts), types{arrow.MapOf(blobs, blobs)}, types{sorted}},
		{arrow.Null, types{texts, arrow.ListOf(texts)}, nil},
	} {
		tree := treeOf(fieldOf("a", c.from))
		for _, to := range c.allowed {
			if got, err := tree.Retarget(schemaOf(fieldOf("a", to))); err != nil || !arrow.TypeEqual(got.Fields[0].Field.Type, to) {
				t.Errorf("%s as %s: got %s, %v", c.from, to, outline(got.Fields), err)
			}
		}
		for _, to := range c.refused {
			if _, err := retarget(tree.Fields[0], fieldOf("a", to), nil); err == nil || !strings.HasPrefix(err.Error(), `column "a" holds`) {
				t.Errorf("%s as %v: got %v, want an error that names the column", c.from, to, err)
			}
		}
	}
}
