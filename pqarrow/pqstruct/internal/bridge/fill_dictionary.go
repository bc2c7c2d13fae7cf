package bridge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// entries are a dictionary's, as Go strings that all its rows share.
type entries struct {
	strings []string
	average int // of their lengths

	// The batches of a column chunk share their dictionary, and these tell it from another.
	// A Buffer is never used again for other bytes, even where the bytes' memory is.
	buffers []*memory.Buffer
	offset  int
}

// entrySlabBytes is small because the items of one slab may refer to many of these.
const entrySlabBytes = 512

// sharesEntries reports whether the array is a dictionary that need not be expanded.
func (n *node) sharesEntries(src source) bool {
	if src.layout.ID() != arrow.DICTIONARY || n.unwrapped().kind != stringKind {
		return false
	}
	values := sourceOf(src.Dictionary(), src.field)
	_, isBytes := values.layout.(arrow.BinaryDataType)
	return isBytes && values.validity() == nil
}

func (b *binding) bindEntries(n *node, src source) column {
	values, known := sourceOf(src.Dictionary(), src.field), b.dictionaries[n]
	if known == nil || len(known.strings) != values.Len() || known.offset != values.Offset() || !slices.Equal(known.buffers, values.Buffers()) {
		known = entriesOf(values)
		b.dictionaries[n] = known
	}
	var indices []uint32
	if widthOf(src.layout) == 4 {
		indices = cast.Slice[uint32](src.values())
	} else {
		indices = arrays.Indices(nil, src.ArrayData, 0, src.Len())
	}
	strings := known.strings
	c := column{fill: func(_ *scratch, from int, to slots) *valueError {
		indices := indices[from:][:len(to.bases)]
		for i, base := range to.bases {
			if base != nil {
				*valueAt[string](base, to.offset) = strings[indices[i]]
			}
		}
		return nil
	}}
	// Nothing is allocated, but a slab of pointers or items keeps its entries alive.
	c.owned = func(from, to int) int { return int(min(int64(to-from)*int64(known.average), 1<<26)) }
	return c
}

func entriesOf(values source) *entries {
	e := &entries{strings: make([]string, values.Len()), buffers: slices.Clone(values.Buffers()), offset: values.Offset()}
	text, _ := spansOf(values)
	e.average = text.size(0, values.Len()) / max(values.Len(), 1)
	for from, to := 0, 1; from < values.Len(); to++ {
		if to < values.Len() && text.size(from, to+1) <= entrySlabBytes {
			continue
		}
		slab := string(text.data[text.at(from):text.at(to)])
		for ; from < to; from++ {
			size := text.size(from, from+1)
			e.strings[from], slab = slab[:size], slab[size:]
		}
	}
	return e
}
