package arrays

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/vector"
)

// MaxEntries returns how many entries an index type can address, capped at MaxInt32.
func MaxEntries(index arrow.DataType) int {
	switch index.ID() {
	case arrow.INT8:
		return 1 << 7
	case arrow.UINT8:
		return 1 << 8
	case arrow.INT16:
		return 1 << 15
	case arrow.UINT16:
		return 1 << 16
	}
	return math.MaxInt32
}

// Entries borrows the dictionary of data. It is nil if an empty array lacks one.
func Entries(data arrow.ArrayData) arrow.ArrayData {
	if entries, _ := data.Dictionary().(*array.Data); entries != nil {
		return entries
	}
	return nil
}

// EntriesOrNone is [Entries] with an empty array in place of nil.
func EntriesOrNone(data arrow.ArrayData) arrow.ArrayData {
	if entries := Entries(data); entries != nil {
		return entries
	}
	return Nulls(heap, Storage(data.DataType()).(*arrow.DictionaryType).ValueType, 0)
}

// Indices appends the indices of the rows [from, to) of a dictionary array.
// Those of null rows are garbage.
func Indices(dst []uint32, dictionary arrow.ArrayData, from, to int) []uint32 {
	start := len(dst)
	dst = slices.Grow(dst, to-from)[:start+to-from]
	// The sign does not matter, since no valid index is negative.
	switch byteWidth(Storage(dictionary.DataType())) {
	case 1:
		vector.Convert(dst[start:], slots[uint8](dictionary, 1)[from:to])
	case 2:
		vector.Convert(dst[start:], slots[uint16](dictionary, 1)[from:to])
	case 4:
		copy(dst[start:], slots[uint32](dictionary, 1)[from:to])
	default:
		vector.Convert(dst[start:], slots[uint64](dictionary, 1)[from:to])
	}
	return dst
}

// EncodeDictionary returns dense as a dictionary array. Entries are in the
// order in which they first appear, and nulls become null indices.
func EncodeDictionary(mem memory.Allocator, dense arrow.ArrayData, dt *arrow.DictionaryType) (arrow.ArrayData, error) {
	d := &draft{mem: mem}
	defer d.release()
	var (
		validity = d.zeroedBits(dense.Len())
		indices  = make([]int32, dense.Len())
		seen     = map[string]int32{}
		firsts   []int32
		key      []byte
	)
	for i := range indices {
		key = AppendKey(key[:0], dense, i)
		if key[0] == nullKey {
			d.nulls++
			continue
		}
		index, ok := seen[string(key)]
		if !ok {
			if len(firsts) == MaxEntries(dt.IndexType) {
				return nil, ErrOverflow
			}
			index = int32(len(firsts))
			seen[string(key)] = index
			firsts = append(firsts, int32(i))
		}
		indices[i] = index
		bitutil.SetBit(validity, i)
	}
	return d.finishDictionary(dt, indices, dense, firsts)
}

// Reindex returns the values of a dictionary array under dt, which has the same
// value type. The dictionary is shared if dt can address all of it. Otherwise
// unused entries are dropped, and the rest keep their order.
func Reindex(mem memory.Allocator, dictionary arrow.ArrayData, dt *arrow.DictionaryType) (arrow.ArrayData, error) {
	d := &draft{mem: mem}
	defer d.release()
	d.shareValidity(dictionary)
	Hold(&d.dictionary, EntriesOrNone(dictionary))
	if d.dictionary.Len() > MaxEntries(dt.IndexType) {
		indices, used := renumber(dictionary)
		if len(used) > MaxEntries(dt.IndexType) {
			return nil, ErrOverflow
		}
		return d.finishDictionary(dt, indices, dictionary.Dictionary(), used)
	}

	n := dictionary.Len()
	switch from, to := byteWidth(Storage(dictionary.DataType())), byteWidth(dt); {
	case from == to && dictionary.Offset() == 0:
		d.share(dictionary.Buffers()[1])
	case from == 4:
		addIntegers(d, slots[uint32](dictionary, 1)[:n], to)
	default:
		addIntegers(d, Indices(nil, dictionary, 0, n), to)
	}
	return d.finish(dt, n), nil
}

// renumber finds the entries that are used, and each row's index among them.
func renumber(dictionary arrow.ArrayData) (indices, used []int32) {
	old := Indices(nil, dictionary, 0, dictionary.Len())
	renumbered := make([]int32, dictionary.Dictionary().Len())
	for i, index := range old {
		if !maskedAt(dictionary, i) {
			renumbered[index] = 1
		}
	}
	for entry, mark := range renumbered {
		if mark != 0 {
			renumbered[entry] = int32(len(used))
			used = append(used, int32(entry))
		}
	}
	indices = make([]int32, len(old))
	for i, index := range old {
		if int(index) < len(renumbered) {
			indices[i] = renumbered[index]
		}
	}
	return indices, used
}

// finishDictionary adds the indices, and the given rows of values as the entries.
func (d *draft) finishDictionary(dt *arrow.DictionaryType, indices []int32, values arrow.ArrayData, rows []int32) (arrow.ArrayData, error) {
	entries, err := Take(d.mem, values, rows)
	if err != nil {
		return nil, err
	}
	defer entries.Release()
	Hold(&d.dictionary, entries)
	addIntegers(d, indices, byteWidth(dt))
	return d.finish(dt, len(indices)), nil
}
