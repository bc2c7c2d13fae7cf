package ipcfile

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// NewReceiver reads the schema of a stream whose messages come one by one, as in
// Flight. It keeps what receive returns, which ends with io.EOF. A batch and its
// dictionaries may take at most so many bytes, once decompressed.
func NewReceiver(receive func() (header, body []byte, err error), most int64) (*Reader, error) {
	type holder struct {
		kind       flatbuf.Kind
		dictionary int64
	}
	held, total := map[holder]int64{}, int64(0)
	next := func() (flatbuf.Message, []byte, error) {
		header, body, err := receive()
		if err != nil {
			return flatbuf.Message{}, nil, err
		}
		message, err := flatbuf.ReadMessage(header)
		if err != nil || message.Kind == flatbuf.Schema {
			return message, nil, err
		}
		key, batch, adds := holder{kind: message.Kind}, message.Header, false
		if message.Kind == flatbuf.DictionaryBatch {
			key.dictionary = batch.Int64(dictionaryID)
			batch, adds = batch.Table(dictionaryBatch), batch.Bool(dictionaryIsDelta)
		}
		if !adds {
			total, held[key] = total-held[key], 0
		}
		size := int64(len(header)) + expandedSize(batch, body, most)
		if total, held[key] = total+size, held[key]+size; total > most {
			return message, nil, fault.Limit("a batch and its dictionaries take more than %d bytes", most)
		}
		// A flatbuffer's vectors may be read only once, so start afresh.
		message, err = flatbuf.ReadMessage(header)
		return message, body, err
	}
	message, _, err := next()
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case message.Kind != flatbuf.Schema:
		return nil, fault.Format("the Arrow stream does not start with a schema")
	}
	return newReader(message.Header, next, Limits{})
}

// expandedSize adds up the sizes that a body's buffers claim, each capped at most.
// What is malformed is left for the loader to report.
func expandedSize(batch flatbuf.Table, body []byte, most int64) int64 {
	size := int64(len(body))
	if !batch.Table(batchCompression).Present() {
		return size
	}
	places := cast.Slice[int64](batch.Structs(batchBuffers, 8*bufferWords))
	for ; len(places) > 0; places = places[bufferWords:] {
		if offset, length := places[0], places[1]; length >= sizePrefix && offset >= 0 && offset <= int64(len(body)-sizePrefix) {
			size += min(max(int64(binary.LittleEndian.Uint64(body[offset:])), 0), most)
		}
	}
	return size
}
