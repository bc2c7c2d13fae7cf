package bridge

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// spans are the rows of any string or binary form, end to end.
type spans struct {
	offsets
	data []byte
}

func (s spans) row(i int) []byte      { return s.data[s.at(i):s.at(i+1)] }
func (s spans) size(from, to int) int { return s.at(to) - s.at(from) }

// spansOf reports whether an array holds bytes.
func spansOf(src source) (_ spans, ok bool) {
	switch dt := src.layout.(type) {
	case *arrow.FixedSizeBinaryType:
		return spans{evenOffsets(0, dt.ByteWidth, src.Len()), src.values()}, true
	case *arrow.StringViewType, *arrow.BinaryViewType:
		views := cast.Slice[arrow.ViewHeader](src.window(1, arrow.ViewHeaderSizeBytes, src.Len()))
		return spansBy(src, func(dst []byte, row int) []byte {
			view := &views[row]
			if view.IsInline() {
				return append(dst, view.InlineBytes()...)
			}
			return append(dst, src.buffer(2 + int(view.BufferIndex()))[view.BufferOffset():][:view.Len()]...)
		}), true
	case arrow.BinaryDataType:
		return spans{src.offsets(1, src.Len()+1), src.buffer(2)}, true
	}
	return spans{}, false
}

// spansBy has a function append the bytes of each row that is not null.
func spansBy(src source, add func(dst []byte, row int) []byte) spans {
	s, validity := spans{offsets: offsets{wide: make([]int64, src.Len()+1)}}, src.validity()
	for row := range src.Len() {
		if validity == nil || isSet(validity, src.Offset()+row) {
			s.data = add(s.data, row)
		}
		s.wide[row+1] = int64(len(s.data))
	}
	return s
}

// textOf is spansOf for a string, which gets decimals and UUIDs as people write them.
func (n *node) textOf(src source) (_ spans, ok bool) {
	extension, _ := arrowschema.ExtensionOf(src.field)
	switch dt := src.layout.(type) {
	case arrow.DecimalType:
		var d decimal
		values, width := src.values(), widthOf(dt)
		return spansBy(src, func(dst []byte, row int) []byte {
			d.setBytes(values[row*width:][:width], false)
			return d.appendText(dst, int(dt.GetScale()))
		}), true
	case *arrow.FixedSizeBinaryType:
		if values := src.values(); dt.ByteWidth == uuidBytes && (n.logical.Name == "uuid" || extension == arrowschema.UUIDName) {
			return spansBy(src, func(dst []byte, row int) []byte { return appendUUID(dst, values[row*uuidBytes:]) }), true
		}
	}
	return spansOf(src)
}

func (b *binding) bindBytes(n *node, src source) (column, error) {
	if src.layout.ID() == arrow.DICTIONARY {
		return b.bindEntries(n, src), nil
	}
	if n.kind == stringKind {
		if text, ok := n.textOf(src); ok {
			return stringColumn(text), nil
		}
		return column{}, n.mismatch(src.layout)
	}
	if n.logical.Name == "decimal" {
		return n.bindDecimals(src)
	}
	if fixed, ok := src.layout.(*arrow.FixedSizeBinaryType); ok && n.kind == fixedKind && fixed.ByteWidth == n.goType.Len() {
		return copied(src.values(), fixed.ByteWidth), nil
	}
	values, ok := spansOf(src)
	switch {
	case !ok:
		return column{}, n.mismatch(src.layout)
	case n.kind == fixedKind:
		return n.fixedColumn(values), nil
	}
	return bytesColumn(values), nil
}

func stringColumn(text spans) column {
	return column{owned: text.size, fill: func(_ *scratch, from int, to slots) *valueError {
		first, start := text.at(from), 0
		slab := string(text.data[first:text.at(from+len(to.bases))])
		for i, base := range to.bases {
			end := text.at(from+i+1) - first
			if base != nil && end > start {
				*valueAt[string](base, to.offset) = slab[start:end]
			}
			start = end
		}
		return nil
	}}
}

func bytesColumn(values spans) column {
	return column{owned: values.size, fill: func(_ *scratch, from int, to slots) *valueError {
		first, start := values.at(from), 0
		slab := bytes.Clone(values.data[first:values.at(from+len(to.bases))])
		for i, base := range to.bases {
			end := values.at(from+i+1) - first
			switch {
			case base == nil:
			case end == start:
				*valueAt[[]byte](base, to.offset) = []byte{}
			default:
				*valueAt[[]byte](base, to.offset) = slab[start:end:end]
			}
			start = end
		}
		return nil
	}}
}

// fixedColumn reads values of any length into a [N]byte.
func (n *node) fixedColumn(values spans) column {
	extension, _ := arrowschema.ExtensionOf(n.field)
	size := n.goType.Len()
	return n.eachValue(func(row int, at address) error {
		switch value := values.row(row); {
		case len(value) == size:
			copy(bytesAt(at, size), value)
			return nil
		case extension == arrowschema.UUIDName:
			return parseUUID(bytesAt(at, size), value)
		default:
			return fmt.Errorf("%d bytes do not fit in %v", len(value), n.goType)
		}
	})
}
