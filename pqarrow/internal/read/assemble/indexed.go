package assemble

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

const indexWidth = 4

// indexedValues reads a column as a dictionary array: the pages' indices, and
// the chunk's dictionary.
//
// Values of plain pages are set aside, and numbered on from the dictionary's
// last entry. They are hashed when the piece is finished.
type indexedValues struct {
	chunk   *SharedChunk
	src     io.ReaderAt
	entries arrow.ArrayData
	indices indexSource
	plain   values
}

func (v *indexedValues) start(page valuePage) error {
	dictionary, err := v.chunk.needDictionary(v.src)
	if err != nil {
		return err
	}
	v.entries = dictionary.entries
	if err = v.indices.start(page); err != nil || page.dictionary != nil {
		return err
	}
	if v.plain == nil {
		v.plain = newValues(v.chunk.Column.Leaf())
	}
	return v.plain.start(page)
}

func (v *indexedValues) fit(n, bytes int) int {
	if n = min(n, bytes/indexWidth); v.indices.dictionary != nil {
		return n
	}
	return v.plain.fit(n, bytes)
}

func (v *indexedValues) skip(n int) error {
	if v.indices.dictionary != nil {
		return v.indices.decoder.Skip(n)
	}
	return v.plain.skip(n)
}

func (v *indexedValues) read(d *draft, w window) (err error) {
	dst := d.extend(d.values, w.slots*indexWidth)
	var dense []uint32
	switch {
	case v.indices.dictionary == nil:
		dense, err = v.setAside(d, w)
	case !v.indices.keepsAsStored(w) || w.hasNulls():
		dense, err = v.indices.kept(d, w)
	default:
		return v.indices.decoder.Decode(cast.Slice[uint32](dst))
	}
	if err == nil && w.hasNulls() {
		vector.Spread(dst, cast.Bytes(dense), w.valid, w.from, indexWidth)
	} else {
		copy(dst, cast.Bytes(dense))
	}
	return err
}

func (v *indexedValues) setAside(d *draft, w window) ([]uint32, error) {
	if d.spill == nil {
		d.spill = newDraft(d.mem, d.wanted, d.budget)
	}
	dense := d.indices[:w.values]
	for i := range dense {
		dense[i] = uint32(v.entries.Len() + d.spill.slots + i)
	}
	d.spill.rows, w.slots = d.rows, w.values
	return dense, d.spill.read(v.plain, w)
}

func (v *indexedValues) finish(d *draft, validity *memory.Buffer, nulls int) (arrow.ArrayData, error) {
	dt := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: v.entries.DataType()}
	entries := v.entries
	if d.spill != nil && d.spill.slots > 0 {
		merged, err := v.merge(d, dt)
		if err != nil {
			return nil, err
		}
		defer merged.Release()
		indices := cast.Slice[uint32](d.values.Bytes())
		renumbered := cast.Slice[uint32](merged.Buffers()[1].Bytes())
		for i, index := range indices {
			indices[i] = renumbered[index]
		}
		entries = merged.Dictionary()
	}
	data := d.newArray(dt, nulls, validity, d.values)
	data.SetDictionary(entries)
	return data, nil
}

// merge hashes the dictionary's entries and then the values set aside, so that
// the entries keep their order.
func (v *indexedValues) merge(d *draft, dt *arrow.DictionaryType) (arrow.ArrayData, error) {
	spilled, err := d.spill.finishLeaf(v.plain, nil)
	if err != nil {
		return nil, err
	}
	defer spilled.Release()
	parts := []arrow.Array{array.MakeFromData(v.entries), array.MakeFromData(spilled)}
	defer parts[0].Release()
	defer parts[1].Release()
	if parts[0].Len() == 0 {
		return arrays.EncodeDictionary(d.mem, spilled, dt)
	}
	all, err := array.Concatenate(parts, d.mem)
	if err != nil {
		return nil, err
	}
	defer all.Release()
	return arrays.EncodeDictionary(d.mem, all.Data(), dt)
}
