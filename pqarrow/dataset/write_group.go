package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/hive"
)

// A grouping sorts the rows of one or more batches into partitions, and numbers them
// through. Each batch is offered, and then accepted or declined.
type grouping struct {
	*divider
	strict    bool // whether to refuse what a store may not take, or the schema forbids
	rootBytes int

	groups []group // in the order in which they appear
	// Several keys may have one folder, as NaNs do.
	byKey, byFolder map[string]int32
	rows            int32

	offered   []int32 // the group of each row of the last batch
	key, last []byte
}

// A group is the rows of one partition.
type group struct {
	folder string
	rows   []int32
}

func (g *grouping) offer(batch arrow.RecordBatch) *pqarrow.BatchError {
	g.offered = g.offered[:0]
	if g.keys == nil {
		return nil
	}
	if batch.NumRows() > math.MaxInt32-int64(g.rows) {
		return &pqarrow.BatchError{Row: -1, Err: fmt.Errorf("a batch of %d rows is too long to be partitioned", batch.NumRows())}
	}
	var at int32
	for row := range int(batch.NumRows()) {
		g.key, g.last = g.last[:0], g.key
		for _, i := range g.keys {
			g.key = arrays.AppendKey(g.key, batch.Column(i).Data(), row)
		}
		if row == 0 || !bytes.Equal(g.key, g.last) {
			var seen bool
			at, seen = g.byKey[string(g.key)]
			if !seen {
				folder, bad := g.folderOf(batch, row)
				if bad != nil {
					return bad
				}
				at = g.groupFor(folder)
			}
		}
		g.offered = append(g.offered, at)
	}
	return nil
}

func (g *grouping) groupFor(folder string) int32 {
	at, seen := g.byFolder[folder]
	if !seen {
		at = int32(len(g.groups))
		g.groups, g.byFolder[folder] = append(g.groups, group{folder: folder}), at
	}
	g.byKey[string(g.key)] = at
	return at
}

func (g *grouping) accept() {
	for _, at := range g.offered {
		g.groups[at].rows = append(g.groups[at].rows, g.rows)
		g.rows++
	}
}

func (g *grouping) decline() {
	g.groups = slices.DeleteFunc(g.groups, func(one group) bool { return one.rows == nil }) // they are the last
	isGone := func(_ string, at int32) bool { return int(at) >= len(g.groups) }
	maps.DeleteFunc(g.byKey, isGone)
	maps.DeleteFunc(g.byFolder, isGone)
}

// finish returns the groups, and starts again.
func (g *grouping) finish() []group {
	groups := g.groups
	g.groups, g.rows, g.offered = nil, 0, nil
	clear(g.byKey)
	clear(g.byFolder)
	return groups
}

const (
	longestFolder = 255  // bytes, on most file systems
	longestName   = 1024 // bytes, in a bucket
	fileNameBytes = len("part-0123456789abcdef-012345-01234567.parquet")
)

func (g *grouping) folderOf(batch arrow.RecordBatch, row int) (folder string, _ *pqarrow.BatchError) {
	for _, i := range g.keys {
		value, err := hive.ValueAt(batch.Column(i), row)
		level := hive.FolderName(batch.ColumnName(i), value)
		folder += level + "/"
		switch whole := g.rootBytes + len(folder) + fileNameBytes; {
		case err != nil || !g.strict:
		case value.Null && !g.schema.Field(i).Nullable:
			err = errors.New("the value is null, and the field is not nullable")
		case len(level) > longestFolder:
			err = fault.Limit("the partition's folder would have a name of %d bytes, and may have %d", len(level), longestFolder)
		case whole > longestName:
			err = fault.Limit("the partition's files would have paths of %d bytes, and may have %d", whole, longestName)
		}
		if err != nil {
			return "", &pqarrow.BatchError{Row: int64(row), Column: batch.ColumnName(i), Err: err}
		}
	}
	return folder, nil
}
