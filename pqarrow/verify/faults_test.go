package verify_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// The sample's leaves.
const (
	id = iota
	name
	score
	tags
	_ // point.x
	pointY
)

// sample has two row groups of six rows, in pages of two. Only name has a dictionary.
func sample(t testing.TB, version int, checksums bool) []byte {
	t.Helper()
	number := arrow.Field{Type: arrow.PrimitiveTypes.Int32}
	x, y := number, number
	x.Name, y.Name = "x", "y"
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int32},
		{Name: "name", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "score", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
		{Name: "tags", Type: arrow.ListOf(number.Type), Nullable: true},
		{Name: "point", Type: arrow.StructOf(x, y), Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"id": 1, "name": "ant", "score": 0.5,   "tags": [1, 2],    "point": {"x": 1, "y": 1}},
		{"id": 2, "name": "bee", "score": "NaN", "tags": [],        "point": null},
		{"id": 3, "name": null,  "score": null,  "tags": [3, null], "point": {"x": 2, "y": 2}},
		{"id": 4, "name": "cat", "score": null,  "tags": null,      "point": {"x": 3, "y": 3}},
		{"id": 5, "name": "ant", "score": 2,     "tags": [4],       "point": {"x": 4, "y": 4}},
		{"id": 6, "name": "doe", "score": -1,    "tags": [5, 6],    "point": {"x": 5, "y": 5}}]`))
	if err != nil {
		t.Fatal(err)
	}
	return write(t, &pqarrow.WriteOptions{
		Codec: codecs.Uncompressed, Dictionary: pqarrow.Off, RowGroupRows: 6, PageRows: 2, PageVersion: version, SkipChecksums: !checksums,
		Columns:    map[string]pqarrow.ColumnOptions{"id": {Bloom: pqarrow.On}, "name": {Dictionary: pqarrow.On}},
		TotalOrder: true, // gives the score a column index, for all its NaN
	}, batch, batch)
}

func write(t testing.TB, options *pqarrow.WriteOptions, batches ...arrow.RecordBatch) []byte {
	t.Helper()
	var sink bytes.Buffer
	w, err := pqarrow.NewWriter(t.Context(), &sink, batches[0].Schema(), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range batches {
		_ = w.Write(batch) // Close repeats the error
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return sink.Bytes()
}

func open(t testing.TB, data []byte, options *pqarrow.OpenOptions) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// expect requires one fault for each text, in order, and no other.
func expect(t *testing.T, data []byte, options *pqarrow.OpenOptions, want ...string) {
	t.Helper()
	var got []string
	err := verify.File(t.Context(), open(t, data, options), bytes.NewReader(data), func(fault error) { got = append(got, fault.Error()) })
	matches := err == nil && len(got) == len(want)
	for i := 0; matches && i < len(want); i++ {
		matches = strings.Contains(got[i], want[i])
	}
	if !matches {
		t.Errorf("got the error %v and the faults\n%s\nwant\n%s", err, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func plain(value int32) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(value)) }

func TestEachPlantedFaultIsPlaced(t *testing.T) {
	type chunk = forge.Chunk
	for _, tc := range []struct {
		column int
		plant  func(*chunk)
		want   string
	}{
		{id, func(c *chunk) { c.NumValues++ }, `"id", metadata: it claims 7 values, but there are 6`},
		{id, func(c *chunk) { c.PathInSchema = []string{"di"} }, `"id", metadata: its path is ["di"]`},
		{id, func(c *chunk) { c.Encodings = []format.Encoding{format.RLE} }, `"id", metadata: its encodings leave out PLAIN`},
		{id, func(c *chunk) { c.EncodingStats[0].Count-- }, `"id", metadata: its encoding_stats`},
		{id, func(c *chunk) { c.Type = format.Int64 }, `"id": the chunk holds INT64`},
		{name, func(c *chunk) {
			c.OffsetIndex, c.ColumnIndex = nil, nil
			c.Misplace = func(e *format.ColumnChunk) { e.MetaData.Value.DataPageOffset++ }
		}, `"name", metadata: it puts the first data page at offset`},

		{id, func(c *chunk) { c.Statistics.Value.MinValue = plain(2) }, `"id", statistics: its minimum is 2, but there is a value of 1`},
		{id, func(c *chunk) { c.Statistics.Value.MaxValue = plain(-1) }, `"id", statistics: its maximum is -1, but there is a value of 6`},
		{id, func(c *chunk) { c.Statistics.Value.MaxValue = plain(7) }, `"id", statistics: its maximum of 7 should be exact`},
		{id, func(c *chunk) { c.Statistics.Value.Max = plain(5) }, `"id", statistics: its deprecated maximum is 5`},
		{id, func(c *chunk) { c.Statistics.Value.MinValue = []byte{1} }, `"id", statistics: a bound of 1 bytes is no INT32`},
		{name, func(c *chunk) { c.Statistics.Value.MaxValue = []byte("do\x1b") }, `"name", statistics: its maximum is "do\x1b", but there is a value of "doe"`},
		{score, func(c *chunk) { c.Statistics.Value.NaNCount.Value = 0 }, `"score", statistics: it claims 0 NaNs, but there are 1`},
		{tags, func(c *chunk) { c.Statistics.Value.NullCount.Value = 2 }, `"tags.list.element", statistics: it claims 2 nulls, but there are 3`},
		{name, func(c *chunk) { c.SizeStatistics.Value.UnencodedByteArrayDataBytes.Value-- }, `"name", size statistics: it claims 14 bytes in byte arrays, but there are 15`},
		{tags, func(c *chunk) { c.SizeStatistics.Value.RepetitionLevelHistogram[1]++ }, `size statistics: it counts the repetition levels as [6 4], but they are [6 3]`},

		{id, func(c *chunk) {
			c.Pages[2].DataPageHeaderV2.Value.Statistics = format.Some(format.Statistics{MinValue: plain(6)})
		}, `"id", page 2, statistics: its minimum is 6, but there is a value of 5`},
		{id, func(c *chunk) { c.Pages[1].Body = c.Pages[1].Body[:7] }, `"id", page 1: `},
		{name, func(c *chunk) { c.Pages[0].DictionaryPageHeader.Value.NumValues = 3 }, `"name", page 2: dictionary index 3`},
		{name, func(c *chunk) { c.Pages[0].DictionaryPageHeader.Value.NumValues = math.MaxInt32 }, `"name", dictionary page: `},

		{id, func(c *chunk) { c.OffsetIndex.PageLocations[1].FirstRowIndex++ }, `"id", offset index, page 1: it claims to start at row 3, but starts at 2`},
		{id, func(c *chunk) { c.OffsetIndex.PageLocations[0].FirstRowIndex++ }, `"id", offset index: page 0 cannot start at row 1`},
		{name, func(c *chunk) { c.OffsetIndex.UnencodedByteArrayDataBytes[2]++ }, `"name", offset index, page 2: it claims 7 bytes`},
		{id, func(c *chunk) { c.OffsetIndex = nil }, `"id", column index: it has no offset index`},
		{id, func(c *chunk) { c.ColumnIndex.MaxValues[1] = plain(3) }, `"id", column index, page 1: its maximum is 3, but there is a value of 4`},
		{id, func(c *chunk) { c.ColumnIndex.MinValues[2] = plain(2) }, `"id", column index, page 2: its bounds break the index's ASCENDING order`},
		{id, func(c *chunk) { c.ColumnIndex.NullPages[0] = true }, `"id", column index: the column index has nulls in page 0`},
		{name, func(c *chunk) { c.ColumnIndex.NullPages[1] = true }, `"name", column index, page 1: its null_pages entry is true, but 1 values are not null`},
		{tags, func(c *chunk) { c.ColumnIndex.NullCounts[2] = 1 }, `column index, page 2: it claims 1 nulls, but there are 0`},
		{score, func(c *chunk) { c.ColumnIndex.NaNCounts[0] = 0 }, `"score", column index, page 0: it claims 0 NaNs`},
		{tags, func(c *chunk) { c.ColumnIndex.DefinitionLevelHistograms[4]++ }, `column index, page 1: it counts the definition levels as [2 0 1 1]`},
		{id, func(c *chunk) {
			x := c.ColumnIndex
			*x = format.ColumnIndex{NullPages: x.NullPages[:2], MinValues: x.MinValues[:2], MaxValues: x.MaxValues[:2]}
		}, `"id", column index: it claims 2 pages, but there are 3`},

		{id, func(c *chunk) {
			bloom := stats.NewBloom(100, 0.01)
			bloom.Insert(stats.Hash(plain(1)), stats.Hash(plain(2)), stats.Hash(plain(3)))
			c.Bloom = bloom.Bytes()
		}, `"id", bloom filter: it rules out 4, which is in page 1`},
		{id, func(c *chunk) { c.Bloom = c.Bloom[1:] }, `"id", bloom filter: `},
	} {
		f := forge.Parse(t, sample(t, 2, false))
		tc.plant(f.Groups[1].Chunks[tc.column])
		expect(t, f.Bytes(), nil, tc.want)
	}
}

func TestFaultsOfTheWholeFile(t *testing.T) {
	f := forge.Parse(t, sample(t, 1, false))
	f.Footer.NumRows++
	f.Footer.ColumnOrders = f.Footer.ColumnOrders[1:]
	var first format.ColumnChunk
	f.Groups[0].Chunks[id].Misplace = func(e *format.ColumnChunk) { first = *e }
	f.Groups[1].Chunks[id].Misplace = func(e *format.ColumnChunk) { e.ColumnIndexOffset = first.ColumnIndexOffset }
	data := f.Bytes()
	data[3] = '2'
	expect(t, data, &pqarrow.OpenOptions{Name: "sample"},
		`sample: the file begins with "PAR2", but ends with "PAR1"`,
		"sample: footer: it claims 13 rows, but there are 12",
		"sample: footer: it claims 5 column orders, but there are 6",
		`is inside the column index of row group 0, column "id"`)
}

func TestRowsThatAreNotTheRowGroups(t *testing.T) {
	list := format.SchemaElement{Name: "x", Type: format.Some(format.Int32), RepetitionType: format.Some(format.Repeated)}
	page := func(rep byte) *forge.Page {
		return forge.DataPage(1, format.Plain, forge.Prefixed(forge.Run(1, rep)), forge.Prefixed(forge.Run(1, 1)), plain(7))
	}
	fields := []format.SchemaElement{list}
	expect(t, forge.New(1, fields, page(0), page(1)).Bytes(), nil)
	expect(t, forge.New(2, fields, page(0), page(1)).Bytes(), nil, `"x": the chunk has 1 rows, but its row group 2`)
	expect(t, forge.New(0, fields, page(0)).Bytes(), nil, `"x": the chunk has 1 rows, but its row group 0`)
	expect(t, forge.New(1, fields, page(1), page(0)).Bytes(), nil, `"x", page 0: the first level does not start a row`)

	indexed := forge.New(2, fields, page(0), forge.DataPage(2, format.Plain,
		forge.Prefixed(forge.Run(1, 1), forge.Run(1, 0)), forge.Prefixed(forge.Run(2, 1)), plain(8), plain(9)))
	indexed.Groups[0].Chunks[0].OffsetIndex = &format.OffsetIndex{PageLocations: []format.PageLocation{{}, {FirstRowIndex: 1}}}
	expect(t, indexed.Bytes(), nil, `"x", page 1: it does not start a row`)
}

func TestEveryChecksumIsChecked(t *testing.T) {
	f := forge.Parse(t, sample(t, 1, true))
	for _, page := range []*forge.Page{f.Groups[0].Chunks[id].Pages[0], f.Groups[0].Chunks[id].Pages[2], f.Groups[1].Chunks[name].Pages[0]} {
		page.Body[len(page.Body)-1] ^= 1
	}
	f.Groups[0].Chunks[id].ColumnIndex.MaxValues[1] = plain(3)
	expect(t, f.Bytes(), nil,
		`row group 0, column "id", page 0: checksum mismatch`,
		`row group 0, column "id", column index, page 1: its maximum`,
		`row group 0, column "id", page 2: checksum mismatch`,
		`row group 1, column "name", dictionary page: checksum mismatch`)
}

func TestFaultsThatOnlyArraysShow(t *testing.T) {
	f := forge.Parse(t, sample(t, 1, false))
	for _, group := range f.Groups {
		names := group.Chunks[name]
		names.Pages[0].Body[bytes.Index(names.Pages[0].Body, []byte("bee"))+1] = 0xff
		names.ColumnIndex = nil
	}
	f.Groups[0].Chunks[score].Codec = format.LZO
	y := f.Groups[1].Chunks[pointY]
	y.Pages[0], y.Pages[1], y.ColumnIndex = y.Pages[1], y.Pages[0], nil
	expect(t, f.Bytes(), nil,
		`row group 0, column "score", page 0: the codec LZO is not supported`,
		`row group 0, column "score": the rest of the chunk is not checked`,
		`row group 0, column "name", dictionary page: the text "b\xffe" is not UTF-8`,
		`row group 1, column "name", dictionary page: the text "b\xffe" is not UTF-8`,
		`row group 1, column "point": the fields of "point" disagree`)
}

func TestGeometriesOutsideTheirStatistics(t *testing.T) {
	field := format.SchemaElement{Name: "g", Type: format.Some(format.ByteArray), RepetitionType: format.Some(format.Required)}
	field.LogicalType.Kind = format.LogicalGeometry
	point, _ := binary.Append([]byte{1, 1, 0, 0, 0}, binary.LittleEndian, []float64{3, 4})
	f := forge.New(1, []format.SchemaElement{field}, forge.DataPage(1, format.Plain, forge.Prefixed(point)))
	f.Groups[0].Chunks[0].GeospatialStatistics = format.Some(format.GeospatialStatistics{
		BBox: format.Some(format.BoundingBox{XMax: 2, YMax: 9}), GeospatialTypes: []int32{2},
	})
	expect(t, f.Bytes(), nil, "its geospatial types leave out 1", "its bounding box leaves out points of (3 4, 3 4)")
}

type failingSource struct {
	*bytes.Reader
	left int
}

var errDisk = errors.New("the disk is gone")

func (s *failingSource) ReadAt(p []byte, offset int64) (int, error) {
	if s.left--; s.left == -1 {
		return 0, errDisk
	}
	return s.Reader.ReadAt(p, offset)
}

func TestAFailedReadIsNoFaultOfTheFile(t *testing.T) {
	data := sample(t, 1, true)
	f, report := open(t, data, nil), func(fault error) { t.Error(fault) }
	for n := 0; ; n++ {
		src := &failingSource{bytes.NewReader(data), n}
		if err := verify.File(t.Context(), f, src, report); src.left >= 0 {
			break
		} else if !errors.Is(err, errDisk) {
			t.Fatalf("read %d failed, and the error is %v", n, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := verify.File(ctx, f, bytes.NewReader(data), report); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
