package eval

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// An Evaluator applies a Predicate to rows. It is for one goroutine.
type Evaluator struct {
	bitmaps  [][]byte   // spare, for the parts of clauses
	verdicts []verdicts // by clause
	indices  []uint32
}

// verdicts say which entries of a dictionary pass. The dictionary is retained,
// so that no other can take its address.
type verdicts struct {
	dictionary arrow.ArrayData
	table      []uint8
}

// NewEvaluator returns an Evaluator, which the caller must release.
func (p *Predicate) NewEvaluator() *Evaluator {
	return &Evaluator{verdicts: make([]verdicts, p.Clauses)}
}

// Release lets go of the dictionaries seen so far. The Evaluator stays usable.
func (e *Evaluator) Release() {
	for i := range e.verdicts {
		e.verdicts[i].release()
	}
}

func (v *verdicts) release() {
	if v.dictionary != nil {
		v.dictionary.Release()
		v.dictionary = nil
	}
}

// An Input is some rows of one of a predicate's columns.
type Input struct {
	// Values has a slot for each row, or inside a list for each item. It is null where a
	// parent is, and may be a dictionary.
	Values arrow.ArrayData
	// Lists are those above the column, outermost first, and then the column if it is one.
	Lists []List
}

// Evaluate sets bit i of dst to whether row i of n passes one of the predicate's clauses,
// and zeroes the rest of the last byte. There is an input for each of [Predicate.Columns]
// that the clause tests. Those in one list must agree on its offsets.
func (e *Evaluator) Evaluate(dst []byte, c *Clause, columns []Input, n int) {
	if n == 0 {
		return
	}
	dst = dst[:bitmap.Size(n)]
	e.clause(dst, c, columns, n)
	dst[len(dst)-1] &= 0xff >> (-n & 7)
}

func (e *Evaluator) clause(dst []byte, c *Clause, columns []Input, n int) {
	if c.Atom != nil {
		e.atom(dst, c.Atom, &e.verdicts[c.ID], columns[c.Atom.Index].Values, n)
		return
	}
	if c.Items != nil {
		e.items(dst, c.Items, columns, n)
		return
	}
	bitmap.Fill(dst, 0, n, c.All)
	part := e.borrow(n)
	defer e.giveBack(part)
	for _, p := range c.Parts {
		e.clause(part, p, columns, n)
		if c.All {
			bitmap.And(dst, part)
		} else {
			bitmap.Or(dst, part)
		}
		if bitmap.Next(dst, 0, n, c.All) == n {
			return // the other parts can change nothing
		}
	}
}

func (e *Evaluator) borrow(n int) []byte {
	var b []byte
	if last := len(e.bitmaps) - 1; last >= 0 {
		b, e.bitmaps = e.bitmaps[last], e.bitmaps[:last]
	}
	return slices.Grow(b[:0], bitmap.Size(n))[:bitmap.Size(n)]
}

func (e *Evaluator) giveBack(b []byte) { e.bitmaps = append(e.bitmaps, b) }

func (e *Evaluator) atom(dst []byte, a *Atom, cache *verdicts, data arrow.ArrayData, n int) {
	switch arrays.Storage(data.DataType()).ID() {
	case arrow.NULL:
		bitmap.Fill(dst, 0, n, a.Nulls)
		return
	case arrow.DICTIONARY:
		e.lookUp(dst, e.table(a, cache, data.Dictionary()), data, n)
	default:
		a.kernel(e, dst, data, n)
	}
	if !HasNulls(data) {
		return
	}
	valid := e.borrow(n)
	defer e.giveBack(valid)
	bitmap.Copy(valid, 0, data.Buffers()[0].Bytes(), data.Offset(), n)
	if a.Nulls {
		bitmap.Not(valid)
		bitmap.Or(dst, valid)
	} else {
		bitmap.And(dst, valid)
	}
}

// HasNulls reports whether an array has a validity bitmap that matters.
func HasNulls(data arrow.ArrayData) bool {
	return data.NullN() != 0 && len(data.Buffers()) > 0 && data.Buffers()[0] != nil && data.Buffers()[0].Len() > 0
}

// PassesAny reports whether one of a dictionary's entries, none of them null, passes.
func (a *Atom) PassesAny(entries arrow.ArrayData) bool {
	passing := make([]byte, bitmap.Size(entries.Len()))
	a.kernel(&Evaluator{}, passing, entries, entries.Len())
	return bitmap.Count(passing, 0, entries.Len()) > 0
}

func (e *Evaluator) table(a *Atom, cache *verdicts, dictionary arrow.ArrayData) []uint8 {
	if cache.dictionary == dictionary {
		return cache.table
	}
	cache.release()
	dictionary.Retain()
	n := dictionary.Len()
	*cache = verdicts{dictionary, slices.Grow(cache.table[:0], n)[:n]}
	if n > 0 {
		passing := e.borrow(n)
		defer e.giveBack(passing)
		e.atom(passing, a, nil, dictionary, n)
		bitmap.Levels(cache.table, passing, 0, 0)
	}
	return cache.table
}

func (e *Evaluator) lookUp(dst []byte, table []uint8, data arrow.ArrayData, n int) {
	if len(table) == 0 {
		clear(dst) // every row is null
		return
	}
	if arrays.Storage(data.DataType()).(*arrow.DictionaryType).IndexType.ID() == arrow.INT32 {
		indices := Numbers[uint32](data, n)
		if !HasNulls(data) || greatest(indices) < uint32(len(table)) {
			bitmap.Lookup(dst, 0, table, indices)
			return
		}
	}
	e.indices = arrays.Indices(e.indices[:0], data, 0, n)
	for i, index := range e.indices {
		e.indices[i] = min(index, uint32(len(table)-1)) // a null's index may be anything
	}
	bitmap.Lookup(dst, 0, table, e.indices)
}

func greatest(indices []uint32) uint32 {
	_, hi := vector.MinMax(indices)
	return hi
}

// Numbers returns the first n slots of a fixed-width array.
func Numbers[T any](data arrow.ArrayData, n int) []T {
	return cast.Slice[T](data.Buffers()[1].Bytes())[data.Offset():][:n]
}
