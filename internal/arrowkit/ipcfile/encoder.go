package ipcfile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
)

// An Encoder turns batches into the messages of a stream, on one goroutine. It
// sends a dictionary again exactly when a bit of it has changed.
type Encoder struct {
	schema       *arrow.Schema
	header       []byte
	columns      []*shape
	dictionaries []*shape
	sent         []sentDictionary // by number
	pending      []Message
}

type sentDictionary struct {
	entries arrow.ArrayData // retained, for message borrows from it
	message Message
}

// NewEncoder returns an encoder, which must be released.
func NewEncoder(schema *arrow.Schema) (*Encoder, error) {
	header, err := arrowschema.EncodeMessage(schema)
	if err != nil {
		return nil, err
	}
	e := &Encoder{schema: schema, header: header}
	e.columns, e.dictionaries = shapesOf(schema)
	e.sent = make([]sentDictionary, len(e.dictionaries))
	return e, nil
}

// Schema returns the first message of the stream.
func (e *Encoder) Schema() Message { return Message{Header: e.header} }

// Encode returns the dictionaries that have changed, and then the batch. All of
// them must be sent, before the batch is released and before the next call.
func (e *Encoder) Encode(batch arrow.RecordBatch) ([]Message, error) {
	e.pending = nil
	message, err := e.encode(batch, &body{dictionary: e.replace})
	if err != nil {
		return nil, err
	}
	return append(e.pending, message), nil
}

func (e *Encoder) encode(batch arrow.RecordBatch, b *body) (Message, error) {
	if int(batch.NumCols()) != len(e.columns) {
		return Message{}, fmt.Errorf("the batch has %d columns, but the schema has %d", batch.NumCols(), len(e.columns))
	}
	for i, s := range e.columns {
		column := batch.Column(i)
		if !arrow.TypeEqual(column.DataType(), s.declared) {
			return Message{}, fmt.Errorf("column %q has type %s, but the schema says %s", s.name, column.DataType(), s.declared)
		}
		if err := b.add(s, column.Data(), 0, int(batch.NumRows())); err != nil {
			return Message{}, fault.At(err, "column %q", s.name)
		}
	}
	return b.message(int(batch.NumRows()), nil), nil
}

// replace queues data's dictionary, unless the receiver has it.
func (e *Encoder) replace(s *shape, data arrow.ArrayData, indices []byte) ([]byte, error) {
	entries, sent := entriesOf(s, data), &e.sent[s.number]
	if entries == sent.entries {
		return indices, nil
	}
	queued := len(e.pending)
	b := &body{dictionary: e.replace}
	if err := b.add(s.values, entries, 0, entries.Len()); err != nil {
		return nil, err
	}
	// A receiver resolves the dictionaries inside this one when it arrives.
	message := b.message(entries.Len(), s)
	if len(e.pending) > queued || !message.equal(sent.message) {
		e.pending = append(e.pending, message)
	}
	hold(&sent.entries, entries)
	sent.message = message
	return indices, nil
}

// Release lets go of the dictionaries that were sent last.
func (e *Encoder) Release() {
	for i := range e.sent {
		hold(&e.sent[i].entries, nil)
	}
}

// entriesOf borrows the dictionary of data, which an empty array may lack.
func entriesOf(s *shape, data arrow.ArrayData) arrow.ArrayData {
	if entries, _ := data.Dictionary().(*array.Data); entries != nil {
		return entries
	}
	return arrays.Nulls(memory.NewGoAllocator(), s.values.declared, 0)
}

// hold retains data in place of what the slot held. Either may be nil.
func hold(slot *arrow.ArrayData, data arrow.ArrayData) {
	if data != nil {
		data.Retain()
	}
	if *slot != nil {
		(*slot).Release()
	}
	*slot = data
}
