package dataset_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func folders(t *testing.T, values string) fstest.MapFS {
	t.Helper()
	var names []string
	for i, value := range strings.Split(values, ",") {
		names = append(names, string(rune('a'+i))+"/k="+value+"/f")
	}
	return numbered(t, 1, names...)
}

func TestPartitionsGetTheTypeThatLosesNothing(t *testing.T) {
	for values, want := range map[string]struct{ dt, rows string }{
		"1,-20,__HIVE_DEFAULT_PARTITION__":     {"int64", "1,-20,null"},
		"007,8":                                {"utf8", "007,8"},
		"+7,-0":                                {"utf8", "+7,-0"},
		"9223372036854775808":                  {"utf8", "9223372036854775808"},
		"1.10,1.1":                             {"utf8", "1.10,1.1"},
		"2024-02-29,0001-01-01":                {"date32", "2024-02-29,0001-01-01"},
		"2023-02-29":                           {"utf8", "2023-02-29"},
		"true,false":                           {"bool", "true,false"},
		"__HIVE_DEFAULT_PARTITION__":           {"utf8", "null"},
		"a%2Fb%3dc,a+b c,100%,%zz,,x=y,%C3%A9": {"utf8", "a/b=c,a+b c,100%,%zz,,x=y,é"},
		"%FF":                                  {"binary", "/w=="},
	} {
		t.Run(values, func(t *testing.T) {
			d, key := openAll(t, folders(t, values)), read{Columns: []string{"k"}}
			same(t, []string{"k: " + want.dt}, typesOf(t, d, key))
			same(t, strings.Split(want.rows, ","), rowsOf(t, d, key))
		})
	}
}

func TestAGivenTypeMustHoldEveryValueExactly(t *testing.T) {
	for _, c := range []struct {
		dt                arrow.DataType
		good, rows, wrong string
	}{
		{arrow.PrimitiveTypes.Int8, "007,-128", "7,-128", "128"},
		{text, "1,é", "1,é", "%FF"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, "a,__HIVE_DEFAULT_PARTITION__", "a,null", "%FF"},
		{&arrow.Decimal128Type{Precision: 4, Scale: 2}, "1.5,-99.990", "1.5,-99.99", "1.005"},
		{&arrow.Decimal32Type{Precision: 4, Scale: 2}, "99.99", "99.99", "100"},
		{arrow.FixedWidthTypes.Date32, "2024-01-31", "2024-01-31", "2024-01-31 10:00"},
		{arrow.FixedWidthTypes.Timestamp_s, "2024-01-31 10%3A00%3A00.000000000,2024-01-31T10:00+01", "2024-01-31T10:00:00Z,2024-01-31T09:00:00Z", "2024-01-31 10:00:00.5"},
	} {
		t.Run(c.dt.String(), func(t *testing.T) {
			opts := dataset.Options{PartitionTypes: map[string]arrow.DataType{"k": c.dt}}
			d, _ := open(t, folders(t, c.good), "", opts)
			same(t, strings.Split(c.rows, ","), rowsOf(t, d, read{Columns: []string{"k"}}))
			opts.Store = store.FS(folders(t, c.wrong))
			_, err := dataset.Open(t.Context(), "", &opts)
			failsWith(t, err, `partition "k"`, "is not of type")
		})
	}
}

func TestAPartitionThatTheFilesAlsoHoldIsOneColumnOfTheirType(t *testing.T) {
	for name, c := range map[string]struct {
		files       fstest.MapFS
		filter      string
		types, rows []string
	}{
		"another width": {fstest.MapFS{
			"k=1/f": fileOf(t, `{"k": 1, "v": 10}`, col("k", arrow.PrimitiveTypes.Int8), col("v", int32s)),
			"k=2/f": fileOf(t, `{"k": 2, "v": 20}`, col("k", arrow.PrimitiveTypes.Int16), col("v", int32s)),
			"k=3/f": fileOf(t, `{"v": 30}`, col("v", int32s)),
		}, "k < 300", []string{"k: int16", "v: int32"}, []string{"1|10", "2|20", "3|30"}},
		"text that looks like numbers": {fstest.MapFS{
			"k=1/f": fileOf(t, `{"k": "1"}`, col("k", text)),
			"k=2/f": fileOf(t, `{"k": "2"}`, col("k", text)),
		}, "k = '2'", []string{"k: utf8"}, []string{"2"}},
		"padded numbers": {fstest.MapFS{
			"k=09/f": fileOf(t, `{"k": 9}`, col("k", int32s)),
			"k=10/f": fileOf(t, `{"k": 10}`, col("k", int32s)),
		}, "k < 10", []string{"k: int32"}, []string{"9"}},
		"the day of a timestamp": {fstest.MapFS{
			"k=2024-01-31/f": fileOf(t, `{"k": "2024-01-31T10:00:00Z"}`, col("k", arrow.FixedWidthTypes.Timestamp_ms)),
		}, "k > '2024-01-31 09:00'", []string{"k: timestamp[ms, tz=UTC]"}, []string{"2024-01-31T10:00:00Z"}},
		"a file outside the folders": {fstest.MapFS{
			"f":     fileOf(t, `{"k": 5}, {"k": 0}`, col("k", int32s)),
			"k=1/f": fileOf(t, `{"k": 1}`, col("k", int32s)),
		}, "k > 0", []string{"k: int32"}, []string{"5", "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			d, opts := openAll(t, c.files), read{Filter: where(c.filter)}
			same(t, c.types, typesOf(t, d, opts))
			same(t, c.rows, rowsOf(t, d, opts))
		})
	}
}

func TestDaysDoNotStandInForTheTimestampsOfAGivenSchema(t *testing.T) {
	_, err := dataset.Open(t.Context(), "", &dataset.Options{
		Store: store.FS(folders(t, "2024-01-31")), Schema: schemaOf(col("k", arrow.FixedWidthTypes.Timestamp_ms)),
	})
	failsWith(t, err, `partition "k" has dates`)
}

func TestPartitionFiltersPruneBeforeAFileIsOpened(t *testing.T) {
	const a, b, c, null = "y=2023/c=NO/f", "y=2024/c=NO/f", "y=2024/c=PE/f", "y=2024/c=__HIVE_DEFAULT_PARTITION__/f"
	files := numbered(t, 2, a, b, c, null)
	for condition, want := range map[string]struct {
		ids    string
		opened []string
	}{
		"y = 2024 and c = 'PE'":      {"4 5", []string{c}},
		"y > 2023.5 and c != 'PE'":   {"2 3", []string{b}},
		"not (c = 'NO')":             {"4 5", []string{c}},
		"c is null":                  {"6 7", []string{null}},
		"c like 'N%' and id != 2":    {"0 1 3", []string{a, b}},
		"y in (2023) or id = 7":      {"0 1 7", []string{a, b, c, null}},
		"not (c = 'NO' or id = 5)":   {"4", []string{c}},
		"not (c = 'NO' and id >= 7)": {"0 1 2 3 4 5 6", []string{a, b, c, null}},
		"y = 1999":                   {"", []string{a}}, // for a schema
	} {
		t.Run(condition, func(t *testing.T) {
			d, w := open(t, files, "", dataset.Options{})
			same(t, strings.Fields(want.ids), rowsOf(t, d, read{Columns: []string{"id"}, Filter: where(condition)}))
			same(t, want.opened, w.opened())
		})
	}
}

func TestAFilterThatFitsNoColumnIsAnError(t *testing.T) {
	d := openAll(t, numbered(t, 1, "year=1/f", "year=2/f"))
	failsWith(t, readError(t, d, read{Filter: where("year = 'x'")}), "year", "expects a number")
	failsWith(t, readError(t, d, read{Filter: where("year = 3 and years = 1")}), `"years"`, `nearest: "year"`)
	same(t, []string{"1|2"}, rowsOf(t, d, read{Filter: where("YEAR = 2"), IgnoreCase: true}))
}

func TestUnevenFoldersGiveNulls(t *testing.T) {
	files := numbered(t, 1, "a=1/b=x/f", "a=2/f", "b=y/other/a=3/f")
	d := openAll(t, files)
	same(t, []string{"a", "b"}, d.Partitions())
	same(t, []string{"0|1|x", "1|2|null", "2|3|y"}, rowsOf(t, d, read{}))
	same(t, []string{"1|2|null"}, rowsOf(t, d, read{Filter: where("b is null")}))

	d, _ = open(t, files, "", dataset.Options{NoPartitions: true})
	same(t, []string{"0", "1", "2"}, rowsOf(t, d, read{}))

	_, err := dataset.Open(t.Context(), "", &dataset.Options{Store: store.FS(numbered(t, 1, "a=1/a=2/f"))})
	failsWith(t, err, "a=1/a=2/f", "two values")
}

func TestTheColumnOfFileNames(t *testing.T) {
	files := numbered(t, 1, "k=1/a", "k=1/b")
	d, w := open(t, files, "", dataset.Options{FileColumn: "file"})
	same(t, []string{"1|1|k=1/b"}, rowsOf(t, d, read{Filter: where("file like '%b'")}))
	same(t, []string{"k=1/b"}, w.opened())

	d, _ = open(t, files, "k=1/a", dataset.Options{FileColumn: "file"})
	same(t, []string{"0|k=1/a"}, rowsOf(t, d, read{}))

	d, _ = open(t, files, "", dataset.Options{FileColumn: "id"})
	failsWith(t, readError(t, d, read{}), "FileColumn", `"id"`)
	failsWith(t, readError(t, d, read{RowIndex: "caf\xe9"}), "RowIndex", "not UTF-8")
	_, err := dataset.OpenFiles(t.Context(), []string{"a"}, &dataset.Options{FileColumn: "caf\xe9"})
	failsWith(t, err, "FileColumn", "not UTF-8")
}
