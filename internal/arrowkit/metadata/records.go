package metadata

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// recordFits checks an Avro or Iceberg schema, whose JSON is nearly the same. One
// that does not fit is dropped, as their readers do well with Parquet's own.
func recordFits(d *described, root object) bool {
	if root["fields"] == nil {
		return !d.Columns
	}
	return recordFieldsFit(root, d.schema.Fields())
}

func recordFieldsFit(record object, fields []arrow.Field) bool {
	return slices.EqualFunc(jsonAs[[]any](record["fields"]), fields, func(item any, field arrow.Field) bool {
		entry := jsonAs[object](item)
		// Iceberg says "required", and Avro has a union with null.
		optional := entry["required"] == false || entry["type"] == "null" || slices.Contains(jsonAs[[]any](entry["type"]), "null")
		return entry["name"] == field.Name && (optional || !field.Nullable) && recordTypeFits(entry["type"], field.Type)
	})
}

// recordLeaves are the Arrow types of the leaves that a merge or a target can widen.
var recordLeaves = map[string][]arrow.Type{
	"int":    {arrow.INT8, arrow.INT16, arrow.INT32, arrow.UINT8, arrow.UINT16},
	"long":   {arrow.INT64, arrow.UINT32, arrow.UINT64},
	"float":  {arrow.FLOAT32},
	"double": {arrow.FLOAT64},
	"string": {arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW},
	"null":   {arrow.NULL},
}

func recordTypeFits(t any, dt arrow.DataType) bool {
	dt = arrays.LayoutOf(dt)
	if union, ok := t.([]any); ok {
		branches := slices.DeleteFunc(slices.Clone(union), func(branch any) bool { return branch == "null" })
		return len(branches) != 1 || recordTypeFits(branches[0], dt) // several are stored as a struct
	}
	o, name := jsonAs[object](t), jsonAs[string](t)
	if o != nil {
		name = jsonAs[string](o["type"])
	}
	switch dt := dt.(type) {
	case *arrow.StructType:
		return o == nil && recordLeaves[name] == nil || recordFieldsFit(o, dt.Fields()) // the first names an earlier record
	case *arrow.MapType:
		return recordTypeFits(o["key"], dt.KeyType()) && recordTypeFits(o["value"], dt.ItemType()) && recordTypeFits(o["values"], dt.ItemType())
	case arrow.ListLikeType:
		return recordTypeFits(o["element"], dt.Elem()) && recordTypeFits(o["items"], dt.Elem())
	case arrow.DecimalType:
		if o["precision"] != nil {
			name = fmt.Sprintf("decimal(%v,%v)", o["precision"], merged(object{"scale": 0}, o)["scale"])
		}
		if strings.HasPrefix(name, "decimal(") {
			return strings.ReplaceAll(name, " ", "") == fmt.Sprintf("decimal(%d,%d)", dt.GetPrecision(), dt.GetScale())
		}
	case *arrow.TimestampType:
		if _, unit, ok := strings.Cut(jsonAs[string](o["logicalType"]), "timestamp-"); ok {
			return unit == storedUnits[dt.Unit]
		}
	}
	return o["logicalType"] != nil || recordLeaves[name] == nil || slices.Contains(recordLeaves[name], dt.ID())
}

// correctHuggingFace keeps the features that fit. The library infers the others.
func correctHuggingFace(d *described, root object) bool {
	maps.DeleteFunc(jsonAs[object](jsonAs[object](root["info"])["features"]), func(name string, feature any) bool {
		dt := d.column(name)
		return dt == nil || !featureFits(feature, dt)
	})
	if d.Change != (Change{}) {
		delete(root, "fingerprint")
	}
	return true
}

func featureFits(feature any, dt arrow.DataType) bool {
	o, dt := jsonAs[object](feature), arrays.LayoutOf(dt)
	if dtype := jsonAs[string](o["dtype"]); o["_type"] == "Value" && isNumberName(dtype) {
		return dtype == numberName(dt)
	}
	switch dt := dt.(type) {
	case *arrow.StructType:
		return o == nil || o["_type"] != nil || len(o) == dt.NumFields() &&
			!slices.ContainsFunc(dt.Fields(), func(f arrow.Field) bool { return o[f.Name] == nil || !featureFits(o[f.Name], f.Type) })
	case arrow.ListLikeType:
		return featureFits(o["feature"], dt.Elem())
	}
	return true
}

var storedUnits = [...]string{arrow.Second: "millis", arrow.Millisecond: "millis", arrow.Microsecond: "micros", arrow.Nanosecond: "nanos"}
