package scan

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/thriftlite/format"
)

// A rowGroup is what the parts of a row group share. Its Rows are those that no
// part has yet.
type rowGroup struct {
	RowGroup
	file  *openFile
	size  int64
	users int

	verdict  shared[prune.Verdict]
	tested   shared[[]*assemble.SharedChunk]
	returned shared[sizes]
	counted  sync.Once
}

// shared is made by the first part that needs it.
type shared[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (s *shared[T]) get(build func() (T, error)) (T, error) {
	s.once.Do(func() { s.value, s.err = build() })
	return s.value, s.err
}

func newGroup(f *openFile, wanted RowGroup) *rowGroup {
	wanted.Rows = slices.Clone(wanted.Rows)
	return &rowGroup{RowGroup: wanted, file: f, size: f.File.Metadata().RowGroups[wanted.Index].NumRows, users: 1}
}

// partRows returns the most rows in a part. Parts bound the memory of a
// selection, and share out the filtering of a large row group.
func (g *rowGroup) partRows() int64 {
	const usual, mostParts = 1 << 20, 1024
	if g.file.Filter == nil {
		return g.size
	}
	size := max(usual, g.size/mostParts)
	for _, column := range g.Columns {
		// Without an offset index, each part of a list is found by decoding those before it.
		if column.Leaf().Source.MaxRep > 0 {
			return max(16*usual, size)
		}
	}
	return size
}

// cut takes the wanted rows of the next part.
func (g *rowGroup) cut() (taken rows.Ranges) {
	end := g.Rows[0].From + min(g.partRows(), g.size-g.Rows[0].From)
	for len(g.Rows) > 0 && g.Rows[0].From < end {
		next := &g.Rows[0]
		taken = append(taken, rows.Range{From: next.From, To: min(next.To, end)})
		next.From = end
		if next.To <= end {
			g.Rows = g.Rows[1:]
		}
	}
	return taken
}

func (g *rowGroup) release() {
	g.users--
	if g.users == 0 {
		g.dropChunks()
	}
}

// dropChunks frees the dictionaries. A part that needs the chunks finds them again.
func (g *rowGroup) dropChunks() {
	for _, chunk := range slices.Concat(g.tested.value, g.returned.value.chunks) {
		chunk.Release()
	}
	g.tested, g.returned = shared[[]*assemble.SharedChunk]{}, shared[sizes]{}
}

// findChunks returns the row group's chunks for some columns.
func (g *rowGroup) findChunks(columns []*assemble.Column, mem memory.Allocator) ([]*assemble.SharedChunk, error) {
	in := &g.file.Input
	chunks, loading := make([]*assemble.SharedChunk, len(columns)), in.countPage
	for i, column := range columns {
		g.counted.Do(func() { in.Counters.RowGroups.Add(1) })
		stored, err := g.file.File.Chunk(g.Index, column.Leaf().Source.Column)
		if err != nil {
			return nil, err
		}
		if stored.Type < format.Boolean || stored.Type > format.FixedLenByteArray {
			return nil, stored.Place(fault.Unsupported("the physical type %s is not supported", stored.Type))
		}
		chunks[i] = &assemble.SharedChunk{Chunk: stored, Column: column, Source: in, Mem: mem, Loading: loading}
	}
	return chunks, nil
}

// readOffsetIndexes does so if that helps to read some of the chunks' rows.
func (g *rowGroup) readOffsetIndexes(chunks []*assemble.SharedChunk, selection rows.Selection) error {
	in, count := &g.file.Input, selection.Count()
	isPrefix := selection.Last() == count-1 && g.partRows() >= g.size
	if count == g.size || isPrefix && !in.IsRemote() {
		return nil
	}
	ranges := make([]fetch.Range, len(chunks))
	for i, chunk := range chunks {
		ranges[i] = fetch.Range(chunk.OffsetIndexRange())
	}
	defer in.announce(ranges).Release()
	for _, chunk := range chunks {
		index, err := chunk.OffsetIndex(in)
		if fault.UnlessDamaged(err) != nil {
			return chunk.Place(err)
		}
		if index != nil {
			chunk.Locations = index.PageLocations
		}
	}
	return nil
}
