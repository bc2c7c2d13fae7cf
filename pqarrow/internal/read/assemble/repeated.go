package assemble

import (
	"bytes"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
)

// A levelWindow holds levels that were decoded ahead of their use: where a row
// ends shows only at the start of the next.
type levelWindow struct {
	rep, def []uint8
	space    [2][windowSize]uint8
	masks    [2][windowBits]byte
}

var levelWindows = sync.Pool{New: func() any { return new(levelWindow) }}

func takeLevelWindow() *levelWindow {
	w := levelWindows.Get().(*levelWindow)
	w.clear()
	return w
}

func (w *levelWindow) clear() { w.rep, w.def = nil, nil }

// rowStart is the repetition level that starts a row.
var rowStart = []byte{0}

// beforeStart returns how many levels come before the row start that has n
// others before it, or how many there are in all.
func beforeStart(rep []uint8, n int) int {
	const block = 128
	at := 0
	for ; at+block < len(rep); at += block {
		starts := bytes.Count(rep[at:at+block], rowStart)
		if starts > n {
			break
		}
		n -= starts
	}
	for ; at < len(rep); at++ {
		if rep[at] == 0 {
			if n--; n < 0 {
				break
			}
		}
	}
	return at
}

// readRepeated adds whole rows of a column with lists: those that start in one window.
func (r *Reader) readRepeated(d *draft) error {
	if err := r.seekRepeated(d, r.wanted.Row()); err != nil {
		return err
	}
	rep := r.ahead.rep[:d.affordable(r.values, len(r.ahead.rep))]
	starts := bytes.Count(rep, rowStart)
	count, reach := r.wanted.Take(d.rowMask[:], starts, d.wanted-d.rows)
	if reach < starts {
		rep = rep[:beforeStart(rep, reach)]
	}
	d.rows, r.row = d.rows+count, r.row+int64(reach)
	l := r.takeLevels(d, len(rep))
	if count != reach {
		l.keep = d.keep[:]
		stretch(l.keep, d.rowMask[:], rep)
	}
	if err := r.add(d, l); err != nil {
		return err
	}
	return r.finishRow(d)
}

// finishRow adds the rest of the last row, which may run on through many pages.
func (r *Reader) finishRow(d *draft) error {
	for {
		if more, err := r.lookAhead(); !more || r.ahead.rep[0] == 0 {
			return err
		}
		// The row must be had whatever the budget, but not in one large step.
		const stepBytes = 1 << 20
		rep := r.ahead.rep[:max(r.values.fit(len(r.ahead.rep), stepBytes), 1)]
		if err := r.add(d, r.takeLevels(d, beforeStart(rep, 0))); err != nil {
			return err
		}
	}
}

// stretch gives each level the bit of its row. The first level starts a row.
func stretch(dst, rowBits []byte, rep []uint8) {
	clear(dst[:bitmap.Size(len(rep))])
	row := -1
	for i, level := range rep {
		if level == 0 {
			row++
		}
		dst[i/8] |= rowBits[row>>3] >> (row & 7) & 1 << (i % 8)
	}
}

// takeLevels uses up n levels, and marks in the draft those that have a value.
func (r *Reader) takeLevels(d *draft, n int) levels {
	a := r.ahead
	l := levels{n: n, rep: a.rep[:n], def: a.def[:n]}
	a.rep, a.def = a.rep[n:], a.def[n:]
	l.values = d.markPresent(l.def, r.maxDef)
	return l
}

// lookAhead decodes levels if none are at hand, and reports whether any are.
func (r *Reader) lookAhead() (bool, error) {
	for len(r.ahead.rep) == 0 {
		if more, err := r.decodeLevels(); !more {
			return false, err
		}
		if r.chunk.Column.Leaf().Padded {
			r.ahead.dropPadding(r.chunk.Column.Path)
		}
	}
	return true, nil
}

// decodeLevels fills the window, and reports whether there were any levels left.
func (r *Reader) decodeLevels() (bool, error) {
	a := r.ahead
	if r.left == 0 {
		if found, err := r.next(); !found {
			return false, err
		}
		if err := r.load(); err != nil {
			return false, err
		}
	}
	n := min(r.left, windowSize)
	a.rep, a.def, r.left = a.space[0][:n], a.space[1][:n], r.left-n
	err := r.rep.Decode(a.rep)
	if err == nil {
		err = r.def.Decode(a.def)
	}
	if err == nil && r.row == 0 && a.rep[0] != 0 {
		err = fault.Format("the first level does not start a row")
	}
	return err == nil, r.place(err)
}

// seekRepeated moves to the first level of a row.
func (r *Reader) seekRepeated(d *draft, row int64) error {
	if err := r.jump(row); err != nil {
		return err
	}
	for {
		more, err := r.lookAhead()
		if err != nil {
			return err
		}
		if !more {
			return r.errShort()
		}
		n := beforeStart(r.ahead.rep, int(min(row-r.row, windowSize)))
		if n == 0 {
			return nil
		}
		l := r.takeLevels(d, n)
		r.row += int64(bytes.Count(l.rep, rowStart))
		if err := r.values.skip(l.values); err != nil {
			return r.place(err)
		}
	}
}

// startsRows reports whether the page just loaded begins with a row, and starts
// so many. Only the header of a flat column's page says so.
func (r *Reader) startsRows(count int64) bool {
	if r.ahead == nil {
		return true
	}
	decoder := r.rep
	for left := r.left; left > 0; left -= windowSize {
		rep := r.ahead.space[0][:min(left, windowSize)]
		if decoder.Decode(rep) != nil || left == r.left && rep[0] != 0 {
			return false
		}
		count -= int64(bytes.Count(rep, rowStart))
	}
	return count == 0
}
