package dataset_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
	"github.com/chevron/chevron/thriftlite/format"
)

var byK = []string{"k"}

// write writes batches to the top folder of a store.
func write(t *testing.T, s store.Store, opts dataset.WriteOptions, batches ...arrow.RecordBatch) ([]store.Entry, error) {
	t.Helper()
	opts.Store = s
	w, err := dataset.NewWriter(t.Context(), "", batches[0].Schema(), &opts)
	if err != nil {
		return nil, err
	}
	r, err := array.NewRecordReader(batches[0].Schema(), batches)
	check(t, err)
	defer r.Release()
	_ = w.WriteAll(r) // Close repeats its error
	err = w.Close()
	return w.Files(), err
}

func reread(t *testing.T, s store.Store) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Open(t.Context(), "", &dataset.Options{Store: s})
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

// everything returns the files and folders below dir, hidden ones too.
func everything(t *testing.T, dir string) (names []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func TestRowsGoToTheirFoldersInOrder(t *testing.T) {
	s, fields := store.Dir(t.TempDir()), []arrow.Field{col("a", text), col("v", int32s), col("b", int32s)}
	files, err := write(t, s, dataset.WriteOptions{PartitionBy: []string{"b", "a"}},
		batchOf(t, `{"v": 1, "a": "x", "b": 2}, {"v": 2, "b": 1}, {"v": 3, "a": "x", "b": 2}`, fields...),
		batchOf(t, "", fields...),
		batchOf(t, `{"v": 4, "a": "y", "b": 2}, {"v": 5, "a": "x", "b": 2}`, fields...))
	check(t, err)
	same(t, []string{"b=1/a=__HIVE_DEFAULT_PARTITION__", "b=2/a=x", "b=2/a=y"}, foldersOf(files))
	d := reread(t, s)
	same(t, files, d.Files())
	same(t, []string{"2|1|null", "1|2|x", "3|2|x", "5|2|x", "4|2|y"}, rowsOf(t, d, read{}))

	alone, err := dataset.Open(t.Context(), files[0].Name, &dataset.Options{Store: s})
	check(t, err)
	defer alone.Close()
	same(t, []string{"v: int32"}, typesOf(t, alone, read{}))
}

func TestPartitionsComeBackWithTheirTypes(t *testing.T) {
	f := arrow.FixedWidthTypes
	for _, c := range []struct {
		dt            arrow.DataType
		value, folder string
	}{
		{text, `"1"`, "1"},
		{text, `"__HIVE_DEFAULT_PARTITION__"`, "%5F_HIVE_DEFAULT_PARTITION__"},
		{text, `"Null"`, "%4Eull"},
		{text, `""`, ""},
		{arrow.BinaryTypes.StringView, `"é +%"`, "é%20%2B%25"},
		{arrow.BinaryTypes.Binary, `"/wA="`, "%FF%00"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, `"x"`, "x"},
		{arrow.RunEndEncodedOf(int32s, int32s), "7", "7"},
		{arrow.PrimitiveTypes.Uint64, "18446744073709551615", "18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, "0.1", "0.1"},
		{arrow.PrimitiveTypes.Float64, `"NaN"`, "NaN"},
		{f.Boolean, "true", "true"},
		{&arrow.Decimal128Type{Precision: 38, Scale: 9}, `"-0.000000010"`, "-0.000000010"},
		{f.Date32, `"0001-01-01"`, "0001-01-01"},
		{f.Date64, `"2024-01-31"`, "2024-01-31"},
		{f.Time64us, `"10:00:00.000001"`, "10%3A00%3A00.000001"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `"1969-12-31T23:59:59.5"`, "1969-12-31%2023%3A59%3A59.5"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "+09:00"}, `"2024-01-31T09:00:00+09:00"`, "2024-01-31%2000%3A00%3A00Z"},
	} {
		t.Run(fmt.Sprint(c.dt, c.value), func(t *testing.T) {
			s, batch := store.Dir(t.TempDir()), batchOf(t, `{"v": 1, "k": `+c.value+"}", col("v", int32s), col("k", c.dt))
			files, err := write(t, s, dataset.WriteOptions{PartitionBy: byK}, batch)
			check(t, err)
			same(t, []string{"k=" + c.folder}, foldersOf(files))
			table, err := reread(t, s).ReadTable(t.Context(), nil)
			check(t, err)
			defer table.Release()
			same(t, "", arrowtest.DiffSchemas(batch.Schema(), table.Schema()))
			same(t, arrowtest.Rows(batch), arrowtest.TableRows(table))
		})
	}
}

func TestDroppedEntriesOfAPartitionAreNotListedInItsFiles(t *testing.T) {
	enum := col("k", &arrow.DictionaryType{IndexType: int32s, ValueType: text})
	enum.Metadata = arrow.NewMetadata([]string{"_PL_ENUM_VALUES2"}, []string{"4;kept6;erased"})
	for _, drop := range []bool{false, true} {
		dir := t.TempDir()
		options := dataset.WriteOptions{PartitionBy: byK, File: &pqarrow.WriteOptions{DropUnusedEntries: drop}}
		files, err := write(t, store.Dir(dir), options, batchOf(t, `{"k": "kept", "v": 1}`, enum, col("v", int32s)))
		check(t, err)
		f, err := pqarrow.Open(t.Context(), filepath.Join(dir, files[0].Name), nil)
		check(t, err)
		pairs := f.Pages().Metadata().KeyValueMetadata
		at := slices.IndexFunc(pairs, func(kv format.KeyValue) bool { return kv.Key == "chevron:partitions" })
		keys, err := base64.StdEncoding.DecodeString(pairs[at].Value.Value)
		check(t, errors.Join(err, f.Close()))
		same(t, !drop, strings.Contains(string(keys), "erased"))
	}
}

func TestNoValueOrKeyLeadsOutOfTheFolder(t *testing.T) {
	values := []string{"..", ".", "../../out", "/out", `..\out`, "a/b", "%2F", "C:", "\x00", "\n", "x=y", "*"}
	var rows []string
	for _, value := range values {
		rows = append(rows, `{"v": 1, "../k": `+strings.Replace(strconv.Quote(value), `\x`, `\u00`, 1)+"}")
	}
	top := t.TempDir()
	s := store.Dir(filepath.Join(top, "a", "b"))
	_, err := write(t, s, dataset.WriteOptions{PartitionBy: []string{"../k"}}, batchOf(t, strings.Join(rows, ","), col("v", int32s), col("../k", text)))
	check(t, err)
	inside, err := filepath.Glob(filepath.Join(top, "a", "b", "%2E.%2Fk=*", "part-*.parquet"))
	if check(t, err); len(inside) != len(values) || len(everything(t, top)) != 2+2*len(values) {
		t.Errorf("got %q", everything(t, top))
	}
	d := reread(t, s)
	for _, value := range values {
		same(t, []string{"1|" + value}, rowsOf(t, d, read{Filter: pqarrow.Col("../k").Eq(value)}))
	}
}

func TestAValueThatNoNameCanHoldIsRefused(t *testing.T) {
	b := array.NewRecordBuilder(memory.DefaultAllocator, schemaOf(col("v", int32s), col("k", arrow.FixedWidthTypes.Time32s)))
	b.Field(0).AppendNull()
	b.Field(1).(*array.Time32Builder).Append(math.MaxInt32)
	_, err := write(t, store.Dir(t.TempDir()), dataset.WriteOptions{PartitionBy: byK}, b.NewRecordBatch())
	failsWith(t, err, `column "k"`, "exactly")
}

func TestBadWriteOptionsAreRefusedAtOnce(t *testing.T) {
	schema := schemaOf(col("k", text), col("list", arrow.ListOf(text)))
	for want, opts := range map[string]dataset.WriteOptions{
		`0 are named "nope"`: {PartitionBy: []string{"nope"}},
		"twice":              {PartitionBy: []string{"k", "k"}},
		`column "list"`:      {PartitionBy: []string{"list"}},
		"out of range":       {Memory: -1},
		`"unknown"`:          {File: &pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"unknown": {}}}},
	} {
		_, err := dataset.NewWriter(t.Context(), t.TempDir(), schema, &opts)
		failsWith(t, err, want)
	}
	_, err := dataset.NewWriter(t.Context(), t.TempDir(), schemaOf(col("k", text)), &dataset.WriteOptions{PartitionBy: byK})
	failsWith(t, err, "every column")
	_, err = dataset.NewWriter(t.Context(), "", schema, nil)
	failsWith(t, err, "no name")
}

func TestWithoutRowsOnlyAnUnpartitionedDatasetHasAFile(t *testing.T) {
	s, empty := store.Dir(t.TempDir()), batchOf(t, "", col("v", int32s), col("k", text))
	files, err := write(t, s, dataset.WriteOptions{PartitionBy: byK}, empty)
	check(t, err)
	same(t, nil, files)
	_, err = write(t, s, dataset.WriteOptions{}, empty)
	check(t, err)
	same(t, []string{"v: int32", "k: utf8"}, typesOf(t, reread(t, s), read{}))
}
