package metadata

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

const pandasKey = "pandas"

// arrowDtype ends the name of a dtype that stands for an Arrow type.
const arrowDtype = "[pyarrow]"

// correctPandas keeps the dtypes and the index levels that still apply. A column
// that is not listed gets pandas' default dtype, so new ones need no entry.
func correctPandas(d *described, root object) bool {
	listed := map[string]bool{}
	removeItems(root, "columns", func(item any) bool {
		entry := jsonAs[object](item)
		name := pandasName(entry)
		dt := d.column(name)
		listed[name] = true
		if dt != nil && entry != nil {
			correctDtype(entry, dt)
			if dtype, ok := entry["numpy_type"].(string); ok && d.Columns {
				entry["numpy_type"] = refittedDtype(dtype, dt)
			}
		}
		return dt == nil
	})
	removeItems(root, "index_columns", func(level any) bool {
		if r := jsonAs[object](level); r["kind"] == "range" {
			return d.Rows || d.rows != unknownRows && rangeLength(r) != d.rows
		}
		return d.column(level) == nil
	})
	// pandas parses every column's name as a label of these levels, which fails
	// on a new name unless labels are plain text.
	if levels := jsonAs[[]any](root["column_indexes"]); len(levels) > 0 && slices.ContainsFunc(d.schema.Fields(), func(f arrow.Field) bool { return !listed[f.Name] }) {
		kind := jsonAs[string](jsonAs[object](levels[0])["pandas_type"])
		if len(levels) > 1 || !slices.Contains([]string{"unicode", "string", "object", "mixed", "mixed-integer"}, kind) {
			root["column_indexes"] = []any{}
		}
	}
	return true
}

func pandasName(entry object) string {
	if name, ok := entry["field_name"].(string); ok {
		return name
	}
	return fmt.Sprint(entry["name"]) // before pyarrow 0.8, and from other writers
}

// rangeLength returns the rows of a RangeIndex, or unknownRows.
func rangeLength(r object) int64 {
	var bounds [3]int64
	for i, member := range []string{"start", "stop", "step"} {
		var err error
		if bounds[i], err = jsonAs[json.Number](r[member]).Int64(); err != nil {
			return unknownRows
		}
	}
	span, step := bounds[1]-bounds[0], bounds[2]
	if step < 0 {
		span, step = -span, -step
	}
	if step == 0 {
		return unknownRows
	}
	return max(0, (span+step-1)/step)
}

// correctDtype mends a column's entry where it names another type. pandas casts to
// the dtypes that are not NumPy's, so one that is too narrow fails or loses digits.
func correctDtype(entry object, dt arrow.DataType) {
	kind, dtype, details := jsonAs[string](entry["pandas_type"]), jsonAs[string](entry["numpy_type"]), jsonAs[object](entry["metadata"])
	if number := numberName(dt); number != "" && isNumberName(kind) && !strings.EqualFold(kind, number) {
		entry["pandas_type"], entry["numpy_type"] = number, dtypeLike(dtype, number)
		return
	}
	stale := isNumberName(kind) && numberName(dt) == "" ||
		kind == "empty" && dt.ID() != arrow.NULL ||
		(kind == "unicode" || dtype == "str" || dtype == "string") && !isText(dt) && dt.ID() != arrow.NULL
	switch dt := dt.(type) {
	case arrow.DecimalType:
		if details["precision"] != nil {
			precision, scale := json.Number(strconv.Itoa(int(dt.GetPrecision()))), json.Number(strconv.Itoa(int(dt.GetScale())))
			if details["precision"] != precision || details["scale"] != scale {
				details["precision"], details["scale"], entry["numpy_type"] = precision, scale, "object"
			}
		}
	case *arrow.TimestampType:
		// Without ARROW:schema every zone reads as UTC, and only this entry has the real one.
		if details["timezone"] != nil && dt.TimeZone != "" && dt.TimeZone != "UTC" {
			details["timezone"] = dt.TimeZone
		}
		if strings.HasPrefix(dtype, "timestamp[s") && dt.Unit == arrow.Millisecond {
			break // as Parquet stores seconds
		}
		if strings.HasPrefix(dtype, "timestamp[") {
			entry["numpy_type"] = refittedDtype(dtype, dt)
		}
	case arrow.ListLikeType:
		item, number := strings.TrimSuffix(strings.TrimPrefix(kind, "list["), "]"), numberName(arrays.LayoutOf(dt.Elem()))
		if isNumberName(item) && number != "" && item != number {
			entry["pandas_type"], entry["numpy_type"] = "list["+number+"]", "object"
		}
	}
	if stale {
		entry["pandas_type"], entry["numpy_type"], entry["metadata"] = "object", "object", nil
	}
}

// refittedDtype mends the dtypes that spell out a unit or the parts of a type. It is
// only for columns that may have changed: Parquet stores some units as others, and
// pandas rightly casts them back.
func refittedDtype(dtype string, dt arrow.DataType) string {
	family, parameters, _ := strings.Cut(dtype, "[")
	switch family {
	case "time32", "time64", "duration", "date32", "date64":
		switch dt.ID() {
		case arrow.TIME32, arrow.TIME64, arrow.DURATION:
			return dt.String() + arrowDtype
		case arrow.DATE64:
			return "date64[ms]" + arrowDtype
		}
	case "timestamp", "datetime64":
		// pandas casts to a datetime64 only if that has a zone.
		if t, ok := dt.(*arrow.TimestampType); ok && (family == "timestamp" || strings.Contains(parameters, ",")) {
			return family + "[" + t.Unit.String() + strings.TrimLeft(parameters, "mnus")
		}
	case "interval":
		if !isInterval(dt, parameters) {
			return "object"
		}
	case "period":
		if dt.ID() != arrow.INT64 {
			return "object"
		}
	}
	// The names of a nested type's parts are not worth parsing: pandas itself cannot.
	if strings.HasSuffix(dtype, arrowDtype) && (strings.Contains(dtype, "<") || family == "fixed_size_binary" && dtype != dt.String()+arrowDtype) {
		return "object"
	}
	return dtype
}

// isInterval takes what follows "interval[", which begins with the dtype of the ends.
func isInterval(dt arrow.DataType, parameters string) bool {
	ends, ok := dt.(*arrow.StructType)
	return ok && ends.NumFields() == 2 && ends.Field(0).Name == "left" && ends.Field(1).Name == "right" &&
		strings.HasPrefix(strings.ToLower(parameters), numberName(ends.Field(0).Type))
}

// dtypeLike returns the dtype for a number in the family of an old one: NumPy's,
// pandas' nullable ones or pyarrow's.
func dtypeLike(old, number string) string {
	switch {
	case strings.HasSuffix(old, arrowDtype):
		return number + arrowDtype
	case isNumberName(old) && old != strings.ToLower(old):
		return strings.NewReplacer("uint", "UInt", "int", "Int", "float", "Float").Replace(number)
	}
	return number
}

// numberName returns NumPy's name for an integer or a float, and otherwise "".
func numberName(dt arrow.DataType) string {
	if arrow.IsInteger(dt.ID()) || arrow.IsFloating(dt.ID()) {
		return dt.Name()
	}
	return ""
}

func isNumberName(name string) bool {
	family := strings.TrimRight(strings.ToLower(name), "0123456789")
	return len(family) < len(name) && (family == "int" || family == "uint" || family == "float")
}
