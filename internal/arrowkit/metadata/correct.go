// Package metadata corrects the keys of a schema that describe its columns or rows, such
// as those of Spark and pandas, after the data has changed. It imports arrays and
// arrowschema.
//
// Start at [Corrected].
package metadata

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// A Change says how data differs from the file whose metadata it carries.
type Change struct {
	// Columns were projected, added or given other types.
	Columns bool
	// Rows were left out, repeated or reordered.
	Rows bool
	// Merged data comes from several files, so its columns and rows may both differ.
	Merged bool
}

// Corrected returns s with each key that describes its columns or rows corrected
// or dropped, as the change requires. Without a change it returns s.
func Corrected(s *arrow.Schema, change Change) *arrow.Schema {
	if change == (Change{}) || !slices.ContainsFunc(s.Metadata().Keys(), func(key string) bool { return describingKeys[key] != nil }) {
		return s
	}
	change.Columns, change.Rows = change.Columns || change.Merged, change.Rows || change.Merged
	metadata := (&described{Change: change, schema: s, rows: unknownRows}).metadata()
	return arrow.NewSchema(s.Fields(), &metadata)
}

// OfFile returns s's metadata for a file of so many rows, which may store
// timestamps as INT96. A key is as it was unless the file contradicts it.
func OfFile(s *arrow.Schema, rows int64, int96 bool) arrow.Metadata {
	return (&described{schema: s, rows: rows, int96: int96}).metadata()
}

// described is what is known of the data that a key should describe.
type described struct {
	Change
	schema *arrow.Schema
	rows   int64
	int96  bool
}

const unknownRows = -1

// A correction returns the value that fits the data, or false to drop the key.
type correction func(d *described, value string) (string, bool)

// describingKeys are the keys of a file's metadata that say something of its
// columns or rows. All others pass through.
var describingKeys = map[string]correction{
	sparkKey:      inJSON(correctSpark),
	pandasKey:     inJSON(correctPandas),
	geoKey:        inJSON(correctGeoParquet),
	"huggingface": inJSON(correctHuggingFace),

	"parquet.avro.schema": inJSON(recordFits),
	"avro.schema":         inJSON(recordFits),
	"iceberg.schema":      inJSON(recordFits),

	arrowschema.PartitionsKey: whileNotStored,

	// Schemas in languages that we do not parse.
	"parquet.proto.class":      whileSameColumns,
	"parquet.proto.descriptor": whileSameColumns,
	"thrift.class":             whileSameColumns,
	"thrift.descriptor":        whileSameColumns,
	"pig.schema":               whileSameColumns,

	// R's attributes belong to columns and to single rows. Hudi's keys index the rows by a column.
	"r":                             whileUnchanged,
	"hoodie_min_record_key":         whileUnchanged,
	"hoodie_max_record_key":         whileUnchanged,
	"hoodie_bloom_filter_type_code": whileUnchanged,
	"org.apache.hudi.bloomfilter":   whileUnchanged,
}

func (d *described) metadata() arrow.Metadata {
	var keys, values []string
	metadata := d.schema.Metadata()
	for i, key := range metadata.Keys() {
		value, keep := metadata.Values()[i], true
		if correct := describingKeys[key]; correct != nil {
			value, keep = correct(d, value)
		}
		if keep {
			keys, values = append(keys, key), append(values, value)
		}
	}
	return arrow.NewMetadata(keys, values)
}

// column returns the layout of the top-level field of a name, or nil.
func (d *described) column(name any) arrow.DataType {
	if name, ok := name.(string); ok && d.schema.HasField(name) {
		return arrays.LayoutOf(d.schema.Field(d.schema.FieldIndices(name)[0]).Type)
	}
	return nil
}

func whileSameColumns(d *described, value string) (string, bool) { return value, !d.Columns }

func whileUnchanged(d *described, value string) (string, bool) { return value, d.Change == Change{} }

// whileNotStored drops the types of partition columns once the data holds one of them.
func whileNotStored(d *described, value string) (string, bool) {
	partitions, err := arrowschema.Decode(value)
	return value, err != nil || !slices.ContainsFunc(partitions.Fields(), func(f arrow.Field) bool { return d.schema.HasField(f.Name) })
}

// An object is a decoded JSON object.
type object = map[string]any

// inJSON makes a correction of a function that edits a JSON object. The text stays
// as it was unless something is edited. One that does not parse lasts until a change.
func inJSON(edit func(d *described, root object) (keep bool)) correction {
	return func(d *described, value string) (string, bool) {
		root := parseObject(value)
		switch {
		case root == nil:
			return whileUnchanged(d, value)
		case !edit(d, root):
			return "", false
		case reflect.DeepEqual(root, parseObject(value)):
			return value, true
		}
		return string(arrowschema.PlainJSON(root)), true
	}
}

func parseObject(text string) (root object) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // a float64 would round large integers
	if decoder.Decode(&root) != nil {
		return nil
	}
	return root
}

// jsonAs returns a JSON value as a T, or the zero T if it is something else.
func jsonAs[T any](value any) T {
	t, _ := value.(T)
	return t
}

// removeItems takes items out of the array that is an object's member, if there is one.
func removeItems(o object, member string, remove func(item any) bool) {
	if items, ok := o[member].([]any); ok {
		o[member] = slices.DeleteFunc(items, remove)
	}
}

func isText(dt arrow.DataType) bool {
	text, ok := dt.(arrow.BinaryDataType)
	return ok && text.IsUtf8()
}
