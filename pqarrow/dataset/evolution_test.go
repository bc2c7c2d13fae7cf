package dataset_test

import (
	"fmt"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func withID(id int, name string, dt arrow.DataType) arrow.Field {
	field := col(name, dt)
	field.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{strconv.Itoa(id)})
	return field
}

func idsWhere(t *testing.T, d *dataset.Dataset, condition string) string {
	t.Helper()
	return fmt.Sprint(rowsOf(t, d, read{Columns: []string{"id"}, Filter: where(condition)}))
}

func TestNestedFiltersOverFilesThatDiffer(t *testing.T) {
	text, id := arrow.BinaryTypes.String, col("id", int64s)
	d := openAll(t, fstest.MapFS{
		"p=1/a": fileOf(t, `{"id": 0}`, id),
		"p=1/b": fileOf(t, `{"id": 1}`, id, col("items", arrow.Null)),
		"p=1/c": fileOf(t, `{"id": 2, "items": [{"n": 1}]}, {"id": 3, "items": []}`, id, col("items", arrow.ListOf(arrow.StructOf(col("n", arrow.PrimitiveTypes.Int8))))),
		"p=2/d": fileOf(t, `{"id": 4, "items": [{"n": 300, "sku": "a"}], "m": [{"key": "k", "value": 1}]}`,
			id, col("items", arrow.ListOf(arrow.StructOf(col("sku", text), col("n", int64s)))), col("m", arrow.MapOf(text, int64s))),
	})
	for condition, want := range map[string]string{
		"any(items, n < 1000)": "[2 4]", "not any(items, sku = 'a')": "[2 3]", "p = 1 and any(items, sku is null)": "[2]",
		"m['k'] is null": "[0 1 2 3]", "m['k'] = 1": "[4]", "'j' not in m": "[4]",
	} {
		same(t, condition+": "+want, condition+": "+idsWhere(t, d, condition))
	}
}

// evolvedTable has renamed old to name and user.a to user.age, dropped gone and added it
// again, and added level. Its first file is from before all that, and has no ids.
func evolvedTable(t *testing.T) (fstest.MapFS, dataset.Options) {
	text := arrow.BinaryTypes.String
	level := withID(7, "level", &arrow.Decimal128Type{Precision: 5, Scale: 2})
	level.Nullable = false
	fields := []arrow.Field{withID(1, "id", int64s), withID(2, "name", text), withID(3, "user", arrow.StructOf(withID(4, "age", int64s))), withID(6, "gone", text), level}
	return fstest.MapFS{
			"a": fileOf(t, `{"id": 0, "old": "x", "user": {"a": 30}, "gone": "stale"}`, col("id", int64s), col("old", text), col("user", arrow.StructOf(col("a", int64s))), col("gone", text)),
			"b": fileOf(t, `{"id": 1, "old": "y", "gone": "stale"}`, fields[0], withID(2, "old", text), withID(5, "gone", text)),
			"c": fileOf(t, `{"id": 2, "level": "9"}`, fields...),
		}, dataset.Options{
			Schema: schemaOf(fields...), ByFieldID: true,
			FieldIDs: map[string]int32{"id": 1, "old": 2, "name": 2, "user": 3, "user.a": 4},
			Defaults: map[string]any{"level": "1.5", "name": "unused"},
		}
}

func TestFieldIDsAndDefaultsFollowATablesSchema(t *testing.T) {
	files, options := evolvedTable(t)
	d, _ := open(t, files, "", options)
	same(t, []string{`0|x|{"age":30}|null|1.5`, "1|y|null|null|1.5", "2|null|null|null|9"}, rowsOf(t, d, read{}))
	for condition, want := range map[string]string{
		"name >= 'x'": "[0 1]", "user.age = 30": "[0]", "gone is null": "[0 1 2]", "level < 2": "[0 1]", "level is null or level = 9": "[2]",
	} {
		same(t, condition+": "+want, condition+": "+idsWhere(t, d, condition))
	}
	answers, err := d.Aggregate(t.Context(), nil, pqarrow.Aggregate{Func: pqarrow.Min, Column: "level"}, pqarrow.Aggregate{Column: "level"})
	check(t, err)
	same(t, "[min(level) = 1.5 count(level) = 3]", fmt.Sprint(answers))

	some := read{Columns: []string{"id"}, Deleted: []int64{0}, Predicate: &pqarrow.Predicate{Columns: []string{"level", "name"}, Keep: func(batch arrow.RecordBatch, keep []bool) error {
		keep[0] = batch.Column(0).ValueStr(0) == "1.5" && batch.Column(1).(*array.String).Value(0) != ""
		return nil
	}}}
	same(t, []string{"1"}, rowsOf(t, d, some))
	splits, err := d.Splits(t.Context(), &some, 1<<20)
	check(t, err)
	options.Store = store.FS(files)
	part, err := dataset.OpenSplit(t.Context(), splits[0], &options)
	check(t, err)
	defer part.Close()
	same(t, []string{"1"}, rowsOf(t, part, some))
}

func TestBadFieldIDsAndDefaultsAreRefused(t *testing.T) {
	for words, change := range map[string]func(*dataset.Options){
		"needs":         func(o *dataset.Options) { o.ByFieldID = false },
		"no top column": func(o *dataset.Options) { o.Defaults["user.age"] = 1 },
		"exactly":       func(o *dataset.Options) { o.Defaults["id"] = 1.5 },
		"expects":       func(o *dataset.Options) { o.Defaults["name"] = 1 },
		"cannot have":   func(o *dataset.Options) { o.Defaults["user"] = 1 },
	} {
		files, options := evolvedTable(t)
		options.Store = store.FS(files)
		change(&options)
		_, err := dataset.Open(t.Context(), "", &options)
		failsWith(t, err, words)
	}
}
