package encode

import (
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Column is a leaf and the way to write it. Nothing in it stands for a default.
type Column struct {
	*shred.Column
	pages.ChunkOptions

	// Encoding is that of the pages that do not hold dictionary indices.
	Encoding   format.Encoding
	Dictionary DictionaryUse
	// DropUnused leaves out the entries of a declared dictionary that a chunk does not use.
	DropUnused bool

	PageRows, PageBytes, DictionaryBytes int

	Order                 format.ColumnOrder
	Statistics, PageIndex bool
	BoundBytes            int
	BloomRate             float64 // 0 for no filter
	Metadata              []format.KeyValue
}

// DictionaryUse says when a chunk has a dictionary.
type DictionaryUse uint8

// A declared dictionary stays one, unless the use is Never. A kept one is judged
// as its values would be.
const (
	Never       DictionaryUse = iota
	WhereItPays               // and up to DictionaryBytes
	UpToLimit                 // of DictionaryBytes
)

func (c *Column) physical() format.Type { return c.Leaf.Type.Value }

// keepsDeclared reports whether the leaf's Arrow dictionary is written as it is.
func (c *Column) keepsDeclared() bool { return c.Declared != nil && c.Dictionary != Never }

func (c *Column) holdsText() bool {
	kind := c.Leaf.LogicalType.Kind
	return kind == format.LogicalString || kind == format.LogicalJSON || kind == format.LogicalEnum
}
