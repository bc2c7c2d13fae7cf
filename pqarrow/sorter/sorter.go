// Package sorter sorts record batches, in memory or through temporary files.
//
// [Sort] takes any reader, [Merge] takes readers that are each in order, and [Read] takes
// a file or a dataset and finds out which of the two it needs. Each returns a [Reader],
// which any writer can write. [Reader.SortedBy] gives the order to record in a footer.
//
// All three are stable: rows whose keys are equal stay in the order in which they came.
//
// # Keys
//
// A key names a column, or with dots a field inside structs. Numbers, decimals, dates
// and times go by value, text and binary by their bytes, and false before true. So do the
// values of a dictionary, even an ordered one. NaN is greater than any number, and -0 equals
// 0. Lists and structs compare item by item, with a null item greater than any other.
//
// Maps, unions, variants, geometries and intervals that have days cannot be keys.
//
// # Memory
//
// Rows that do not fit in memory are sorted a part at a time, written to temporary files,
// and merged. Those files are always encrypted, under keys that are only in memory. They
// are removed when the Reader ends, fails or is released.
package sorter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
)

// ErrNotSorted is matched by the error of an input to [Merge] that is out of order.
var ErrNotSorted = errors.New("not sorted")

// Options say how rows are sorted. Nil and the zero value are the defaults.
type Options struct {
	// IgnoreCase matches the names of keys in any case. It does not change how text sorts.
	IgnoreCase bool
	// TotalOrder sorts floats in IEEE 754 total order: -0 is less than 0, and a NaN is
	// beyond the infinity of its sign. Set it along with [pqarrow.WriteOptions.TotalOrder].
	TotalOrder bool

	// Threads bounds the goroutines at work. The default is GOMAXPROCS, or all the
	// threads of the Budget.
	Threads int
	// Budget, if set, is shared with other work, such as the read before the sort and
	// the write after it. Unless it limits memory, a sort holds up to 1 GiB.
	Budget *pqarrow.Budget
	// TempDir is the folder for temporary files. The default is that of [os.TempDir].
	TempDir string
	// Allocator gives the batches their memory. It is called from several goroutines. The
	// default is Go's heap.
	Allocator memory.Allocator
}

// Sort returns a reader of the input's rows in order. The first call of Next reads all of
// the input. The context covers the Reader's whole life.
//
// The Reader retains the input, and the caller releases both.
func Sort(ctx context.Context, input array.RecordReader, keys []pqarrow.SortKey, options *Options) (*Reader, error) {
	j, err := newJob(ctx, input.Schema(), keys, options)
	if err != nil {
		return nil, err
	}
	return newReader(j, func() (stream, error) { return j.sort(j.borrow(input)) }, input), nil
}

// Merge is [Sort] for the rows of several inputs, one after another, each of which is in
// order already. That is checked as they are read. They must have the same names and types.
//
// It reads up to 64 inputs at a time, or fewer if memory is short, and needs temporary
// files only if there are more. Make the inputs without the Budget of the options: a
// merge needs all of them at once, so they could only wait for one another.
func Merge(ctx context.Context, inputs []array.RecordReader, keys []pqarrow.SortKey, options *Options) (*Reader, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there are no inputs to merge")
	}
	j, err := newJob(ctx, inputs[0].Schema(), keys, options)
	if err != nil {
		return nil, err
	}
	runs := make([]run, len(inputs))
	for i, input := range inputs {
		name := fmt.Sprint("input ", i)
		if err := j.checkSchema(input.Schema()); err != nil {
			return nil, fault.At(err, "%s", name)
		}
		runs[i] = run{j.readerBytes(), func() (stream, error) { return j.checked(j.borrow(input), name), nil }}
	}
	return newReader(j, func() (stream, error) { return j.merge(runs) }, slices.Clone(inputs)...), nil
}
