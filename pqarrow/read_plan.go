package pqarrow

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/assemble"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/recycle"
	"github.com/chevron/chevron/internal/rows"
	"github.com/chevron/chevron/internal/scan"
	"github.com/chevron/chevron/internal/schema"
)

// A manner is the defaults that differ between streaming and reading a table.
type manner struct {
	whole                   bool
	batchRows               int
	batchBytes, columnBytes int // a batch has the former, or the latter for each column
	memory                  int64
}

var (
	inBatches = manner{batchRows: 64 << 10, batchBytes: 16 << 20, columnBytes: 8 << 10, memory: 4 << 30}
	asTable   = manner{whole: true, batchRows: 256 << 10, batchBytes: 128 << 20, columnBytes: 512 << 10, memory: 64 << 30}
)

// plan says how to scan the leaves at the ends of some paths.
func (f *File) plan(ctx context.Context, paths [][]*schema.Node, o *ReadOptions, m manner) (p scan.Plan, err error) {
	p = scan.Plan{
		File: f.pages, Source: f.source(ctx, o.Counters), RowIndex: o.RowIndex != "", Whole: m.whole,
		Offset: o.Offset, Limit: cmp.Or(o.Limit, math.MaxInt64),
		BatchRows:  cmp.Or(o.BatchRows, m.batchRows),
		BatchBytes: cmp.Or(o.BatchBytes, max(m.batchBytes, m.columnBytes*len(paths))),
		Memory:     cmp.Or(max(f.options.Limits.ReadMemory, 0), int(min(m.memory, math.MaxInt))),
		Threads:    cmp.Or(o.Threads, runtime.GOMAXPROCS(0)),
		Mem:        o.Allocator,
	}
	p.ReadAhead = cmp.Or(o.ReadAhead, min(max(p.Threads, 4), 16)*4<<20)
	if p.Mem == nil {
		p.Mem = recycle.Heap{}
	}
	if len(paths) == 0 && !p.RowIndex {
		p.BatchRows = cmp.Or(o.BatchRows, math.MaxInt) // rows without columns cost nothing
	}
	for _, path := range paths {
		p.Columns = append(p.Columns, assemble.NewColumn(path))
	}
	if p.Filter, err = f.bind(o); err != nil {
		return p, err
	}
	if err = f.checkFixedBytes(&p); err != nil {
		return p, err
	}
	p.Groups, err = f.groups(o, len(paths) == 0)
	return p, err
}

// bind checks the filter against the declared types. It returns nil for no filter.
func (f *File) bind(o *ReadOptions) (*filter.Bound, error) {
	if o == nil || o.Filter.IsZero() {
		return nil, nil
	}
	tree, err := f.tree()
	if err != nil {
		return nil, err
	}
	limits := f.options.Limits
	return filter.Bind(o.Filter.expr(), tree, filter.BindOptions{IgnoreCase: o.IgnoreCase, MaxTerms: limits.FilterTerms, MaxDepth: limits.FilterDepth, Trust: f.trust()})
}

// checkFixedBytes refuses types whose nulls would take more memory than any
// bytes of the file vouch for.
func (f *File) checkFixedBytes(p *scan.Plan) error {
	var nodes []*schema.Node
	for i, column := range p.Columns {
		if i == 0 || column.Path[0] != p.Columns[i-1].Path[0] {
			nodes = append(nodes, column.Path[0])
		}
	}
	if p.Filter != nil {
		for _, path := range p.Filter.Columns() {
			path = assemble.FirstLeaf(path)
			nodes = append(nodes, path[len(path)-1])
		}
	}
	most, total := cmp.Or(max(f.options.Limits.FixedRowBytes, 0), 64<<20), 0.0
	for _, node := range nodes {
		if total += assemble.FixedBytes(node); total > float64(most) {
			return fault.Limit("column %q: with it a row's fixed-size values take %.0f bytes, more than Limits.FixedRowBytes (%d)", node.Field.Name, total, most)
		}
	}
	return nil
}

// checkRowCount holds a row group to its first chunk's count, for where no page
// will be read to bear it out.
func (f *File) checkRowCount(rowGroup int) error {
	chunk, err := f.pages.Chunk(rowGroup, 0)
	if err != nil {
		return nil //nolint:nilerr // the read does not need the chunk
	}
	if values, rows := chunk.NumValues, chunk.Rows; values < rows || values > rows && (rows == 0 || chunk.Leaf.MaxRep == 0) {
		return chunk.Place(fault.Format("the chunk has %d values, but its row group has %d rows", values, rows))
	}
	return nil
}

func (f *File) checkMapDepth(columns []*assemble.Column) error {
	most := cmp.Or(max(f.options.Limits.MapDepth, 0), 8)
	for _, column := range columns {
		depth := 0
		for _, node := range column.Path {
			if node.Layout.ID() == arrow.MAP {
				depth++
			}
		}
		if depth > most {
			return fault.Limit("column %q: maps are nested %d deep, more than Limits.MapDepth (%d)", column.Path[0].Field.Name, depth, most)
		}
	}
	return nil
}

// rowGroups returns those that RowGroups and Split leave.
func (f *File) rowGroups(o *ReadOptions) ([]int, error) {
	chosen := slices.Clone(valueOf(o).RowGroups)
	for _, g := range chosen {
		if g < 0 || g >= f.NumRowGroups() {
			return nil, fmt.Errorf("ReadOptions.RowGroups asks for row group %d, but there are %d", g, f.NumRowGroups())
		}
	}
	if chosen == nil {
		chosen = make([]int, f.NumRowGroups())
		for g := range chosen {
			chosen[g] = g
		}
	}
	if o == nil || o.Split == nil {
		return chosen, nil
	}
	return f.inSplit(*o.Split, chosen)
}

// groups returns the row groups that hold some of Rows, each with its share.
func (f *File) groups(o *ReadOptions, countsOnly bool) (groups []scan.Group, err error) {
	chosen, err := f.rowGroups(o)
	firstRows := make([]int64, f.NumRowGroups()+1)
	for g := range f.NumRowGroups() {
		firstRows[g+1] = firstRows[g] + f.pages.Metadata().RowGroups[g].NumRows
	}
	wanted := rows.All(math.MaxInt64)
	if o.Rows != nil {
		wanted = make(rows.Ranges, len(o.Rows))
		for i, r := range o.Rows {
			wanted[i] = rows.Range(r)
		}
		wanted = rows.Normalize(wanted)
	}
	for _, g := range chosen {
		first, end := firstRows[g], firstRows[g+1]
		if countsOnly || first == end {
			if err := f.checkRowCount(g); err != nil {
				return nil, err
			}
		}
		var share rows.Ranges
		for i := sort.Search(len(wanted), func(i int) bool { return wanted[i].To > first }); i < len(wanted) && wanted[i].From < end; i++ {
			share = share.Append(rows.Range{From: max(wanted[i].From, first) - first, To: min(wanted[i].To, end) - first})
		}
		if share != nil {
			groups = append(groups, scan.Group{Index: g, FirstRow: first, Rows: share})
		}
	}
	return groups, err
}
