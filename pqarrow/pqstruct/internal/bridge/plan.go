package bridge

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/tags"
)

// A node is a Go value at any depth, and the Arrow field that stores it.
type node struct {
	kind   kind
	goType reflect.Type
	path   string // of Go fields, for errors
	field  arrow.Field

	// inner is what a wrapper wraps, the item of a list, or the value of a map.
	inner   *node
	key     *node
	members []member
	// offset is that of a flagged value's flag, or of an embedded struct's field.
	offset     uintptr
	conversion conversion

	logical tags.Type    // of a leaf
	storage tags.Storage // of a leaf
}

type kind uint8

const (
	// Leaves.
	boolKind    kind = iota
	numberKind       // integers and floats, also as dates, times and decimals
	stringKind       // also as a UUID or a decimal
	bytesKind        // []byte, also as a decimal
	fixedKind        // [N]byte, also as a decimal
	instantKind      // time.Time
	arrowKind        // Arrow's own structs: float16, decimals and intervals

	// Containers.
	structKind
	sliceKind
	arrayKind
	mapKind

	// Wrappers, which share their field with the inner node.
	pointerKind
	embeddedKind  // a pointer to an embedded struct, on the way to one of its fields
	flaggedKind   // sql.Null and its kin
	optionalKind  // a value that is null when it is zero
	convertedKind // a value that is stored as one of another type
)

func (n *node) isWrapper() bool { return n.kind >= pointerKind }

func (n *node) unwrapped() *node {
	for n.isWrapper() {
		n = n.inner
	}
	return n
}

// A Plan says how one Go type is stored. It is safe for concurrent use.
type Plan struct {
	// Schema is that of the batches which an [Encoder] makes.
	Schema *arrow.Schema
	root   *node
}

// registry holds the plans that have been made, and the conversions that they rest on.
var registry = struct {
	sync.Mutex
	plans       map[reflect.Type]*Plan
	conversions map[reflect.Type]conversion
}{plans: map[reflect.Type]*Plan{}, conversions: map[reflect.Type]conversion{}}

// PlanOf returns the plan for a struct, or for a pointer to one.
func PlanOf(t reflect.Type) (*Plan, error) {
	registry.Lock()
	defer registry.Unlock()
	if plan, ok := registry.plans[t]; ok {
		return plan, nil
	}
	root, err := planNode(t, site{})
	if err != nil {
		return nil, fault.At(err, "type %v", t)
	}
	row := root
	if root.kind == pointerKind {
		row = root.inner
	}
	if row.kind != structKind {
		return nil, fault.Unsupported("type %v: a row must be a struct of columns, or a pointer to one", t)
	}
	registry.plans[t] = &Plan{arrow.NewSchema(row.field.Type.(*arrow.StructType).Fields(), nil), root}
	return registry.plans[t], nil
}

// A site is where in a row a type is found.
type site struct {
	path string
	tags tags.Field
	// nullable says that the field is, and underNullable that one above it is.
	nullable, underNullable bool
	// required says that Parquet has no place for a null here.
	required bool
	within   []reflect.Type
}

// below returns the site of a field, an item, a key or a value.
func (s site) below(path string, own tags.Field) site {
	own.Storage = own.Or(s.tags.Storage)
	isRow := s.path == ""
	return site{path: strings.TrimPrefix(s.path+path, "."), tags: own, underNullable: s.underNullable || s.nullable && !isRow, within: s.within}
}

func planNode(t reflect.Type, s site) (*node, error) {
	n := &node{goType: t, path: s.path}
	if slices.Contains(s.within, t) {
		return nil, n.refuse("%v holds itself, and Parquet has no recursive types", t)
	}
	if t.Size() == 0 {
		return nil, n.refuse("%v holds nothing, and Parquet has no such type", t)
	}
	s.within = append(slices.Clip(s.within), t)
	if inner, ok := n.planWrapper(&s); ok {
		var err error
		n.inner, err = planNode(inner, s)
		if err != nil {
			return nil, err
		}
		n.field = n.inner.field
		return n, nil
	}
	n.field.Nullable = s.nullable && !s.required
	if s.tags.ID != "" {
		n.setMetadata(arrowschema.FieldIDKey, s.tags.ID)
	}
	isList := isList(t, s.tags)
	var none tags.Tag
	switch {
	case !isList && (s.tags.List || s.tags.Element != none):
		return nil, n.refuse("the tags list and parquet-element do not suit %v", t)
	case t.Kind() != reflect.Map && (s.tags.Key != none || s.tags.Value != none):
		return nil, n.refuse("the tags parquet-key and parquet-value do not suit %v", t)
	case isList:
		return n, n.planList(s)
	case t.Kind() == reflect.Map && s.tags.Type.Name == "":
		return n, n.planMap(s)
	case t.Kind() == reflect.Struct && !isLeafStruct(t) && s.tags.Type.Name == "":
		return n, n.planStruct(s)
	}
	return n, n.planLeaf(s.tags.Tag)
}

// planWrapper makes n a wrapper, if it is one. It then returns the type inside, and
// changes the site to be that one's.
func (n *node) planWrapper(s *site) (inner reflect.Type, ok bool) {
	t := n.goType
	conversion, converts := conversionOf(t, s.tags)
	switch {
	case isFlagged(t):
		n.kind, n.offset, inner = flaggedKind, t.Field(1).Offset, t.Field(0).Type
	case t.Kind() == reflect.Pointer && (!converts || s.tags.Optional && s.tags.Type.Name == "json"):
		n.kind, inner = pointerKind, t.Elem()
	case s.tags.Optional && !isBareSlice(t, s.tags) || t == rawMessageType && !s.nullable:
		n.kind, inner = optionalKind, t
		s.within = s.within[:len(s.within)-1]
	case converts:
		n.kind, n.conversion = convertedKind, conversion
		return conversion.stored, true
	default:
		return nil, false
	}
	s.nullable, s.tags.Optional = true, false
	return inner, true
}

// isFlagged reports whether t is sql.Null, sql.NullString or the like.
func isFlagged(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null")
}

func (n *node) setMetadata(key, value string) {
	n.field.Metadata = arrowschema.WithKey(n.field.Metadata, key, value)
}

func (n *node) fieldNamed(name string) arrow.Field {
	field := n.field
	field.Name = name
	return field
}
