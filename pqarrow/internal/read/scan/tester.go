package scan

import (
	"cmp"
	"slices"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

const (
	// The filter's columns are tested in pieces that stay in cache.
	testedRows  = 16 << 10
	testedBytes = 1 << 20
	// The first block is short, as it may be enough, and shows which test to put first.
	firstBlockRows = 2 << 10
)

// A tester applies the filter to the rows that statistics leave open, a block at a time.
// Parts of the filter that have no column in common are tested one after another, and
// each only on the rows that it can still decide.
type tester struct {
	scan      *Scan
	evaluator *eval.Evaluator
	root      *test
	columns   []*testedColumn // by the predicate's numbers; nil for one that is not tested
	inputs    []eval.Input    // the same, during an evaluation
	rows      rows.Selection
	block     rows.Selection
	blockRows int64

	mask, results, passing []byte

	passed  rows.Selection
	missing int64 // rows, to have enough
}

type testedColumn struct {
	pieceCursor
	reader *assemble.Reader
	shelf  *assemble.Shelf
	path   []*schema.Node // to the tested node, which may be above the reader's leaf
	cost   float64        // bytes of work for each row
}

func (s *Scan) newTestedColumn(p *part, chunk *assemble.SharedChunk) *testedColumn {
	c := &testedColumn{reader: assemble.NewReader(chunk, &p.file.Input, nil), shelf: s.newShelf(p, chunk)}
	c.reader.KeepOn(c.shelf)
	return c
}

func (c *testedColumn) close() {
	c.reader.Close()
	c.release()
}

// A test is a clause, and how it has fared.
type test struct {
	*eval.Clause
	parts   []*test // in the order to try them; nil if the clause is evaluated at once
	columns []int
	read    []*testedColumn // the same
	cost    float64

	seen, passed     int
	undecided, trial []byte // for an "or"
}

func (s *Scan) newTester(p *part, sizes *sizes, tested rows.Selection, enough int64) *tester {
	f := p.file.Filter
	t := &tester{scan: s, evaluator: f.NewEvaluator(), rows: tested, blockRows: firstBlockRows, missing: enough}
	t.columns, t.inputs = make([]*testedColumn, len(f.Paths)), make([]eval.Input, len(f.Paths))
	next := 0
	for i, path := range f.Paths {
		if path == nil {
			continue
		}
		c := s.newTestedColumn(p, sizes.chunks[next])
		c.path, c.cost = path, sizes.work[next]
		t.columns[i], next = c, next+1
	}
	size := bitmap.Size(int(min(tested.Count(), testedRows)))
	t.mask, t.results, t.passing = make([]byte, size), make([]byte, size), make([]byte, size)
	t.root = t.newTest(f.Root)
	return t
}

func (t *tester) newTest(clause *eval.Clause) *test {
	s := &test{Clause: clause, columns: clause.Columns()}
	for _, column := range s.columns {
		s.read, s.cost = append(s.read, t.columns[column]), s.cost+t.columns[column].cost
	}
	if parts := clause.Independent(); len(parts) > 1 {
		for _, part := range parts {
			s.parts = append(s.parts, t.newTest(part))
		}
		s.undecided, s.trial = make([]byte, len(t.mask)), make([]byte, len(t.mask))
	}
	return s
}

func (t *tester) accept(r rows.Range) {
	if t.missing > 0 {
		t.passed = t.passed.AppendRanges(r)
		t.missing -= r.To - r.From
	}
}

// test goes through the tested rows from one count of them up to another.
func (t *tester) test(from, to int64) error {
	for from < to && t.missing > 0 {
		n := int(min(to-from, t.blockRows))
		t.block, t.blockRows, from = t.rows.Slice(from, int64(n)), testedRows, from+int64(n)
		mask := t.mask[:bitmap.Size(n)]
		bitmap.Fill(mask, 0, n, true)
		if err := t.narrow(t.root, mask, n); err != nil {
			return err
		}
		t.passed = t.passed.AppendPassing(new(t.block.Cursor()), mask, n)
		t.missing -= int64(bitmap.Count(mask, 0, n))
		for _, column := range t.root.columns {
			t.columns[column].shelf.Settle(t.passed, t.block.Last()+1)
		}
	}
	return nil
}

// narrow clears the bits of the block's n rows that fail a test. It looks at no row whose
// bit is clear already, unless that is cheaper than passing over it.
func (t *tester) narrow(s *test, mask []byte, n int) (err error) {
	open := bitmap.Count(mask, 0, n)
	if open == 0 {
		return nil
	}
	slices.SortStableFunc(s.parts, func(a, b *test) int { return cmp.Compare(a.costToDecide(s.All), b.costToDecide(s.All)) })
	switch {
	case s.parts == nil:
		err = t.evaluate(s, mask, n, open)
	case s.All:
		for i := 0; i < len(s.parts) && err == nil; i++ {
			err = t.narrow(s.parts[i], mask, n)
		}
	default:
		undecided, trial := s.undecided[:copy(s.undecided, mask)], s.trial[:len(mask)]
		clear(mask)
		for i := 0; i < len(s.parts) && err == nil; i++ {
			copy(trial, undecided)
			err = t.narrow(s.parts[i], trial, n)
			bitmap.Or(mask, trial)
			bitmap.AndNot(undecided, trial)
		}
	}
	s.seen, s.passed = s.seen+open, s.passed+bitmap.Count(mask, 0, n)
	return err
}

// costToDecide returns the work for each row that a test settles: by failing it in an
// "and", or by passing it in an "or".
func (s *test) costToDecide(all bool) float64 {
	decided := s.passed
	if all {
		decided = s.seen - s.passed
	}
	return s.cost * float64(s.seen+2) / float64(decided+1)
}

func (t *tester) evaluate(s *test, mask []byte, n, open int) error {
	// Picking a row out costs about as much as this many bytes of work.
	const pickingCost = 32
	selection, count := t.block, n
	if float64(n-open)*s.cost > float64(open)*pickingCost {
		selection, count = rows.Selection(nil).AppendPassing(new(t.block.Cursor()), mask, n), open
	}
	for _, c := range s.read {
		c.reader.Want(selection)
	}
	for done := 0; done < count; {
		some, err := t.scan.fill(s.read, count-done)
		if err != nil {
			return err
		}
		if err := t.evaluatePieces(s, some); err != nil {
			return err
		}
		bitmap.Copy(t.results, done, t.passing, 0, some)
		done += some
	}
	results := t.results
	if count < n {
		results = t.passing
		bitmap.Deposit(results, 0, t.results, mask, 0, n)
	}
	bitmap.And(mask, results[:len(mask)])
	return nil
}

// fill gives each column some of the next rows, and returns the fewest that one has.
func (s *Scan) fill(columns []*testedColumn, most int) (count int, err error) {
	count = most
	for _, c := range columns {
		if c.piece == nil {
			c.piece, err = c.reader.Read(most, assemble.PieceBytes{Soft: testedBytes, Hard: s.Memory})
			if err != nil {
				return 0, err
			}
		}
		count = min(count, c.rows())
	}
	return count, s.ctx.Err()
}

func (t *tester) evaluatePieces(s *test, n int) error {
	var shapes assemble.Shapes
	for _, column := range s.columns {
		c, in := t.columns[column], &t.inputs[column]
		piece := c.take(recycle.Scratch, n)
		defer piece.Release()
		in.Values, in.Lists = piece.At(len(c.path)-1), in.Lists[:0]
		defer in.Values.Release()
		for depth, node := range c.path {
			if !node.IsList() {
				continue
			}
			offsets, validity, err := shapes.Add(node, &piece.Layers[depth])
			if err != nil {
				return err
			}
			in.Lists = append(in.Lists, eval.List{Offsets: offsets, Validity: validity})
		}
	}
	t.evaluator.Evaluate(t.passing, s.Clause, t.inputs, n)
	return nil
}

func (t *tester) close() {
	t.evaluator.Release()
	for _, c := range t.columns {
		if c != nil {
			c.close()
		}
	}
}
