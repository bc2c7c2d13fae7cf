package arrays

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
)

// Dictionaries are merged only while they are small. Merging hashes every entry, and
// whoever takes some of the rows gets all the entries.
const (
	mostMergedEntries = 4096
	mostMergedBytes   = 256 << 10
)

// An entryMerger is the dictionary of an [Appender]: the first one for as long as all
// arrays share it, and then the entries of all in the order in which they appear.
type entryMerger struct {
	last   arrow.ArrayData // retained, so that no other gets its address
	places []uint32        // of last's entries in merged; nil if they are the same

	merged *Appender // nil until a second dictionary is offered
	bytes  int64
	byKey  map[string]uint32

	key     []byte
	indices []uint32
}

func (m *entryMerger) fits(entries arrow.ArrayData, dt *arrow.DictionaryType) bool {
	if entries == nil {
		return false
	}
	if m.last == nil || m.last == entries {
		return true
	}
	if m.merged == nil && !m.startMerging(dt) || !m.hasRoom(entries, dt) {
		return false
	}
	next, previous := uint32(m.merged.rows), -1
	for i := 0; dt.Ordered && i < entries.Len(); i++ {
		place, known := m.find(entries, i)
		if !known {
			place, next = next, next+1
		}
		if int(place) < previous {
			return false
		}
		previous = int(place)
	}
	return true
}

func (m *entryMerger) hasRoom(entries arrow.ArrayData, dt *arrow.DictionaryType) bool {
	return m.merged.rows+entries.Len() <= min(mostMergedEntries, MaxEntries(dt.IndexType)) &&
		m.bytes+Size(entries, 0, entries.Len()) <= mostMergedBytes && m.merged.Fits(entries)
}

// startMerging copies the first dictionary with any repeats, so that its indices hold.
func (m *entryMerger) startMerging(dt *arrow.DictionaryType) bool {
	m.merged = NewAppender(dt.ValueType)
	if !m.hasRoom(m.last, dt) {
		m.merged = nil
		return false
	}
	m.byKey = map[string]uint32{}
	for i := range m.last.Len() {
		m.find(m.last, i)
		m.add(m.last, i)
	}
	return true
}

// find leaves the entry's key for add.
func (m *entryMerger) find(entries arrow.ArrayData, i int) (place uint32, known bool) {
	m.key = AppendKey(m.key[:0], entries, i)
	place, known = m.byKey[string(m.key)]
	return place, known
}

func (m *entryMerger) add(entries arrow.ArrayData, i int) (place uint32) {
	place = uint32(m.merged.rows)
	m.byKey[string(m.key)] = place
	m.merged.Append(entries, i, i+1)
	m.bytes += Size(entries, i, i+1)
	return place
}

func (m *entryMerger) switchTo(entries arrow.ArrayData) {
	if m.last != nil {
		m.places = make([]uint32, entries.Len())
		for i := range m.places {
			place, known := m.find(entries, i)
			if !known {
				place = m.add(entries, i)
			}
			m.places[i] = place
		}
	}
	Hold(&m.last, entries)
}

func (m *entryMerger) appendIndices(dst []byte, data arrow.ArrayData, from, to int) []byte {
	if data.Dictionary() != m.last {
		m.switchTo(data.Dictionary())
	}
	width := byteWidth(Storage(data.DataType()))
	if m.places == nil {
		return append(dst, Buffer(data, 1)[(data.Offset()+from)*width:(data.Offset()+to)*width]...)
	}
	m.indices = Indices(m.indices[:0], data, from, to)
	for i, index := range m.indices {
		var place uint64
		if !maskedAt(data, from+i) {
			place = uint64(m.places[index])
		}
		dst = binary.LittleEndian.AppendUint64(dst, place)[:len(dst)+width]
	}
	return dst
}

func (m *entryMerger) finish() arrow.ArrayData {
	if m.places != nil {
		return m.merged.Finish()
	}
	m.last.Retain()
	return m.last
}

func (m *entryMerger) release() {
	Hold(&m.last, nil)
	if m.merged != nil {
		m.merged.Release()
	}
	*m = entryMerger{}
}
