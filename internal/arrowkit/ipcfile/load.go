package ipcfile

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
)

const (
	// freeRatio is how far a body may expand without counting against the limit.
	freeRatio = 1024
	// unbackedRowBytes is what a row that takes no bytes counts as.
	unbackedRowBytes = 4
)

// A loader makes arrays of one message's body. They live in Go's heap, so
// nothing needs releasing.
type loader struct {
	reader                 *Reader
	rows                   int64
	nodes, buffers, counts []int64 // those not yet used
	body                   []byte
	codec                  codecs.Codec // zero if none
	stored, expanded       int64        // the sizes of the buffers so far
	allowance              int64
}

func (r *Reader) newLoader(table flatbuf.Table, body []byte) (*loader, error) {
	l := &loader{
		reader:    r,
		rows:      table.Int64(batchLength),
		nodes:     cast.Slice[int64](table.Structs(batchNodes, 8*nodeWords)),
		buffers:   cast.Slice[int64](table.Structs(batchBuffers, 8*bufferWords)),
		counts:    cast.Slice[int64](table.Structs(batchVariadicCounts, 8)),
		body:      body,
		allowance: min(int64(r.spare), math.MaxInt64/2) + freeRatio*int64(len(body)),
	}
	if compression := table.Table(batchCompression); compression.Present() {
		known := []codecs.Codec{codecs.LZ4, codecs.Zstd}
		codec, method := int(compression.Byte(0)), compression.Byte(1)
		if codec >= len(known) || method != 0 {
			return nil, fault.Unsupported("Arrow's codec %d with method %d is not supported", codec, method)
		}
		l.codec = known[codec]
	}
	return l, table.Err()
}

func (l *loader) column(s *shape) (arrow.Array, error) {
	data, err := l.array(s)
	if err != nil {
		return nil, err
	}
	if int64(data.Len()) != l.rows {
		return nil, fault.Format("it has %d of the batch's %d rows", data.Len(), l.rows)
	}
	if err := arrays.Validate(data); err != nil {
		return nil, fault.Format("%w", err)
	}
	return array.MakeFromData(data), nil
}

func (l *loader) array(s *shape) (arrow.ArrayData, error) {
	if len(l.nodes) == 0 {
		return nil, fault.Format("the batch has fewer arrays than its schema")
	}
	rows, nulls := l.nodes[0], l.nodes[1]
	l.nodes = l.nodes[nodeWords:]
	if s.storage.ID() == arrow.NULL {
		nulls = rows // writers differ
	}
	if nulls < 0 || nulls > rows {
		return nil, fault.Format("an array has %d nulls in %d rows", nulls, rows)
	}
	buffers, err := l.buffersOf(s)
	if err != nil {
		return nil, err
	}
	if nulls == 0 {
		buffers[0] = nil
	}
	children := make([]arrow.ArrayData, len(s.children))
	for i, child := range s.children {
		if children[i], err = l.array(child); err != nil {
			return nil, err
		}
	}
	data := array.NewData(s.declared, int(rows), buffers, children, int(nulls), 0)
	if s.values != nil {
		entries, err := l.reader.dictionaries[s.number].entries()
		if err != nil {
			return nil, err
		}
		data.SetDictionary(entries)
	}
	return data, l.checkRows(rows)
}

func (l *loader) checkRows(rows int64) error {
	if rows < 0 {
		return fault.Format("the batch has %d rows", rows)
	}
	if rows > max(8*l.expanded, l.allowance/unbackedRowBytes) {
		return fault.Limit("%d rows in %d bytes are more than %v allows", rows, len(l.body), fault.Option("Limits.ExpansionBytes"))
	}
	return nil
}

func (l *loader) buffersOf(s *shape) ([]*memory.Buffer, error) {
	if s.bufferless() {
		return []*memory.Buffer{nil}, nil
	}
	count := int64(len(s.storage.Layout().Buffers))
	if _, views := s.storage.(arrow.BinaryViewDataType); views {
		if len(l.counts) == 0 || l.counts[0] < 0 || l.counts[0] > math.MaxInt32 {
			return nil, fault.Format("the batch does not say how many buffers its views have")
		}
		count, l.counts = count+l.counts[0], l.counts[1:]
	}
	if count > int64(len(l.buffers)/bufferWords) {
		return nil, fault.Format("the batch has fewer buffers than its schema")
	}
	buffers := make([]*memory.Buffer, count)
	for i := range buffers {
		bytes, err := l.buffer()
		if err != nil {
			return nil, err
		}
		l.expanded += int64(len(bytes))
		buffers[i] = memory.NewBufferBytes(bytes)
	}
	return buffers, nil
}

func (l *loader) buffer() ([]byte, error) {
	offset, length := l.buffers[0], l.buffers[1]
	l.buffers = l.buffers[bufferWords:]
	if length == 0 {
		return nil, nil
	}
	if offset < 0 || length < 0 || length > int64(len(l.body))-max(offset, l.stored) {
		return nil, fault.Format("a buffer of %d bytes at %d does not fit a body of %d", length, offset, len(l.body))
	}
	l.stored += length
	bytes := l.body[offset : offset+length : offset+length]
	if l.codec == 0 {
		return bytes, nil
	}
	if len(bytes) < 8 {
		return nil, fault.Format("a compressed buffer does not start with its size")
	}
	switch size := int64(binary.LittleEndian.Uint64(bytes)); {
	case size == -1:
		return bytes[8:], nil
	case size > l.allowance-l.expanded:
		return nil, fault.Limit("%d bytes expand to more than %v allows", len(l.body), fault.Option("Limits.ExpansionBytes"))
	default:
		return l.codec.Decompress(nil, bytes[8:], int(size))
	}
}

// A dictionary is what has been read of one.
type dictionary struct {
	*shape
	parts  []arrow.Array // the first message's entries, then those of deltas
	charge int           // against Limits.ExpansionBytes
}

func (r *Reader) readDictionary(table flatbuf.Table, body []byte) error {
	d := r.byID[table.Int64(dictionaryID)]
	if d == nil {
		return fault.Format("no field has dictionary %d", table.Int64(dictionaryID))
	}
	if !table.Bool(dictionaryIsDelta) {
		r.spare += d.charge
		d.parts, d.charge = nil, 0
	}
	l, err := r.newLoader(table.Table(dictionaryBatch), body)
	if err != nil {
		return err
	}
	part, err := l.column(d.values)
	if err != nil {
		return fault.At(err, "dictionary of %q", d.name)
	}
	charge := int(max(0, max(l.expanded, l.rows*unbackedRowBytes)-freeRatio*int64(len(body))))
	d.parts, d.charge, r.spare = append(d.parts, part), d.charge+charge, r.spare-charge
	return nil
}

func (d *dictionary) entries() (arrow.ArrayData, error) {
	if len(d.parts) != 1 {
		whole, err := join(d.shape, d.parts)
		if err != nil {
			return nil, err
		}
		d.parts = []arrow.Array{whole}
	}
	return d.parts[0].Data(), nil
}

// join returns the parts of a dictionary as one array, which the caller owns.
func join(s *shape, parts []arrow.Array) (arrow.Array, error) {
	switch {
	case len(parts) == 0:
		return array.MakeFromData(arrays.Nulls(memory.NewGoAllocator(), s.values.declared, 0)), nil
	case len(parts) == 1:
		parts[0].Retain()
		return parts[0], nil
	case s.nests:
		return nil, fault.Unsupported("the dictionary of %q cannot grow, since its values hold dictionaries", s.name)
	}
	whole, err := array.Concatenate(parts, memory.NewGoAllocator())
	if err != nil {
		return nil, fault.Unsupported("the dictionary of %q cannot grow: %w", s.name, err)
	}
	return whole, nil
}
