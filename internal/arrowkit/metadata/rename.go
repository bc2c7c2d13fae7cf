package metadata

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// Names holds the new names of some fields, by their old dotted names.
type Names map[string]string

// Renamed returns metadata in which what is said of a column follows it to its new name.
// A key that cannot follow is left for [Corrected] to drop.
func Renamed(m arrow.Metadata, names Names) arrow.Metadata {
	for key, rename := range map[string]func(object){
		sparkKey:         func(root object) { names.inType(root, "") },
		"iceberg.schema": func(root object) { names.inType(root, "") },
		pandasKey:        names.inPandas,
		geoKey:           names.inGeoParquet,
		"huggingface":    func(root object) { names.inKeys(jsonAs[object](root["info"]), "features") },
	} {
		value, _ := m.GetValue(key)
		if root := parseObject(value); root != nil && len(names) > 0 {
			rename(root)
			m = arrowschema.WithKey(m, key, string(arrowschema.PlainJSON(root)))
		}
	}
	return m
}

// of returns what a JSON value becomes if it is the name of a field below a prefix.
func (n Names) of(prefix string, name any) any {
	if text, ok := name.(string); ok && n[prefix+text] != "" {
		return n[prefix+text]
	}
	return name
}

// innerTypes are the members that hold a list's or a map's parts, with what they add to a name.
var innerTypes = map[string]string{"elementType": "", "element": "", "keyType": "key.", "key": "key.", "valueType": "value.", "value": "value."}

func (n Names) inType(t object, prefix string) {
	for _, entry := range jsonAs[[]any](t["fields"]) {
		if field := jsonAs[object](entry); field != nil {
			n.inType(jsonAs[object](field["type"]), prefix+jsonAs[string](field["name"])+".")
			field["name"] = n.of(prefix, field["name"])
		}
	}
	for member, part := range innerTypes {
		if inner := jsonAs[object](t[member]); inner != nil {
			n.inType(inner, prefix+part)
		}
	}
}

func (n Names) inPandas(root object) {
	for _, item := range jsonAs[[]any](root["columns"]) {
		entry := jsonAs[object](item)
		if name := n[pandasName(entry)]; name != "" && entry != nil {
			entry["name"], entry["field_name"] = name, name
		}
	}
	levels := jsonAs[[]any](root["index_columns"])
	for i, level := range levels {
		levels[i] = n.of("", level)
	}
}

func (n Names) inGeoParquet(root object) {
	root["primary_column"] = n.of("", root["primary_column"])
	n.inKeys(root, "columns")
	for _, column := range jsonAs[object](root["columns"]) {
		n.inCovering(jsonAs[object](column)["covering"])
	}
}

// inCovering renames the parts of each array of names.
func (n Names) inCovering(covering any) {
	for _, member := range jsonAs[object](covering) {
		n.inCovering(member)
	}
	var prefix strings.Builder
	path := jsonAs[[]any](covering)
	for i, name := range path {
		path[i] = n.of(prefix.String(), name)
		prefix.WriteString(jsonAs[string](name) + ".")
	}
}

// inKeys renames the members of an object's member, if it has that.
func (n Names) inKeys(o object, member string) {
	if old, ok := o[member].(object); ok {
		renamed := object{}
		for name, value := range old {
			// A dropped column's entry gives way to that of one which takes its name.
			if to := jsonAs[string](n.of("", name)); to != name || renamed[to] == nil {
				renamed[to] = value
			}
		}
		o[member] = renamed
	}
}
