package bridge

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

func (d *draft) booleans() body {
	values := &bitmap{buffer: buffer{draft: d}}
	return body{buffers: []finisher{values}, add: func(_ *scratch, from slots) *valueError {
		first := values.extend(len(from.bases))
		for i, base := range from.bases {
			if base != nil && *valueAt[bool](base, from.offset) {
				values.set(first + i)
			}
		}
		return nil
	}}
}

// A valueWriter sets one Arrow value from the Go value at an address.
type valueWriter func(dst []byte, at address) error

// valueWriter returns nil for a leaf whose values are copied as they are.
func (n *node) valueWriter() valueWriter {
	switch {
	case n.logical.Name == "decimal":
		return n.decimalWriter()
	case n.kind == instantKind:
		return n.instantWriter()
	case n.kind == stringKind:
		return func(dst []byte, at address) error { return parseUUID(dst, asBytes(*valueAt[string](at, 0))) }
	case n.kind != numberKind:
		return nil
	}
	from, per := numberOf(n.goType), int64(1)
	to, _ := numberIn(n.field.Type)
	if n.goType == durationType {
		per = int64(max(tickOf(n.field.Type), 1))
	}
	if from == to && per == 1 {
		return nil
	}
	return func(dst []byte, at address) error {
		value, isHuge := from.loadInteger(at)
		if !to.storeInteger(address(&dst[0]), value/per, isHuge) {
			return fmt.Errorf("%v does not fit in %v", showInteger(value/per, isHuge), n.field.Type)
		}
		return nil
	}
}

func (d *draft) fixedWidths(n *node) body {
	values, width, write := &buffer{draft: d}, widthOf(n.field.Type), n.valueWriter()
	b := body{buffers: []finisher{values}}
	if write == nil {
		b.values = values
		if gather := gatherers[width]; gather != nil {
			b.add = func(_ *scratch, from slots) *valueError {
				gather(values.extend(width*len(from.bases)), from)
				return nil
			}
			return b
		}
		write = func(dst []byte, at address) error {
			copy(dst, bytesAt(at, width))
			return nil
		}
	}
	b.add = func(_ *scratch, from slots) *valueError {
		added := values.extend(width * len(from.bases))
		for i, base := range from.bases {
			dst := added[i*width:][:width]
			if base == nil {
				clear(dst)
			} else if err := write(dst, advance(base, from.offset)); err != nil {
				return n.failure(i, err)
			}
		}
		return nil
	}
	return b
}

var gatherers = map[int]func([]byte, slots){
	1: gather[[1]byte], 2: gather[[2]byte], 4: gather[[4]byte], 8: gather[[8]byte], 16: gather[[16]byte],
}

func gather[T any](dst []byte, from slots) {
	values := cast.Slice[T](dst)[:len(from.bases)]
	for i, base := range from.bases {
		var value T
		if base != nil {
			value = *valueAt[T](base, from.offset)
		}
		values[i] = value
	}
}

// An offsetBuffer holds where each row's bytes or items end.
type offsetBuffer struct {
	buffer
	total int64
}

var errOffsets = fault.Limit("the row and its neighbours hold more than 2 GiB, or as many items, in this field")

// extend returns room for the ends of n more rows.
func (b *offsetBuffer) extend(n int) []int32 {
	if len(b.data) == 0 {
		clear(b.buffer.extend(arrow.Int32SizeBytes))
	}
	return cast.Slice[int32](b.buffer.extend(n * arrow.Int32SizeBytes))[:n]
}

// addLengths adds a row for each slot, whose length is the second word of its value, as
// a string's and a slice's is. It returns the new ends, and by how much they grew.
func (b *offsetBuffer) addLengths(from slots) (ends []int32, added int64) {
	ends, total := b.extend(len(from.bases)), b.total
	for i, base := range from.bases {
		if base != nil {
			total += int64(len(*valueAt[string](base, from.offset)))
		}
		ends[i] = int32(total)
	}
	added, b.total = total-b.total, total
	return ends, added
}

func (b *offsetBuffer) overflows() bool { return b.total > math.MaxInt32 }

func (b *offsetBuffer) finish() *memory.Buffer {
	b.extend(0)
	b.total = 0
	return b.buffer.finish()
}

// byteStrings builds strings and byte slices alike, as a slice starts as a string does.
func (d *draft) byteStrings(n *node) body {
	offsets, values := &offsetBuffer{buffer: buffer{draft: d}}, &buffer{draft: d}
	isText := n.field.Type.ID() == arrow.STRING
	return body{buffers: []finisher{offsets, values}, add: func(_ *scratch, from slots) *valueError {
		_, size := offsets.addLengths(from)
		if offsets.overflows() {
			return n.failure(0, errOffsets)
		}
		added, used, isCut := values.extend(int(size)), 0, false
		for _, base := range from.bases {
			if base == nil {
				continue
			}
			if value := *valueAt[string](base, from.offset); value != "" {
				used += copy(added[used:], value)
				isCut = isCut || !utf8.RuneStart(value[0])
			}
		}
		if isText && (isCut || !vector.ValidUTF8(added)) {
			return n.failure(slices.IndexFunc(from.bases, func(base address) bool {
				return base != nil && !utf8.ValidString(*valueAt[string](base, from.offset))
			}), errNotUTF8)
		}
		return nil
	}}
}
