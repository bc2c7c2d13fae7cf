package ipcfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// Limits bound what input may cost. Zero stands for the default.
type Limits struct {
	// ExpansionBytes is how far a batch and the dictionaries may grow beyond 1,024
	// times their stored size: 64 MiB by default. Rows that take no bytes, as in
	// runs and arrays of the null type, count as 4.
	ExpansionBytes int
	// MapDepth is how many maps may lie inside one another: 8 by default. arrow-go
	// takes twice the time and memory for each.
	MapDepth int
}

const (
	defaultExpansionBytes = 64 << 20
	defaultMapDepth       = 8
	// trustedSize is the most that is allocated for bytes that have not arrived.
	trustedSize = 4 << 20
)

// A Reader reads batches on one goroutine. Whatever its input holds, it returns
// valid arrays or an error. Extension types are their storage types, with their
// keys in the fields' metadata.
type Reader struct {
	schema       *arrow.Schema
	columns      []*shape
	dictionaries []*dictionary // by number; fields may share one
	byID         map[int64]*dictionary
	spare        int // what the dictionaries leave of ExpansionBytes
	next         func() (flatbuf.Message, []byte, error)
	batches      int
	err          error
}

// NewStreamReader reads the schema of the stream in src.
func NewStreamReader(src io.Reader, limits Limits) (*Reader, error) {
	next := func() (flatbuf.Message, []byte, error) { return readMessage(src, trustedSize) }
	message, _, err := next()
	switch {
	case errors.Is(err, io.EOF):
		return nil, fault.Format("the Arrow stream is empty")
	case err != nil:
		return nil, err
	case message.Kind != flatbuf.Schema:
		return nil, fault.Format("the Arrow stream does not start with a schema")
	}
	return newReader(message.Header, next, limits)
}

// NewFileReader reads the footer of the file in src.
func NewFileReader(src io.ReaderAt, size int64, limits Limits) (*Reader, error) {
	footer, err := readFooter(src, size)
	if err != nil {
		return nil, err
	}
	blocks := cast.Slice[int64](slices.Concat(footer.Structs(footerDictionaries, 8*blockWords), footer.Structs(footerBatches, 8*blockWords)))
	unread := size // blocks must not overlap, or a small file could stand for a huge one
	next := func() (flatbuf.Message, []byte, error) {
		if len(blocks) == 0 {
			return flatbuf.Message{}, nil, io.EOF
		}
		offset, head, body := blocks[0], int64(int32(blocks[1])), blocks[2]
		if offset < 0 || offset > size || head < 0 || body < 0 || body > min(unread, size-offset)-head {
			return flatbuf.Message{}, nil, fault.Format("the footer lists a block that the file cannot hold")
		}
		blocks, unread = blocks[blockWords:], unread-head-body
		message, bytes, err := readMessage(io.NewSectionReader(src, offset, head+body), head+body)
		if errors.Is(err, io.EOF) {
			err = fault.Format("the footer lists a block that holds no message")
		}
		return message, bytes, err
	}
	return newReader(footer.Table(footerSchema), next, limits)
}

func readFooter(src io.ReaderAt, size int64) (flatbuf.Table, error) {
	const tailSize = int64(4 + len(Magic))
	tail, err := readBytes(io.NewSectionReader(src, max(size-tailSize, 0), size), tailSize, tailSize)
	if err != nil {
		return flatbuf.Table{}, err
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	if string(tail[4:]) != Magic || length > size-tailSize {
		return flatbuf.Table{}, fault.Format("the Arrow file has no footer: it may be cut short")
	}
	bytes, err := readBytes(io.NewSectionReader(src, size-tailSize-length, length), length, length)
	if err != nil {
		return flatbuf.Table{}, err
	}
	footer := flatbuf.Root(bytes)
	return footer, footer.Err()
}

func newReader(table flatbuf.Table, next func() (flatbuf.Message, []byte, error), limits Limits) (*Reader, error) {
	schema, ids, err := arrowschema.Read(table)
	if err != nil {
		return nil, err
	}
	if !table.Present() {
		return nil, fault.Format("the Arrow file has no schema")
	}
	r := &Reader{schema: schema, next: next, spare: limits.ExpansionBytes, byID: map[int64]*dictionary{}}
	if r.spare <= 0 {
		r.spare = defaultExpansionBytes
	}
	columns, dictionaries := shapesOf(schema)
	r.columns = columns
	for _, s := range columns {
		if depth, most := s.mapDepth(), cmp.Or(limits.MapDepth, defaultMapDepth); depth > most {
			return nil, fault.Limit("field %q has maps nested %d deep, more than %v (%d)", s.name, depth, fault.Option("Limits.MapDepth"), most)
		}
	}
	for number, s := range dictionaries {
		id := ids[number]
		if shared := r.byID[id]; shared == nil {
			r.byID[id] = &dictionary{shape: s}
		} else if !arrow.TypeEqual(shared.values.storage, s.values.storage) {
			return nil, fault.Format("fields %q and %q share a dictionary but not a type", shared.name, s.name)
		}
		r.dictionaries = append(r.dictionaries, r.byID[id])
	}
	return r, nil
}

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Read returns the next batch, which belongs to the caller, or io.EOF.
func (r *Reader) Read() (arrow.RecordBatch, error) {
	for r.err == nil {
		var batch arrow.RecordBatch
		message, body, err := r.next()
		switch {
		case errors.Is(err, io.EOF):
			r.err = io.EOF
			return nil, r.err
		case err != nil:
		case message.Kind == flatbuf.DictionaryBatch:
			err = r.readDictionary(message.Header, body)
		case message.Kind == flatbuf.RecordBatch:
			batch, err = r.readBatch(message.Header, body)
		default:
			err = fault.Format("a message of kind %d stands among the batches", message.Kind)
		}
		r.err = fault.At(err, "batch %d", r.batches)
		if batch != nil {
			r.batches++
			return batch, nil
		}
	}
	return nil, r.err
}

func (r *Reader) readBatch(table flatbuf.Table, body []byte) (arrow.RecordBatch, error) {
	l, err := r.newLoader(table, body)
	if err != nil {
		return nil, err
	}
	columns := make([]arrow.Array, len(r.columns))
	for i, s := range r.columns {
		if columns[i], err = l.column(s); err != nil {
			return nil, fault.At(err, "column %q", s.name)
		}
	}
	if err := l.checkRows(l.rows); err != nil {
		return nil, err
	}
	return array.NewRecordBatch(r.schema, columns, l.rows), nil
}

// readMessage returns io.EOF at the end of a stream, which need not be marked.
func readMessage(src io.Reader, trusted int64) (flatbuf.Message, []byte, error) {
	var word [4]byte
	_, err := io.ReadFull(src, word[:])
	if err == nil && binary.LittleEndian.Uint32(word[:]) == flatbuf.Continuation {
		_, err = io.ReadFull(src, word[:])
	} else if errors.Is(err, io.EOF) {
		return flatbuf.Message{}, nil, io.EOF
	}
	if err != nil {
		return flatbuf.Message{}, nil, cutShort(err)
	}
	size := int64(binary.LittleEndian.Uint32(word[:]))
	if size == 0 {
		return flatbuf.Message{}, nil, io.EOF
	}
	header, err := readBytes(src, size, trusted)
	if err != nil {
		return flatbuf.Message{}, nil, err
	}
	message, err := flatbuf.ReadMessage(header)
	if err != nil {
		return flatbuf.Message{}, nil, err
	}
	body, err := readBytes(src, message.BodyLength, trusted)
	return message, body, err
}

// readBytes takes size as a claim: beyond trusted, memory follows what has arrived.
func readBytes(src io.Reader, size, trusted int64) ([]byte, error) {
	if size < 0 {
		return nil, fault.Format("a message has a body of %d bytes", size)
	}
	var bytes []byte
	for have := int64(0); have < size; have = int64(len(bytes)) {
		more := min(size-have, max(trusted, 3*have))
		bytes = slices.Grow(bytes, int(more))[:have+more]
		if _, err := io.ReadFull(src, bytes[have:]); err != nil {
			return nil, cutShort(err)
		}
	}
	return bytes, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Format("the Arrow data is cut short: %w", io.ErrUnexpectedEOF)
	}
	return err
}
