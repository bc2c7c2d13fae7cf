package scan

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
)

// A Predicate is a test that only the caller understands. It sees the rows that pass the filter.
type Predicate struct {
	*Projection
	// Test borrows a batch, and sets those of keep whose rows pass. Calls may overlap.
	Test func(mem memory.Allocator, b *Batch, keep []bool) error
}

// offer narrows the part's selection to the rows that the predicate keeps.
func (s *Scan) offer(p *part, enough int64) error {
	predicate, offered, total := p.file.Predicate, p.selection, p.selection.Count()
	if total == 0 {
		return nil
	}
	chunks, err := p.offered.get(func() ([]*assemble.SharedChunk, error) {
		chunks, err := p.findChunks(p.file.File, predicate.Columns, s.Mem)
		if err != nil {
			return nil, err
		}
		return chunks, p.readOffsetIndexes(chunks, offered)
	})
	if err != nil {
		return err
	}
	_, end := s.beginTesting(p, chunks, offered)
	defer end()

	columns := make([]*testedColumn, len(chunks))
	for i, chunk := range chunks {
		columns[i] = s.newTestedColumn(p, chunk)
		columns[i].reader.Want(offered)
		defer columns[i].close()
	}
	most := int(min(total, testedRows, int64(predicate.MostRows)))
	keep, mask, next := make([]bool, most), make([]byte, bitmap.Size(most)), offered.Cursor()
	var kept rows.Selection
	for left := total; left > 0 && enough > 0; {
		n, err := s.fill(columns, int(min(left, int64(most))))
		if err == nil {
			err = s.testBatch(p, columns, keep[:n])
		}
		if err != nil {
			return err
		}
		bitmap.AtLeast(mask, cast.Bytes(keep[:n]), 1)
		last := offered.Slice(total-left, int64(n)).Last()
		kept, left, enough = kept.AppendPassing(&next, mask, n), left-int64(n), enough-int64(bitmap.Count(mask, 0, n))
		for _, c := range columns {
			c.shelf.Settle(kept, last+1)
		}
	}
	p.selection = kept
	for _, c := range columns {
		c.shelf.Settle(kept, math.MaxInt64)
	}
	return nil
}

func (s *Scan) testBatch(p *part, columns []*testedColumn, keep []bool) error {
	b := &Batch{Rows: int64(len(keep)), Pieces: make([]*assemble.Piece, len(columns))}
	for i, c := range columns {
		b.Pieces[i] = c.take(s.Mem, len(keep))
	}
	defer b.Release()
	clear(keep)
	return fault.At(p.file.Predicate.Test(s.Mem, b, keep), "row group %d", p.Index)
}
