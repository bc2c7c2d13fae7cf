package schema

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Footer is what [FromParquet] needs of a file.
type Footer struct {
	*format.FileMetaData
	Root *format.Node
	// Chunk returns a chunk's metadata, or nil if it cannot be read.
	Chunk func(rowGroup, column int) *format.ColumnMetaData
}

// ReadOptions are the choices that a file's declared types depend on.
type ReadOptions struct {
	IgnoreHint   bool
	TextAsBinary bool
	Int96Unit    format.TimeUnit
	// LegacyZone is the zone of a legacy calendar that is not UTC's, or nil.
	LegacyZone           *time.Location
	IgnoreLegacyCalendar bool
}

// FromParquet returns a file's declared types: those of its annotations,
// refined by ARROW:schema where that fits.
func FromParquet(footer Footer, opts ReadOptions) *Tree {
	m := mapper{Footer: footer, ReadOptions: opts, spark: calendarKeys(footer.KeyValueMetadata)}
	m.int96 = m.int96Type()
	tree := &Tree{Fields: m.fields(footer.Root)}
	m.findInt96Copies(tree.Fields)
	m.applyHint(tree)
	if opts.TextAsBinary {
		tree.Fields = mapNodes(tree.Fields, textAsBinary)
	}
	return tree.ResolveExtensions()
}

type mapper struct {
	Footer
	ReadOptions
	int96 arrow.DataType
	spark map[string]string // the keys that say which calendar the file has
}

// fields maps a group's children. Groups without a column hold nothing, and
// are left out.
func (m *mapper) fields(group *format.Node) []*Node {
	nodes := make([]*Node, 0, len(group.Children))
	for _, child := range group.Children {
		if hasColumns(child) {
			node := m.field(child)
			node.Field.Name = child.Name // as it is stored, so that names that differ stay apart
			nodes = append(nodes, node)
		}
	}
	arrowschema.ValidNames(nodes, func(n **Node) *string { return &(*n).Field.Name })
	return nodes
}

func hasColumns(source *format.Node) bool {
	return source.IsLeaf() || slices.ContainsFunc(source.Children, hasColumns)
}

func isRepeated(source *format.Node) bool { return source.RepetitionType.Value == format.Repeated }

// field maps a Parquet field. A bare repeated one is a required list.
func (m *mapper) field(source *format.Node) *Node {
	if !isRepeated(source) {
		return identify(m.value(source))
	}
	list := newNode(source).around(&arrow.ListType{}, m.value(source))
	list.Def--
	return identify(list)
}

// value maps one occurrence of a field.
func (m *mapper) value(source *format.Node) *Node {
	node := newNode(source)
	annotation := source.Annotation()
	if source.IsLeaf() {
		m.typeLeaf(node, annotation)
		node.Rounds = source.Type.Value == format.Int96 && m.Int96Unit != 0
		node.Padded = source.MaxRep > 0 && strings.HasPrefix(m.CreatedBy.Value, "DuckDB")
		node.Calendar = m.calendarOf(node)
		return node
	}
	if repeated := source.Children[0]; len(source.Children) == 1 && isRepeated(repeated) {
		switch fields := countFields(repeated); {
		case annotation.Kind == format.LogicalMap && fields == 2 && !isRepeated(repeated.Children[0]):
			return node.around(&arrow.MapType{}, m.entries(repeated))
		case annotation.Kind == format.LogicalMap, annotation.Kind == format.LogicalList:
			// A map without values is a list of its keys.
			return node.around(&arrow.ListType{}, m.item(source, repeated))
		}
	}
	switch annotation.Kind {
	case format.LogicalVariant:
		node.Field.Metadata = withExtension(node.Field.Metadata, arrowschema.VariantName, "")
	case format.LogicalFile:
		node.Field.Metadata = arrowschema.WithKey(node.Field.Metadata, arrowschema.AnnotationKey, "FILE")
	}
	return node.around(&arrow.StructType{}, m.fields(source)...)
}

// countFields returns how many fields a group maps to.
func countFields(group *format.Node) (n int) {
	for _, child := range group.Children {
		if hasColumns(child) {
			n++
		}
	}
	return n
}

// item applies the specification's rules for lists of two and three levels.
func (m *mapper) item(list, repeated *format.Node) *Node {
	if len(repeated.Children) != 1 || isRepeated(repeated.Children[0]) ||
		repeated.Name == "array" || repeated.Name == list.Name+"_tuple" {
		return identify(m.value(repeated))
	}
	return m.field(repeated.Children[0])
}

func (m *mapper) entries(repeated *format.Node) *Node {
	fields := m.fields(repeated)
	// Trino's keys are optional. They read as long as none is null.
	fields[0].Field.Name, fields[0].Field.Nullable = "key", false
	fields[1].Field.Name = "value"
	entries := newNode(repeated).around(&arrow.StructType{}, fields...)
	entries.Field.Name = "entries"
	return entries
}

func newNode(source *format.Node) *Node {
	optional := source.RepetitionType.Value == format.Nullable
	return &Node{
		Field:  arrow.Field{Name: arrowschema.ValidName(source.Name), Nullable: optional},
		Source: source, Def: source.MaxDef, Optional: optional,
	}
}

// around makes a new node a container of the given kind.
func (n *Node) around(kind arrow.DataType, children ...*Node) *Node {
	n.Children, n.Layout = children, container(kind, children)
	n.Field.Type = n.Layout
	return n
}

// identify gives a new node its field id. Some writers mean none by -1.
func identify(n *Node) *Node {
	if id := n.Source.FieldID.Or(-1); id >= 0 {
		n.Field.Metadata = arrowschema.WithKey(n.Field.Metadata, arrowschema.FieldIDKey, strconv.Itoa(int(id)))
	}
	return n
}
