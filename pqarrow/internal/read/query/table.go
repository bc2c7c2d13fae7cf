package query

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A Table is a fixed list of files that read as one. It is safe for concurrent use
// once its fields are set.
type Table struct {
	Members []*Member
	// Open opens a member until the returned function is called. The account is that
	// of the calling worker, or nil.
	Open func(ctx context.Context, account *budget.Account, member int) (*File, func(), error)

	// Keys are the columns whose values the members' names give.
	Keys []hive.Key
	// Schema, if set, stands in for the files' footers.
	Schema    *arrow.Schema
	ByFieldID bool
	// FieldIDs and Defaults are those of dataset.Options, and need a Schema.
	FieldIDs map[string]int32
	Defaults hive.Values
	Limits   Limits

	lastTyped  atomic.Pointer[Metadata] // whose types may serve other members
	lastResult atomic.Pointer[result]   // if the table has its own schema

	mu     sync.Mutex
	fields []arrow.Field // of the last file surveyed, for the next one to share
}

// Limits are those of pqarrow.Limits that a plan checks. Zero means the default.
type Limits struct{ MapDepth, FixedRowBytes, ReadMemory, FilterTerms, FilterDepth int }

// A Member is one of a table's files.
type Member struct {
	Name   string
	Values hive.Values
	// Share is set if the table is one split of a larger one.
	Share *Share

	summary atomic.Pointer[summary]
}

// A Share is some bytes of a file, and the file's place in its table.
type Share struct {
	Split
	Extent
	FirstRow      int64
	FirstRowGroup int
}

// An Extent is how much a file holds.
type Extent struct {
	Bytes, Rows int64
	RowGroups   int
}

func (f *File) extent() Extent {
	return Extent{Bytes: f.Footer.Size(), Rows: f.NumRows(), RowGroups: len(f.rowGroups())}
}

// TableOf returns the table of one open file.
func TableOf(f *File, limits Limits) *Table {
	open := func(context.Context, *budget.Account, int) (*File, func(), error) { return f, func() {}, nil }
	return &Table{Members: []*Member{{Name: f.Name}}, Open: open, Limits: limits}
}

// HasOwnSchema reports whether the table's columns are just those of its one file,
// which Open must then keep open.
func (t *Table) HasOwnSchema() bool {
	return len(t.Members) == 1 && len(t.Keys) == 0 && t.Schema == nil
}

// declaredTypes returns those of a member. They are worked out once for a run of files that
// describe their columns alike.
func (t *Table) declaredTypes(f *File) (*schema.Tree, error) {
	if last := t.lastTyped.Load(); last != nil {
		a, b := last.Footer.Metadata(), f.Footer.Metadata()
		if a == b || a.CreatedBy == b.CreatedBy && slices.Equal(a.Schema, b.Schema) && slices.Equal(a.KeyValueMetadata, b.KeyValueMetadata) {
			return last.Tree()
		}
	}
	tree, err := f.Tree()
	if !f.typedByChunks {
		t.lastTyped.Store(f.Metadata)
	}
	return tree, err
}

// NumRows returns the number of rows in all the files.
func (t *Table) NumRows(ctx context.Context) (int64, error) {
	var total atomic.Int64
	err := t.each(ctx, &Options{}, len(t.Members), func(account *budget.Account, i int) error {
		if known := t.Members[i].summary.Load(); known != nil {
			total.Add(known.Rows)
			return nil
		}
		return t.visit(ctx, account, i, func(f *File) error {
			total.Add(f.NumRows())
			return nil
		})
	})
	return total.Load(), err
}

// footersAtOnce is how many files are open at a time where only their footers matter.
const footersAtOnce = 16

// each calls do for n files, as the workers of a read.
func (t *Table) each(ctx context.Context, o *Options, n int, do func(account *budget.Account, i int) error) error {
	account := o.Budget.Open(ctx, o.Threads)
	defer account.Close()
	return account.Each(n, footersAtOnce, func(i int) error { return do(account, i) })
}

// visit opens a member for the length of a call, and names it in the call's error.
func (t *Table) visit(ctx context.Context, account *budget.Account, member int, use func(*File) error) error {
	f, closeFile, err := t.Open(ctx, account, member)
	if err != nil {
		return err
	}
	defer closeFile()
	return f.Place(use(f))
}
