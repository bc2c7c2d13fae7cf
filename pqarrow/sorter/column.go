package sorter

import (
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
	whole, err := arrays.Concat(mem, c.data())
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

// take returns some rows, which spread finds among the chunks. If they overflow the type,
// fewer will fit.
func (c column) take(mem memory.Allocator, rows []int32, spread func() arrays.Spread) (arrow.ArrayData, error) {
	if len(c) == 1 {
		return arrays.Take(mem, c[0].Data(), rows)
	}
	return spread().Take(mem, c.data())
}

func (c column) data() []arrow.ArrayData {
	chunks := make([]arrow.ArrayData, len(c))
	for i, chunk := range c {
		chunks[i] = chunk.Data()
	}
	return chunks
}
