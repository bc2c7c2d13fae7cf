package scan

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
)

// A Plan says what to read. Only Threads and Budget have defaults.
type Plan struct {
	// Fragments is how many there are. Open prepares one, as a worker of the account,
	// shortly before its turn.
	Fragments int
	Open      func(ctx context.Context, account *budget.Account, i int) (*Fragment, error)
	// IsAtHand reports whether opening a fragment waits for nothing.
	IsAtHand func(i int) bool
	// First, if set, is the first fragment, which then is not opened again.
	First *Fragment

	// RowIndex adds a last piece to each batch, of its rows' numbers.
	RowIndex      bool
	Offset, Limit int64
	// Lookup says that the rows were asked for one by one, and others may be soon. No page
	// is then decoded twice, and the cache keeps whatever helps to find a row.
	Lookup bool

	BatchRows, BatchBytes int
	// ReadAhead bounds the bytes decoded beyond the next batch.
	ReadAhead int
	// Whole says that the caller keeps every batch, so that columns need not be
	// read in step.
	Whole bool
	// Memory bounds each piece, and all of them if Whole.
	Memory  int
	Threads int
	Budget  *budget.Budget
	Mem     memory.Allocator
}

// A Fragment is one file's share of a scan.
type Fragment struct {
	File      cache.File
	Input     Input
	Filter    *prune.Pruner // nil for none
	Predicate *Predicate    // nil for none
	RowGroups []RowGroup

	// Bytes is about what keeping the file open takes, and Close ends that.
	Bytes int64
	Close func()
	// Place names the file in an error.
	Place func(error) error
}

func (f *Fragment) isFiltered() bool { return f.Filter != nil || f.Predicate != nil }

// A RowGroup is the rows and the columns that are wanted of one.
type RowGroup struct {
	Index    int
	FirstRow int64       // the number that RowIndex gives its first row
	Rows     rows.Ranges // counted from its first
	*Projection
}

// A Projection is the columns of a batch.
type Projection struct {
	Columns []*assemble.Column
	// The caller adds columns of its own, which take AddedBytes for each row and
	// can hold at most MostRows.
	AddedBytes float64
	MostRows   int
}

// fetchBudget returns the bytes of remote files that may be held. Hiding a
// request's latency takes far more than keeping threads busy does.
func (p *Plan) fetchBudget() int64 {
	const least, usual = 16 << 20, 128 << 20
	ahead := int64(p.ReadAhead)
	return max(8*min(ahead, usual/8), ahead, least)
}

// CheckTableSize fails if the caller keeps every batch, and those take too many bytes.
func (p *Plan) CheckTableSize(bytes int64) error {
	if p.Whole && bytes > int64(p.Memory) {
		return fault.Limit("the table takes more than %v (%d bytes): raise it, or read in batches", fault.Option("Limits.ReadMemory"), p.Memory)
	}
	return nil
}
