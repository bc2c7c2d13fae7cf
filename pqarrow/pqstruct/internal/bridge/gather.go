package bridge

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// A builder copies a node's values into an Arrow array. It is for one goroutine at a time.
type builder struct {
	// add appends a row for each slot. One without a value is null, or zero if the
	// field cannot be.
	add func(s *scratch, from slots) *valueError
	// finish returns the array, and starts another.
	finish func() arrow.ArrayData
	// addVerbatim is set if no row can be null, and Go's values are laid out as the rows.
	addVerbatim func(values []byte)
}

// A draft is a batch that is being built.
type draft struct {
	mem   memory.Allocator
	bytes int // in all of its buffers
}

// A buffer is one of a draft's. Its memory is not zeroed.
type buffer struct {
	*draft
	data []byte
	last int // the length of the one before, which the next is likely to have
}

// extend returns n more bytes.
func (b *buffer) extend(n int) []byte {
	used := len(b.data)
	if used+n > cap(b.data) {
		grown := b.mem.Allocate(max(used+n, 2*used, b.last+b.last/8))
		copy(grown, b.data)
		if b.data != nil {
			b.mem.Free(b.data[:cap(b.data)])
		}
		b.data = grown
	}
	b.data = b.data[:used+n]
	b.bytes += n
	return b.data[used:]
}

func (b *buffer) finish() *memory.Buffer {
	data := b.data
	b.data, b.last = nil, len(data)
	return memory.NewBufferWithAllocator(data, b.mem)
}

// A bitmap is a buffer of bits.
type bitmap struct {
	buffer
	length int
}

// extend adds n bits that are not set, and returns the index of the first.
func (b *bitmap) extend(n int) int {
	b.length += n
	clear(b.buffer.extend((b.length+7)/8 - len(b.data)))
	return b.length - n
}

func (b *bitmap) set(i int) { b.data[uint(i)/8] |= 1 << (uint(i) % 8) }

func (b *bitmap) finish() *memory.Buffer {
	b.length = 0
	return b.buffer.finish()
}

type finisher interface{ finish() *memory.Buffer }

// A body is an array but for its length and its nulls.
type body struct {
	add      func(s *scratch, from slots) *valueError
	buffers  []finisher
	children []builder
	// values is set if Go's values are laid out as they are in this buffer.
	values *buffer
}

func (d *draft) builderOf(n *node) builder {
	switch n.kind {
	case boolKind:
		return d.withNulls(n.field, d.booleans())
	case structKind:
		return d.withNulls(n.field, d.structs(n))
	case sliceKind, arrayKind:
		return d.withNulls(n.field, d.lists(n))
	case mapKind:
		return d.withNulls(n.field, d.maps(n))
	case convertedKind:
		return d.converted(n)
	}
	if n.isWrapper() {
		return d.unwrapping(n)
	}
	if _, ok := n.field.Type.(arrow.BinaryDataType); ok {
		return d.withNulls(n.field, d.byteStrings(n))
	}
	return d.withNulls(n.field, d.fixedWidths(n))
}

func (d *draft) withNulls(field arrow.Field, values body) builder {
	validity := &bitmap{buffer: buffer{draft: d}}
	var rows, nulls int
	b := builder{add: func(s *scratch, from slots) *valueError {
		rows += len(from.bases)
		if field.Nullable {
			first := validity.extend(len(from.bases))
			for i, base := range from.bases {
				if base != nil {
					validity.set(first + i)
				} else {
					nulls++
				}
			}
		}
		return values.add(s, from)
	}}
	b.finish = func() arrow.ArrayData {
		buffers, children := []*memory.Buffer{nil}, make([]arrow.ArrayData, len(values.children))
		if field.Nullable {
			buffers[0] = validity.finish()
			defer buffers[0].Release()
		}
		for _, buffer := range values.buffers {
			buffers = append(buffers, buffer.finish())
		}
		for i, child := range values.children {
			children[i] = child.finish()
		}
		data := array.NewData(field.Type, rows, buffers, children, nulls, 0)
		arrays.ReleaseAll(buffers[1:])
		arrays.ReleaseAll(children)
		rows, nulls = 0, 0
		return data
	}
	if values.values != nil && !field.Nullable {
		width := widthOf(field.Type)
		b.addVerbatim = func(added []byte) {
			rows += len(added) / width
			copy(values.values.extend(len(added)), added)
		}
	}
	return b
}

func (d *draft) structs(n *node) body {
	var b body
	for _, m := range n.members {
		b.children = append(b.children, d.builderOf(m.node))
	}
	b.add = func(s *scratch, from slots) *valueError {
		for i, child := range b.children {
			if err := child.add(s, from.field(n.members[i].at)); err != nil {
				return err
			}
		}
		return nil
	}
	return b
}
