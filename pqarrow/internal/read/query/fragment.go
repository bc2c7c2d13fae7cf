package query

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A fragment is a file's share of a query.
type fragment struct {
	*Member
	index   int      // in the table
	summary *summary // nil until surveyed
	// surveyed is the file, from when a survey has read all of it until a scan takes it.
	surveyed atomic.Pointer[File]
	positions
	passesWhole bool // its partitions alone pass the filter
}

// An openFragment is a fragment in the terms of its file.
type openFragment struct {
	*fragment
	file   *File
	footer cache.File
	input  scan.Input     // for the worker that plans it
	fields []*schema.Node // the returned fields, as the file stores them
	// constants are the values of its partitions, and the defaults of the columns that it lacks.
	constants hive.Values
	filter    *prune.Pruner // nil if every row passes
	predicate *scan.Predicate
}

func (q *Query) openFragment(f *fragment, file *File, input scan.Input) (*openFragment, error) {
	declared, err := q.table.declaredTypes(file)
	if err != nil {
		return nil, err
	}
	if q.table.FieldIDs != nil {
		declared = declared.WithFieldIDs(q.table.FieldIDs)
	}
	o := &openFragment{fragment: f, file: file, input: input, footer: file.forOneRead(), constants: q.constantsOf(f, declared)}
	if o.fields, err = q.conform(o, q.returned, declared); err == nil && !f.passesWhole {
		o.filter, err = q.fileFilter(o, declared)
	}
	if err == nil && q.Predicate != nil {
		o.predicate, err = q.filePredicate(o, declared)
	}
	return o, err
}

// conform returns some of the table's fields as a file stores them.
func (q *Query) conform(f *openFragment, want, declared *schema.Tree) ([]*schema.Node, error) {
	if declared == q.all {
		return want.Fields, nil
	}
	return q.matcher.Conform(want, declared, f.isConstant)
}

// batchSizes are the defaults that differ between streaming and reading a table.
type batchSizes struct {
	whole, lookup           bool
	batchRows               int
	batchBytes, columnBytes int // a batch has the former, or the latter for each column
	memory                  int64
}

var (
	inBatches = batchSizes{batchRows: 64 << 10, batchBytes: 16 << 20, columnBytes: 8 << 10, memory: 4 << 30}
	asTable   = batchSizes{whole: true, batchRows: 256 << 10, batchBytes: 128 << 20, columnBytes: 512 << 10, memory: 64 << 30}
)

// A chooser says which row groups and columns to scan of the i-th of some fragments. It
// may be called for several at once.
type chooser func(i int, f *openFragment) ([]scan.RowGroup, error)

// startScan scans some fragments, from an offset on.
func (q *Query) startScan(ctx context.Context, fragments []*fragment, offset int64, sizes batchSizes, choose chooser) (*scan.Scan, error) {
	plan := q.scanPlan(sizes)
	plan.Fragments, plan.Offset = len(fragments), offset
	plan.IsAtHand = func(i int) bool { return fragments[i].surveyed.Load() != nil }
	plan.Open = func(ctx context.Context, account *budget.Account, i int) (opened *scan.Fragment, err error) {
		file, closeFile := fragments[i].surveyed.Swap(nil), func() {}
		if file == nil {
			if file, closeFile, err = q.table.Open(ctx, account, fragments[i].index); err != nil {
				return nil, err
			}
		}
		defer func() {
			if opened == nil {
				closeFile()
			}
		}()
		f, err := q.openFragment(fragments[i], file, file.Input(ctx, account, q.Counters))
		var groups []scan.RowGroup
		if err == nil {
			groups, err = choose(i, f)
		}
		if err != nil {
			return nil, file.Place(err)
		}
		return &scan.Fragment{
			File: f.footer, Input: file.Input(ctx, nil, q.Counters), Filter: f.filter, Predicate: f.predicate, RowGroups: groups,
			Bytes: file.Bytes(), Close: closeFile, Place: file.Place,
		}, nil
	}
	if q.own != nil && len(fragments) > 0 {
		// The file is open, so what is wrong with it need not wait for the first batch.
		var err error
		plan.First, err = plan.Open(ctx, nil, 0)
		if err != nil {
			return nil, err
		}
	}
	return scan.New(ctx, plan), nil
}

func (q *Query) scanPlan(sizes batchSizes) scan.Plan {
	leaves := 0
	for _, field := range q.returned.Fields {
		leaves += field.CountLeaves()
	}
	threads := cmp.Or(q.Threads, runtime.GOMAXPROCS(0))
	plan := scan.Plan{
		RowIndex: q.RowIndex != "" || sizes.lookup, Whole: sizes.whole, Lookup: sizes.lookup, Limit: cmp.Or(q.Limit, math.MaxInt64),
		BatchRows:  cmp.Or(q.BatchRows, sizes.batchRows),
		BatchBytes: cmp.Or(q.BatchBytes, int(min(max(int64(sizes.batchBytes), int64(sizes.columnBytes)*int64(leaves)), math.MaxInt))),
		ReadAhead:  cmp.Or(q.ReadAhead, min(max(threads, 4), 16)*4<<20),
		Memory:     cmp.Or(max(q.table.Limits.ReadMemory, 0), int(min(sizes.memory, math.MaxInt))),
		Threads:    q.Threads, Budget: q.Budget, Mem: q.Allocator,
	}
	if plan.Mem == nil {
		plan.Mem = recycle.Heap{}
	}
	if leaves == 0 && !plan.RowIndex {
		plan.BatchRows = cmp.Or(q.BatchRows, math.MaxInt) // rows without columns cost nothing
	}
	return plan
}

// newProjection returns the projection of some leaves, if the limits allow their types.
// Nulls of a fixed size could take more memory than any bytes of the file vouch for.
func (q *Query) newProjection(f *openFragment, paths [][]*schema.Node) (*scan.Projection, error) {
	p := &scan.Projection{Columns: make([]*assemble.Column, len(paths)), MostRows: math.MaxInt}
	columns, decoded := make([]assemble.Column, len(paths)), make([]*schema.Node, 0, len(paths))
	for i, path := range paths {
		columns[i] = assemble.ColumnOf(path)
		p.Columns[i] = &columns[i]
		if i == 0 || path[0] != paths[i-1][0] {
			decoded = append(decoded, path[0])
		}
	}
	if f.filter != nil {
		for _, path := range f.filter.Paths {
			if path != nil {
				path = schema.FirstLeaf(path)
				decoded = append(decoded, path[len(path)-1])
			}
		}
	}
	most, total := cmp.Or(max(q.table.Limits.FixedRowBytes, 0), 64<<20), 0.0
	for _, node := range decoded {
		if total += schema.NullBytes(node.Layout, 1); total > float64(most) {
			return nil, fault.Limit("column %q: with it a row's fixed-size values take %.0f bytes, more than %v (%d)", node.Field.Name, total, fault.Option("Limits.FixedRowBytes"), most)
		}
	}
	return p, nil
}

// scanAll returns the fragment's row groups, all with one projection.
func (f *openFragment) scanAll(p *scan.Projection) ([]scan.RowGroup, error) {
	return f.scannedRowGroups(f.file, f.searchRowGroups(), func(int) *scan.Projection { return p })
}

// searchRowGroups returns the chosen row groups, less some that can have no wanted row.
// Its work does not grow with their number, once the cache has the bounds of all.
func (f *openFragment) searchRowGroups() (found []int) {
	const worthSearching = 8
	if f.rowGroups != nil || f.split != nil {
		return f.chosenRowGroups(f.file)
	}
	likely, all := f.rowGroupsWithRows(f.file), len(f.file.rowGroups())
	if f.filter != nil && all > worthSearching && 2*likely.Count() > int64(all) {
		likely = likely.Intersect(f.filter.RowGroups())
	}
	for _, r := range likely {
		for g := r.From; g < r.To; g++ {
			found = append(found, int(g))
		}
	}
	return found
}

func (q *Query) checkMapDepth(nodes []*schema.Node, top *schema.Node, depth int) error {
	most := cmp.Or(max(q.table.Limits.MapDepth, 0), 8)
	for _, node := range nodes {
		below := depth
		if node.Layout.ID() == arrow.MAP {
			below++
		}
		if below > most {
			return fault.Limit("column %q: maps are nested over %d deep (%v)", cmp.Or(top, node).Field.Name, most, fault.Option("Limits.MapDepth"))
		}
		if err := q.checkMapDepth(node.Children, cmp.Or(top, node), below); err != nil {
			return err
		}
	}
	return nil
}
