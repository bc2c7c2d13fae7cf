package query

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Split is a range of bytes. A row group belongs to the one in which it starts.
type Split struct{ Offset, Length int64 }

func (s *Split) holds(offset int64) bool { return offset >= s.Offset && offset-s.Offset < s.Length }

func (s *Split) covers(size int64) bool { return s.Offset == 0 && s.Length >= size }

// within returns what the split covers of n bytes from first, counted from there.
func (s *Split) within(first, n int64) *Split {
	end := s.Offset + min(s.Length, math.MaxInt64-s.Offset)
	from, to := min(max(s.Offset, first)-first, n), min(max(end, first)-first, n)
	return &Split{from, to - from}
}

// Splits cuts the file between row groups, into splits of at most so many bytes or
// else of one row group. They cover the file in order.
func (f *File) Splits(bytes int64) (splits []Split) {
	starts := append(f.rowGroupStarts(), f.Footer.Size())
	from, first := int64(0), starts[0] // of the split in hand, and of its first row group
	for g := 1; g < len(starts); g++ {
		if isEnd := g == len(starts)-1; isEnd || starts[g] > first && starts[g+1]-from > bytes {
			splits = append(splits, Split{from, starts[g] - from})
			from, first = starts[g], starts[g]
		}
	}
	return splits
}

// rowGroupStarts are in order and inside the file, whatever the footer claims.
func (f *File) rowGroupStarts() []int64 {
	starts, last := make([]int64, len(f.rowGroups())), int64(0)
	for g := range starts {
		// Some writers give the row group a wrong offset, but its first chunk may be locked.
		start := f.rowGroups()[g].FileOffset.Value
		if chunk, err := f.Footer.Chunk(g, 0); err == nil {
			start = chunk.Range().Offset
		}
		last = min(max(start, last), f.Footer.Size()-1)
		starts[g] = last
	}
	return starts
}

// A MemberShare is a share of the member at an index of the table.
type MemberShare struct {
	Member int
	Share
}

// Shares cuts the query's files as [File.Splits] does, and leaves out those without rows.
func (q *Query) Shares(ctx context.Context, bytes int64) ([]MemberShare, error) {
	if err := q.survey(ctx, slices.DeleteFunc(slices.Clone(q.fragments), (*fragment).isSurveyed)); err != nil {
		return nil, err
	}
	isWhole := func(f *fragment) bool { return f.summary.Bytes <= bytes || f.summary.RowGroups == 1 }
	large := slices.DeleteFunc(slices.Clone(q.fragments), isWhole)
	cuts := make([][]Split, len(large))
	err := q.eachFile(ctx, large, func(_ *budget.Account, i int, file *File) error {
		cuts[i] = file.Splits(bytes)
		return nil
	})
	var shares []MemberShare
	for _, f := range q.fragments {
		splits := []Split{{Length: f.summary.Bytes}}
		if !isWhole(f) {
			splits, cuts = cuts[0], cuts[1:]
		}
		for i := 0; i < len(splits) && f.summary.Rows > 0; i++ {
			shares = append(shares, MemberShare{f.index, Share{splits[i], f.summary.Extent, f.firstRow, f.firstRowGroup}})
		}
	}
	return shares, err
}

// Needs returns the table's columns that the query returns or tests, and the names of
// those that are partitions. A table of shares with that schema reads as this one does.
func (q *Query) Needs() (_ *arrow.Schema, partitions []string) {
	needed := map[string]bool{}
	for _, node := range q.needed() {
		needed[node.Field.Name] = true
	}
	for _, key := range q.keys {
		if needed[key.Name] && !key.IsFileName {
			partitions = append(partitions, key.Name)
		}
	}
	fields := slices.DeleteFunc(schema.FieldsOf(q.all.Fields), func(f arrow.Field) bool { return !needed[f.Name] })
	return arrow.NewSchema(fields, new(q.Schema.Metadata())), partitions
}
