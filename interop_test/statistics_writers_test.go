package interop

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	arrowgo "github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/chevron/chevron/interop_test/internal/peer"
	"github.com/chevron/chevron/pqarrow"
)

// The tables of matrix.py, and the rows in each of their row groups.
const (
	denseSource, dictionarySource, geometrySource = "dense", "dictionaries", "geometries"

	matrixGroupRows, matrixPageRows = 2048, 256
)

// A matrixFile is one way for a writer to write one of the tables.
type matrixFile struct {
	name, source string
	// write takes the stem of the table's .arrows and .parquet files.
	write func(t *testing.T, stem, out string)
}

// A matrixWriter is a library that runs here.
type matrixWriter struct {
	name string
	// lacks has the types and nestings that it cannot write, and dictionaryLacks more
	// that it cannot take as dictionaries.
	lacks, dictionaryLacks string
	files                  []matrixFile
}

func inPython(env peer.Env, library string) func(options) func(*testing.T, string, string) {
	return func(with options) func(*testing.T, string, string) {
		return func(t *testing.T, stem, out string) { tell(t, env, "matrix_writers."+library, stem, out, with) }
	}
}

func withGoWriters(args string) func(*testing.T, string, string) {
	return func(t *testing.T, stem, out string) {
		process := exec.CommandContext(t.Context(), "go", append(strings.Fields("run -C gowriters . "+args), stem+".parquet", out)...)
		if complaint, err := process.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, complaint)
		}
	}
}

func withArrowGo(properties ...parquet.WriterProperty) func(*testing.T, string, string) {
	return func(t *testing.T, stem, out string) {
		var file bytes.Buffer
		check(t, arrowgo.WriteTable(readIPC(t, stem+".arrows"), &file, matrixGroupRows,
			parquet.NewWriterProperties(properties...), arrowgo.NewArrowWriterProperties(arrowgo.WithStoreSchema())))
		check(t, os.WriteFile(out, file.Bytes(), 0o600))
	}
}

func withChevron(o pqarrow.WriteOptions) func(*testing.T, string, string) {
	return func(t *testing.T, stem, out string) {
		table := readIPC(t, stem+".arrows")
		o.RowGroupRows, o.Columns = matrixGroupRows, map[string]pqarrow.ColumnOptions{}
		for _, name := range columnNames(table.Schema()) {
			o.Columns[name] = pqarrow.ColumnOptions{Bloom: pqarrow.On}
		}
		check(t, pqarrow.WriteFile(t.Context(), out, table, &o))
	}
}

func matrixWriters() []matrixWriter {
	const allButText = "float16 float32 float64 decimal9 decimal18 decimal38 date time timestamp binary fixed int8 int32 int64 uint8 uint32 uint64"
	var (
		withPyarrow, withPolars = inPython(peer.Engines, "pyarrow"), inPython(peer.Engines, "polars")
		withDuckDB, withSpark   = inPython(peer.Engines, "duckdb"), inPython(peer.Spark, "spark")
		withDataFusion          = inPython(peer.Writers, "datafusion")
		withDeltalake           = inPython(peer.Writers, "deltalake")
		withFastparquet         = inPython(peer.Writers, "fastparquet")

		pyarrowPages = options{"max_rows_per_page": matrixPageRows, "write_page_index": true, "bloom": true}
	)
	// With several threads, it writes no page index and no bloom filters.
	dataFusionPages := func(rows int, dictionary bool) func(*testing.T, string, string) {
		return withDataFusion(options{
			"allow_single_file_parallelism": false, "data_page_row_count_limit": rows, "write_batch_size": rows,
			"dictionary_enabled": dictionary, "bloom_filter_on_write": true, "bloom_filter_ndv": matrixGroupRows,
		})
	}
	arrowGoPages := func(more ...parquet.WriterProperty) func(*testing.T, string, string) {
		return withArrowGo(append(more, parquet.WithDataPageSize(100), parquet.WithBatchSize(matrixPageRows),
			parquet.WithPageIndexEnabled(true), parquet.WithBloomFilterEnabled(true), parquet.WithMaxBloomFilterBytes(4096))...)
	}
	return []matrixWriter{
		{"chevron", "", "", []matrixFile{
			{"one page", denseSource, withChevron(pqarrow.WriteOptions{})},
			{"plain pages", denseSource, withChevron(pqarrow.WriteOptions{PageRows: matrixPageRows, Dictionary: pqarrow.Off, PageVersion: 2})},
			{"total order", denseSource, withChevron(pqarrow.WriteOptions{PageRows: matrixPageRows, TotalOrder: true, Int96: true, DictionaryBytes: 200})},
			{"dictionaries", dictionarySource, withChevron(pqarrow.WriteOptions{PageRows: matrixPageRows})},
			{"geometries", geometrySource, withChevron(pqarrow.WriteOptions{})},
		}},
		{"pyarrow", "", "", []matrixFile{
			{"one page", denseSource, withPyarrow(options{})},
			{"pages", denseSource, withPyarrow(options{
				"max_rows_per_page": matrixPageRows, "write_page_index": true, "bloom": true, "dictionary_pagesize_limit": 200, "write_batch_size": 128,
			})},
			{"plain pages", denseSource, withPyarrow(options{
				"max_rows_per_page": matrixPageRows, "write_page_index": true, "bloom": true,
				"use_dictionary": false, "data_page_version": "2.0", "store_decimal_as_integer": true,
			})},
			{"dictionaries", dictionarySource, withPyarrow(pyarrowPages)},
			{"dictionaries without a schema", dictionarySource, withPyarrow(options{"store_schema": false})},
			{"geometries", geometrySource, withPyarrow(options{})},
		}},
		{"polars", "", allButText, []matrixFile{
			{"one page", denseSource, withPolars(options{})},
			{"pages", denseSource, withPolars(options{"data_page_size": 2000})},
			{"categoricals", dictionarySource, withPolars(options{"data_page_size": 256})},
			{"enum", dictionarySource, withPolars(options{"enum": true})},
		}},
		{"duckdb", "", "", []matrixFile{
			{"dictionaries", denseSource, withDuckDB(options{"dictionary_size_limit": matrixGroupRows, "enum": true})},
			{"plain", denseSource, withDuckDB(options{"dictionary_size_limit": 0, "parquet_version": "v2"})},
			{"geometries", geometrySource, withDuckDB(options{"geoparquet_version": "v2"})},
		}},
		{"spark", "float16 time", "", []matrixFile{
			{"one page", denseSource, withSpark(options{"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"})},
			{"pages", denseSource, withSpark(options{
				"parquet.page.row.count.limit": matrixPageRows, "parquet.bloom.filter.enabled": true, "parquet.bloom.filter.max.bytes": 4096,
				"parquet.dictionary.page.size": 400, "spark.sql.parquet.writeLegacyFormat": true,
			})},
		}},
		{"datafusion", "", allButText, []matrixFile{
			{"one page", denseSource, withDataFusion(options{})},
			{"pages", denseSource, dataFusionPages(64, true)},
			{"plain pages", denseSource, dataFusionPages(matrixPageRows, false)},
			{"dictionaries", dictionarySource, dataFusionPages(matrixPageRows, true)},
		}},
		{"deltalake", "float16 decimal18 decimal38 time uint8 uint32 uint64", "", []matrixFile{
			{"pages", denseSource, withDeltalake(options{"data_page_row_count_limit": matrixPageRows, "write_batch_size": 64})},
		}},
		{"fastparquet", "struct list structs float16 decimal9 decimal18 decimal38 date time fixed", "float32 float64 timestamp", []matrixFile{
			{"plain", denseSource, withFastparquet(options{})},
			{"required times", denseSource, withFastparquet(options{"required_times": true})},
			{"categoricals", dictionarySource, withFastparquet(options{})},
		}},
		{"arrow-go", "", "float16 decimal9 decimal18 decimal38 uint32 uint64 list structs", []matrixFile{
			{"one page", denseSource, withArrowGo()},
			{"pages", denseSource, arrowGoPages(parquet.WithDictionaryPageSizeLimit(200))},
			{"plain pages", denseSource, arrowGoPages(parquet.WithDictionaryDefault(false), parquet.WithDataPageVersion(parquet.DataPageV2))},
			{"dictionaries", dictionarySource, arrowGoPages()},
		}},
		{"parquet-go", "", "", []matrixFile{
			{"one page", denseSource, withGoWriters("-dictionary parquet-go")},
			{"pages", denseSource, withGoWriters("-dictionary -dictionary-bytes 200 -page-bytes 1000 parquet-go")},
			{"plain pages", denseSource, withGoWriters("-page-bytes 1000 parquet-go")},
			{"no page bounds", denseSource, withGoWriters("-page-bytes 1000 -skip-page-bounds parquet-go")},
			{"geometries", geometrySource, withGoWriters("parquet-go")},
		}},
		{"xitongsys", "float16", "", []matrixFile{
			{"one page", denseSource, withGoWriters("xitongsys")},
			{"pages", denseSource, withGoWriters("-dictionary -page-bytes 1000 xitongsys")},
			{"plain pages", denseSource, withGoWriters("-page-bytes 1000 xitongsys")},
		}},
	}
}
