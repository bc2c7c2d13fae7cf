package scan

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// choose finds the part's rows that pass the filter and the predicate. It may stop once it has enough.
func (s *Scan) choose(p *part, enough int64) error {
	if p.file.Predicate == nil {
		return s.filter(p, enough)
	}
	if p.file.Filter == nil {
		p.selection = p.selection.AppendRanges(p.wanted...)
	} else if err := s.filter(p, math.MaxInt64); err != nil {
		return err
	}
	return s.offer(p, enough)
}

func (s *Scan) filter(p *part, enough int64) error {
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
	sizes, end := s.beginTesting(p, chunks, tested)
	defer end()
	t := s.newTester(p, &sizes, tested, enough)
	defer t.close()
	var done int64 // of the tested rows
	for _, r := range append(sure, rows.Range{From: math.MaxInt64, To: math.MaxInt64}) {
		before := tested.Before(r.From)
		if err := t.test(done, before); err != nil {
			return err
		}
		t.accept(r)
		done = before
	}
	p.selection = t.passed
	for _, shelf := range p.shelves {
		shelf.Settle(p.selection, math.MaxInt64)
	}
	return nil
}

// beginTesting charges for reading some rows of chunks side by side, and starts to fetch them.
func (s *Scan) beginTesting(p *part, chunks []*assemble.SharedChunk, selection rows.Selection) (_ sizes, end func()) {
	sizes := s.measure(&Projection{MostRows: testedRows}, chunks)
	bytes := sizes.workingSet(selection.Count(), len(chunks), false)
	s.account.Charge(bytes)
	lease := p.file.Input.announce(p.rangesOf(chunks, nil, selection))
	return sizes, func() {
		lease.Release()
		s.account.Charge(-bytes)
	}
}

// testedLeaves returns the path to the leaf that is read for each column that the filter tests.
func (f *Fragment) testedLeaves() (paths [][]*schema.Node) {
	for i := 0; f.Filter != nil && i < len(f.Filter.Paths); i++ {
		if path := f.Filter.Paths[i]; path != nil {
			paths = append(paths, schema.FirstLeaf(path))
		}
	}
	return paths
}

func (f *openFile) tests(leaf *format.Node) bool {
	return slices.ContainsFunc(f.tested, func(path []*schema.Node) bool { return path[len(path)-1].Source.Column == leaf.Column })
}

// findTested returns a chunk for each column that the filter tests.
func (g *rowGroup) findTested(selection rows.Selection) ([]*assemble.SharedChunk, error) {
	columns := make([]*assemble.Column, len(g.file.tested))
	for i, path := range g.file.tested {
		columns[i] = &assemble.Column{Path: path}
	}
	chunks, err := g.findChunks(g.file.File, columns, recycle.Scratch)
	if err != nil {
		return nil, err
	}
	for _, chunk := range chunks {
		indexed, _ := chunk.AllDictionary(g.file.Input.PageHeaders()) // reading the chunk meets the error again
		chunk.Column.Indexed = indexed && chunk.Column.Leaf().Stored.ID() != arrow.NULL
		chunk.Cache = g.file.File.Scope
	}
	return chunks, g.readOffsetIndexes(chunks, selection)
}

// newShelf returns one for a tested chunk that the part also returns, or nil.
func (s *Scan) newShelf(p *part, chunk *assemble.SharedChunk) *assemble.Shelf {
	column := chunk.Leaf.Column
	isReturned := slices.ContainsFunc(p.Columns, func(c *assemble.Column) bool { return c.Leaf().Source.Column == column })
	if !isReturned || chunk.Leaf.MaxRep > 0 || chunk.Sequential() || p.shelves[column] != nil {
		return nil
	}
	if p.shelves == nil {
		p.shelves = map[int]*assemble.Shelf{}
	}
	most := 2 * int64(s.ReadAhead)
	if s.Whole {
		most = max(most, 4*heavyPartBytes)
	}
	p.shelves[column] = &assemble.Shelf{HasRoom: func(bytes int64) bool {
		if p.shelvedBytes()+bytes > most {
			return false
		}
		// A page that was dropped has left its room.
		if more := p.shelvedBytes() + bytes - p.charged; more > 0 && s.account.TryReserve(more) {
			p.charged += more
		}
		return p.shelvedBytes()+bytes <= p.charged
	}}
	return p.shelves[column]
}

func (p *part) shelvedBytes() (bytes int64) {
	for _, shelf := range p.shelves {
		bytes += shelf.Bytes()
	}
	return bytes
}
