package scan

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A rowGroup is what the parts of a row group share. Its Rows are those that no
// part has yet.
type rowGroup struct {
	RowGroup
	file *openFile
	size int64
	// partRows is the most rows in a part.
	partRows int64
	users    int

	verdict  shared[prune.Verdict]
	tested   shared[[]*assemble.SharedChunk]
	offered  shared[[]*assemble.SharedChunk] // to the predicate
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

func (s *Scan) newGroup(f *openFile, wanted RowGroup) *rowGroup {
	wanted.Rows = slices.Clone(wanted.Rows)
	g := &rowGroup{RowGroup: wanted, file: f, size: f.File.Metadata().RowGroups[wanted.Index].NumRows, users: 1}
	g.partRows = g.size
	if f.isFiltered() && !s.Lookup {
		g.partRows = g.filteredPartRows()
	}
	return g
}

// heavyPartBytes is about how much of a tested column one part decompresses.
const heavyPartBytes = 16 << 20

// filteredPartRows bounds the memory of a selection and of a shelf, and shares out the
// testing of a large row group.
func (g *rowGroup) filteredPartRows() int64 {
	const usual, mostParts = 1 << 20, 1024
	size := max(usual, g.size/mostParts)
	// Without an offset index, each part of a list is found by decoding those before it.
	inList := func(path []*schema.Node) bool { return path[len(path)-1].Source.MaxRep > 0 }
	if slices.ContainsFunc(g.file.tested, inList) || slices.ContainsFunc(g.Columns, func(c *assemble.Column) bool { return inList(c.Path) }) {
		return max(16*usual, size)
	}
	all := g.file.File.Metadata().RowGroups[g.Index].TotalByteSize
	for i := 0; all > 2*heavyPartBytes && i < len(g.file.tested); i++ {
		path := g.file.tested[i]
		chunk, err := g.file.File.Chunk(g.Index, path[len(path)-1].Source.Column)
		if err != nil || chunk.Sequential() || g.file.Input.IsRemote() && chunk.OffsetIndexRange().Length == 0 {
			continue
		}
		// Each part may decode a page that its neighbour does too, of every column.
		heavy := chunk.TotalUncompressedSize
		if parts := min(heavy/heavyPartBytes, chunk.DataPages()/4, 2*(heavy/max(all-heavy, 1)), mostParts); parts > 1 {
			size = min(size, g.size/parts+1)
		}
	}
	return size
}

// cut takes the wanted rows of the next part.
func (g *rowGroup) cut() (taken rows.Ranges) {
	end := g.Rows[0].From + min(g.partRows, g.size-g.Rows[0].From)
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
	for _, chunk := range slices.Concat(g.tested.value, g.offered.value, g.returned.value.chunks) {
		chunk.Release()
	}
	g.tested, g.offered, g.returned = shared[[]*assemble.SharedChunk]{}, shared[[]*assemble.SharedChunk]{}, shared[sizes]{}
}

// findChunks returns the row group's chunks for some columns.
func (g *rowGroup) findChunks(file cache.File, columns []*assemble.Column, mem memory.Allocator) ([]*assemble.SharedChunk, error) {
	in := &g.file.Input
	chunks, all, loading := make([]*assemble.SharedChunk, len(columns)), make([]assemble.SharedChunk, len(columns)), in.countPage
	for i, column := range columns {
		g.counted.Do(func() { in.Counters.RowGroups.Add(1) })
		stored, err := file.Chunk(g.Index, column.Leaf().Source.Column)
		if err != nil {
			return nil, err
		}
		if stored.Type < format.Boolean || stored.Type > format.FixedLenByteArray {
			return nil, stored.Place(fault.Unsupported("the physical type %s is not supported", stored.Type))
		}
		all[i] = assemble.SharedChunk{Chunk: stored, Column: column, Mem: mem, Loading: loading}
		chunks[i] = &all[i]
	}
	return chunks, nil
}

// readOffsetIndexes does so if that helps to read some of the chunks' rows.
func (g *rowGroup) readOffsetIndexes(chunks []*assemble.SharedChunk, selection rows.Selection) error {
	in, count := &g.file.Input, selection.Count()
	isPrefix := selection.Last() == count-1 && g.partRows >= g.size
	if count == g.size || isPrefix && !in.IsRemote() {
		return nil
	}
	helps := func(c *assemble.SharedChunk) bool { return c.OffsetIndexRange().Length > 0 && c.DataPages() != 1 }
	var ranges []fetch.Range
	for _, chunk := range chunks {
		if in.IsRemote() && helps(chunk) && !g.file.File.HasOffsetIndex(chunk.Chunk) {
			ranges = append(ranges, fetch.Range(chunk.OffsetIndexRange()))
		}
	}
	defer in.announce(ranges).Release()
	for _, chunk := range chunks {
		if !helps(chunk) {
			continue
		}
		locations, err := g.file.File.OffsetIndex(chunk.Chunk, in)
		if fault.UnlessDamaged(err) != nil {
			return chunk.Place(err)
		}
		chunk.Locations = locations
	}
	return nil
}
