package flatbuf

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/chevron/chevron/internal/fault"
)

// Continuation precedes the length of a message, except in old streams.
const Continuation = 0xffffffff

// The metadata versions that share today's layouts.
const (
	V4 = 3
	V5 = 4
)

// Kind says what a message's header is.
type Kind byte

// The kinds of message that streams and files hold.
const (
	Schema Kind = 1 + iota
	DictionaryBatch
	RecordBatch
)

// The slots of the table Message.
const (
	messageVersion = iota
	messageKind
	messageHeader
	messageBodyLength
	messageSlots
)

// A Message is the metadata of one IPC message.
type Message struct {
	Kind       Kind
	Header     Table
	BodyLength int64
}

// ReadMessage reads the root of a message's flatbuffer.
func ReadMessage(bytes []byte) (Message, error) {
	root := Root(bytes)
	version := root.Int16(messageVersion, 0)
	message := Message{Kind(root.Byte(messageKind)), root.Table(messageHeader), root.Int64(messageBodyLength)}
	switch {
	case root.Err() != nil:
		return Message{}, root.Err()
	case !message.Header.Present():
		return Message{}, fault.Format("the message has no header")
	case version != V4 && version != V5:
		return Message{}, fault.Unsupported("Arrow metadata version %d is not supported", int(version)+1)
	}
	return message, nil
}

// FinishMessage ends b with a message around header, and returns its flatbuffer.
func FinishMessage(b *flatbuffers.Builder, kind Kind, header flatbuffers.UOffsetT, bodyLength int64) []byte {
	b.StartObject(messageSlots)
	b.PrependInt64Slot(messageBodyLength, bodyLength, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt16Slot(messageVersion, V5, 0)
	b.PrependByteSlot(messageKind, byte(kind), 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

// Frame returns a message's flatbuffer as a stream holds it: behind the
// continuation marker and its length, and padded to a multiple of 8 bytes.
func Frame(message []byte) []byte {
	padded := (len(message) + 7) &^ 7
	framed := make([]byte, 8+padded)
	binary.LittleEndian.PutUint32(framed, Continuation)
	binary.LittleEndian.PutUint32(framed[4:], uint32(padded))
	copy(framed[8:], message)
	return framed
}
