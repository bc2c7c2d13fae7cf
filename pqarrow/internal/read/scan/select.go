package scan

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

const (
	// The filter's columns are tested in pieces that stay in cache.
	testedRows  = 16 << 10
	testedBytes = 4 << 20
)

// choose finds the part's rows that pass the filter. It may stop once it has enough.
func (s *Scan) choose(p *part, enough int64) error {
	f := p.file
	verdict, err := p.verdict.get(func() (prune.Verdict, error) { return f.Filter.Prune(&f.Input, p.Index) })
	if err != nil {
		return err
	}
	sure, unsure := verdict.Sure.Intersect(p.wanted), verdict.Maybe.Intersect(p.wanted).Subtract(verdict.Sure)
	if len(unsure) == 0 {
		p.selection = p.selection.AppendRanges(sure...)
		return nil
	}
	tested := rows.Selection(nil).AppendRanges(unsure...)
	chunks, err := p.tested.get(func() ([]*assemble.SharedChunk, error) { return p.findTested(tested) })
	if err != nil {
		return err
	}
	sizes := s.measure(&Projection{MostRows: testedRows}, chunks)
	bytes := sizes.workingSet(tested.Count(), len(chunks), false)
	s.account.Charge(bytes)
	defer s.account.Charge(-bytes)
	defer f.Input.announce(p.rangesOf(chunks, tested)).Release()
	t := s.newTester(f.Filter, chunks, tested, enough)
	defer t.close()
	for _, r := range unsure {
		for ; len(sure) > 0 && sure[0].From < r.From; sure = sure[1:] {
			t.accept(sure[0])
		}
		if err := t.test(r.To - r.From); err != nil {
			return err
		}
	}
	t.accept(sure...)
	p.selection = t.passed
	return nil
}

// findTested returns a chunk for each column that the filter tests.
func (g *rowGroup) findTested(selection rows.Selection) ([]*assemble.SharedChunk, error) {
	var columns []*assemble.Column
	for _, path := range g.file.Filter.Paths {
		if path != nil {
			columns = append(columns, &assemble.Column{Path: schema.FirstLeaf(path)})
		}
	}
	chunks, err := g.findChunks(columns, recycle.Scratch)
	if err != nil {
		return nil, err
	}
	for _, chunk := range chunks {
		indexed, _ := chunk.AllDictionary(nil) // fails only where it reads
		chunk.Column.Indexed = indexed && chunk.Column.Leaf().Stored.ID() != arrow.NULL
	}
	return chunks, g.readOffsetIndexes(chunks, selection)
}

// A tester applies the filter to the rows that statistics leave open.
type tester struct {
	scan      *Scan
	filter    *prune.Pruner
	evaluator *eval.Evaluator
	readers   []*assemble.Reader
	pieces    []pieceCursor
	columns   []arrow.ArrayData
	untested  rows.Cursor
	left      int64 // rows
	passing   [testedRows / 8]byte

	passed  rows.Selection
	missing int64 // rows, to have enough
}

func (s *Scan) newTester(f *prune.Pruner, chunks []*assemble.SharedChunk, tested rows.Selection, enough int64) *tester {
	t := &tester{scan: s, filter: f, evaluator: f.NewEvaluator(), untested: tested.Cursor(), left: tested.Count(), missing: enough}
	t.pieces, t.columns = make([]pieceCursor, len(chunks)), make([]arrow.ArrayData, len(f.Paths))
	for _, chunk := range chunks {
		t.readers = append(t.readers, assemble.NewReader(chunk, tested))
	}
	return t
}

func (t *tester) accept(ranges ...rows.Range) {
	if t.missing > 0 {
		t.passed = t.passed.AppendRanges(ranges...)
		t.missing -= rows.Ranges(ranges).Count()
	}
}

// test goes through the next n rows.
func (t *tester) test(n int64) error {
	for n > 0 && t.missing > 0 {
		count, err := t.fill()
		if err != nil {
			return err
		}
		count = int(min(int64(count), n))
		t.evaluate(count)
		t.passed = t.passed.AppendPassing(&t.untested, t.passing[:], count)
		t.missing -= int64(bitmap.Count(t.passing[:], 0, count))
		n, t.left = n-int64(count), t.left-int64(count)
	}
	return nil
}

// fill gives every column some rows, and returns the fewest that one has.
func (t *tester) fill() (count int, err error) {
	most := int(min(t.left, testedRows))
	count = most
	for i := range t.pieces {
		h := &t.pieces[i]
		if h.piece == nil {
			h.piece, err = t.readers[i].Read(most, assemble.PieceBytes{Soft: testedBytes, Hard: t.scan.Memory})
			if err != nil {
				return 0, err
			}
		}
		count = min(count, h.rows())
	}
	return count, t.scan.ctx.Err()
}

func (t *tester) evaluate(n int) {
	pieces := t.pieces
	for i, path := range t.filter.Paths {
		if path != nil {
			piece := pieces[0].take(recycle.Scratch, n)
			t.columns[i], pieces = piece.At(len(path)-1), pieces[1:]
			piece.Release()
			defer t.columns[i].Release()
		}
	}
	t.evaluator.Evaluate(t.passing[:], t.columns, n)
}

func (t *tester) close() {
	t.evaluator.Release()
	for i, reader := range t.readers {
		reader.Close()
		t.pieces[i].release()
	}
}
