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

// correctPandas keeps the dtypes and the index levels that still apply. A column
// that is not listed gets pandas' default dtype, so new ones need no entry.
func correctPandas(d *described, root object) bool {
	listed := map[string]bool{}
	removeItems(root, "columns", func(item any) bool {
		entry := jsonAs[object](item)
		name, ok := entry["field_name"].(string)
		if !ok { // before pyarrow 0.8, and from other writers
			name = fmt.Sprint(entry["name"])
		}
		dt := d.column(name)
		if listed[name] = true; dt != nil && entry != nil {
			correctDtype(entry, dt)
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
		if strings.HasPrefix(dtype, "timestamp[") && !strings.HasPrefix(dtype, "timestamp["+dt.Unit.String()) {
			entry["numpy_type"] = "datetime64[" + dt.Unit.String() + "]"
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

// dtypeLike returns the dtype for a number in the family of an old one: NumPy's,
// pandas' nullable ones or pyarrow's.
func dtypeLike(old, number string) string {
	switch {
	case strings.HasSuffix(old, "[pyarrow]"):
		return number + "[pyarrow]"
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
