package encode

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/stats"
)

// A Chunk encodes one leaf's rows outside a [Writer], for a file whose other chunks may be
// copied. It is for one goroutine at a time, starts none, and must be released.
type Chunk struct {
	encoder *encoder
	worker  *worker
}

// NewChunk starts a chunk.
func NewChunk(ctx context.Context, c *Column) (*Chunk, error) {
	e, err := newEncoder(c)
	if err != nil {
		return nil, err
	}
	return &Chunk{e, newWorker(&call{ctx: ctx, threads: 1})}, nil
}

// Declare enters the n PLAIN entries of a declared dictionary, which keeps their order.
func (c *Chunk) Declare(plain []byte, n int) {
	if x := c.encoder.indexer; x != nil && x.column.Declared != nil {
		recycle(x.dictionary.appendIndices(nil, plain, n))
	}
}

// Room returns the most rows in the next piece, and about the most bytes.
func (c *Chunk) Room() (rows, bytes int) {
	e := c.encoder
	if e.isFull() {
		return e.column.PageRows, e.column.PageBytes
	}
	return e.column.PageRows - e.page.rows, e.column.PageBytes - e.page.size
}

// Add takes a piece of PLAIN values.
func (c *Chunk) Add(piece *shred.Piece) (err error) {
	if c.encoder.isFull() {
		err = c.encoder.endPage(c.worker, false)
	}
	for added := 0; added == 0 && err == nil; {
		added, err = c.encoder.add(c.worker, piece, 0)
	}
	return err
}

// AddArray takes n rows of a top-level array.
func (c *Chunk) AddArray(data arrow.ArrayData, from, n int) error {
	return c.encoder.write(c.worker, data, from, n)
}

// Finish returns the pages, and what is known of them.
func (c *Chunk) Finish() (*pages.ChunkWriter, *pages.ChunkInfo, error) {
	k := c.encoder.chunk
	return &k.out, &k.info, c.encoder.finish(c.worker)
}

// Release gives up scratch memory. It must be called once.
func (c *Chunk) Release() {
	c.encoder.release()
	c.worker.release()
}

// A Meter works out the statistics, index and bloom filter of pages that are there already.
type Meter struct {
	chunk *chunkBuilder
	page  *pageBuilder
}

// NewMeter starts on a chunk's first page.
func NewMeter(c *Column) *Meter {
	return &Meter{&chunkBuilder{column: c, stats: stats.NewAccumulator(c.Leaf, c.Order)}, newPage(c, nil)}
}

// Add takes more of the page, with PLAIN values. The piece need not hold whole rows.
func (m *Meter) Add(piece *shred.Piece) {
	c, p := m.chunk.column, m.page
	if c.Statistics {
		p.stats.Add(piece.Plain, piece.Values)
	}
	if c.BloomRate > 0 {
		p.hashes = stats.AppendHashes(reserve(p.hashes, piece.Values), c.Leaf, piece.Plain)
	}
	p.plainSize += len(piece.Plain)
	p.addLevels(piece)
}

// EndPage goes on to the next page.
func (m *Meter) EndPage() {
	m.page.measureLevels()
	m.chunk.count(m.page)
	m.page.release()
	m.page = newPage(m.chunk.column, nil)
}

// Finish returns what is known of the pages that have ended.
func (m *Meter) Finish() *pages.ChunkInfo {
	m.chunk.finish()
	return &m.chunk.info
}
