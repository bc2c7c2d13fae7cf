package query

import (
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
)

// Options are those of pqarrow.ReadOptions, which describes them.
type Options struct {
	Columns      []string
	IgnoreCase   bool
	Dictionaries DictionaryMode
	Target       *arrow.Schema
	RowIndex     string

	RowGroups     []int
	Split         *Split
	Rows          []rows.Range
	Deleted       []int64
	DeletedBitmap []byte
	Filter        expr.Expr // never nil
	Predicate     *Predicate
	Offset, Limit int64

	BatchRows, BatchBytes, ReadAhead, Threads int

	Budget    *budget.Budget
	Allocator memory.Allocator
	Counters  *scan.Counters
}

// A DictionaryMode says which columns come back as Arrow dictionaries.
type DictionaryMode uint8

// The modes, as in pqarrow.
const (
	KeepStrings DictionaryMode = iota
	KeepAll
	Declared
)

func (o *Options) check() error {
	for _, option := range []struct {
		name  string
		value int64
	}{
		{"Offset", o.Offset}, {"Limit", o.Limit}, {"BatchRows", int64(o.BatchRows)}, {"BatchBytes", int64(o.BatchBytes)},
		{"ReadAhead", int64(o.ReadAhead)}, {"Threads", int64(o.Threads)},
	} {
		if option.value < 0 {
			return fault.Errorf("%v is %d, and cannot be negative", fault.Option("ReadOptions."+option.name), option.value)
		}
	}
	if o.Dictionaries > Declared {
		return fault.Errorf("%v is %d, which is no mode", fault.Option("ReadOptions.Dictionaries"), o.Dictionaries)
	}
	if !utf8.ValidString(o.RowIndex) {
		return fault.Errorf("%v is %q, which is not UTF-8", fault.Option("ReadOptions.RowIndex"), o.RowIndex)
	}
	for _, r := range o.Rows {
		if r.From < 0 || r.To < r.From {
			return fault.Errorf("%v holds the range from %d to %d", fault.Option("ReadOptions.Rows"), r.From, r.To)
		}
	}
	if i := slices.IndexFunc(o.Deleted, func(row int64) bool { return row < 0 }); i >= 0 {
		return fault.Errorf("%v holds the position %d", fault.Option("ReadOptions.Deleted"), o.Deleted[i])
	}
	if o.Predicate != nil && o.Predicate.Keep == nil {
		return fault.Errorf("%v has no Keep function", fault.Option("ReadOptions.Predicate"))
	}
	if s := o.Split; s != nil && (s.Offset < 0 || s.Length < 0) {
		return fault.Errorf("%v has the offset %d and the length %d", fault.Option("ReadOptions.Split"), s.Offset, s.Length)
	}
	return nil
}
