package pqarrow

import (
	"errors"

	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/option"
)

// A Budget is threads and memory that any number of reads and writes share. Give it to
// each in its options. It is safe for concurrent use, and needs no closing.
//
// It counts what reads hold: footers, pages, dictionaries, batches decoded ahead, and
// bytes fetched from remote files. It also counts a writer's unfinished row group. It
// does not count batches and tables that have been handed to the caller.
//
// A read that finds no room waits its turn, and first gives up reading ahead. One whose
// caller has stopped taking batches gives its memory back, and decodes those pages again
// if the caller returns. The oldest read always goes on, even if it alone needs more
// than the whole budget, so readers never deadlock.
type Budget struct{ budget *budget.Budget }

// BudgetOptions say how large a [Budget] is. Nil and the zero value are the defaults.
type BudgetOptions struct {
	// Threads is how many goroutines may decode or encode at once. The default is
	// GOMAXPROCS.
	Threads int
	// Memory is about the most bytes that the work adds to the process, or 0 for no
	// limit. Half of it is left for garbage, which is what Go's collector needs by default.
	Memory int64
}

// NewBudget returns a budget of which nothing is used yet.
func NewBudget(options *BudgetOptions) (*Budget, error) {
	o := option.ValueOf(options)
	if o.Threads < 0 || o.Memory < 0 {
		return nil, errors.New("BudgetOptions.Threads and Memory cannot be negative")
	}
	return &Budget{budget.New(o.Threads, o.Memory)}, nil
}

// InUse returns the bytes that reads and writes hold now.
func (b *Budget) InUse() int64 {
	if b.shared() == nil {
		return 0
	}
	return b.budget.Held()
}

// shared is nil for a nil budget, and for one that NewBudget did not make.
func (b *Budget) shared() *budget.Budget { return option.ValueOf(b).budget }
