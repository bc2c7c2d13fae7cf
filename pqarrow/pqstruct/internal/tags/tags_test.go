package tags

import (
	"reflect"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/codecs"
)

func TestTagsAreParsed(t *testing.T) {
	for text, want := range map[reflect.StructTag]Field{
		`json:"a"`:                               {},
		`parquet:"-"`:                            {Omitted: true},
		`parquet:"-,"`:                           {Tag: Tag{Name: "-"}},
		`protobuf:"varint,1,name=b"`:             {Tag: Tag{Name: "b"}},
		`parquet:"a" protobuf:"name=b"`:          {Tag: Tag{Name: "a"}},
		`parquet:"a, optional,list,id(07)"`:      {Tag: Tag{Name: "a", Optional: true, List: true, ID: "7"}},
		`parquet:",lz4,dict"`:                    {Tag: Tag{Storage: Storage{codecs.LZ4Raw, "dict"}}},
		`parquet:",decimal(2:18)"`:               {Tag: Tag{Type: Type{Name: "decimal", Scale: 2, Precision: 18}}},
		`parquet-key:"key,timestamp"`:            {Key: Tag{Type: Type{Name: "timestamp", Unit: arrow.Millisecond}}},
		`parquet-value:",uint(16)"`:              {Value: Tag{Type: Type{Name: "uint", Bits: 16}}},
		`parquet:",time(nanosecond:local)"`:      {Tag: Tag{Type: Type{Name: "time", Unit: arrow.Nanosecond, HasUnit: true, Local: true}}},
		`parquet:",geography(EPSG:4326:Karney)"`: {Tag: Tag{Type: Type{Name: "geography", CRS: "EPSG:4326", Edges: "karney"}}},
	} {
		got, err := Parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", text, err, diff)
		}
	}
}

func TestMalformedTagsAreErrors(t *testing.T) {
	for text, want := range map[reflect.StructTag]string{
		`parquet:",gzip,zstd"`:             "second codec",
		`parquet:",dict,delta"`:            "second encoding",
		`parquet:",json,decimal(1:2)"`:     "second type",
		`parquet:",optional(1)"`:           "not an option",
		`parquet:",variant"`:               "not supported",
		`parquet:",id(-1)"`:                "needs a field id",
		`parquet:",id(1"`:                  "bracket",
		`parquet:",int"`:                   "needs a width",
		`parquet:",decimal(18:2)"`:         "needs a scale",
		`parquet:",decimal(0:77)"`:         "needs a scale",
		`parquet:",timestamp(second)"`:     "takes millisecond",
		`parquet:",time(microsecond:cet)"`: "takes millisecond",
		`parquet:",geography(a:b:c)"`:      "must end in one of",
		`parquet-element:"item"`:           `fixes the name as "element"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want one with %q", text, err, want)
		}
	}
}
