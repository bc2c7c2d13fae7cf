package hive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Key is a column whose values come from the files' names.
type Key struct {
	Name  string
	Field arrow.Field
	// Fixed says that the files have no say in the type.
	Fixed bool
	// IsFileName says that the values are the names themselves.
	IsFileName bool

	values []Value // each once
}

// Keys gathers the keys of a table's files, outermost first. The zero value is ready.
type Keys struct {
	list []Key
	seen map[string]map[Value]bool
	// stored is how the folders spell each key that has an escape in its name.
	stored map[string]string
}

// AddFolders gives a file the values of the folders in its name whose keys takes accepts.
func (k *Keys) AddFolders(file Values, name string, takes func(key string) bool) error {
	for folder := range strings.SplitSeq(name[:max(strings.LastIndexByte(name, '/'), 0)], "/") {
		key, value, ok := ParseFolder(folder)
		if !ok || !takes(key) {
			continue
		}
		if err := cmp.Or(k.checkSpelling(key, folder), k.Add(file, key, value)); err != nil {
			return err
		}
	}
	return nil
}

// checkSpelling refuses two keys that ParseFolder gives one name, as it escapes the bytes
// that are not UTF-8.
func (k *Keys) checkSpelling(key, folder string) error {
	if !strings.Contains(key, "%") {
		return nil
	}
	stored, _, _ := strings.Cut(folder, "=")
	if other, seen := k.stored[key]; seen && unescape(other) != unescape(stored) {
		return fmt.Errorf("the partition keys %q and %q would both be the column %q, as one is not UTF-8", other, stored, key)
	}
	if k.stored == nil {
		k.stored = map[string]string{}
	}
	k.stored[key] = stored
	return nil
}

// Add gives a file a value.
func (k *Keys) Add(file Values, name string, value Value) error {
	if old, ok := file[name]; ok && old != value {
		return fmt.Errorf("its name gives the column %q two values", name)
	}
	file[name] = value
	if k.seen == nil {
		k.seen = map[string]map[Value]bool{}
	}
	if k.seen[name] == nil {
		k.seen[name], k.list = map[Value]bool{}, append(k.list, Key{Name: name})
	}
	if !k.seen[name][value] {
		key := &k.list[slices.IndexFunc(k.list, func(key Key) bool { return key.Name == name })]
		k.seen[name][value], key.values = true, append(key.values, value)
	}
	return nil
}

// TypeOptions are those of dataset.Options that settle the types of keys.
type TypeOptions struct {
	Schema         *arrow.Schema
	PartitionTypes map[string]arrow.DataType
	FileColumn     string
}

// Typed returns the keys, each with the type that the options or its values give it.
func (k *Keys) Typed(opts TypeOptions) ([]Key, error) {
	for i := range k.list {
		if err := k.list[i].chooseType(opts); err != nil {
			return nil, err
		}
	}
	return k.list, nil
}

func (k *Key) chooseType(opts TypeOptions) error {
	k.Field = arrow.Field{Name: k.Name, Type: opts.PartitionTypes[k.Name], Nullable: true}
	k.IsFileName = k.Name == opts.FileColumn
	if opts.Schema != nil && opts.Schema.HasField(k.Name) {
		k.Field = opts.Schema.Field(opts.Schema.FieldIndices(k.Name)[0])
		if k.isDayOf(k.Field) && opts.PartitionTypes[k.Name] == nil {
			return fault.Errorf("partition %q has dates where %v has timestamps: NoPartitions reads the files' values, and PartitionTypes takes the dates as midnights", k.Name, fault.Option("Options.Schema"))
		}
	}
	switch {
	case k.Field.Type != nil:
		k.Fixed = true
		return k.check(k.Field)
	case k.IsFileName:
		k.Field.Type, k.Fixed = k.textType(), true
	case !k.hasValues():
		k.Field.Type = arrow.BinaryTypes.String
	case k.all(isInteger):
		k.Field.Type = arrow.PrimitiveTypes.Int64
	case k.all(isDate):
		k.Field.Type = arrow.FixedWidthTypes.Date32
	case k.all(func(s string) bool { return s == "true" || s == "false" }):
		k.Field.Type = arrow.FixedWidthTypes.Boolean
	default:
		k.Field.Type = k.textType()
	}
	return nil
}

func (k *Key) textType() arrow.DataType {
	if k.all(utf8.ValidString) {
		return arrow.BinaryTypes.String
	}
	return arrow.BinaryTypes.Binary
}

func (k *Key) hasValues() bool {
	return slices.ContainsFunc(k.values, func(v Value) bool { return !v.Null })
}

func (k *Key) all(is func(text string) bool) bool {
	return !slices.ContainsFunc(k.values, func(v Value) bool { return !v.Null && !is(v.Text) })
}

// isInteger takes only what would be written back the same: not 007, +7 or -0.
func isInteger(s string) bool {
	n, err := strconv.ParseInt(s, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == s
}

func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

// check reports a value that a field cannot hold exactly.
func (k *Key) check(field arrow.Field) error {
	for _, v := range k.values {
		if v.Null && !field.Nullable {
			return fmt.Errorf("partition %q has a null, but its field is not nullable", k.Name)
		}
		if _, err := v.Parse(arrays.LayoutOf(field.Type)); err != nil {
			return fmt.Errorf("partition %q: %w", k.Name, err)
		}
	}
	return nil
}

// isDayOf reports whether the folders give the days of a field's timestamps, and not their values.
func (k *Key) isDayOf(field arrow.Field) bool {
	return arrays.LayoutOf(field.Type).ID() == arrow.TIMESTAMP && k.hasValues() && k.all(isDate)
}

// Adopt takes the type that the files have or record for the column, if its values fit.
func (k *Key) Adopt(field arrow.Field) bool {
	field = schema.AsDeclared(arrow.NewSchema([]arrow.Field{field}, nil)).Field(0)
	field.Nullable = true
	if k.isDayOf(field) || k.check(field) != nil {
		return false
	}
	k.Field = field
	return true
}

// RecordedTypes returns the fields of the partitions that a writer recorded in a file,
// since the folder n=1 does not say whether 1 is text or of what width. They are a
// hint, so damage is passed over.
func RecordedTypes(metadata arrow.Metadata) []arrow.Field {
	text, _ := metadata.GetValue(arrowschema.PartitionsKey)
	recorded, err := arrowschema.Decode(text)
	if err != nil {
		return nil
	}
	return recorded.Fields()
}
