package metadata

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// unions add to a key's value what another file's says, and report whether it changed.
var unions = []struct {
	key   string
	unite func(ours, theirs object) bool
}{{sparkKey, uniteSpark}, {pandasKey, unitePandas}, {geoKey, uniteGeoParquet}}

// Merged returns the metadata of a file whose rows another's are added to. It takes
// what Spark and pandas say of the other's columns, and a geometry column's coordinate
// system becomes unknown if the other names a different one. [Corrected] does the
// rest, which needs no look at the other file.
func Merged(first, other arrow.Metadata) arrow.Metadata {
	for _, u := range unions {
		ours, _ := first.GetValue(u.key)
		theirs, _ := other.GetValue(u.key)
		if theirs == "" || ours == theirs || u.key == pandasKey && samePandasColumns(ours, theirs) {
			continue
		}
		root := object{}
		if ours != "" {
			root = parseObject(ours)
		}
		if root != nil && u.unite(root, parseObject(theirs)) {
			first = arrowschema.WithKey(first, u.key, string(arrowschema.PlainJSON(root)))
		}
	}
	return first
}

// uniteItems adds the items of a member of theirs that ours lacks by name, and unites the others.
func uniteItems(ours, theirs object, member string, nameOf func(object) string, unite func(ours, theirs object) bool) (changed bool) {
	items, byName := jsonAs[[]any](ours[member]), map[string]object{}
	for _, item := range items {
		byName[nameOf(jsonAs[object](item))] = jsonAs[object](item)
	}
	for _, item := range jsonAs[[]any](theirs[member]) {
		entry := jsonAs[object](item)
		if twin := byName[nameOf(entry)]; twin != nil {
			changed = unite(twin, entry) || changed
		} else if entry != nil {
			items, changed = append(items, entry), true
			ours[member] = items
		}
	}
	return changed
}

// uniteSpark unites two of Spark's nested types. Ours may be empty.
func uniteSpark(ours, theirs object) bool {
	if len(ours) == 0 {
		ours["type"] = theirs["type"]
	}
	changed := uniteItems(ours, theirs, "fields", func(field object) string { return fmt.Sprint(field["name"]) }, uniteSpark)
	for _, member := range []string{"type", "elementType", "keyType", "valueType"} {
		if inner := jsonAs[object](ours[member]); inner != nil {
			changed = uniteSpark(inner, jsonAs[object](theirs[member])) || changed
		} else if ours[member] == "void" && theirs[member] != nil {
			ours[member], changed = theirs[member], true
		}
	}
	return changed
}

// samePandasColumns spares the parsing of most keys, which differ only in the length
// of their index. pyarrow writes that before the columns.
func samePandasColumns(ours, theirs string) bool {
	_, a, found := strings.Cut(ours, `"columns":`)
	_, b, _ := strings.Cut(theirs, `"columns":`)
	return found && a == b
}

// unitePandas prefers a dtype that has nulls to NumPy's, which makes floats of integers
// where there are any. The other file's index is not taken.
func unitePandas(ours, theirs object) bool {
	if len(ours) == 0 {
		ours["index_columns"], ours["column_indexes"], ours["pandas_version"] = []any{}, []any{}, theirs["pandas_version"]
	}
	return uniteItems(ours, theirs, "columns", pandasName, func(ours, theirs object) bool {
		better := ours["pandas_type"] == "empty" || isNumPyScalar(ours["numpy_type"]) && holdsNulls(theirs["numpy_type"])
		if better {
			ours["pandas_type"], ours["numpy_type"], ours["metadata"] = theirs["pandas_type"], theirs["numpy_type"], theirs["metadata"]
		}
		return better
	})
}

func isNumPyScalar(dtype any) bool {
	name := jsonAs[string](dtype)
	return name == "bool" || isNumberName(name) && name == strings.ToLower(name)
}

func holdsNulls(dtype any) bool {
	name := jsonAs[string](dtype)
	return name == "boolean" || strings.HasSuffix(name, arrowDtype) || isNumberName(name) && !isNumPyScalar(name)
}
