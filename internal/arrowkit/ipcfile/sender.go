package ipcfile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
)

// SenderOptions say what a [Sender]'s messages may be like.
type SenderOptions struct {
	// MessageBytes bounds a message's header and body together. Only a single row
	// or entry exceeds it, or a dictionary that holds other dictionaries.
	MessageBytes int
	Compression  Compression
	// Extend sends only the new entries of a dictionary that has grown.
	Extend bool
}

// A Sender turns batches into the messages of a stream. It sends a dictionary again
// exactly when a bit of it has changed. To keep messages within their bound it cuts
// a large batch between rows, and a large dictionary into deltas.
type Sender struct {
	SenderOptions
	columns, dictionaries []*shape
	sent                  []sentDictionary // by number
	updates               int              // how many times a dictionary was sent
	compressor            compressor
	send                  func(Message) error
}

type sentDictionary struct {
	entries arrow.ArrayData // retained, for message borrows from it
	message Message
}

// NewSender sends the schema. Send only borrows each message. A Sender is for one
// goroutine, and must be released.
func NewSender(schema *arrow.Schema, opts SenderOptions, send func(Message) error) (*Sender, error) {
	header, err := arrowschema.EncodeMessage(schema)
	if err != nil {
		return nil, err
	}
	s := &Sender{SenderOptions: opts, compressor: compressor{scheme: opts.Compression}, send: send}
	s.columns, s.dictionaries = shapesOf(schema)
	s.sent = make([]sentDictionary, len(s.dictionaries))
	return s, send(Message{Header: header})
}

// Release lets go of the dictionaries that were sent last.
func (s *Sender) Release() {
	for i := range s.sent {
		arrays.Hold(&s.sent[i].entries, nil)
	}
}

// Send sends the dictionaries that have changed, and then the batch.
func (s *Sender) Send(batch arrow.RecordBatch) error {
	return s.cut(nil, 0, int(batch.NumRows()), func(b *body, from, to int) (Message, error) {
		slice := batch.NewSlice(int64(from), int64(to))
		defer slice.Release()
		return s.encode(slice, b)
	})
}

func (s *Sender) encode(batch arrow.RecordBatch, b *body) (Message, error) {
	if int(batch.NumCols()) != len(s.columns) {
		return Message{}, fmt.Errorf("the batch has %d columns, but the schema has %d", batch.NumCols(), len(s.columns))
	}
	for i, want := range s.columns {
		column := batch.Column(i)
		if !arrow.TypeEqual(column.DataType(), want.declared) {
			return Message{}, fmt.Errorf("column %q has type %s, but the schema says %s", want.name, column.DataType(), want.declared)
		}
		if err := b.add(want, column.Data(), 0, int(batch.NumRows())); err != nil {
			return Message{}, fault.At(err, "column %q", want.name)
		}
	}
	return b.message(int(batch.NumRows()), nil), nil
}

// A filler puts the rows [from, to) of a batch or a dictionary into a body.
type filler func(b *body, from, to int) (Message, error)

// cut sends rows in as many messages as they need. Making a message copies
// little, so it finds the size by trying.
func (s *Sender) cut(dictionary *shape, from, to int, fill filler) error {
	b := &body{dictionary: s.update, delta: from > 0}
	message, err := fill(b, from, to)
	if err != nil {
		return err
	}
	rows, size := to-from, len(message.Header)+message.BodySize()
	if s.Compression != Uncompressed {
		const compressionTable = 32
		size += sizePrefix*len(b.buffers) + compressionTable
	}
	if size > s.MessageBytes && rows > 1 && (dictionary == nil || !dictionary.nests) {
		parts := size/s.MessageBytes + 1
		step := (rows + parts - 1) / parts
		for ; from < to && err == nil; from += step {
			err = s.cut(dictionary, from, min(from+step, to), fill)
		}
		return err
	}
	if s.Compression != Uncompressed {
		if err := s.compressor.compress(b); err != nil {
			return err
		}
		message = b.message(rows, dictionary)
	}
	return s.send(message)
}

// update sends what the receiver lacks of data's dictionary.
func (s *Sender) update(dictionary *shape, data arrow.ArrayData, indices []byte) ([]byte, error) {
	entries, sent := arrays.EntriesOrNone(data), &s.sent[dictionary.number]
	if entries == sent.entries {
		return indices, nil
	}
	fill := func(b *body, from, to int) (Message, error) {
		err := b.add(dictionary.values, entries, from, to)
		return b.message(to-from, dictionary), err
	}
	updates := s.updates
	whole, err := fill(&body{dictionary: s.update}, 0, entries.Len())
	if err != nil {
		return nil, err
	}
	// A receiver resolves the dictionaries inside this one when it arrives.
	if s.updates > updates || !whole.equal(sent.message) {
		s.updates++
		err = s.cut(dictionary, s.known(dictionary, entries.Len(), fill), entries.Len(), fill)
	}
	arrays.Hold(&sent.entries, entries)
	sent.message = whole
	return indices, err
}

// known returns how many of a dictionary's first entries need not be sent again.
func (s *Sender) known(dictionary *shape, entries int, fill filler) int {
	sent := s.sent[dictionary.number]
	if !s.Extend || dictionary.nests || sent.entries == nil || sent.entries.Len() >= entries {
		return 0
	}
	if start, err := fill(&body{}, 0, sent.entries.Len()); err != nil || !start.equal(sent.message) {
		return 0
	}
	return sent.entries.Len()
}
