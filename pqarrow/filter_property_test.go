package pqarrow_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

var filterSeeds = flag.Uint64("filter-seeds", uint64(len(arrowtest.Types)), "how many random files are filtered")

// A randomFile has small row groups and pages, whose values come in stretches
// that differ in range and in their share of nulls.
type randomFile struct {
	*pqarrow.File
	predicateMaker
	schema *arrow.Schema
}

// requested is read as a remote file is.
type requested struct{ *bytes.Reader }

func (r requested) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return r.ReadAt(p, offset)
}

func newRandomFile(t *testing.T, seed uint64) *randomFile {
	g := arrowtest.New(seed, memory.DefaultAllocator)
	everyType := arrowtest.Types[seed%uint64(len(arrowtest.Types))]
	fields := []arrow.Field{
		{Name: "a", Type: everyType, Nullable: true},
		{Name: "b", Type: arrowtest.Pick[arrow.DataType](g, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Uint64, arrow.BinaryTypes.String), Nullable: true},
		{Name: "c", Type: arrow.StructOf(g.Field("x", 0), g.Field("y", 1)), Nullable: g.IntN(2) == 0},
		g.Field("d", 3),
		{Name: "e", Type: arrow.ListOfField(g.Field("item", 2)), Nullable: true},
		{Name: "f", Type: arrow.MapOf(arrowtest.Pick[arrow.DataType](g, arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int8), g.Field("", 2).Type), Nullable: true},
	}
	var batches []arrow.RecordBatch
	for range 1 + g.IntN(12) {
		batches = append(batches, g.Batch(arrow.NewSchema(fields, nil), 1+g.IntN(60)))
	}
	options := randomLayout(g, fields)
	open := &pqarrow.OpenOptions{}
	if g.IntN(8) == 0 {
		key := pages.Key{Secret: make([]byte, 16), Metadata: []byte("key")}
		options.Encryption, open.Decryption = &pages.Encryption{Footer: key}, &pages.Decryption{Keys: pages.KeyMap{"key": key.Secret}}
	}
	src := bytes.NewReader(encoded(t, options, batches...))
	f, err := pqarrow.NewFile(t.Context(), src, src.Size(), open)
	if g.IntN(4) == 0 {
		f, err = pqarrow.NewFile(t.Context(), requested{src}, src.Size(), open)
	}
	succeed(t, err)
	read, err := f.Schema(t.Context(), nil)
	succeed(t, err)
	return &randomFile{f, predicateMaker{g, subjectsOf(read.Fields(), subject{}), filteredRows(t, f, pqarrow.ReadOptions{})}, read}
}

func randomLayout(g *arrowtest.Generator, fields []arrow.Field) *pqarrow.WriteOptions {
	options := &pqarrow.WriteOptions{
		Codec:        arrowtest.Pick(g, codecs.Uncompressed, codecs.Snappy),
		RowGroupRows: arrowtest.Pick[int64](g, 20, 70, 150, 1000), PageRows: arrowtest.Pick(g, 3, 10, 37), PageVersion: 1 + g.IntN(2),
		PageBytes:  arrowtest.Pick(g, 40, 100, 0), // cuts each column's pages at other rows
		BoundBytes: arrowtest.Pick(g, 1, 3, 0), DictionaryBytes: arrowtest.Pick(g, 60, 0, 0),
		TotalOrder: g.IntN(3) == 0, SkipPageIndex: g.IntN(5) == 0, Columns: map[string]pqarrow.ColumnOptions{},
	}
	for _, field := range fields {
		options.Columns[field.Name] = pqarrow.ColumnOptions{
			Dictionary: arrowtest.Pick(g, 0, pqarrow.On, pqarrow.Off), Bloom: arrowtest.Pick(g, pqarrow.On, pqarrow.Off),
			Statistics: arrowtest.Pick(g, pqarrow.On, pqarrow.On, pqarrow.On, pqarrow.On, pqarrow.Off),
		}
	}
	return options
}

// filteredRows reads valid batches, and fails if memory is left over.
func filteredRows(t *testing.T, f *pqarrow.File, options pqarrow.ReadOptions) (rows [][]any) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	options.Allocator = mem
	for batch, err := range f.Batches(t.Context(), &options) {
		if err == nil {
			err = arrowtest.ValidateBatch(batch)
		}
		if err != nil {
			t.Fatalf("%+v: %v", options, err)
		}
		if n := batch.NumRows(); n == 0 || options.BatchRows > 0 && n > int64(options.BatchRows) {
			t.Fatalf("%+v: a batch has %d rows", options, n)
		}
		rows = append(rows, arrowtest.Rows(batch)...)
	}
	mem.AssertSize(t, 0)
	return rows
}

// question returns random options, and the indices of the rows that they ask for.
func (f *randomFile) question(t *testing.T) (o pqarrow.ReadOptions, wanted []int64) {
	g, n := f.Generator, f.NumRows()
	p := predicate{holds: func([]any) truth { return isTrue }}
	if g.IntN(8) > 0 {
		p = f.predicate(g.IntN(4))
	}
	o = pqarrow.ReadOptions{
		Filter: p.Filter, Dictionaries: arrowtest.Pick(g, pqarrow.KeepStrings, pqarrow.KeepAll, pqarrow.Declared),
		BatchRows: arrowtest.Pick(g, 0, 1, 7, 64), BatchBytes: arrowtest.Pick(g, 0, 0, 200), ReadAhead: arrowtest.Pick(g, 0, 1), Threads: arrowtest.Pick(g, 1, 2, 5),
		Offset: arrowtest.Pick(g, 0, 0, 0, 0, g.Int64N(10), g.Int64N(n+2)), Limit: arrowtest.Pick(g, 0, 0, 0, 0, g.Int64N(10), g.Int64N(n+2)),
	}
	if !p.IsZero() && g.IntN(2) == 0 {
		var err error
		o.Filter, err = pqarrow.ParseFilter(p.String())
		succeed(t, err)
	}
	for range arrowtest.Pick(g, 0, 0, 0, 0, 2, 40) {
		from := g.Int64N(n + 5)
		o.Rows = append(o.Rows, pqarrow.RowRange{From: from, To: from + arrowtest.Pick(g, 0, 1, 3, g.Int64N(n/4+1))})
	}
	var deleted []int64
	for range arrowtest.Pick(g, 0, 0, 0, 0, 3, 100) {
		deleted = append(deleted, g.Int64N(n+5))
	}
	if o.Deleted = deleted[:g.IntN(len(deleted)+1)]; len(deleted) > 0 {
		o.DeletedBitmap = make([]byte, slices.Max(deleted)/8+1)
	}
	for _, row := range deleted[len(o.Deleted):] {
		o.DeletedBitmap[row/8] |= 1 << (row % 8)
	}
	if g.IntN(4) == 0 {
		filter, own := p.holds, f.predicate(1)
		o.Predicate, p.holds = f.asFunction(own), func(row []any) truth { return min(filter(row), own.holds(row)) }
	}
	groups := make([]int, f.NumRowGroups())
	for i := range groups {
		groups[i] = i
	}
	if g.IntN(5) == 0 {
		groups = g.Perm(len(groups))[:g.IntN(len(groups)+1)]
		o.RowGroups = groups
	}
	for _, group := range groups {
		from, to := f.rowsOf(group)
		for i := from; i < to; i++ {
			chosen := o.Rows == nil || slices.ContainsFunc(o.Rows, func(r pqarrow.RowRange) bool { return r.From <= i && i < r.To })
			if chosen && !slices.Contains(deleted, i) && p.holds(f.rows[i]) == isTrue {
				wanted = append(wanted, i)
			}
		}
	}
	if wanted = wanted[min(int(o.Offset), len(wanted)):]; o.Limit > 0 {
		wanted = wanted[:min(int(o.Limit), len(wanted))]
	}
	return o, wanted
}

// asFunction returns a Predicate that is given the tested columns, and no others.
func (f *randomFile) asFunction(p predicate) *pqarrow.Predicate {
	var columns []string
	for _, name := range p.Columns() {
		if top, _, _ := strings.Cut(name, "."); !slices.Contains(columns, top) {
			columns = append(columns, top)
		}
	}
	return &pqarrow.Predicate{Columns: columns, Keep: func(batch arrow.RecordBatch, keep []bool) error {
		for i, values := range arrowtest.Rows(batch) {
			row := make([]any, f.schema.NumFields())
			for j, name := range columns {
				row[f.schema.FieldIndices(name)[0]] = values[j]
			}
			keep[i] = p.holds(row) == isTrue
		}
		return arrowtest.ValidateBatch(batch)
	}}
}

func (f *randomFile) rowsOf(group int) (from, to int64) {
	for _, g := range f.Pages().Metadata().RowGroups[:group+1] {
		from, to = to, to+g.NumRows
	}
	return from, to
}

func eachRandomFile(t *testing.T, test func(t *testing.T, f *randomFile)) {
	for seed := range *filterSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, newRandomFile(t, seed)) })
	}
}

func TestFilteredReadEqualsAFullReadFilteredNaively(t *testing.T) {
	stages := map[pqarrow.Stage]int{}
	eachRandomFile(t, func(t *testing.T, f *randomFile) {
		for range 12 {
			o, wanted := f.question(t)
			columns := f.Perm(f.schema.NumFields())[:f.IntN(f.schema.NumFields()+1)]
			o.Columns, o.RowIndex = []string{}, arrowtest.Pick(f.Generator, "", "row", "row")
			for _, c := range columns {
				o.Columns = append(o.Columns, f.schema.Field(c).Name)
			}
			want := make([][]any, len(wanted))
			for i, row := range wanted {
				want[i] = []any{}
				for _, c := range columns {
					want[i] = append(want[i], f.rows[row][c])
				}
				if o.RowIndex != "" {
					want[i] = append(want[i], row)
				}
			}
			if diff := arrowtest.Diff(want, filteredRows(t, f.File, o)); diff != "" {
				t.Fatalf("%v\n%+v\n%s", f.schema, o, diff)
			}
			explanation, err := f.Explain(t.Context(), &o)
			succeed(t, err)
			for _, plan := range explanation.RowGroups {
				stages[plan.PrunedBy]++
			}
		}
	})
	for stage := range pqarrow.ByPageIndex + 1 {
		if stages[stage] == 0 {
			t.Errorf("no row group was pruned by %v, so the files do not test that", stage)
		}
	}
}

func TestAggregatesEqualNaiveOnes(t *testing.T) {
	var fromFooter, scanned int
	eachRandomFile(t, func(t *testing.T, f *randomFile) {
		for i := range 5 {
			o, rows := pqarrow.ReadOptions{}, f.rows
			if i > 0 {
				var wanted []int64
				o, wanted = f.question(t)
				rows = nil
				for _, row := range wanted {
					rows = append(rows, f.rows[row])
				}
			}
			aggregates, want := []pqarrow.Aggregate{{}}, []any{int64(len(rows))}
			for _, s := range f.subjects {
				for function := range pqarrow.Max + 1 {
					if (function == pqarrow.Count || s.isOrdered()) && f.IntN(2) == 0 {
						aggregates, want = append(aggregates, pqarrow.Aggregate{Func: function, Column: s.name}), append(want, naiveAggregate(function, s, rows))
					}
				}
			}
			answers, err := f.Aggregate(t.Context(), &o, aggregates...)
			succeed(t, err)
			for j, answer := range answers {
				got := arrowtest.Values(answer.Value)
				if diff := arrowtest.Diff(want[j:j+1], got); diff != "" && (!isNaN(want[j]) || !isNaN(got[0])) {
					t.Fatalf("%v of %v\n%+v\n%s", answer.Aggregate, f.schema, o, diff)
				}
				fromFooter, scanned = fromFooter+answer.FromFooter, scanned+answer.Scanned
			}
		}
	})
	if fromFooter == 0 || scanned == 0 {
		t.Errorf("%d answers came from the footer and %d from scans, but both need testing", fromFooter, scanned)
	}
}

func TestSplitsHoldEachRowOnce(t *testing.T) {
	for seed := range uint64(20) {
		f := newRandomFile(t, seed)
		size := f.Pages().Size()
		cut := f.Int64N(size)
		for _, splits := range [][]pqarrow.Split{
			f.Splits(0), f.Splits(size / 3), f.Splits(size), {{Offset: 0, Length: cut}, {Offset: cut, Length: size - cut}},
		} {
			var rows [][]any
			for _, split := range splits {
				rows = append(rows, filteredRows(t, f.File, pqarrow.ReadOptions{Split: &split})...)
			}
			if diff := arrowtest.Diff(f.rows, rows); diff != "" {
				t.Errorf("seed %d, %v: %s", seed, splits, diff)
			}
		}
		expectEqual(t, "the smallest and the largest splits", []int{f.NumRowGroups(), 1}, []int{len(f.Splits(0)), len(f.Splits(size))})
	}
}
