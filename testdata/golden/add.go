// Command add writes those of the stored files that are missing, and never
// replaces one: every later version must read what earlier ones wrote. To cover
// a new feature, add a case below and run `go run add.go` in this folder.
//
// NAME.arrows is an Arrow IPC stream of the batches that went into each
// NAME-VARIANT.parquet. A key's secret is its metadata, repeated. A file that ends in
// .unclosed has no footer, but a hidden journal.
package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
	"github.com/chevron/chevron/thriftlite/format"
)

type (
	variants = map[string]pqarrow.WriteOptions
	columns  = map[string]pqarrow.ColumnOptions
	keys     = map[string]string
)

var text, blob = arrow.BinaryTypes.String, arrow.BinaryTypes.Binary

func main() {
	var flat, nested []arrow.Field
	for _, field := range arrowtest.Fields() {
		switch {
		case !strings.Contains(field.Name, "_of_"):
			flat = append(flat, field)
		case strings.Contains(field.Name, "_of_utf8_"), strings.HasPrefix(field.Name, "dictionary_of_decimal32"):
			nested = append(nested, field)
		}
	}
	for i, name := range []string{"a", "b", "c", "d", "e", "f"} {
		nested = append(nested, arrowtest.New(uint64(i), nil).Field(name, 4))
	}
	both := variants{"default": {}, "v2": {PageVersion: 2, PageRows: 7, Dictionary: pqarrow.Off}}
	add("types", both, random(flat, 16))
	add("nested", both, random(nested, 7, 7))
	add("annotated", variants{"default": {}}, annotated())
	add("file", variants{"default": {}}, parsed([]arrow.Field{
		field("file", arrow.StructOf(field("uri", text, nil)), keys{"chevron:annotation": "FILE"}),
	}, `[{}, {"file": {"uri": "a.png"}}]`))
	add("empty", variants{"default": {}}, random(common, 0))
	add("common", commonVariants(), random(common, 25, 15))
	addUnclosed("bloom", "encrypted_columns")
	addRewritten("rewritten", rewrite.Options{Codec: codecs.Zstd, Bloom: []string{"name"}})
	addRewritten("merged", rewrite.Options{MergeRows: 100})
	add("repeated", variants{"default": {}}, parsed([]arrow.Field{{
		Name: "n", Type: arrow.ListOfField(arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int32}), Metadata: arrow.MetadataFrom(keys{"chevron:annotation": "REPEATED"}),
	}}, `[{"n": [1, 2]}, {"n": []}, {"n": [3]}]`))
	add("sorted", variants{"default": {SortedBy: []pqarrow.SortKey{{Column: "n", Descending: true, NullsFirst: true}}, PageRows: 2}},
		parsed([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}}, `[{}, {"n": 9}, {"n": 4}, {"n": -1}]`))
}

// common has each physical type, and only types that need no ARROW:schema.
var common = []arrow.Field{
	{Name: "flag", Type: arrow.FixedWidthTypes.Boolean, Nullable: true},
	{Name: "count", Type: arrow.PrimitiveTypes.Int32},
	{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Nanosecond}, Nullable: true},
	{Name: "small", Type: arrow.PrimitiveTypes.Float32},
	{Name: "large", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
	{Name: "price", Type: &arrow.Decimal128Type{Precision: 12, Scale: 2}},
	{Name: "name", Type: text, Nullable: true},
	{Name: "parts", Type: arrow.ListOfField(arrow.Field{Name: "element", Type: blob, Nullable: true}), Nullable: true},
}

func commonVariants() variants {
	split, delta, bloom := format.ByteStreamSplit, format.DeltaBinaryPacked, columns{"count": {Bloom: pqarrow.On}, "name": {BloomRate: 0.001}}
	key := func(name string, size int) pages.Key {
		return pages.Key{Metadata: []byte(name), Secret: bytes.Repeat([]byte(name), size/len(name))}
	}
	footer, own := key("k128", 16), map[string]pages.Key{"name": key("k192", 24), "parts": key("k256", 32), "count": {}}
	encrypted := func(version int, e pages.Encryption) pqarrow.WriteOptions {
		return pqarrow.WriteOptions{Encryption: &e, Columns: bloom, RowGroupRows: 30, PageVersion: version}
	}
	return variants{
		"default":      {},
		"uncompressed": {Codec: codecs.Uncompressed},
		"gzip":         {Codec: codecs.Gzip, Level: 9},
		"brotli":       {Codec: codecs.Brotli},
		"zstd":         {Codec: codecs.Zstd, PageVersion: 2},
		"lz4_raw":      {Codec: codecs.LZ4Raw},
		"delta": {Columns: columns{
			"flag": {Encoding: format.RLE}, "count": {Encoding: delta}, "at": {Encoding: delta}, "price": {Encoding: format.DeltaByteArray},
			"name": {Encoding: format.DeltaByteArray}, "parts": {Encoding: format.DeltaLengthByteArray},
		}},
		"split": {Columns: columns{
			"count": {Encoding: split}, "at": {Encoding: split}, "small": {Encoding: split}, "large": {Encoding: split}, "price": {Encoding: split},
		}},
		"alp":      {Columns: columns{"small": {Encoding: format.ALP}, "large": {Encoding: format.ALP}}},
		"fallback": {Dictionary: pqarrow.On, DictionaryBytes: 40, PageRows: 5},
		"bloom":    {Columns: bloom, BoundBytes: 3, PageBytes: 100},
		"integers": {IntegerDecimals: true},
		"int96":    {Int96: true, TotalOrder: true},
		"blocks":   {BlockBytes: 2048, RowGroupBytes: 900},
		"bare":     {Statistics: pqarrow.Off, SkipPageIndex: true, SkipChecksums: true, SkipArrowSchema: true},
		"metadata": {
			Metadata: keys{"origin": "golden"}, CreatedBy: "other version 1.2.3 (build 4)",
			Columns: columns{"name": {Metadata: keys{"language": "any"}, Codec: codecs.Zstd}},
		},
		"encrypted":          encrypted(1, pages.Encryption{Footer: footer}),
		"encrypted_ctr":      encrypted(1, pages.Encryption{Footer: footer, CTR: true}),
		"encrypted_columns":  encrypted(2, pages.Encryption{Footer: footer, Columns: own, AADPrefix: []byte("golden")}),
		"encrypted_signed":   encrypted(2, pages.Encryption{Footer: footer, Columns: own, PlaintextFooter: true}),
		"encrypted_withheld": encrypted(1, pages.Encryption{Footer: footer, AADPrefix: []byte("golden"), OmitAADPrefix: true}),
	}
}

func field(name string, dt arrow.DataType, metadata keys) arrow.Field {
	return arrow.Field{Name: name, Type: dt, Nullable: true, Metadata: arrow.MetadataFrom(metadata)}
}

func annotated() []arrow.RecordBatch {
	extension := func(name, parameters string) keys {
		return keys{"ARROW:extension:name": name, "ARROW:extension:metadata": parameters}
	}
	const point = "AQEAAAAAAAAAAADwPwAAAAAAAABA" // POINT (1 2)
	return parsed([]arrow.Field{
		field("enum", text, keys{"chevron:annotation": "ENUM", "PARQUET:field_id": "7"}),
		field("bson", blob, keys{"chevron:annotation": "BSON"}),
		field("json", text, extension("arrow.json", "")),
		field("uuid", &arrow.FixedSizeBinaryType{ByteWidth: 16}, extension("arrow.uuid", "")),
		field("variant", arrow.StructOf(arrow.Field{Name: "metadata", Type: blob}, arrow.Field{Name: "value", Type: blob}), extension("arrow.parquet.variant", "")),
		field("geometry", blob, extension("geoarrow.wkb", `{"crs":"EPSG:3857"}`)),
		field("geography", blob, extension("geoarrow.wkb", `{"crs":"OGC:CRS84","edges":"karney"}`)),
	}, `[{}, {"enum": "RED", "bson": "BQAAAAA=", "json": "[1]", "uuid": "AAECAwQFBgcICQoLDA0ODw==",
		"variant": {"metadata": "AQAA", "value": "DCo="}, "geometry": "`+point+`", "geography": "`+point+`"}]`)
}

func schemaOf(fields []arrow.Field) *arrow.Schema {
	metadata := arrow.MetadataFrom(keys{"origin": "golden"})
	return arrow.NewSchema(fields, &metadata)
}

func random(fields []arrow.Field, sizes ...int) (batches []arrow.RecordBatch) {
	g := arrowtest.New(7, memory.DefaultAllocator)
	for _, rows := range sizes {
		batches = append(batches, g.Batch(schemaOf(fields), rows))
	}
	return batches
}

func parsed(fields []arrow.Field, json string) []arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schemaOf(fields), strings.NewReader(json))
	check(err)
	return []arrow.RecordBatch{batch}
}

type writer interface {
	Write(arrow.RecordBatch) error
	Close() error
}

func add(name string, all variants, batches []arrow.RecordBatch) {
	var sink bytes.Buffer
	save := func(path string, w writer, err error) {
		check(err)
		for _, batch := range batches {
			check(w.Write(batch))
		}
		check(w.Close())
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			check(os.WriteFile(path, sink.Bytes(), 0o666))
		}
		sink.Reset()
	}
	stream, err := ipcfile.NewStreamWriter(&sink, batches[0].Schema())
	save(name+".arrows", stream, err)
	for variant, options := range all {
		w, err := pqarrow.NewWriter(context.Background(), &sink, batches[0].Schema(), &options)
		save(name+"-"+variant+".parquet", w, err)
	}
}

func addRewritten(variant string, options rewrite.Options) {
	path := "common-" + variant + ".parquet"
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		_, err := rewrite.Files(context.Background(), []string{"common-blocks.parquet"}, path, &options)
		check(err)
	}
}

func addUnclosed(variants ...string) {
	for _, variant := range variants {
		file, err := os.OpenFile("common-"+variant+".unclosed", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		check(err)
		options := commonVariants()[variant]
		options.Journal = true
		w, err := pqarrow.NewWriter(context.Background(), file, schemaOf(common), &options)
		check(err)
		for _, batch := range random(common, 25, 15) {
			check(errors.Join(w.Write(batch), w.Flush()))
		}
		w.Abort()
		check(file.Close())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
