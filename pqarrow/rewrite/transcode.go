package rewrite

import (
	"math"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/thriftlite/format"
)

// A transcoder hands the encoder the levels that are kept, in runs of whole rows.
type transcoder struct {
	*output
	run                 levels
	roomRows, roomBytes int

	rows    int  // of the source, that have begun
	keeping bool // the last of those
}

func (t *transcoder) take(w *levels, _ bool) error {
	for rest := *w; len(rest.rep) > 0; {
		if rest.rep[0] == 0 {
			if t.run.rows >= t.roomRows || t.bytesLeft() <= 0 {
				if err := t.flush(); err != nil {
					return err
				}
			}
			t.keeping = t.alike(true, 1) > 0
		}
		rows, bytes := t.alike(t.keeping, len(rest.rep)), math.MaxInt
		if t.keeping {
			rows, bytes = min(rows, t.roomRows-t.run.rows), t.bytesLeft()
		}
		some := rest.cut(t.source.Leaf, rows, bytes)
		t.rows += some.rows
		if t.keeping {
			t.add(&some)
		}
	}
	return nil
}

// bytesLeft returns how many more bytes, or levels, the run has room for.
func (t *transcoder) bytesLeft() int {
	return min(t.roomBytes, windowBytes/16) - max(len(t.run.plain), len(t.run.def))
}

// alike returns how many of the next rows, up to a number, are all kept or all removed.
func (t *transcoder) alike(isKept bool, most int) int {
	kept := t.source.kept
	switch marked := min(8*len(kept), t.rows+most); {
	case kept == nil && isKept, kept != nil && !isKept && t.rows >= marked:
		return most
	case t.rows < marked:
		return bitmap.Next(kept, t.rows, marked, !isKept) - t.rows
	}
	return 0
}

// cut takes the first levels: up to the start of a row that finds so many rows or bytes taken.
func (l *levels) cut(leaf *format.Node, rows, bytes int) (some levels) {
	n, size := 0, 0
	if width := leaf.Width(); leaf.MaxRep == 0 && width > 0 && l.values == len(l.def) {
		n = max(min(len(l.def), rows, (bytes-1)/width+1), 1)
		some.rows, some.values, size = n, n, n*width
	} else {
		for ; n < len(l.rep); n++ {
			if l.rep[n] == 0 {
				if n > 0 && (some.rows >= rows || max(size, n) >= bytes) {
					break
				}
				some.rows++
			}
			if l.def[n] == leaf.MaxDef {
				some.values, size = some.values+1, size+valueSize(leaf, l.plain[size:])
			}
		}
	}
	some.rep, some.def, some.plain = l.rep[:n], l.def[:n], l.plain[:size]
	l.rep, l.def, l.plain, l.values = l.rep[n:], l.def[n:], l.plain[size:], l.values-some.values
	return some
}

func (t *transcoder) add(some *levels) {
	run := &t.run
	run.rows += some.rows
	if t.nulled == nil {
		run.rep, run.def = append(run.rep, some.rep...), append(run.def, some.def...)
		run.plain, run.values = append(run.plain, some.plain...), run.values+some.values
		return
	}
	for i, rep := range some.rep {
		if rep <= t.nulled.MaxRep { // the lists inside a null have no levels
			run.rep, run.def = append(run.rep, rep), append(run.def, min(some.def[i], t.nulled.Parent.MaxDef))
		}
	}
}

func (t *transcoder) flush() error {
	run := &t.run
	if run.rows == 0 {
		return nil
	}
	err := t.encoder.Add(run.piece(t.Leaf))
	run.rep, run.def, run.plain, run.rows, run.values = run.rep[:0], run.def[:0], run.plain[:0], 0, 0
	t.roomRows, t.roomBytes = t.encoder.Room()
	return err
}
