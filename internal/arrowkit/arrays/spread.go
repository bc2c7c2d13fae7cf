package arrays

import (
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Spread is some rows of chunks that lie end to end.
type Spread []struct{ chunk, row int32 }

// NewSpread takes the chunks' lengths, and the indices of one or more rows.
func NewSpread(lengths []int, indices []int32) Spread {
	starts := make([]int32, len(lengths)+1)
	for i, length := range lengths {
		starts[i+1] = starts[i] + int32(length)
	}
	// A search for each row would mispredict. A table has the chunk in which each block of
	// rows begins, and blocks are small enough that few span two.
	const blocksPerChunk = 16
	last := starts[len(lengths)] - 1
	shift := bits.Len(uint(int(last) / len(lengths) / blocksPerChunk))
	firsts, chunk := make([]int32, last>>shift+1), int32(0)
	for block := range firsts {
		for starts[chunk+1] <= int32(block<<shift) {
			chunk++
		}
		firsts[block] = chunk
	}
	s := make(Spread, len(indices))
	for i, index := range indices {
		for chunk = firsts[index>>shift]; starts[chunk+1] <= index; {
			chunk++
		}
		s[i].chunk, s[i].row = chunk, index-starts[chunk]
	}
	return s
}

// AreWords reports whether chunks hold values of 4, 8 or 16 bytes, and no nulls. A Spread
// takes those as fast as if they were one array.
func AreWords(chunks []arrow.ArrayData) bool {
	dt, ok := Storage(chunks[0].DataType()).(arrow.FixedWidthDataType)
	return ok && dt.ID() != arrow.DICTIONARY && slices.Contains([]int{4, 8, 16}, byteWidth(dt)) &&
		!slices.ContainsFunc(chunks, func(chunk arrow.ArrayData) bool { return maskedCount(chunk) > 0 })
}

// Take returns the rows as one array. If they overflow its type, fewer will fit.
func (s Spread) Take(mem memory.Allocator, chunks []arrow.ArrayData) (arrow.ArrayData, error) {
	if !AreWords(chunks) {
		return s.takeByChunk(mem, chunks)
	}
	d := &draft{mem: mem}
	defer d.release()
	d.omit()
	switch byteWidth(Storage(chunks[0].DataType())) {
	case 4:
		gatherSpread[uint32](s, d, chunks)
	case 8:
		gatherSpread[uint64](s, d, chunks)
	default:
		gatherSpread[[2]uint64](s, d, chunks)
	}
	return d.finish(chunks[0].DataType(), len(s)), nil
}

func gatherSpread[T any](s Spread, d *draft, chunks []arrow.ArrayData) {
	dst, src := allocate[T](d, len(s))[:len(s)], make([][]T, len(chunks))
	for i, chunk := range chunks {
		src[i] = slots[T](chunk, 1)
	}
	for i, at := range s {
		dst[i] = src[at.chunk][at.row]
	}
}

// takeByChunk takes each chunk's rows, joins them, and puts them in order.
func (s Spread) takeByChunk(mem memory.Allocator, chunks []arrow.ArrayData) (arrow.ArrayData, error) {
	rowsOf, places := make([][]int32, len(chunks)), make([]int32, len(s))
	for i, at := range s {
		places[i] = int32(len(rowsOf[at.chunk]))
		rowsOf[at.chunk] = append(rowsOf[at.chunk], at.row)
	}
	var parts []arrow.ArrayData
	defer func() { ReleaseAll(parts) }()
	starts := make([]int32, len(chunks)+1)
	for i, rows := range rowsOf {
		starts[i+1] = starts[i] + int32(len(rows))
		switch len(rows) {
		case 0:
			continue
		case len(s):
			return Take(mem, chunks[i], rows)
		}
		part, err := Take(mem, chunks[i], rows)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	joined, err := Concat(mem, parts)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	for i, at := range s {
		places[i] += starts[at.chunk]
	}
	return Take(mem, joined, places)
}
