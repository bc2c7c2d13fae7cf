package metadata_test

import (
	"encoding/json"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
)

func TestDescribingKeysAreCorrectedOrDropped(t *testing.T) {
	const spark, same, dropped = "org.apache.spark.sql.parquet.row.metadata", "same", ""
	fields := []arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		{Name: "s", Type: arrow.StructOf(arrow.Field{Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Float64)})},
		{Name: "g", Type: arrow.BinaryTypes.Binary},
	}
	partitions := func(name string) string {
		text, err := arrowschema.Encode(arrow.NewSchema([]arrow.Field{{Name: name, Type: arrow.PrimitiveTypes.Int64}}, nil))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	sparkS := `{"name": "s", "nullable": false, "metadata": {}, "type": {"type": "struct", "fields": [
		{"name": "l", "nullable": false, "metadata": {}, "type": {"type": "array", "elementType": "double", "containsNull": true}}]}}`
	sparkG := `{"name": "g", "type": "binary", "nullable": true, "metadata": {}}`
	avro := func(n string) string {
		return `{"type": "record", "fields": [{"name": "n", "type": ` + n + `}, {"name": "s", "type":
			{"type": "record", "fields": [{"name": "l", "type": {"type": "array", "items": "double"}}]}}, {"name": "g", "type": "bytes"}]}`
	}
	iceberg := func(item string) string {
		return `{"type": "struct", "fields": [{"name": "n", "required": false, "type": "long"}, {"name": "s", "type":
			{"type": "struct", "fields": [{"name": "l", "type": {"type": "list", "element": "` + item + `"}}]}}, {"name": "g", "type": "binary"}]}`
	}
	columns, rows, merged := metadata.Change{Columns: true}, metadata.Change{Rows: true}, metadata.Change{Merged: true}
	for _, c := range []struct {
		key    string
		change metadata.Change
		value  string
		want   string
	}{
		{spark, rows, `{"type": "struct", "fields": [{"name": "n", "type": "interval day to second", "nullable": true, "metadata": {}}, ` + sparkS + `, ` + sparkG + `]}`, same},
		{
			spark, merged, `{"type": "struct", "fields": [{"name": "gone", "type": "string"}, {"name": "n", "type": "integer", "nullable": false, "metadata": {"comment": "c"}},
				{"name": "s", "nullable": false, "type": {"type": "udt", "sqlType": {"type": "struct", "fields": [{"name": "gone", "type": "byte"}, {"name": "l", "nullable": false}]}}}]}`,
			`{"type": "struct", "fields": [{"name": "n", "type": "long", "nullable": true, "metadata": {"comment": "c"}}, ` + sparkS + `, ` + sparkG + `]}`,
		},
		{
			"pandas", merged, `{"index_columns": ["gone", "g"], "column_indexes": [{"pandas_type": "int64"}], "pandas_version": "3", "columns": [
				{"field_name": "gone"}, {"field_name": "n", "pandas_type": "int32", "numpy_type": "Int32"}, {"field_name": "g", "pandas_type": "bytes"}]}`,
			`{"index_columns": ["g"], "column_indexes": [], "pandas_version": "3", "columns": [
				{"field_name": "n", "pandas_type": "int64", "numpy_type": "Int64"}, {"field_name": "g", "pandas_type": "bytes"}]}`,
		},
		{"pandas", columns, `{"index_columns": [{"kind": "range", "start": 0, "stop": 9, "step": 1}]}`, same},
		{"pandas", rows, `{"index_columns": [{"kind": "range", "start": 0, "stop": 9, "step": 1}]}`, `{"index_columns": []}`},
		{"pandas", rows, `not JSON`, dropped},
		{"geo", columns, `{"primary_column": "g", "columns": {"g": {"bbox": [0, 0, 1, 1], "covering": {"bbox": {"xmin": ["s", "l"]}}}}}`, same},
		{
			"geo", rows, `{"primary_column": "gone", "columns": {"gone": {}, "g": {"encoding": "WKB", "bbox": [0, 0, 1, 1], "geometry_types": ["Point"],
				"covering": {"bbox": {"xmin": ["s", "gone"]}}}}}`,
			`{"primary_column": "g", "columns": {"g": {"encoding": "WKB", "geometry_types": []}}}`,
		},
		{"geo", columns, `{"primary_column": "gone", "columns": {"gone": {}}}`, dropped},
		{"parquet.avro.schema", merged, avro(`["null", "long"]`), same},
		{"parquet.avro.schema", merged, avro(`["null", "int"]`), dropped},
		{"avro.schema", merged, avro(`"long"`), dropped},
		{"iceberg.schema", rows, iceberg("double"), same},
		{"iceberg.schema", merged, iceberg("float"), dropped},
		{
			"huggingface", merged, `{"fingerprint": "f", "info": {"features": {"gone": {}, "n": {"_type": "Value", "dtype": "int32"}, "g": {"_type": "Value", "dtype": "binary"}}}}`,
			`{"info": {"features": {"g": {"_type": "Value", "dtype": "binary"}}}}`,
		},
		{"r", rows, "A\n3", dropped},
		{"thrift.class", rows, "a.B", same},
		{"thrift.class", columns, "a.B", dropped},
		{"chevron:partitions", columns, partitions("year"), same},
		{"chevron:partitions", columns, partitions("n"), dropped},
		{"owner", merged, `{"columns": ["gone"]}`, same},
	} {
		keys := arrow.NewMetadata([]string{c.key}, []string{c.value})
		s := arrow.NewSchema(fields, &keys)
		got, found := metadata.Corrected(s, c.change).Metadata().GetValue(c.key)
		switch c.want {
		case same, dropped:
			if c.want == same && got != c.value || c.want == dropped && found {
				t.Errorf("%s: %s became %q, want %q", c.key, c.value, got, c.want)
			}
		default:
			var wantJSON, gotJSON any
			if err := json.Unmarshal([]byte(c.want), &wantJSON); err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal([]byte(got), &gotJSON); err != nil || !cmp.Equal(wantJSON, gotJSON) {
				t.Errorf("%s: %v (-want +got):\n%s", c.key, err, cmp.Diff(wantJSON, gotJSON))
			}
		}
		if metadata.Corrected(s, metadata.Change{}) != s {
			t.Errorf("%s: changed without a change", c.key)
		}
	}
}

func TestMergedCoordinateSystemsThatDifferBecomeUnknown(t *testing.T) {
	geo := func(members string) arrow.Metadata {
		return arrow.NewMetadata([]string{"geo"}, []string{`{"columns":{"g":{` + members + `}}}`})
	}
	const mercator, unknown = `"crs":{"id":{"authority":"EPSG","code":3857}}`, `"crs":null`
	for _, c := range [][3]string{
		{mercator, `"crs":{"name":"another spelling","id":{"authority":"EPSG","code":3857}}`, mercator},
		{``, `"crs":{"id":{"authority":"OGC","code":"CRS84"}}`, ``},
		{``, mercator, unknown},
		{mercator, unknown, unknown},
	} {
		if got := metadata.Merged(geo(c[0]), geo(c[1])); !got.Equal(geo(c[2])) {
			t.Errorf("{%s} with {%s}: got %v, want {%s}", c[0], c[1], got, c[2])
		}
	}
}

func TestMergedKeysDescribeTheColumnsOfBothFiles(t *testing.T) {
	const spark = "org.apache.spark.sql.parquet.row.metadata"
	fields := func(list string) string { return `{"fields":[` + list + `],"type":"struct"}` }
	nested := func(list string) string {
		return fields(`{"name":"l","type":{"elementType":` + fields(list) + `,"type":"array"}}`)
	}
	column := func(kind, dtype string) string {
		return `{"columns":[{"field_name":"a","metadata":null,"numpy_type":"` + dtype + `","pandas_type":"` + kind + `"}]}`
	}
	const a, b = `{"name":"a","type":"varchar(3)"}`, `{"name":"b","type":"interval day"}`
	for _, c := range [][4]string{
		{spark, fields(a), fields(b + "," + a), fields(a + "," + b)},
		{spark, nested(a), nested(b), nested(a + "," + b)},
		{spark, fields(`{"name":"b","type":"void"}`), fields(b), fields(b)},
		{spark, "", fields(b), fields(b)},
		{spark, fields(a), "not JSON", fields(a)},
		{"pandas", column("int64", "int64"), column("int64", "Int64"), column("int64", "Int64")},
		{"pandas", column("int64", "Int64"), column("int64", "int64"), column("int64", "Int64")},
		{"pandas", column("empty", "object"), column("bool", "boolean"), column("bool", "boolean")},
		{"pandas", "", `{"index_columns":["i"],"columns":[{"name":"i"}],"pandas_version":"3"}`, `{"column_indexes":[],"columns":[{"name":"i"}],"index_columns":[],"pandas_version":"3"}`},
		{"geo", "", `{"columns":{"g":{}}}`, ""},
	} {
		var first arrow.Metadata
		if c[1] != "" {
			first = arrow.NewMetadata(c[:1], c[1:2])
		}
		if got, _ := metadata.Merged(first, arrow.NewMetadata(c[:1], c[2:3])).GetValue(c[0]); got != c[3] {
			t.Errorf("%s with %s: got %s, want %s", c[1], c[2], got, c[3])
		}
	}
}
