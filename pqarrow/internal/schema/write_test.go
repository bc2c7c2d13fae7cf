package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

func storedElements(dt arrow.DataType, pairs ...string) (string, error) {
	metadata := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		metadata[pairs[i]] = pairs[i+1]
	}
	elements, err := Elements(arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt, Metadata: arrow.MetadataFrom(metadata)}}, nil), StorageChoices{})
	if err != nil {
		return "", err
	}
	var lines []string
	for _, e := range elements[1:] {
		line := e.RepetitionType.Value.String() + " " + e.Name
		if e.Type.Set {
			line += " " + strings.Replace(e.Type.Value.String(), "FIXED_LEN_BYTE_ARRAY", fmt.Sprint(e.TypeLength.Value, " bytes"), 1)
		}
		if e.Annotation().Kind != format.LogicalNone {
			line += " " + e.Annotation().String()
		}
		if e.FieldID.Set {
			line += fmt.Sprint(" = ", e.FieldID.Value)
		}
		lines = append(lines, line)
	}
	return strings.TrimPrefix(strings.Join(lines, "; "), "REQUIRED a "), nil
}

func TestArrowTypesAreStoredAsOthersExpect(t *testing.T) {
	const extension = arrowschema.ExtensionNameKey
	text, binary := arrow.BinaryTypes.String, arrow.BinaryTypes.Binary
	group := arrow.StructOf(arrow.Field{Name: "x", Type: binary})
	for _, c := range []struct {
		dt    arrow.DataType
		pairs []string
		want  string
	}{
		{arrow.Null, nil, "OPTIONAL a INT32 UNKNOWN"},
		{arrow.PrimitiveTypes.Int32, []string{arrowschema.FieldIDKey, "7"}, "INT32 = 7"},
		{arrow.PrimitiveTypes.Int64, []string{arrowschema.FieldIDKey, "-1"}, "INT64"},
		{arrow.PrimitiveTypes.Uint32, nil, "INT32 INT(32, signed=false)"},
		{arrow.FixedWidthTypes.Float16, nil, "2 bytes FLOAT16"},
		{&arrow.Decimal32Type{Precision: 2}, nil, "1 bytes DECIMAL(2, 0)"},
		{&arrow.Decimal32Type{Precision: 7, Scale: 7}, nil, "4 bytes DECIMAL(7, 7)"},
		{&arrow.Decimal128Type{Precision: 19, Scale: 1}, nil, "9 bytes DECIMAL(19, 1)"},
		{&arrow.Decimal256Type{Precision: 76, Scale: 1}, nil, "32 bytes DECIMAL(76, 1)"},
		{arrow.FixedWidthTypes.Date64, nil, "INT32 DATE"},
		{arrow.FixedWidthTypes.Time32s, nil, "INT32 TIME(MILLIS, utc=false)"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "+01:00"}, nil, "INT64 TIMESTAMP(MILLIS, utc=true)"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, nil, "INT64 TIMESTAMP(NANOS, utc=false)"},
		{arrow.FixedWidthTypes.Duration_s, nil, "INT64"},
		{arrow.FixedWidthTypes.MonthInterval, nil, "12 bytes INTERVAL"},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, arrow.BinaryTypes.StringView), nil, "BYTE_ARRAY STRING"},
		{text, []string{extension, arrowschema.JSONName}, "BYTE_ARRAY JSON"},
		{text, []string{arrowschema.AnnotationKey, "ENUM"}, "BYTE_ARRAY ENUM"},
		{binary, []string{arrowschema.AnnotationKey, "BSON"}, "BYTE_ARRAY BSON"},
		{binary, []string{arrowschema.AnnotationKey, "ENUM"}, "BYTE_ARRAY"},
		{binary, []string{extension, arrowschema.WKBName, arrowschema.ExtensionMetadataKey, `{"edges":"karney"}`}, "BYTE_ARRAY GEOGRAPHY"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 16}, []string{extension, arrowschema.UUIDName}, "16 bytes UUID"},
		{group, []string{extension, arrowschema.VariantName}, "VARIANT; REQUIRED x BYTE_ARRAY"},
		{group, []string{arrowschema.AnnotationKey, "FILE"}, "FILE; REQUIRED x BYTE_ARRAY"},
		{arrow.FixedSizeListOf(2, binary), nil, "LIST; REPEATED list; OPTIONAL element BYTE_ARRAY"},
		{arrow.MapOf(binary, binary), nil, "MAP; REPEATED key_value; REQUIRED key BYTE_ARRAY; OPTIONAL value BYTE_ARRAY"},
	} {
		if got, err := storedElements(c.dt, c.pairs...); err != nil || got != c.want {
			t.Errorf("%s with %q: got %q, %v, want %q", c.dt, c.pairs, got, err, c.want)
		}
	}
}

func TestTypesThatParquetCannotHoldAreRefused(t *testing.T) {
	for _, dt := range []arrow.DataType{
		arrow.StructOf(), arrow.SparseUnionOf(nil, nil), arrow.DenseUnionOf(nil, nil), arrow.MapOf(arrow.Null, arrow.Null),
		&arrow.FixedSizeBinaryType{}, &arrow.Decimal128Type{Precision: 5, Scale: -1}, &arrow.Decimal128Type{Precision: 5, Scale: 6},
		&arrow.Decimal32Type{Precision: 10}, &arrow.Time32Type{Unit: arrow.Nanosecond},
	} {
		_, err := storedElements(arrow.ListOf(dt))
		if !errors.Is(err, fault.ErrUnsupported) || !strings.HasPrefix(err.Error(), `column "a.element": `) {
			t.Errorf("%s: got %v, want an ErrUnsupported that names the column", dt, err)
		}
	}
}

func TestGeospatialAnnotationsBothWays(t *testing.T) {
	geometry := func(crs string) format.LogicalType {
		return format.LogicalType{Kind: format.LogicalGeometry, CRS: format.Some(crs)}
	}
	footer := []format.KeyValue{{Key: "albers", Value: format.Some(`{"name": "A & B"}`)}}
	for metadata, annotation := range map[string]format.LogicalType{
		`{"crs":"OGC:CRS84","crs_type":"authority_code"}`:                     {Kind: format.LogicalGeometry},
		`{"crs":"OGC:CRS84","crs_type":"authority_code","edges":"spherical"}`: {Kind: format.LogicalGeography},
		`{"crs":"EPSG:4269","edges":"karney"}`:                                {Kind: format.LogicalGeography, CRS: format.Some("EPSG:4269"), Algorithm: format.Some(format.Karney)},
		`{}`:                                                                  geometry("srid:0"),
		`{"crs":"5070","crs_type":"srid"}`:                                    geometry("srid:5070"),
		`{"crs":{"name":"C"},"crs_type":"projjson"}`:                          geometry(`{"name":"C"}`),
		`{"crs":{"name":"A & B"},"crs_type":"projjson"}`:                      geometry("projjson:albers"),
		`{"crs":"projjson:missing"}`:                                          geometry("projjson:missing"),
	} {
		if got := geoMetadata(annotation, footer); got != metadata {
			t.Errorf("got the metadata %s, want %s", got, metadata)
		}
		got, err := geoAnnotation(metadata, arrow.NewMetadata([]string{"albers"}, []string{footer[0].Value.Value}))
		if diff := cmp.Diff(annotation, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", metadata, err, diff)
		}
	}
	for _, metadata := range []string{`{`, `{"edges":"curly"}`} {
		if _, err := geoAnnotation(metadata, arrow.Metadata{}); !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("%s: got %v, want an ErrUnsupported", metadata, err)
		}
	}
}
