package schema

import (
	"encoding/base64"
	"encoding/binary"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/thriftlite/format"
)

func TestAHintRestoresEveryType(t *testing.T) {
	json := fieldOf("", texts, arrowschema.ExtensionNameKey, arrowschema.JSONName, arrowschema.ExtensionMetadataKey, "")
	inner := arrowtest.Registered(int8s)
	schemas := []*arrow.Schema{
		schemaOf(arrowtest.Fields()...),
		schemaOf(fieldOf("a", arrowtest.Registered(arrow.RunEndEncodedOf(int32s, arrowtest.Unregistered(arrow.ListOf(inner)))))),
		schemaOf(fieldOf("a", arrow.RunEndEncodedOf(int32s, arrowtest.Registered(arrow.ListOf(inner)))), json),
	}
	for seed := range uint64(500) {
		schemas = append(schemas, arrowtest.New(seed, nil).Schema())
	}
	for _, want := range schemas {
		if diff := arrowtest.DiffSchemas(want, FromParquet(hinted(want, want), ReadOptions{}).Schema()); diff != "" {
			t.Fatal(diff)
		}
		decoded := must(arrowschema.Decode(must(arrowschema.Encode(want))))
		if diff := arrowtest.DiffSchemas(want, FromArrow(decoded).ResolveExtensions().Schema()); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestAStaleHintChangesNoValue(t *testing.T) {
	decimal := func(precision, scale int32) arrow.DataType {
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	stamp := func(unit arrow.TimeUnit, zone string) arrow.DataType {
		return &arrow.TimestampType{Unit: unit, TimeZone: zone}
	}
	pair := arrow.StructOf(fieldOf("x", texts), fieldOf("y", texts))
	views := arrow.BinaryTypes.StringView
	for _, c := range []struct {
		stored, hint arrow.DataType
		want         string
	}{
		{decimal(9, 2), decimal(9, 5), "decimal(9, 2)"},
		{decimal(12, 2), &arrow.Decimal32Type{Precision: 9, Scale: 2}, "decimal(12, 2)"},
		{int64s, texts, "int64"},
		{int64s, stamp(arrow.Second, ""), "int64"},
		{int32s, int8s, "int32"},
		{int32s, arrow.FixedWidthTypes.Duration_s, "int32"},
		{int32s, dictionaryOf(texts), "int32"},
		{int32s, arrowtest.Registered(int64s), "int32"},
		{blobs, texts, "binary"},
		{stamp(arrow.Microsecond, ""), stamp(arrow.Microsecond, "CET"), "timestamp[us]"},
		{stamp(arrow.Microsecond, "UTC"), stamp(arrow.Nanosecond, "CET"), "timestamp[us, tz=CET]"},
		{stamp(arrow.Microsecond, "UTC"), arrowtest.Registered(stamp(arrow.Second, "UTC")), "timestamp[us, tz=UTC]"},
		{texts, pair, "utf8"},
		{pair, texts, "struct<x utf8, y utf8>"},
		{pair, arrow.ListOf(views), "struct<x utf8, y utf8>"},
		{pair, arrow.StructOf(fieldOf("y", views), fieldOf("y", views), fieldOf("z", views)), "struct<x utf8, y string_view>"},
		{pair, arrowtest.Registered(arrow.StructOf(fieldOf("x", views))), "struct<x string_view, y utf8>"},
		{arrow.ListOf(int32s), arrow.LargeListOf(texts), "large_list<item int32>"},
		{arrow.ListOf(pair), arrow.MapOf(texts, texts), "list<element struct<x utf8, y utf8>>"},
		{arrow.MapOf(texts, texts), arrow.ListOf(pair), "map<entries! struct<key! utf8, value utf8>>"},
	} {
		footer := hinted(schemaOf(fieldOf("a", c.stored)), schemaOf(fieldOf("a", c.hint)))
		expectOutline(t, c.hint, FromParquet(footer, ReadOptions{}), "a "+c.want)
	}
}

// expectSameStorage fails unless a hint's flatbuffer leaves a random schema's
// nodes where they are, in types that would be stored as they are now.
func expectSameStorage(t *testing.T, seed uint64, message []byte) {
	footer := hinted(arrowtest.New(seed, nil).Schema(), nil)
	footer.KeyValueMetadata = []format.KeyValue{{Key: arrowschema.HintKey, Value: format.Some(base64.StdEncoding.EncodeToString(flatbuf.Frame(message)))}}
	want, got := FromParquet(footer, ReadOptions{IgnoreHint: true}).Paths(), FromParquet(footer, ReadOptions{}).Paths()
	if len(want) != len(got) {
		t.Fatalf("%d leaves became %d", len(want), len(got))
	}
	storage := func(n *Node) leafStorage {
		s, _ := new(elementWriter).storage(stored{layout: n.Layout}) // none for a group
		return s
	}
	for i, path := range want {
		for j, n := range path {
			m := got[i][j]
			if m.Source != n.Source || m.Def != n.Def || m.IsList() != n.IsList() || storage(m) != storage(n) ||
				!arrow.TypeEqual(m.Layout, arrays.LayoutOf(m.Field.Type)) {
				t.Fatalf("%s became %s", n.Field, m.Field)
			}
		}
	}
}

func randomHint(seed uint64) []byte {
	return must(arrowschema.EncodeMessage(arrowtest.New(seed, nil).Schema()))
}

func TestTheHintOfAnotherFileChangesNoStorage(t *testing.T) {
	for seed := range uint64(1000) {
		expectSameStorage(t, seed, randomHint(seed+1))
	}
}

func FuzzArrowSchema(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed, randomHint(seed))
	}
	f.Fuzz(expectSameStorage)
}

func TestAHintIsMatchedByPositionAndName(t *testing.T) {
	views := arrow.BinaryTypes.StringView
	stored := schemaOf(fieldOf("a", texts, arrowschema.FieldIDKey, "1"), fieldOf("b", texts), fieldOf("c", texts))
	first := fieldOf("a", views, arrowschema.FieldIDKey, "9", "unit", "m")
	first.Nullable = false
	footer := hinted(stored, schemaOf(first, fieldOf("c", views)))
	expectOutline(t, "hinted", FromParquet(footer, ReadOptions{}), "a string_view field_id=1 unit=m, b utf8, c utf8")

	const bare = "a utf8 field_id=1, b utf8, c utf8"
	expectOutline(t, "ignored", FromParquet(footer, ReadOptions{IgnoreHint: true}), bare)
	footer.KeyValueMetadata[0].Value.Value = footer.KeyValueMetadata[0].Value.Value[:40]
	expectOutline(t, "cut short", FromParquet(footer, ReadOptions{}), bare)
}

func TestAHintThatTheChunksContradict(t *testing.T) {
	seconds, triples := arrow.FixedWidthTypes.Timestamp_s, arrow.FixedSizeListOf(3, int8s)
	for _, c := range []struct {
		dt              arrow.DataType
		highest, levels int64 // of 10 rows
		want            string
	}{
		{seconds, 2000, 10, "timestamp[s, tz=UTC]"},
		{seconds, 2001, 10, "timestamp[ms, tz=UTC]"},
		{triples, 0, 30, "fixed_size_list<item int8>"},
		{triples, 0, 28, "fixed_size_list<item int8>"}, // one row is null
		{triples, 0, 29, "list<element int8>"},
		{triples, 0, 32, "list<element int8>"},
	} {
		s := schemaOf(fieldOf("a", c.dt))
		footer := hinted(s, s)
		footer.RowGroups = []format.RowGroup{{NumRows: 10}}
		footer.Chunk = func(_, _ int) *format.ColumnMetaData {
			bounds := format.Statistics{MaxValue: binary.LittleEndian.AppendUint64(nil, uint64(c.highest))}
			return &format.ColumnMetaData{NumValues: c.levels, Statistics: format.Some(bounds)}
		}
		expectOutline(t, c, FromParquet(footer, ReadOptions{}), "a "+c.want)
	}
}

func TestMetadataComesFromTheHintAndTheFooter(t *testing.T) {
	metadata := arrow.NewMetadata([]string{"both", arrowschema.HintKey, "hint"}, []string{"1", "older", "2"})
	s := arrow.NewSchema([]arrow.Field{fieldOf("a", texts)}, &metadata)
	footer := hinted(s, s)
	footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: "both", Value: format.Some("3")}, format.KeyValue{Key: "footer"})
	if diff := cmp.Diff(map[string]string{"both": "1", "hint": "2", "footer": ""}, FromParquet(footer, ReadOptions{}).Metadata.ToMap()); diff != "" {
		t.Error(diff)
	}
}
