package pqarrow_test

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pages/encoding"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/thriftlite/format"
)

var roundTrips = flag.Uint64("round-trips", 160, "how many random tables to write and read back")

// A trip is random data on its way through a file, none of whose memory may leak.
type trip struct {
	*arrowtest.Generator
	t   *testing.T
	mem *memory.CheckedAllocator
}

func newTrip(t *testing.T, seed uint64) trip {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	return trip{arrowtest.New(seed, mem), t, mem}
}

func (p trip) batches(s *arrow.Schema, sizes ...int) (batches []arrow.RecordBatch) {
	for _, rows := range sizes {
		batch := p.Batch(s, rows)
		p.t.Cleanup(batch.Release)
		batches = append(batches, batch)
	}
	return batches
}

// readBack returns a file's batches, which are valid Arrow of their reader's schema.
func (p trip) readBack(data []byte, options pqarrow.ReadOptions) (s *arrow.Schema, batches []arrow.RecordBatch) {
	p.t.Helper()
	file, err := pqarrow.NewFile(p.t.Context(), bytes.NewReader(data), int64(len(data)), options.Open)
	succeed(p.t, err)
	options.Allocator = p.mem
	reader, err := file.NewReader(p.t.Context(), &options)
	succeed(p.t, err)
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		batch.Retain()
		p.t.Cleanup(batch.Release)
		succeed(p.t, arrowtest.ValidateBatch(batch))
		batches = append(batches, batch)
	}
	succeed(p.t, reader.Err())
	return reader.Schema(), batches
}

func (p trip) expectBack(data []byte, options pqarrow.ReadOptions, want ...arrow.RecordBatch) {
	p.t.Helper()
	p.expectContents(data, options, want[0].Schema(), arrowtest.Rows(want...))
}

// expectContents fails unless a file holds the schema and the rows, and tells the truth about itself.
func (p trip) expectContents(data []byte, options pqarrow.ReadOptions, want *arrow.Schema, rows [][]any) {
	p.t.Helper()
	s, got := p.readBack(data, options)
	if diff := arrowtest.DiffSchemas(want, s) + arrowtest.Diff(rows, arrowtest.Rows(got...)); diff != "" {
		p.t.Fatalf("%s\n%s", diff, s)
	}
	src := bytes.NewReader(data)
	file, err := pqarrow.NewFile(p.t.Context(), src, src.Size(), options.Open)
	succeed(p.t, err)
	succeed(p.t, verify.File(p.t.Context(), file, src, func(err error) { p.t.Error(err) }))
}

var (
	tripKey     = pages.Key{Secret: bytes.Repeat([]byte{3}, 16), Metadata: []byte("trip")}
	tripKeyring = &pqarrow.OpenOptions{Decryption: &pages.Decryption{Keys: pages.KeyMap{"trip": tripKey.Secret}}}
)

func (p trip) writeOptions(s *arrow.Schema) *pqarrow.WriteOptions {
	g := p.Generator
	anySwitch := func() pqarrow.Switch { return arrowtest.Pick(g, 0, 0, pqarrow.On, pqarrow.Off) }
	options := &pqarrow.WriteOptions{
		Codec:      arrowtest.Pick(g, 0, 0, 0, codecs.Uncompressed, codecs.Uncompressed, codecs.Zstd, codecs.LZ4Raw),
		Dictionary: anySwitch(), Statistics: anySwitch(), Columns: map[string]pqarrow.ColumnOptions{},
		RowGroupRows: arrowtest.Pick[int64](g, 0, 0, 7, 100), RowGroupBytes: arrowtest.Pick[int64](g, 0, 0, 0, 900),
		BlockBytes: arrowtest.Pick[int64](g, 0, 0, 0, 3000),
		PageRows:   arrowtest.Pick(g, 0, 1, 9, 64), PageBytes: arrowtest.Pick(g, 0, 0, 1, 200),
		DictionaryBytes: arrowtest.Pick(g, 0, 0, 1, 60), BoundBytes: arrowtest.Pick(g, 0, 1, 5), PageVersion: g.IntN(3),
		TotalOrder: g.IntN(3) == 0, SkipPageIndex: g.IntN(4) == 0, SkipChecksums: g.IntN(4) == 0, Threads: g.IntN(4),
	}
	if g.IntN(8) == 0 {
		options.Encryption = &pages.Encryption{Footer: tripKey, PlaintextFooter: g.IntN(2) == 0, CTR: g.IntN(2) == 0}
	}
	elements, err := schema.Elements(s, schema.StorageChoices{})
	succeed(p.t, err)
	stored, err := format.NewSchema(elements, 100)
	succeed(p.t, err)
	for _, leaf := range stored.Leaves {
		encodings := slices.DeleteFunc([]format.Encoding{
			format.Plain, format.Plain, format.RLE, format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray,
			format.ByteStreamSplit, format.ALP,
		}, func(e format.Encoding) bool { return encoding.Check(e, leaf.Type.Value) != nil })
		options.Columns[leaf.String()] = pqarrow.ColumnOptions{Encoding: arrowtest.Pick(g, encodings...), Dictionary: anySwitch(), Bloom: anySwitch()}
	}
	return options
}

func (p trip) readOptions(mode pqarrow.DictionaryMode) pqarrow.ReadOptions {
	g := p.Generator
	return pqarrow.ReadOptions{
		Dictionaries: mode, Open: tripKeyring,
		BatchRows: arrowtest.Pick(g, 0, 0, 1, 13), BatchBytes: arrowtest.Pick(g, 0, 0, 300), Threads: g.IntN(4),
	}
}

func (p trip) randomBatches() []arrow.RecordBatch {
	sizes := make([]int, 1+p.IntN(3))
	for i := range sizes {
		sizes[i] = arrowtest.Pick(p.Generator, 0, 1, p.IntN(20), p.IntN(20), p.IntN(150))
	}
	return p.batches(p.Schema(), sizes...)
}

func eachTrip(t *testing.T, n uint64, test func(p trip)) {
	for seed := range n {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(newTrip(t, seed)) })
	}
}

func TestEveryTypeInEveryContainerComesBack(t *testing.T) {
	for fields := range slices.Chunk(arrowtest.Fields(), len(arrowtest.Containers)) {
		t.Run(fields[0].Name, func(t *testing.T) {
			p := newTrip(t, uint64(len(fields[0].Name)))
			batches := p.batches(arrow.NewSchema(fields, nil), 0, 20)
			p.expectBack(encoded(t, nil, batches[0]), pqarrow.ReadOptions{Dictionaries: pqarrow.Declared}, batches[0])
			p.expectBack(encoded(t, nil, batches...), pqarrow.ReadOptions{Dictionaries: pqarrow.Declared}, batches...)
		})
	}
}

func TestRandomTablesComeBackUnderAnyOptions(t *testing.T) {
	eachTrip(t, *roundTrips, func(p trip) {
		batches := p.randomBatches()
		p.expectBack(encoded(p.t, p.writeOptions(batches[0].Schema()), batches...), p.readOptions(pqarrow.Declared), batches...)
	})
}

func TestKeptDictionariesAreWrittenAsDeclared(t *testing.T) {
	eachTrip(t, *roundTrips/4, func(p trip) {
		batches := p.randomBatches()
		options := p.writeOptions(batches[0].Schema())
		s, kept := p.readBack(encoded(p.t, options, batches...), p.readOptions(arrowtest.Pick(p.Generator, pqarrow.KeepStrings, pqarrow.KeepAll)))
		table := array.NewTableFromRecords(s, kept)
		defer table.Release()
		var sink bytes.Buffer
		w, err := pqarrow.NewWriter(p.t.Context(), &sink, s, p.writeOptions(s))
		succeed(p.t, err)
		succeed(p.t, w.WriteTable(table))
		succeed(p.t, w.Close())
		p.expectBack(sink.Bytes(), p.readOptions(pqarrow.Declared), batches...)
	})
}

func TestDeclaredDictionariesKeepTheirOrderAndUnusedEntries(t *testing.T) {
	for dt, entries := range map[arrow.DataType]string{
		arrow.BinaryTypes.String:            `["z", "unused", "a", "m"]`,
		arrow.PrimitiveTypes.Int16:          `[9, -1, 3, 5]`,
		arrow.PrimitiveTypes.Float64:        `[0, -0.0, "NaN", 1]`,
		arrow.FixedWidthTypes.Timestamp_s:   `[4, 3, 2, 1]`,
		&arrow.Decimal128Type{Precision: 3}: `["4", "3", "-2", "1"]`,
	} {
		field := arrow.Field{Name: "a", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint8, ValueType: dt, Ordered: true}, Nullable: true}
		want := dictionaryBatch(t, field, entries, `[3, null, 2, 3]`)
		_, batches := newTrip(t, 0).readBack(encoded(t, &pqarrow.WriteOptions{RowGroupRows: 1}, want), pqarrow.ReadOptions{})
		for _, got := range batches {
			entriesOf := func(batch arrow.RecordBatch) []any {
				return arrowtest.Values(batch.Column(0).(*array.Dictionary).Dictionary())
			}
			expectEqual(t, dt.String(), entriesOf(want), entriesOf(got))
		}
	}
}

func TestInt96KeepsUnitAndZone(t *testing.T) {
	for _, unit := range arrow.TimeUnitValues {
		batch := batchOfArrays(parsedArray(t, arrow.ListOf(&arrow.TimestampType{Unit: unit, TimeZone: "Asia/Tokyo"}), `[[-1, 0, null], [99999999999, -99999999999]]`))
		newTrip(t, 0).expectBack(encoded(t, &pqarrow.WriteOptions{Int96: true, TotalOrder: true}, batch), pqarrow.ReadOptions{}, batch)
	}
}

func TestAnnotationsSurviveWithoutAnArrowSchema(t *testing.T) {
	const extension, parameters, annotation = "ARROW:extension:name", "ARROW:extension:metadata", "chevron:annotation"
	type keys = map[string]string
	blob, text := arrow.BinaryTypes.Binary, arrow.BinaryTypes.String
	for _, c := range []struct {
		dt   arrow.DataType
		keys keys
		want format.LogicalType
	}{
		{text, keys{annotation: "ENUM"}, format.LogicalType{Kind: format.LogicalEnum}},
		{blob, keys{annotation: "BSON"}, format.LogicalType{Kind: format.LogicalBSON}},
		{text, keys{extension: "arrow.json"}, format.LogicalType{Kind: format.LogicalJSON}},
		{&arrow.FixedSizeBinaryType{ByteWidth: 16}, keys{extension: "arrow.uuid"}, format.LogicalType{Kind: format.LogicalUUID}},
		{arrow.StructOf(arrow.Field{Name: "uri", Type: text, Nullable: true}), keys{annotation: "FILE"}, format.LogicalType{Kind: format.LogicalFile}},
		{
			arrow.StructOf(arrow.Field{Name: "metadata", Type: blob}, arrow.Field{Name: "value", Type: blob}), keys{extension: "arrow.parquet.variant"},
			format.LogicalType{Kind: format.LogicalVariant, SpecificationVersion: format.Some[int8](1)},
		},
		{blob, keys{extension: "geoarrow.wkb", parameters: `{"crs":"OGC:CRS84"}`}, format.LogicalType{Kind: format.LogicalGeometry}},
		{
			blob, keys{extension: "geoarrow.wkb", parameters: `{"crs":"EPSG:4269","edges":"karney"}`},
			format.LogicalType{Kind: format.LogicalGeography, CRS: format.Some("EPSG:4269"), Algorithm: format.Some(format.Karney)},
		},
	} {
		p := newTrip(t, 1)
		field := arrow.Field{Name: "a", Type: c.dt, Nullable: true, Metadata: arrow.MetadataFrom(c.keys)}
		batches := p.batches(arrow.NewSchema([]arrow.Field{field, {Name: "b", Type: arrow.ListOfField(field)}}, nil), 20)
		want := arrowtest.Rows(batches...)
		for _, skip := range []bool{true, false, true} {
			data := encoded(t, &pqarrow.WriteOptions{SkipArrowSchema: skip}, batches...)
			top := openStored(t, data).Schema().Root.Children
			expectEqual(t, "annotations", []format.LogicalType{c.want, c.want}, []format.LogicalType{top[0].LogicalType, top[1].Children[0].Children[0].LogicalType})
			_, batches = p.readBack(data, pqarrow.ReadOptions{})
			expectEqual(t, c.want.String(), "", arrowtest.Diff(want, arrowtest.Rows(batches...)))
		}
	}
}

func TestAProjectionIsWrittenWithItsOwnArrowSchema(t *testing.T) {
	p := newTrip(t, 2)
	point := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int64}, arrow.Field{Name: "t", Type: arrow.FixedWidthTypes.Duration_s})
	whole := p.batches(arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.FixedWidthTypes.Duration_ms}, {Name: "b", Type: point}}, nil), 9)
	s, part := p.readBack(encoded(t, nil, whole...), pqarrow.ReadOptions{Columns: []string{"b.t"}})
	expectEqual(t, "type", "struct<t: duration[s]>", s.Field(0).Type.String())
	data := encoded(t, nil, part...)
	expectEqual(t, "footer keys", 1, len(openStored(t, data).Metadata().KeyValueMetadata))
	p.expectBack(data, pqarrow.ReadOptions{}, part...)
}

// More rows than a batch, a page or a narrow run end holds.
func TestLongTablesComeBack(t *testing.T) {
	eachTrip(t, *roundTrips/80, func(p trip) {
		runs := arrow.Field{Name: "runs", Type: arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, arrow.BinaryTypes.String), Nullable: true}
		items := arrow.Field{Name: "items", Type: arrow.FixedSizeListOfField(3, runs)}
		batches := p.batches(arrow.NewSchema([]arrow.Field{runs, items, p.Field("any", 1)}, nil), slices.Repeat([]int{5000}, 7)...)
		p.expectBack(encoded(p.t, &pqarrow.WriteOptions{Threads: 3}, batches...), pqarrow.ReadOptions{Dictionaries: pqarrow.Declared}, batches...)
	})
}
