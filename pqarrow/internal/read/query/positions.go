package query

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
)

// positions are the row groups, rows and bytes asked for, in one file's own numbers.
// Nil stands for all.
type positions struct {
	rowGroups []int
	rows      rows.Ranges
	split     *Split

	firstRow      int64 // in the table
	firstRowGroup int
}

// subtractDeleted makes Rows of the rows that are not deleted.
func (q *Query) subtractDeleted(context.Context) error {
	if len(q.Deleted) == 0 && len(q.DeletedBitmap) == 0 {
		return nil
	}
	var listed, marked rows.Ranges
	for _, row := range slices.Sorted(slices.Values(q.Deleted)) {
		listed = listed.Append(rows.Range{From: row, To: min(row, math.MaxInt64-1) + 1})
	}
	for to, end := 0, 8*len(q.DeletedBitmap); to < end; {
		from := bitmap.Next(q.DeletedBitmap, to, end, true)
		to = bitmap.Next(q.DeletedBitmap, from, end, false)
		marked = marked.Append(rows.Range{From: int64(from), To: int64(to)})
	}
	wanted := rows.All(math.MaxInt64)
	if q.Rows != nil {
		wanted = rows.Normalize(slices.Clone(q.Rows))
	}
	q.Rows = append(rows.Ranges{}, wanted.Subtract(listed).Subtract(marked)...)
	return nil
}

// needsNumbers reports whether the read counts through files that it may not read.
func (q *Query) needsNumbers() bool {
	return q.table.Members[0].Share == nil && (q.RowIndex != "" || q.Rows != nil || q.RowGroups != nil || q.Split != nil)
}

// number gives each file its share of the positions, as if the files lay end to end.
func (q *Query) number(context.Context) error {
	var before Extent
	wanted := rows.Normalize(slices.Clone(q.Rows))
	for _, f := range q.fragments {
		switch {
		case f.Share != nil:
			f.firstRow, f.firstRowGroup, f.split = f.Share.FirstRow, f.Share.FirstRowGroup, &f.Share.Split
			q.choose(f, f.Share.Extent, wanted)
		case q.needsNumbers():
			own := f.summary.Extent
			f.firstRow, f.firstRowGroup = before.Rows, before.RowGroups
			q.choose(f, own, wanted)
			if q.Split != nil {
				f.split = q.Split.within(before.Bytes, own.Bytes)
			}
			before = Extent{before.Bytes + own.Bytes, before.Rows + own.Rows, before.RowGroups + own.RowGroups}
		}
	}
	q.numRows = before.Rows
	for _, g := range q.RowGroups {
		if q.needsNumbers() && (g < 0 || g >= before.RowGroups) {
			return fault.Errorf("%v asks for row group %d, but there are %d", fault.Option("ReadOptions.RowGroups"), g, before.RowGroups)
		}
	}
	return nil
}

func (q *Query) choose(f *fragment, own Extent, wanted rows.Ranges) {
	if q.RowGroups != nil {
		f.rowGroups = []int{}
	}
	for _, g := range q.RowGroups {
		if g >= f.firstRowGroup && g-f.firstRowGroup < own.RowGroups {
			f.rowGroups = append(f.rowGroups, g-f.firstRowGroup)
		}
	}
	if q.Rows != nil {
		f.rows = rowsWithin(wanted, f.firstRow, own.Rows)
	}
}

// rowsWithin returns the wanted rows among n from first, counted from there. It is not nil.
func rowsWithin(wanted rows.Ranges, first, n int64) rows.Ranges {
	share := rows.Ranges{}
	for i := sort.Search(len(wanted), func(i int) bool { return wanted[i].To > first }); i < len(wanted) && wanted[i].From-first < n; i++ {
		share = share.Append(rows.Range{From: max(wanted[i].From, first) - first, To: min(wanted[i].To-first, n)})
	}
	return share
}

// isEmpty reports whether the positions leave nothing of the file.
func (p *positions) isEmpty() bool {
	return p.rowGroups != nil && len(p.rowGroups) == 0 || p.rows != nil && len(p.rows) == 0 || p.split != nil && p.split.Length == 0
}

// chosenRowGroups returns those that the row groups and the split leave.
func (p *positions) chosenRowGroups(file *File) []int {
	chosen := slices.Clone(p.rowGroups)
	if chosen == nil {
		chosen = make([]int, len(file.rowGroups()))
		for g := range chosen {
			chosen[g] = g
		}
	}
	if p.split == nil {
		return chosen
	}
	starts := file.rowGroupStarts()
	return slices.DeleteFunc(chosen, func(g int) bool { return !p.split.holds(starts[g]) })
}

// rowGroupsWithRows returns the indices of those that the wanted rows lie in.
func (p *positions) rowGroupsWithRows(file *File) (found rows.Ranges) {
	if p.rows == nil {
		return rows.All(int64(len(file.rowGroups())))
	}
	upTo := func(row int64) int64 {
		return int64(sort.Search(len(file.rowGroups()), func(g int) bool { return file.firstRows[g] > row }))
	}
	for _, r := range p.rows {
		found = found.Append(rows.Range{From: max(upTo(r.From)-1, 0), To: upTo(r.To - 1)})
	}
	return found
}

// scannedRowGroups returns those of some row groups that hold wanted rows, each with
// the projection that it is given.
func (p *positions) scannedRowGroups(file *File, chosen []int, projection func(i int) *scan.Projection) (groups []scan.RowGroup, _ error) {
	all, firstRows, wanted := file.rowGroups(), file.firstRows, p.rows
	if wanted == nil {
		wanted = rows.All(math.MaxInt64)
	}
	for i, g := range chosen {
		group := scan.RowGroup{Index: g, FirstRow: p.firstRow + firstRows[g], Projection: projection(i)}
		if len(group.Columns) == 0 || all[g].NumRows == 0 {
			if err := file.checkRowCount(g); err != nil {
				return nil, err
			}
		}
		group.Rows = rowsWithin(wanted, firstRows[g], all[g].NumRows)
		if len(group.Rows) > 0 {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// window returns the fragments that the offset and the limit may need, as far as footers
// tell, and how many of their rows are still to be skipped.
func (q *Query) window() (fragments []*fragment, offset int64) {
	fragments, offset = q.fragments, q.Offset
	for len(fragments) > 1 && q.knowsRows(fragments[0]) && fragments[0].summary.Rows <= offset {
		fragments, offset = fragments[1:], offset-fragments[0].summary.Rows
	}
	found := -offset
	for i := 0; q.Limit > 0 && i < len(fragments) && q.knowsRows(fragments[i]); i++ {
		if found += fragments[i].summary.Rows; found >= q.Limit {
			return fragments[:i+1], offset
		}
	}
	return fragments, offset
}

func (q *Query) knowsRows(f *fragment) bool {
	return q.Predicate == nil && f.summary != nil && f.passesWhole && f.rowGroups == nil && f.rows == nil && f.split == nil
}
