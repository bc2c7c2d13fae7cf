package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

var (
	int8s, int32s, int64s = arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	texts, blobs          = arrow.BinaryTypes.String, arrow.BinaryTypes.Binary
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fieldOf returns a nullable field, with metadata from keys and values in turn.
func fieldOf(name string, dt arrow.DataType, pairs ...string) arrow.Field {
	field := arrow.Field{Name: name, Type: dt, Nullable: true}
	for pair := range slices.Chunk(pairs, 2) {
		field.Metadata = arrowschema.WithKey(field.Metadata, pair[0], pair[1])
	}
	return field
}

func schemaOf(fields ...arrow.Field) *arrow.Schema { return arrow.NewSchema(fields, nil) }

func dictionaryOf(dt arrow.DataType) arrow.DataType {
	return &arrow.DictionaryType{IndexType: int8s, ValueType: dt}
}

// footerOf returns the footer of a file without rows. The hint may be nil.
func footerOf(elements []format.SchemaElement, hint *arrow.Schema) Footer {
	footer := Footer{FileMetaData: new(format.FileMetaData), Root: must(format.NewSchema(elements, 100)).Root}
	if hint != nil {
		footer.KeyValueMetadata = []format.KeyValue{{Key: arrowschema.HintKey, Value: format.Some(must(arrowschema.Encode(hint)))}}
	}
	return footer
}

func hinted(stored, hint *arrow.Schema) Footer {
	return footerOf(must(Elements(stored, StorageChoices{})), hint)
}

func treeOf(fields ...arrow.Field) *Tree {
	s := schemaOf(fields...)
	return FromParquet(hinted(s, s), ReadOptions{})
}

// outline prints nodes on one line. A required one has "!" after its name.
func outline(nodes []*Node) string {
	var parts []string
	for _, n := range nodes {
		part := n.Field.Name + map[bool]string{true: " ", false: "! "}[n.Field.Nullable]
		for dt := n.Field.Type; arrays.Unwrap(dt) != nil; dt = arrays.Unwrap(dt) {
			part += dt.Name() + ":"
		}
		if n.IsLeaf() {
			part += n.Layout.String()
		} else {
			part += n.Layout.Name() + "<" + outline(n.Children) + ">"
		}
		for i, key := range n.Field.Metadata.Keys() {
			if key != arrowschema.ExtensionMetadataKey {
				part += fmt.Sprintf(" %s=%s", key[strings.LastIndex(key, ":")+1:], n.Field.Metadata.Values()[i])
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func expectOutline(t *testing.T, what any, tree *Tree, want string) {
	t.Helper()
	if got := outline(tree.Fields); got != want {
		t.Errorf("%v:\n got %s\nwant %s", what, got, want)
	}
}
