package metadata

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

const sparkKey = "org.apache.spark.sql.parquet.row.metadata"

// correctSpark fits Spark's schema to the columns. Spark believes it over
// Parquet's own, so it must list them all, with types that Spark can read them as.
func correctSpark(d *described, root object) bool {
	if root["type"] != "struct" {
		return !d.Columns
	}
	fields, ok := d.sparkFields(root, d.schema.Fields())
	root["fields"] = fields
	return ok
}

// sparkFields describes fields, and keeps what a struct's description, which may
// be nil, rightly says of them. It reports false if Spark has no type for one.
func (d *described) sparkFields(was object, fields []arrow.Field) ([]any, bool) {
	byName := map[string]object{}
	for _, entry := range jsonAs[[]any](was["fields"]) {
		byName[jsonAs[string](jsonAs[object](entry)["name"])] = jsonAs[object](entry)
	}
	entries := make([]any, len(fields))
	for i, field := range fields {
		old := byName[field.Name]
		entry := merged(object{"name": field.Name, "nullable": true, "metadata": object{}}, old)
		if entry["type"] = d.sparkType(old["type"], field); entry["type"] == nil {
			return nil, false
		}
		if !reflect.DeepEqual(entry["type"], old["type"]) {
			// These two spell out the old type, or parts of it.
			delete(jsonAs[object](entry["metadata"]), "__CHAR_VARCHAR_TYPE_STRING")
			delete(jsonAs[object](entry["metadata"]), "__COLLATIONS")
		}
		entry["nullable"] = field.Nullable || entry["nullable"] == true
		entries[i] = entry
	}
	return entries, true
}

// merged returns a new object, in which the members of over replace those of base.
func merged(base, over object) object {
	all := object{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// sparkType returns was if it fits a field, else the type that does, or nil.
func (d *described) sparkType(was any, field arrow.Field) any {
	old, layout := jsonAs[object](was), arrays.LayoutOf(field.Type)
	if old["type"] == "udt" {
		if fitted := d.sparkType(old["sqlType"], field); !reflect.DeepEqual(fitted, old["sqlType"]) {
			return fitted
		}
		return was
	}
	switch dt := layout.(type) {
	case *arrow.StructType:
		_, hasMetadata := dt.FieldByName("metadata")
		extension, _ := arrowschema.ExtensionOf(field)
		if was == "variant" && hasMetadata && dt.NumFields() > 1 || arrowschema.IsVariant(extension) {
			return "variant"
		}
		if fields, ok := d.sparkFields(old, dt.Fields()); ok {
			return object{"type": "struct", "fields": fields}
		}
	case *arrow.MapType:
		key, value := d.sparkType(old["keyType"], dt.KeyField()), d.sparkType(old["valueType"], dt.ItemField())
		if key != nil && value != nil {
			nullable := dt.ItemField().Nullable || old["valueContainsNull"] == true
			return object{"type": "map", "keyType": key, "valueType": value, "valueContainsNull": nullable}
		}
	case arrow.ListLikeType:
		if item := d.sparkType(old["elementType"], dt.ElemField()); item != nil {
			return object{"type": "array", "elementType": item, "containsNull": dt.ElemField().Nullable || old["containsNull"] == true}
		}
	default:
		if d.sparkAliasFits(jsonAs[string](was), dt) {
			return was
		}
		if name := d.sparkLeaf(dt); name != "" {
			return name
		}
	}
	return nil
}

// sparkAliasFits knows the types that only Spark's schema tells from their storage.
func (d *described) sparkAliasFits(name string, dt arrow.DataType) bool {
	switch word, rest, _ := strings.Cut(strings.ReplaceAll(name, "(", " "), " "); word {
	case "string", "char", "varchar":
		return isText(dt)
	case "interval":
		if strings.HasPrefix(rest, "year") || strings.HasPrefix(rest, "month") {
			return dt.ID() == arrow.INT32
		}
		return dt.ID() == arrow.INT64
	case "timestamp": // INT96 is read without a zone
		return dt.ID() == arrow.TIMESTAMP
	case "time":
		return dt.ID() == arrow.TIME64
	case "geometry", "geography":
		return d.sparkLeaf(dt) == "binary"
	case "void":
		return dt.ID() == arrow.NULL
	}
	return false
}

var sparkLeaves = map[arrow.Type]string{
	arrow.BOOL: "boolean", arrow.FLOAT32: "float", arrow.FLOAT64: "double",
	arrow.INT8: "byte", arrow.INT16: "short", arrow.INT32: "integer", arrow.INT64: "long",
	arrow.UINT8: "short", arrow.UINT16: "integer", arrow.UINT32: "long", arrow.UINT64: "decimal(20,0)",
	arrow.DATE32: "date", arrow.DATE64: "date", arrow.DURATION: "long",
	arrow.STRING: "string", arrow.LARGE_STRING: "string", arrow.STRING_VIEW: "string",
	arrow.BINARY: "binary", arrow.LARGE_BINARY: "binary", arrow.BINARY_VIEW: "binary", arrow.FIXED_SIZE_BINARY: "binary",
}

// sparkLeaf returns the type that Spark gives a leaf as we store it, or "".
func (d *described) sparkLeaf(dt arrow.DataType) string {
	switch dt := dt.(type) {
	case arrow.DecimalType:
		if dt.GetPrecision() <= decimal128.MaxPrecision {
			return fmt.Sprintf("decimal(%d,%d)", dt.GetPrecision(), dt.GetScale())
		}
	case *arrow.TimestampType:
		switch {
		case d.int96, dt.Unit != arrow.Nanosecond && dt.TimeZone != "":
			return "timestamp"
		case dt.Unit != arrow.Nanosecond:
			return "timestamp_ntz"
		}
	}
	return sparkLeaves[dt.ID()]
}
