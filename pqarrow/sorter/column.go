package sorter

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// A column is the chunks that hold one field of the rows in memory. It owns them.
type column []arrow.Array

// join makes one chunk of them all, unless the type's offsets or indices cannot reach so far.
func (c *column) join(mem memory.Allocator) error {
	if len(*c) == 1 {
		return nil
	}
	parts := make([]arrow.ArrayData, len(*c))
	for i, chunk := range *c {
		parts[i] = chunk.Data()
	}
	whole, err := arrays.Concat(mem, parts)
	if isOverflow(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer whole.Release()
	arrays.ReleaseAll(*c)
	*c = column{array.MakeFromData(whole)}
	return nil
}

// take returns some rows. If they overflow the type, fewer will fit.
func (c column) take(mem memory.Allocator, rows []int32) (arrow.ArrayData, error) {
	if len(c) == 1 {
		return arrays.Take(mem, c[0].Data(), rows)
	}
	byChunk, places := c.locate(rows)
	var parts []arrow.ArrayData
	defer func() { arrays.ReleaseAll(parts) }()
	for i, rows := range byChunk {
		if rows == nil {
			continue
		}
		part, err := arrays.Take(mem, c[i].Data(), rows)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	joined, err := arrays.Concat(mem, parts)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return arrays.Take(mem, joined, places)
}

// locate returns the rows that each chunk has, and each row's place among all of those.
func (c column) locate(rows []int32) (byChunk [][]int32, places []int32) {
	starts := make([]int32, len(c))
	for i, chunk := range c[:len(c)-1] {
		starts[i+1] = starts[i] + int32(chunk.Len())
	}
	byChunk, places = make([][]int32, len(c)), make([]int32, len(rows))
	chunks := make([]int, len(rows))
	for i, row := range rows {
		chunk := sort.Search(len(c), func(k int) bool { return starts[k] > row }) - 1
		chunks[i], places[i] = chunk, int32(len(byChunk[chunk]))
		byChunk[chunk] = append(byChunk[chunk], row-starts[chunk])
	}
	for i, taken := range byChunk[:len(c)-1] {
		starts[i+1] = starts[i] + int32(len(taken))
	}
	for i, chunk := range chunks {
		places[i] += starts[chunk]
	}
	return byChunk, places
}
