package encode

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

// A merge foresees what a chunk's dictionary becomes as a declared dictionary
// changes from batch to batch.
type merge struct {
	last      held
	positions map[string]int // of the entries, once it has changed
	memory    int64          // of positions
}

func (m *merge) reset() {
	m.last.set(nil)
	m.positions, m.memory = nil, 0
}

// add takes the dictionary of the next rows, which may be nil, and returns about
// how many bytes it adds. The first counts as none, since every row group must
// have room for one. It reports false if the dictionary would lose its
// order or outgrow its index type.
func (m *merge) add(entries arrow.ArrayData, declared *arrow.DictionaryType) (bytes int64, ok bool) {
	if entries == nil || entries.Len() == 0 {
		return 0, true
	}
	previous := m.last.data
	if previous != nil {
		previous.Retain()
		defer previous.Release()
	}
	if !m.last.set(entries) || previous == nil {
		return 0, true
	}
	if m.positions == nil {
		m.positions = map[string]int{}
		m.enter(previous)
	}
	before := len(m.positions)
	if inOrder := m.enter(entries); declared.Ordered && !inOrder || len(m.positions) > arrays.MaxEntries(declared.IndexType) {
		return 0, false
	}
	added := len(m.positions) - before
	return arrays.Size(entries, 0, entries.Len()) / int64(entries.Len()) * int64(added), true
}

// enter appends the entries that are new, and reports whether all are then in
// the order that the dictionary gives them.
func (m *merge) enter(entries arrow.ArrayData) bool {
	var key []byte
	inOrder, last := true, 0
	for _, i := range shred.AppendEntries(nil, entries) {
		key = arrays.AppendKey(key[:0], entries, int(i))
		position, known := m.positions[string(key)]
		if !known {
			position = len(m.positions)
			m.positions[string(key)] = position
			m.memory += mergedEntryBytes + int64(len(key))
		}
		inOrder, last = inOrder && position >= last, position
	}
	return inOrder
}
