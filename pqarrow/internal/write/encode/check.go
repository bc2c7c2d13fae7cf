package encode

import (
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

// A Checker finds the values that a [Writer] would fail on, and writes nothing. It has
// no rules of its own: it shreds the rows and checks their text as an encoder does. It
// is for one goroutine at a time.
type Checker struct {
	columns []*Column
	sound   []held // by leaf: the last declared dictionary whose entries all passed
}

// NewChecker returns a Checker, which the caller releases.
func NewChecker(columns []*Column) *Checker {
	return &Checker{columns: columns, sound: make([]held, len(columns))}
}

// A BadValue is one that cannot be written.
type BadValue struct {
	Row    int // in its part; -1 for an entry of a declared dictionary that no row uses
	Column *Column
	Err    error
}

// Check returns the first bad value of the first row that has one, or nil.
func (k *Checker) Check(part Part) (first *BadValue) {
	if part.Rows == 0 {
		return nil
	}
	w := newWorker(nil)
	defer w.release()
	var unused *BadValue
	for leaf, c := range k.columns {
		s := part.Columns[c.Field]
		declared, entriesErr := k.checkEntries(w, leaf, s.Data)
		r := shred.Request{Column: c.Column, Data: s.Data, From: s.From, Rows: part.Rows, Bytes: checkedBytes, Indices: declared && entriesErr == nil}
		if row, err := w.findBadRow(c, r); err != nil {
			first = &BadValue{row - s.From, c, err}
			part.Rows = first.Row
		}
		// Entries are converted before it is known which are used, and checked as text after.
		if entriesErr != nil && unused == nil && (!c.DropUnused || !errors.Is(entriesErr, errNotUTF8)) {
			unused = &BadValue{-1, c, entriesErr}
		}
	}
	if first == nil {
		return unused
	}
	return first
}

// checkEntries checks a leaf's dictionary, if it is one that is written whole.
func (k *Checker) checkEntries(w *worker, leaf int, data arrow.ArrayData) (declared bool, err error) {
	c := k.columns[leaf]
	if !c.keepsDeclared() {
		return false, nil
	}
	entries := c.Column.Dictionary(data)
	if !k.sound[leaf].set(entries) || entries == nil {
		return true, nil
	}
	plain, err := w.entries.Entries(c.Column, entries, shred.AppendEntries(nil, entries))
	if err == nil {
		err = c.checkPlain(plain)
	}
	if err != nil {
		k.sound[leaf].set(nil)
	}
	return true, err
}

const (
	// A piece of this size is still in the cache when its text is checked.
	checkedRows, checkedBytes = 8192, 256 << 10
	// largestRow leaves a page room for what an encoding and a codec can add.
	largestRow = math.MaxInt32 - math.MaxInt32/64
)

// findBadRow returns the first of the requested rows that fails, and its error.
func (w *worker) findBadRow(c *Column, r shred.Request) (row int, err error) {
	for end, most := r.From+r.Rows, checkedRows; r.From < end; {
		r.Rows = min(end-r.From, most)
		switch passed, err := w.checkRows(c, r); {
		case err == nil:
			r.From += passed
		case r.Rows == 1:
			return r.From, err
		default:
			most = r.Rows / 2
		}
	}
	return 0, nil
}

// checkRows checks as many of the requested rows as make one piece, and returns their number.
func (w *worker) checkRows(c *Column, r shred.Request) (int, error) {
	piece, err := w.shredder.Shred(r)
	if err != nil {
		return 0, err
	}
	if piece.Size > largestRow-piece.Levels {
		return 0, fault.Limit("a row takes %d bytes, and no page can hold more than 2 GiB", piece.Size)
	}
	return piece.Rows, c.checkPlain(piece.Plain)
}

// Release lets go of the Arrow dictionaries that the Checker holds.
func (k *Checker) Release() {
	for i := range k.sound {
		k.sound[i].set(nil)
	}
}
