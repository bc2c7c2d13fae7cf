package metadata

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

const geoKey = "geo"

// uniteGeoParquet makes unknown each coordinate system on which two files disagree.
func uniteGeoParquet(ours, theirs object) (changed bool) {
	others := jsonAs[object](theirs["columns"])
	for name, entry := range jsonAs[object](ours["columns"]) {
		column, twin := jsonAs[object](entry), jsonAs[object](others[name])
		if column != nil && twin != nil && !reflect.DeepEqual(crsOf(column), crsOf(twin)) {
			column["crs"], changed = nil, true
		}
	}
	return changed
}

// crsOf returns what identifies a column's coordinate system, which is nil if
// that is unknown. Versions of PROJ spell one system differently, but for its id.
func crsOf(column object) any {
	crs, given := column["crs"]
	if !given {
		return arrowschema.DefaultCRS
	}
	if id := jsonAs[object](jsonAs[object](crs)["id"]); id != nil {
		return fmt.Sprint(id["authority"], ":", id["code"])
	}
	return crs
}

// correctGeoParquet keeps the geometry columns that are left, without what it
// said of rows that have changed.
func correctGeoParquet(d *described, root object) bool {
	columns, ok := root["columns"].(object)
	if !ok {
		return !d.Columns
	}
	maps.DeleteFunc(columns, func(name string, _ any) bool { return d.column(name) == nil })
	for _, entry := range columns {
		column := jsonAs[object](entry)
		if !d.hasPaths(column["covering"]) {
			delete(column, "covering")
		}
		if d.Rows {
			delete(column, "bbox")
			if column["geometry_types"] != nil {
				column["geometry_types"] = []any{} // it must list exactly those present, or none
			}
		}
		if d.Merged {
			delete(column, "orientation")
		}
	}
	for i := 0; i < d.schema.NumFields() && columns[jsonAs[string](root["primary_column"])] == nil; i++ {
		root["primary_column"] = d.schema.Field(i).Name
	}
	return len(columns) > 0
}

// hasPaths reports whether each array of names in a covering leads to a field.
func (d *described) hasPaths(covering any) bool {
	for _, member := range jsonAs[object](covering) {
		if !d.hasPaths(member) {
			return false
		}
	}
	path := jsonAs[[]any](covering)
	if len(path) == 0 {
		return true
	}
	dt := d.column(path[0])
	for _, name := range path[1:] {
		parent, ok := dt.(*arrow.StructType)
		if !ok {
			return false
		}
		field, _ := parent.FieldByName(jsonAs[string](name))
		dt = field.Type
	}
	return dt != nil
}
