package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
)

// expandedSize is the Size of a dictionary array's rows as its value type dt.
func expandedSize(data arrow.ArrayData, dt arrow.DataType, from, to int) (size int64) {
	n := int64(to - from)
	switch dt := dt.(type) {
	case arrow.FixedWidthDataType:
		return (n*int64(dt.BitWidth()) + 7) / 8
	case *arrow.BinaryViewType, *arrow.StringViewType:
		size = n * int64(arrow.ViewHeaderSizeBytes)
	case arrow.BinaryDataType:
		size = n * int64(offsetWidth(dt))
	}
	entries := Entries(data)
	if entries == nil {
		return size
	}
	indices, validity := borrowIndices(data, from, to), Buffer(data, 0)
	if maskedCount(data) == 0 {
		return size + EntryBytes(entries, indices)
	}
	// Nulls get an index that counts for nothing, so that no branch depends on them.
	var block [1024]uint32
	for bit := uint(data.Offset() + from); len(indices) > 0; {
		masked := block[:copy(block[:], indices)]
		for i := range masked {
			masked[i] |= uint32(validity[bit/8]>>(bit%8)&1) - 1
			bit++
		}
		size, indices = size+EntryBytes(entries, masked), indices[len(masked):]
	}
	return size
}

// borrowIndices is [Indices], without a copy where they have 32 bits.
func borrowIndices(dictionary arrow.ArrayData, from, to int) []uint32 {
	if byteWidth(Storage(dictionary.DataType())) == 4 {
		return slots[uint32](dictionary, 1)[from:to]
	}
	return Indices(nil, dictionary, from, to)
}

// EntryBytes adds up the lengths of the strings or binaries at the given indices.
// An index past the entries counts for nothing.
func EntryBytes(entries arrow.ArrayData, indices []uint32) (size int64) {
	if entries.Len() == 0 {
		return 0
	}
	switch Storage(entries.DataType()).ID() {
	case arrow.STRING, arrow.BINARY:
		return sumLengths(slots[int32](entries, 1)[:entries.Len()+1], indices)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return sumLengths(slots[int64](entries, 1)[:entries.Len()+1], indices)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		views := slots[arrow.ViewHeader](entries, 1)[:entries.Len()]
		for _, i := range indices {
			if uint(i) < uint(len(views)) {
				size += int64(views[i].Len())
			}
		}
	}
	return size
}

func sumLengths[O offset](offsets []O, indices []uint32) (size int64) {
	ends := offsets[1:]
	starts := offsets[:len(ends)]
	for _, i := range indices {
		if uint(i) < uint(len(ends)) {
			size += int64(ends[i] - starts[i])
		}
	}
	return size
}
