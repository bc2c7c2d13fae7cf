package render_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/internal/fault"
)

// keysABC is the metadata of the keys a, b and c.
const keysABC = "\x11\x03\x00\x01\x02\x03abc"

func encoded(value string) string {
	if value == "" {
		return "null"
	}
	return `"` + base64.StdEncoding.EncodeToString([]byte(value)) + `"`
}

func shreddedAs(typed arrow.DataType, more ...arrow.Field) *arrow.StructType {
	return arrow.StructOf(append(more,
		arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary, Nullable: true}, arrow.Field{Name: "typed_value", Type: typed, Nullable: true})...)
}

func printVariant(metadata, value string, typed arrow.DataType, typedValue string) (string, error) {
	dt := shreddedAs(typed, arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary})
	values := fromJSON(dt, fmt.Sprintf(`[{"metadata": %s, "value": %s, "typed_value": %s}]`, encoded(metadata), encoded(value), typedValue))
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: dt, Metadata: extension("arrow.parquet.variant")}}, nil)
	line, err := printed(array.NewRecordBatch(schema, []arrow.Array{values}, 1), render.NewJSONL)
	return strings.TrimSuffix(strings.TrimPrefix(line, `{"v":`), "}\n"), err
}

var (
	int8Type  = arrow.PrimitiveTypes.Int8
	objectOfB = arrow.StructOf(arrow.Field{Name: "b", Type: shreddedAs(int8Type)})
	variants  = []struct {
		value      string
		typed      arrow.DataType
		typedValue string
		want       string // empty for an error
	}{
		{"", int8Type, `null`, `null`},
		{"", int8Type, `34`, `34`},
		{"\x0dn/a", int8Type, `null`, `"n/a"`},
		{"\x20\x02\xfb\xff\xff\xff", int8Type, `null`, `-0.05`},
		{"", &arrow.Decimal128Type{Precision: 9, Scale: 2}, `"-0.05"`, `-0.05`},
		{"\x30\x01\x00\x00\x00\x00\x00\x00\x00", int8Type, `null`, `"1970-01-01T00:00:00.000001Z"`},
		{"\x03\x02\x00\x01\x02\x04\x00", int8Type, `null`, `[true,null]`},
		{"", arrow.ListOf(shreddedAs(int8Type)), `[{"typed_value": 1}, {"value": "BA=="}, {}]`, `[1,true,null]`},
		{"\x02\x02\x00\x02\x00\x01\x02\x04\x08", objectOfB, `{"b": {"typed_value": 1}}`, `{"a":true,"b":1,"c":false}`},
		{"", objectOfB, `{"b": {}}`, `{}`},
		{"\x04", objectOfB, `{"b": {}}`, ""},
		{"\x04", int8Type, `1`, ""},
		{"\x0dn", int8Type, `null`, ""},
		{"\x05\xff", int8Type, `null`, ""},
		{"", arrow.PrimitiveTypes.Uint32, `1`, ""},
	}
)

func TestVariants(t *testing.T) {
	for _, test := range variants {
		got, err := printVariant(keysABC, test.value, test.typed, test.typedValue)
		if got != test.want || errors.Is(err, fault.ErrFormat) != (test.want == "") {
			t.Errorf("%q and %s: got %s and %v, want %s", test.value, test.typedValue, got, err, test.want)
		}
	}
}

func FuzzVariant(f *testing.F) {
	for _, test := range variants {
		f.Add(keysABC, test.value)
	}
	f.Fuzz(func(t *testing.T, metadata, value string) {
		for _, typedValue := range []string{`null`, `{"b": {"typed_value": 1}}`} {
			if got, err := printVariant(metadata, value, objectOfB, typedValue); err == nil && !json.Valid([]byte(got)) {
				t.Fatalf("%s is not JSON", got)
			}
		}
	})
}
