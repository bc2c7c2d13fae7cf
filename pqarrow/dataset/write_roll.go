package dataset

import (
	"time"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// closingAtOnce is how many files are finished at a time, as uploads mostly wait.
const closingAtOnce = 8

// roll puts every row that has been taken in a finished file.
func (w *Writer) roll() error {
	if err := w.routeGathered(); err != nil {
		return err
	}
	// The open files go first, to make way for the others.
	for _, outputs := range [][]*output{w.open, w.outputs} {
		err := budget.Each(w.ctx, len(outputs), min(w.opts.OpenFiles, closingAtOnce), func(i int) error {
			if err := outputs[i].drain(); err != nil {
				return err
			}
			return outputs[i].commit()
		})
		if err != nil {
			return err
		}
	}
	w.waiting = ledger{}
	return nil
}

// watchAge makes sure that the timer is running. It is called as rows arrive.
func (w *Writer) watchAge() {
	if w.opts.FileAge > 0 && w.timer == nil {
		w.timer = time.AfterFunc(w.opts.FileAge, func() {
			_ = w.step(w.rollIfOld) // the error sticks, for the next call
		})
	}
}

// rollIfOld finishes all files, not only the old ones, so that no row is then outstanding
// and a caller can acknowledge all that it has written.
func (w *Writer) rollIfOld() error {
	oldest := w.oldestUnfinished()
	if oldest.row == w.intake.taken {
		w.timer = nil
		return nil
	}
	if left := w.opts.FileAge - time.Since(oldest.at); left > 0 {
		w.timer.Reset(left)
		return nil
	}
	w.timer = nil
	return w.roll()
}
