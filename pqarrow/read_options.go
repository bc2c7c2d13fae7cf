package pqarrow

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
)

// ReadOptions say what is read, and how. Nil and the zero value read everything.
//
// RowGroups, Split, Rows, Deleted, Filter and Predicate each narrow the rows. Offset and
// Limit then count those that are left.
type ReadOptions struct {
	// Columns are the fields to return, in this order. A dotted name reaches into
	// structs, lists and maps. Nil is all of them; empty is none, which counts rows.
	Columns []string
	// IgnoreCase matches the names in Columns, Filter and Predicate in any case.
	IgnoreCase bool
	// Dictionaries says which columns come back as Arrow dictionaries.
	Dictionaries DictionaryMode
	// Target gives the fields that it names another Arrow form (dictionary, dense,
	// large or view) or a wider type. It overrides Dictionaries.
	Target *arrow.Schema
	// RowIndex, if set, names a last column of each row's index in its file.
	RowIndex string

	// RowGroups are read in this order. Nil is all of them, and empty is none.
	RowGroups []int
	// Split keeps the row groups that belong to it.
	Split *Split
	// Rows keeps the rows in any of these ranges. Nil is all rows, and empty is none.
	Rows []RowRange
	// Deleted leaves out the rows at these positions, which may be in any order.
	Deleted []int64
	// DeletedBitmap leaves out the rows whose bits are set. As in Arrow, row i has
	// bit i%8 of byte i/8. Rows beyond its end are kept.
	DeletedBitmap []byte
	// Filter keeps the rows that pass it. Its columns need not be among Columns.
	Filter Filter
	// Predicate, if set, is asked about the rows that are then left.
	Predicate *Predicate
	// Offset is how many rows to pass over.
	Offset int64
	// Limit is the most rows to return, or 0 for all.
	Limit int64

	// BatchRows is the most rows in a batch. The default is 65,536, and
	// four times that for a table.
	BatchRows int
	// BatchBytes ends a batch at about this size, not counting dictionaries. The
	// default is 16 MiB, and more for a table or for thousands of columns.
	BatchBytes int
	// ReadAhead is how many bytes may be decoded beyond the next batch. The default
	// is 4 MiB for each thread, within 16 to 64 MiB.
	ReadAhead int
	// Threads is how many goroutines decode, the caller's among them. The default
	// is GOMAXPROCS, or all the threads of the Budget.
	Threads int
	// Budget, if set, is shared with other reads and writes.
	Budget *Budget
	// Allocator gives the batches their memory. It is called from several
	// goroutines. The default is Go's heap.
	Allocator memory.Allocator
	// Counters, if set, count the read's work.
	Counters *Counters

	// Open is for [ReadFile], which opens the file too.
	Open *OpenOptions
}

// A Predicate is a test of rows in Go, for what a [Filter] cannot say. It runs before
// the other columns are decoded. Statistics cannot prune by it.
type Predicate struct {
	// Columns are those that Keep is given, named as in [ReadOptions.Columns]. They have
	// their [Declared] types, and need not be returned.
	Columns []string
	// Keep sets keep[i], which is false, if row i of the batch is to be kept. It is called
	// from several goroutines at once, for rows in any order, and may see more than a Limit
	// needs. The batch is valid during the call. An error ends the read.
	Keep func(batch arrow.RecordBatch, keep []bool) error
}

// A DictionaryMode says which columns come back as Arrow dictionaries. It is
// settled from the whole footer, so it does not depend on the rows asked for.
type DictionaryMode uint8

const (
	// KeepStrings adds to the declared dictionaries each string or binary column
	// whose data pages all use one.
	KeepStrings DictionaryMode = iota
	// KeepAll does the same for columns of any type.
	KeepAll
	// Declared returns only the dictionaries that ARROW:schema declares, so types
	// never depend on the data.
	Declared
)

// A RowRange is a file's rows from From up to, but not including, To.
type RowRange struct{ From, To int64 }

// NewRecyclingAllocator returns an allocator that reuses the buffers of released
// batches, which makes streaming faster. A batch must then not be used, nor a
// string taken from it, after its release. Its memory is not zeroed, so it does
// not suit Arrow's builders. It is safe for concurrent use.
func NewRecyclingAllocator() memory.Allocator { return new(recycle.Allocator) }

// query may be called on nil.
func (o *ReadOptions) query() query.Options {
	o = cmp.Or(o, &ReadOptions{})
	q := query.Options{
		Columns: o.Columns, IgnoreCase: o.IgnoreCase, Dictionaries: query.DictionaryMode(o.Dictionaries), Target: o.Target, RowIndex: o.RowIndex,
		RowGroups: o.RowGroups, Filter: o.Filter.exprOrTrue(), Offset: o.Offset, Limit: o.Limit,
		Deleted: o.Deleted, DeletedBitmap: o.DeletedBitmap, Predicate: (*query.Predicate)(o.Predicate),
		BatchRows: o.BatchRows, BatchBytes: o.BatchBytes, ReadAhead: o.ReadAhead, Threads: o.Threads,
		Budget: o.Budget.shared(), Allocator: o.Allocator, Counters: o.Counters.shared(),
	}
	if o.Split != nil {
		q.Split = &query.Split{Offset: o.Split.Offset, Length: o.Split.Length}
	}
	if o.Rows != nil {
		q.Rows = make([]rows.Range, len(o.Rows))
	}
	for i, r := range o.Rows {
		q.Rows[i] = rows.Range{From: r.From, To: r.To}
	}
	return q
}
