// Package ipcfile reads and writes Arrow's IPC streams and files, and encodes
// the messages that Flight carries. It imports arrays, arrowschema and codecs.
//
// It does not use arrow/ipc, whose reader trusts every length, and whose writer
// misses small changes to a dictionary of floats and refuses any change in a file.
//
//	message  [0xffffffff][u32 size][flatbuffer][body]
//	stream   [schema message][dictionary or batch message]…[0xffffffff][0]
//	file     ["ARROW1" 0 0][stream][footer flatbuffer][u32 size]["ARROW1"]
//
// A batch's flatbuffer lists a node for each array, depth first, and where in
// the body each of their buffers lies. Start with [Reader] and [Writer].
package ipcfile

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// Magic starts and ends a file, and not a stream.
const Magic = "ARROW1"

// The slots below are those of Arrow's Message.fbs and File.fbs.

const (
	batchLength = iota
	batchNodes
	batchBuffers
	batchCompression
	batchVariadicCounts
	batchSlots
)

const (
	dictionaryID = iota
	dictionaryBatch
	dictionaryIsDelta
	dictionarySlots
)

const (
	footerVersion = iota
	footerSchema
	footerDictionaries
	footerBatches
	footerSlots
)

// Structs are handled as runs of 64-bit words.
const (
	nodeWords   = 2 // length, null count
	bufferWords = 2 // offset, length
	blockWords  = 3 // offset, size up to the body (32 bits and padding), size of the body
)

// A shape is a type, with a number for each dictionary in it.
type shape struct {
	declared, storage arrow.DataType
	name              string
	children          []*shape
	values            *shape // of a dictionary
	number            int    // of a dictionary
	nests             bool   // whether there is a dictionary inside this one's values
}

// shapesOf also lists the dictionaries by number, which is arrowschema's order.
func shapesOf(schema *arrow.Schema) (columns, dictionaries []*shape) {
	var visit func(name string, dt arrow.DataType) *shape
	visit = func(name string, dt arrow.DataType) *shape {
		s := &shape{declared: dt, storage: arrays.Storage(dt), name: name}
		switch storage := s.storage.(type) {
		case *arrow.DictionaryType:
			s.number, dictionaries = len(dictionaries), append(dictionaries, s)
			s.values = visit(name, storage.ValueType)
			s.nests = len(dictionaries) > s.number+1
		case arrow.NestedType:
			for _, field := range storage.Fields() {
				s.children = append(s.children, visit(name+"."+field.Name, field.Type))
			}
		}
		return s
	}
	for _, field := range schema.Fields() {
		columns = append(columns, visit(field.Name, field.Type))
	}
	return columns, dictionaries
}

func (s *shape) mapDepth() (depth int) {
	if s.values != nil {
		return s.values.mapDepth()
	}
	for _, child := range s.children {
		depth = max(depth, child.mapDepth())
	}
	if s.storage.ID() == arrow.MAP {
		depth++
	}
	return depth
}

// bufferless reports whether arrays of the shape have no buffers, not even for validity.
func (s *shape) bufferless() bool {
	return s.storage.ID() == arrow.NULL || s.storage.ID() == arrow.RUN_END_ENCODED
}
