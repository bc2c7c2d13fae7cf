package pqarrow_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func TestAColumnHasBoundsInEveryChunkWithValuesOrInNone(t *testing.T) {
	const withNaN = `[1, 2, 100, "NaN", 3, 4]`
	json := arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "arrow.json"})
	key := pages.Key{Secret: lockerKeys["footer"], Metadata: []byte("footer")}
	for name, c := range map[string]struct {
		field           arrow.Field
		values          string
		bounds, indexes [3]bool
	}{
		"float16":   {arrow.Field{Type: arrow.FixedWidthTypes.Float16}, withNaN, [3]bool{}, [3]bool{true, false, true}},
		"float32":   {arrow.Field{Type: arrow.PrimitiveTypes.Float32}, withNaN, [3]bool{}, [3]bool{true, false, true}},
		"float64":   {arrow.Field{Type: arrow.PrimitiveTypes.Float64}, withNaN, [3]bool{}, [3]bool{true, false, true}},
		"long JSON": {arrow.Field{Type: arrow.BinaryTypes.String, Metadata: json}, `["1", "2", "3", "` + strings.Repeat("9", 5000) + `", "4", "5"]`, [3]bool{}, [3]bool{true, false, true}},
		"all null":  {arrow.Field{Type: arrow.PrimitiveTypes.Float64}, `[1, 2, null, null, 3, 4]`, [3]bool{true, false, true}, [3]bool{true, true, true}},
	} {
		c.field.Name, c.field.Nullable = "x", true
		schema := arrow.NewSchema([]arrow.Field{c.field, {Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil)
		batch := array.NewRecordBatch(schema, []arrow.Array{parsedArray(t, c.field.Type, c.values), int64sBy(6, counting)}, 6)
		for _, encryption := range []*pages.Encryption{nil, {Footer: key, PlaintextFooter: true}} {
			var with *pages.Decryption
			if encryption != nil {
				with = &pages.Decryption{Keys: lockerKeys}
			}
			f, err := unlockFile(t, encoded(t, &pqarrow.WriteOptions{RowGroupRows: 2, Encryption: encryption}, batch), with)
			succeed(t, err)
			file := stored{File: f.Pages(), t: t}
			var bounds, indexes [3]bool
			for g := range bounds {
				s := file.chunk(g, 0).Statistics.Value
				bounds[g], indexes[g] = s.MinValue != nil || s.MaxValue != nil || s.Min != nil || s.Max != nil, file.chunk(g, 0).ColumnIndexRange() != pages.Range{}
				expectEqual(t, name+": null count, and id's bounds", true, s.NullCount.Set && file.chunk(g, 1).Statistics.Value.MinValue != nil)
			}
			expectEqual(t, name+": bounds", c.bounds, bounds)
			expectEqual(t, name+": column indexes", c.indexes, indexes)
		}
	}
}

func shreddedVariant(t *testing.T, typed arrow.DataType, value string) arrow.RecordBatch {
	t.Helper()
	dt := arrow.StructOf(
		arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary},
		arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary, Nullable: true},
		arrow.Field{Name: "typed_value", Type: typed, Nullable: true},
	)
	field := arrow.Field{Name: "v", Type: dt, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "arrow.parquet.variant"})}
	return batchOfField(field, parsedArray(t, dt, `[{"metadata": "AQAA", "typed_value": `+value+`}]`))
}

// The types are those of the table in the specification's VariantShredding.md.
func TestShreddedVariantsKeepToTheSpecifiedTypes(t *testing.T) {
	for _, c := range []struct {
		dt    arrow.DataType
		value string
		want  format.Type
	}{
		{&arrow.Decimal32Type{Precision: 9, Scale: 2}, `"-1234567.89"`, format.Int32},
		{&arrow.Decimal128Type{Precision: 9, Scale: 2}, `"-1234567.89"`, format.Int32},
		{&arrow.Decimal128Type{Precision: 10, Scale: 2}, `"-12345678.91"`, format.Int64},
		{&arrow.Decimal64Type{Precision: 18}, `"999999999999999999"`, format.Int64},
		{&arrow.Decimal128Type{Precision: 19}, `"-1"`, format.FixedLenByteArray},
		{&arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}, `5`, format.Int64},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `5`, format.Int64},
	} {
		batch := shreddedVariant(t, c.dt, c.value)
		data := encoded(t, &pqarrow.WriteOptions{Int96: true}, batch)
		expectEqual(t, c.dt.String(), c.want, openStored(t, data).Schema().Leaves[2].Type.Value)
		expectEqual(t, c.dt.String(), arrowtest.Rows(batch), arrowtest.Rows(batchesRead(t, fileOfBytes(t, data), pqarrow.ReadOptions{})...))
	}
	for _, dt := range []arrow.DataType{
		arrow.PrimitiveTypes.Uint32, arrow.FixedWidthTypes.Float16, arrow.FixedWidthTypes.Time32ms,
		arrow.FixedWidthTypes.Timestamp_ms, arrow.FixedWidthTypes.Duration_us, &arrow.FixedSizeBinaryType{ByteWidth: 4},
	} {
		_, err := tryEncode(t, nil, shreddedVariant(t, dt, "null"))
		expectError(t, err, `column "v.typed_value"`, "cannot be shredded as "+dt.String())
	}
}

func TestATimeStaysAdjustedToUTCOrNot(t *testing.T) {
	for _, adjusted := range []bool{false, true} {
		leaf := format.SchemaElement{Name: "t", Type: format.Some(format.Int64), RepetitionType: format.Some(format.Nullable)}
		leaf.Annotate(format.LogicalType{Kind: format.LogicalTime, Unit: format.Micros, IsAdjustedToUTC: adjusted})
		var original bytes.Buffer
		w, err := pages.NewWriter(&original, []format.SchemaElement{{Name: "schema", NumChildren: format.Some[int32](1)}, leaf}, nil)
		succeed(t, err)
		succeed(t, w.Close(nil))
		schema, err := fileOfBytes(t, original.Bytes()).Schema(t.Context(), nil)
		succeed(t, err)
		copied := storeBatches(t, nil, batchOfField(schema.Field(0), parsedArray(t, schema.Field(0).Type, `[1]`)))
		expectEqual(t, "annotation", leaf.LogicalType, copied.Schema().Leaves[0].LogicalType)
	}
}

func TestCreatedByDoesNotChangeTheTypesReadBack(t *testing.T) {
	batch := batchOfArrays(parsedArray(t, &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Europe/Oslo"}, `["9000-01-01T00:00:00Z"]`))
	for _, name := range []string{"", "app version 1.0.0 (build 1)"} {
		data := encoded(t, &pqarrow.WriteOptions{Int96: true, CreatedBy: name}, batch)
		back := batchesRead(t, fileOfBytes(t, data), pqarrow.ReadOptions{})[0]
		expectEqual(t, "schema", "", arrowtest.DiffSchemas(batch.Schema(), back.Schema()))
		keys := openStored(t, data).Metadata().KeyValueMetadata
		last := keys[len(keys)-1]
		expectEqual(t, "the writer's key", name != "", last.Key == "chevron:writer" && strings.HasPrefix(last.Value.Value, "chevron version "))
	}
	inherited := arrow.MetadataFrom(map[string]string{"chevron:writer": "another"})
	copied := array.NewRecordBatch(arrow.NewSchema(batch.Schema().Fields(), &inherited), batch.Columns(), 1)
	expectEqual(t, "inherited keys", 0, len(storeBatches(t, &pqarrow.WriteOptions{SkipArrowSchema: true}, copied).Metadata().KeyValueMetadata))
	_, err := tryEncode(t, &pqarrow.WriteOptions{Metadata: inherited.ToMap()}, batch)
	expectError(t, err, "chevron:writer is the writer's own")
}

func TestTheWriterCorrectsOnlyInheritedKeys(t *testing.T) {
	const rangeOfThree = `{"index_columns": [{"kind": "range", "start": 10, "stop": 16, "step": 2}]}`
	metadata := arrow.MetadataFrom(map[string]string{"pandas": rangeOfThree, "owner": "me"})
	for _, c := range []struct {
		rows  int
		given map[string]string
		read  pqarrow.ReadOptions
		want  string
	}{
		{3, nil, pqarrow.ReadOptions{}, rangeOfThree},
		{3, nil, pqarrow.ReadOptions{Columns: []string{"a"}}, rangeOfThree},
		{3, nil, pqarrow.ReadOptions{Offset: 1}, `{"index_columns":[]}`},
		{2, nil, pqarrow.ReadOptions{}, `{"index_columns":[]}`},
		{2, map[string]string{"pandas": rangeOfThree}, pqarrow.ReadOptions{}, rangeOfThree},
	} {
		batch := batchOfArrays(int64sBy(c.rows, counting))
		batch = array.NewRecordBatch(arrow.NewSchema(batch.Schema().Fields(), &metadata), batch.Columns(), -1)
		back := batchesRead(t, fileOfBytes(t, encoded(t, &pqarrow.WriteOptions{Metadata: c.given}, batch)), c.read)[0]
		expectEqual(t, "metadata", map[string]string{"pandas": c.want, "owner": "me"}, back.Schema().Metadata().ToMap())
	}
}
