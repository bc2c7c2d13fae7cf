package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Func is a way to sum up a column.
type Func uint8

// The functions, as in pqarrow.
const (
	Count Func = iota
	Min
	Max
)

// An Aggregate is a question about all the rows of a read.
type Aggregate struct {
	Func   Func
	Column string // empty to count rows
	Name   string // of its answer
}

// An Answer is the value of an Aggregate. See pqarrow.Answer.
type Answer struct {
	Value               arrow.Array
	FromFooter, Scanned int
}

// Merge returns the answer over the rows of two of the same type.
func (a Answer) Merge(function Func, other Answer) (Answer, error) {
	a.FromFooter += other.FromFooter
	a.Scanned += other.Scanned
	if count, ok := a.Value.(*array.Int64); ok && function == Count {
		a.Value = countArray(count.Value(0) + other.Value.(*array.Int64).Value(0))
		return a, nil
	}
	extreme, err := NewExtreme(a.Value.DataType(), function == Max)
	if err != nil {
		return Answer{}, err
	}
	extreme.Add(a.Value.Data())
	extreme.Add(other.Value.Data())
	a.Value = extreme.Result()
	return a, nil
}

func countArray(n int64) arrow.Array {
	b := array.NewInt64Builder(heap)
	b.Append(n)
	return b.NewArray()
}

// An Aggregation answers from footers where that is exact, and scans the other row
// groups. It is for one call.
type Aggregation struct {
	*Query
	aggregates []Aggregate
	paths      [][]*schema.Node // to each one's column; nil for count(*)
	keys       []string
	files      []*fileTallies // by fragment; nil for one that was not needed
}

// fileTallies are the answers of one file.
type fileTallies struct {
	*fragment
	constants hive.Values
	rows      *tally   // nil if nothing needs their count
	each      []*tally // by aggregate; nil for a column that the file lacks
	// open are the tallies that the pieces of a projection are for.
	open map[*scan.Projection][]*tally
}

// Aggregate plans some aggregates over the rows of a read, whatever its columns. Keys
// are the partitions that they may be grouped by.
func (t *Table) Aggregate(ctx context.Context, o Options, keys []string, aggregates []Aggregate) (_ *Aggregation, err error) {
	o.Columns, o.RowIndex, o.Dictionaries = append([]string{}, keys...), "", Declared
	for _, aggregate := range aggregates {
		if aggregate.Column != "" {
			o.Columns = append(o.Columns, aggregate.Column)
		}
	}
	a := &Aggregation{aggregates: aggregates, keys: keys, paths: make([][]*schema.Node, len(aggregates))}
	a.Query, err = t.Query(ctx, o)
	if err != nil {
		return nil, err
	}
	for i, aggregate := range aggregates {
		if aggregate.Column != "" {
			a.paths[i], err = a.returned.FindSingle(aggregate.Column, o.IgnoreCase)
		}
		if err == nil {
			_, err = a.newTally(i)
		}
		if err != nil {
			return nil, a.place(fmt.Errorf("%s: %w", aggregate.Name, err))
		}
	}
	return a, nil
}

// Answers returns the answers over all the rows.
func (a *Aggregation) Answers(ctx context.Context) ([]Answer, error) {
	if err := a.run(ctx); err != nil {
		return nil, err
	}
	return a.merge(a.files)
}

// Explain prunes as Answers would. Its answers are of the right types, and count their
// row groups, but leave out the rows that only a scan could tell of.
func (a *Aggregation) Explain(ctx context.Context) (Explanation, []Answer, error) {
	a.files = make([]*fileTallies, len(a.fragments))
	plans, err := a.explain(ctx, func(i int, f *openFragment) ([]*tally, error) {
		_, err := a.planFile(i, f)
		return a.files[i].each, err
	})
	if err != nil {
		return plans, nil, err
	}
	answers, err := a.merge(a.files)
	return plans, answers, err
}

func (a *Aggregation) run(ctx context.Context) error {
	fragments, offset := a.window()
	a.files = make([]*fileTallies, len(fragments))
	s, err := a.startScan(ctx, fragments, offset, inBatches, a.planFile)
	if err != nil {
		return err
	}
	last, rows, err := a.tallyRows(s)
	if a.Limit > 0 && rows == a.Limit {
		a.files = a.files[:last+1] // how many more had been opened is a matter of timing
	}
	return err
}

// tallyRows returns the last fragment that had rows, and how many all of them had.
func (a *Aggregation) tallyRows(s *scan.Scan) (last int, rows int64, _ error) {
	defer s.Close()
	for {
		b, err := s.Next()
		if b == nil {
			return last, rows, err
		}
		pieces := b.Pieces
		for _, t := range a.files[b.Fragment].open[b.Projection] {
			if t.path == nil {
				t.count += b.Rows
			} else {
				t.addRows(pieces[0])
				pieces = pieces[1:]
			}
		}
		last, rows = b.Fragment, rows+b.Rows
		b.Release()
	}
}

// planFile takes what a file's footer answers, and returns the row groups left to scan.
func (a *Aggregation) planFile(i int, f *openFragment) ([]scan.RowGroup, error) {
	file, tallies := a.newFileTallies(f)
	a.files[i] = file
	chosen := f.chosenRowGroups(f.file)
	open := slices.Repeat([][]*tally{tallies}, len(chosen))
	if a.Rows == nil && a.Predicate == nil && a.Offset == 0 && a.Limit == 0 {
		var err error
		if open, err = askFooter(f, chosen, tallies); err != nil {
			return nil, err
		}
	}
	var groups []int
	var projections []*scan.Projection
	for j, g := range chosen {
		if len(open[j]) == 0 {
			continue
		}
		p, err := a.projectionOf(f, file, open[j])
		if err != nil {
			return nil, err
		}
		groups, projections = append(groups, g), append(projections, p)
		for _, t := range open[j] {
			t.scanned++
		}
	}
	for _, t := range tallies {
		t.fromFooter = len(chosen) - t.scanned
	}
	return f.scannedRowGroups(f.file, groups, func(j int) *scan.Projection { return projections[j] })
}

// newFileTallies also lists the distinct tallies. Those of a constant follow from the
// count of rows.
func (a *Aggregation) newFileTallies(f *openFragment) (file *fileTallies, distinct []*tally) {
	file = &fileTallies{fragment: f.fragment, constants: f.constants, each: make([]*tally, len(a.paths)), open: map[*scan.Projection][]*tally{}}
	rows := &tally{}
	if len(a.keys) > 0 {
		file.rows = rows
	}
	for i, path := range a.paths {
		if path == nil || f.isConstant(path[0]) {
			file.rows, file.each[i] = rows, rows
		} else if own, whole := schema.StoredPath(f.fields, a.returned.Indices(path)); whole {
			file.each[i], _ = a.newTally(i) // Aggregate has tried it
			file.each[i].path = own
			distinct = append(distinct, file.each[i])
		}
	}
	if file.rows != nil {
		distinct = append(distinct, rows)
	}
	return file, distinct
}

// projectionOf returns the projection with a column for each open tally that needs one.
func (a *Aggregation) projectionOf(f *openFragment, file *fileTallies, open []*tally) (*scan.Projection, error) {
	for p, tallies := range file.open {
		if slices.Equal(tallies, open) {
			return p, nil
		}
	}
	var paths [][]*schema.Node
	for _, t := range open {
		if t.path != nil {
			paths = append(paths, schema.FirstLeaf(t.path))
		}
	}
	p, err := a.newProjection(f, paths)
	if err != nil {
		return nil, err
	}
	for _, column := range p.Columns {
		column.Indexed = false
	}
	file.open[p] = open
	return p, nil
}

// merge returns the answers over some files.
func (a *Aggregation) merge(files []*fileTallies) ([]Answer, error) {
	answers := make([]Answer, len(a.aggregates))
	for i, path := range a.paths {
		total, _ := a.newTally(i) // Aggregate has tried it
		for _, file := range files {
			switch {
			case file == nil || file.each[i] == nil:
			case path == nil || file.each[i] != file.rows:
				total.add(file.each[i])
			default:
				value, err := file.constants[path[0].Field.Name].Parse(path[0].Layout)
				if err != nil {
					return nil, err
				}
				total.addConstant(value, file.rows)
			}
		}
		answers[i] = total.answer()
	}
	return answers, nil
}
