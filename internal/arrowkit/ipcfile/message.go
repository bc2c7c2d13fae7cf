package ipcfile

import (
	"bytes"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
)

// A Message is a schema, a dictionary or a batch, ready to be sent. Its body
// borrows from the arrays that it was made of.
type Message struct {
	// Header is the flatbuffer, unframed: Flight's data_header.
	Header []byte
	// Rows is those of a batch, and 0 in other messages.
	Rows    int
	buffers [][]byte
}

var zeros [8]byte

func padding(size int) []byte { return zeros[:-size&7] }

// BodySize returns the length of the body.
func (m Message) BodySize() int {
	size := 0
	for _, buffer := range m.buffers {
		size += len(buffer) + len(padding(len(buffer)))
	}
	return size
}

// AppendBody appends a copy of the body: Flight's data_body.
func (m Message) AppendBody(dst []byte) []byte {
	dst = slices.Grow(dst, m.BodySize())
	for _, buffer := range m.buffers {
		dst = append(append(dst, buffer...), padding(len(buffer))...)
	}
	return dst
}

func (m Message) equal(other Message) bool {
	return bytes.Equal(m.Header, other.Header) && slices.EqualFunc(m.buffers, other.buffers, bytes.Equal)
}

// message returns the body as a batch, or as the entries of a dictionary if one is given.
func (b *body) message(rows int, dictionary *shape) Message {
	places, size := make([]int64, 0, bufferWords*len(b.buffers)), 0
	for _, buffer := range b.buffers {
		places = append(places, int64(size), int64(len(buffer)))
		size += len(buffer) + len(padding(len(buffer)))
	}
	fb := flatbuffers.NewBuilder(256 + 8*(len(b.nodes)+len(places)))
	nodes, buffers := addStructs(fb, b.nodes, nodeWords), addStructs(fb, places, bufferWords)
	var counts flatbuffers.UOffsetT
	if len(b.counts) > 0 {
		counts = addStructs(fb, b.counts, 1)
	}
	var compression flatbuffers.UOffsetT
	if b.compression != Uncompressed {
		fb.StartObject(1)
		fb.PrependByteSlot(0, byte(b.compression-LZ4), 0)
		compression = fb.EndObject()
	}
	fb.StartObject(batchSlots)
	fb.PrependUOffsetTSlot(batchCompression, compression, 0)
	fb.PrependInt64Slot(batchLength, int64(rows), 0)
	fb.PrependUOffsetTSlot(batchNodes, nodes, 0)
	fb.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	fb.PrependUOffsetTSlot(batchVariadicCounts, counts, 0)
	kind, header := flatbuf.RecordBatch, fb.EndObject()
	if dictionary != nil {
		fb.StartObject(dictionarySlots)
		fb.PrependInt64Slot(dictionaryID, int64(dictionary.number), 0)
		fb.PrependUOffsetTSlot(dictionaryBatch, header, 0)
		fb.PrependBoolSlot(dictionaryIsDelta, b.delta, false)
		kind, header, rows = flatbuf.DictionaryBatch, fb.EndObject(), 0
	}
	return Message{flatbuf.FinishMessage(fb, kind, header, int64(size)), rows, b.buffers}
}

// addStructs adds a vector of structs that have the given number of words each.
func addStructs(fb *flatbuffers.Builder, words []int64, each int) flatbuffers.UOffsetT {
	fb.StartVector(8*each, len(words)/each, 8)
	for _, word := range slices.Backward(words) {
		fb.PrependInt64(word)
	}
	return fb.EndVector(len(words) / each)
}
