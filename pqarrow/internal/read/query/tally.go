package query

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
)

// A tally is an answer in the making, from statistics and from rows. The zero value
// counts rows.
type tally struct {
	function            Func
	count               int64
	extreme             *Extreme // nil for a count
	fromFooter, scanned int

	path []*schema.Node // in the file
}

func (a *Aggregation) newTally(i int) (t *tally, err error) {
	t = &tally{function: a.aggregates[i].Func}
	if path := a.paths[i]; t.function != Count {
		t.extreme, err = NewExtreme(path[len(path)-1].Layout, t.function == Max)
	}
	return t, err
}

// statisticsIn returns nil for a tally that has no leaf, and for a nil one.
func (t *tally) statisticsIn(file *File) *prune.Leaf {
	if t == nil || t.path == nil || !t.path[len(t.path)-1].IsLeaf() {
		return nil
	}
	return file.Statistics(t.path[len(t.path)-1])
}

// askFooter returns the tallies that each of some row groups leaves open. It
// takes every exact answer first, since the best of them may show that other row groups
// have nothing better.
func askFooter(f *openFragment, chosen []int, tallies []*tally) ([][]*tally, error) {
	type question struct {
		*tally
		prune.Bounds
	}
	statistics := make([]*prune.Leaf, len(tallies))
	for j, t := range tallies {
		statistics[j] = t.statisticsIn(f.file)
	}
	unanswered := make([][]question, len(chosen))
	for i, g := range chosen {
		rows := f.file.rowGroups()[g].NumRows
		some, all := rows > 0, true
		if f.filter != nil {
			verdict, err := f.filter.ByFooter(g)
			if err != nil {
				return nil, err
			}
			some, all = len(verdict.Maybe) > 0, verdict.Sure.Count() == rows
		}
		if !some {
			continue
		}
		if err := f.file.checkRowCount(g); err != nil {
			return nil, err
		}
		for j, t := range tallies {
			bounds, err := t.bounds(statistics[j], g, rows)
			if err == nil && t.lacksFloatEdge(bounds) && statistics[j] != nil {
				bounds.Min, err = t.edgeByPages(f, statistics[j], g)
				bounds.Max = bounds.Min // the tally looks at only one
			}
			if err != nil {
				return nil, err
			}
			if !all || !t.addBounds(bounds) {
				unanswered[i] = append(unanswered[i], question{t, bounds})
			}
		}
	}
	open := make([][]*tally, len(chosen))
	for i, questions := range unanswered {
		for _, q := range questions {
			if q.mayChange(q.Bounds) {
				open[i] = append(open[i], q.tally)
			}
		}
	}
	return open, nil
}

// bounds returns what the footer says about the column in a row group of n rows.
func (t *tally) bounds(statistics *prune.Leaf, rowGroup int, n int64) (prune.Bounds, error) {
	if statistics != nil {
		return statistics.Chunks(rowGroup, rowGroup+1)
	}
	b := prune.Bounds{Rows: rows.Range{To: n}, Values: n}
	if t.path != nil && t.path[len(t.path)-1].Def > 0 {
		b.Nulls = stats.Unknown
	}
	return b, nil
}

func (t *tally) edge(b prune.Bounds) prune.Edge {
	if t.function == Max {
		return b.Max
	}
	return b.Min
}

// lacksFloatEdge reports whether the column index may tell what the footer does not.
// Where one chunk has a NaN, our writer leaves the bounds of all to their indexes.
func (t *tally) lacksFloatEdge(b prune.Bounds) bool {
	return t.function != Count && t.extreme.Class == eval.FloatClass && t.edge(b).Value == nil && hasNumbers(b)
}

func hasNumbers(b prune.Bounds) bool {
	return b.Values == stats.Unknown || b.Values > max(b.Nulls, 0)+max(b.NaNs, 0)
}

// edgeByPages returns the best of the edges of a chunk's pages, if each has one.
func (t *tally) edgeByPages(f *openFragment, statistics *prune.Leaf, rowGroup int) (best prune.Edge, _ error) {
	// Indexes are fetched one after another, and chunks many at a time.
	const worthTwoRequests = 1 << 20
	chunk, err := f.file.Footer.Chunk(rowGroup, t.path[len(t.path)-1].Source.Column)
	if err != nil || !statistics.Rules().Trusts(stats.Bounds, chunk.ColumnMetaData) || f.input.IsRemote() && chunk.Range().Length < worthTwoRequests {
		return best, err
	}
	index, err := statistics.Pages(f.input, rowGroup)
	if err != nil {
		return best, fault.UnlessDamaged(err)
	}
	extreme, _ := NewExtreme(t.extreme.DataType, t.function == Max) // newTally has tried it
	for _, page := range index {
		switch edge := t.edge(page); {
		case !hasNumbers(page):
		case edge.Value == nil:
			return prune.Edge{}, nil
		case extreme.Improves(edge.Value.Data()):
			extreme.Add(edge.Value.Data())
			best = edge
		}
	}
	return best, nil
}

// addBounds takes all the rows of a row group, if its statistics tell enough.
func (t *tally) addBounds(b prune.Bounds) bool {
	counted := b.Values == b.Rows.To && b.Nulls != stats.Unknown
	switch edge := t.edge(b); {
	case t.function == Count && counted:
		t.count += b.Values - b.Nulls
	case t.function != Count && edge.Exact:
		t.extreme.Add(edge.Value.Data())
	case t.function != Count && counted && b.NaNs > 0 && b.Nulls+b.NaNs == b.Values:
		t.extreme.AddNaN()
	default:
		return false
	}
	return true
}

// mayChange reports whether any row under the bounds could change the answer.
func (t *tally) mayChange(b prune.Bounds) bool {
	if b.Nulls == b.Rows.To {
		return false
	}
	edge := t.edge(b)
	return t.function == Count || edge.Value == nil || t.extreme.Improves(edge.Value.Data())
}

func (t *tally) addRows(piece *assemble.Piece) {
	column := piece.At(len(t.path) - 1)
	defer column.Release()
	if t.function == Count {
		t.count += int64(column.Len() - column.NullN())
	} else {
		t.extreme.Add(column)
	}
}

// add takes the rows of another tally of the same aggregate.
func (t *tally) add(other *tally) {
	t.count, t.fromFooter, t.scanned = t.count+other.count, t.fromFooter+other.fromFooter, t.scanned+other.scanned
	if other.extreme != nil {
		t.extreme.Add(other.extreme.Result().Data())
	}
}

// addConstant takes counted rows that all have one value, which is nil for null.
func (t *tally) addConstant(value arrow.ArrayData, rows *tally) {
	counted := *rows
	if value == nil {
		counted.count = 0
	}
	if t.add(&counted); t.extreme != nil && counted.count > 0 {
		t.extreme.Add(value)
	}
}

func (t *tally) answer() Answer {
	if t.function == Count {
		return Answer{countArray(t.count), t.fromFooter, t.scanned}
	}
	return Answer{t.extreme.Result(), t.fromFooter, t.scanned}
}
