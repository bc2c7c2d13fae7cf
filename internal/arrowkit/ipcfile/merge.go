package ipcfile

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
)

// A union is the one dictionary that a file allows a field: the first batch's,
// followed by the new entries of later ones.
type union struct {
	parts  []arrow.Array
	size   int
	places map[string]int32 // by key; built when a second dictionary comes
	last   arrow.ArrayData
	moves  []int32 // where last's entries are in the union; nil if they keep their places
}

// indices returns those of data into the union.
func (u *union) indices(s *shape, data arrow.ArrayData, indices []byte) ([]byte, error) {
	if entries := arrays.EntriesOrNone(data); entries != u.last {
		if err := u.merge(s.storage.(*arrow.DictionaryType), entries); err != nil {
			return nil, err
		}
		arrays.Hold(&u.last, entries)
	}
	if u.moves == nil || data.Len() == 0 {
		return indices, nil
	}
	width := len(indices) / data.Len()
	result := make([]byte, len(indices)+8) // room to write the last index as a whole word
	for i, index := range arrays.Indices(nil, data, 0, data.Len()) {
		if uint(index) < uint(len(u.moves)) { // a null may hold anything
			binary.LittleEndian.PutUint64(result[i*width:], uint64(u.moves[index]))
		}
	}
	return result[:len(indices)], nil
}

func (u *union) merge(dt *arrow.DictionaryType, entries arrow.ArrayData) error {
	if u.size == 0 {
		u.release()
		u.parts, u.size = []arrow.Array{array.MakeFromData(entries)}, entries.Len()
		return nil
	}
	u.moves = nil
	if arrays.StartsWith(u.parts[0].Data(), entries) {
		return nil
	}
	added := u.place(entries)
	if len(added) > 0 && u.size > arrays.MaxEntries(dt.IndexType) {
		return fault.Unsupported("its dictionaries have more entries together than %s indices can address, and an Arrow file has room for one: write a stream", dt.IndexType)
	}
	if dt.Ordered && !slices.IsSorted(u.moves) {
		return fault.Unsupported("its ordered dictionaries do not extend one another, and an Arrow file has room for one: write a stream")
	}
	if len(added) == 0 {
		return nil
	}
	part, err := arrays.Take(memory.NewGoAllocator(), entries, added)
	if err != nil {
		return err
	}
	defer part.Release()
	u.parts = append(u.parts, array.MakeFromData(part))
	return nil
}

// place sets moves, and returns which of the entries are new.
func (u *union) place(entries arrow.ArrayData) (added []int32) {
	var key []byte
	if u.places == nil {
		u.places = make(map[string]int32, u.size)
		for i := u.size - 1; i >= 0; i-- {
			key = arrays.AppendKey(key[:0], u.parts[0].Data(), i)
			u.places[string(key)] = int32(i)
		}
	}
	u.moves = make([]int32, entries.Len())
	for i := range u.moves {
		key = arrays.AppendKey(key[:0], entries, i)
		place, ok := u.places[string(key)]
		if !ok {
			place, added = int32(u.size), append(added, int32(i))
			u.places[string(key)] = place
			u.size++
		}
		u.moves[i] = place
	}
	return added
}

func (u *union) release() {
	arrays.ReleaseAll(u.parts)
	arrays.Hold(&u.last, nil)
	*u = union{}
}
