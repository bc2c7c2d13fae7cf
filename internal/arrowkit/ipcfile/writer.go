package ipcfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
)

var errClosed = errors.New("the Arrow writer is closed")

// A Writer writes an uncompressed stream or file, on one goroutine. The sink may
// be a pipe. After an error it writes nothing more.
type Writer struct {
	schema  *arrow.Schema
	sender  *Sender
	sink    *bufio.Writer
	written int64
	err     error

	// Only a file has these.
	file    bool
	unions  []union // by number
	batches []int64 // blocks
}

// NewStreamWriter returns a writer that sends dictionaries as a [Sender] does.
func NewStreamWriter(sink io.Writer, schema *arrow.Schema) (*Writer, error) {
	return newWriter(sink, schema, false)
}

// NewFileWriter returns a writer that merges each field's dictionaries in
// memory, and writes them after the last batch.
func NewFileWriter(sink io.Writer, schema *arrow.Schema) (*Writer, error) {
	return newWriter(sink, schema, true)
}

func newWriter(sink io.Writer, schema *arrow.Schema, file bool) (*Writer, error) {
	w := &Writer{schema: schema, sink: bufio.NewWriterSize(sink, 64<<10), file: file}
	if file {
		w.put([]byte(Magic + "\x00\x00"))
	}
	sender, err := NewSender(schema, SenderOptions{MessageBytes: math.MaxInt}, func(message Message) error {
		w.send(message)
		return w.err
	})
	if err != nil {
		return nil, err
	}
	w.sender = sender
	if file {
		w.unions = make([]union, len(sender.dictionaries))
	}
	return w, nil
}

// Write writes a batch, which it only borrows.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	if w.err != nil {
		return w.err
	}
	if w.file {
		var message Message
		message, w.err = w.sender.encode(batch, &body{dictionary: w.merge})
		w.batches = append(w.batches, w.send(message)...)
		return w.err
	}
	w.err = w.sender.Send(batch)
	w.flush() // a consumer may be waiting
	return w.err
}

// Close ends the output, and not the sink. It returns the first error.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	defer w.Release()
	dictionaries := w.sendDictionaries()
	w.put(flatbuf.Frame(nil))
	if w.file {
		w.putFooter(dictionaries)
	}
	w.flush()
	return w.err
}

// Release gives up the output, if it was not closed, without marking its end.
func (w *Writer) Release() {
	w.sender.Release()
	for i := range w.unions {
		w.unions[i].release()
	}
	if w.err == nil {
		w.err = errClosed
	}
}

func (w *Writer) merge(s *shape, data arrow.ArrayData, indices []byte) ([]byte, error) {
	return w.unions[s.number].indices(s, data, indices)
}

// sendDictionaries returns their blocks. Encoding one fills the unions of those
// in its values, which have higher numbers and which a reader needs first.
func (w *Writer) sendDictionaries() (blocks []int64) {
	messages := make([]Message, len(w.unions))
	for i := 0; i < len(w.unions) && w.err == nil; i++ {
		s := w.sender.dictionaries[i]
		var entries arrow.Array
		entries, w.err = join(s, w.unions[i].parts)
		if w.err == nil {
			defer entries.Release()
			b := &body{dictionary: w.merge}
			w.err = b.add(s.values, entries.Data(), 0, entries.Len())
			messages[i] = b.message(entries.Len(), s)
		}
	}
	for i := range messages {
		blocks = append(blocks, w.send(messages[len(messages)-1-i])...)
	}
	return blocks
}

func (w *Writer) putFooter(dictionaries []int64) {
	fb := flatbuffers.NewBuilder(8 * len(w.batches))
	schema, err := arrowschema.Build(fb, w.schema)
	if err != nil {
		w.err = err
		return
	}
	dictionaryBlocks, batchBlocks := addStructs(fb, dictionaries, blockWords), addStructs(fb, w.batches, blockWords)
	fb.StartObject(footerSlots)
	fb.PrependUOffsetTSlot(footerSchema, schema, 0)
	fb.PrependUOffsetTSlot(footerDictionaries, dictionaryBlocks, 0)
	fb.PrependUOffsetTSlot(footerBatches, batchBlocks, 0)
	fb.PrependInt16Slot(footerVersion, flatbuf.V5, 0)
	fb.Finish(fb.EndObject())
	footer := fb.FinishedBytes()
	w.put(footer)
	w.put(append(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), Magic...))
}

// send writes a message and returns its block.
func (w *Writer) send(message Message) []int64 {
	head := flatbuf.Frame(message.Header)
	block := []int64{w.written, int64(len(head)), int64(message.BodySize())}
	w.put(head)
	for _, buffer := range message.buffers {
		w.put(buffer)
		w.put(padding(len(buffer)))
	}
	return block
}

func (w *Writer) put(bytes []byte) {
	if w.err == nil {
		_, w.err = w.sink.Write(bytes)
		w.written += int64(len(bytes))
	}
}

func (w *Writer) flush() {
	if w.err == nil {
		w.err = w.sink.Flush()
	}
}
