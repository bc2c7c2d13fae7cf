package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// A FinishedFile is one that a [Writer] has made visible and durable.
type FinishedFile struct {
	// Entry has the file's name in the store, and its size.
	store.Entry
	Rows int64

	// Summary has the footer, and the metrics of each column but the partitions'.
	Summary *pqarrow.FileSummary

	// DurableRows is how far a queue can be acknowledged. Of all the rows that Write has
	// accepted, in that order, the first DurableRows are in this file and those reported
	// before it. It never falls, and after Roll or Close it has reached them all.
	//
	// Later rows may be in finished files too, as each partition's end at their own times.
	DurableRows int64
}

// An arrival is a row's place among all that a Writer has taken, and about when it came.
type arrival struct {
	row int64
	at  time.Time
}

type finishedFiles struct {
	reported []FinishedFile
	durable  int64 // rows, as last reported
	acks     []pendingAck

	mu    sync.Mutex // outputs finish files at the same time
	fresh []freshFile
}

type freshFile struct {
	FinishedFile
	firstRow int64
}

// A pendingAck is due when so many rows are durable.
type pendingAck struct {
	rows int64
	call func() error
}

func (f *finishedFiles) acknowledge() error {
	for len(f.acks) > 0 && f.acks[0].rows <= f.durable {
		ack := f.acks[0].call
		f.acks[0], f.acks = pendingAck{}, f.acks[1:]
		if err := ack(); err != nil {
			return fmt.Errorf("acknowledging a batch: %w", err)
		}
	}
	return nil
}

func (f *finishedFiles) add(file FinishedFile, firstRow int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fresh = append(f.fresh, freshFile{file, firstRow})
}

// oldestUnfinished returns the first row that is in no finished file, or an earlier one.
// If there is none, it is the next row to come.
func (w *Writer) oldestUnfinished() arrival {
	oldest := arrival{row: w.intake.taken}
	if w.intake.columns != nil {
		oldest = w.intake.first
	}
	for _, o := range w.outputs {
		if o.unfinishedRows() > 0 && o.oldest().row < oldest.row {
			oldest = o.oldest()
		}
	}
	return oldest
}

// report tells the caller of the files that a call has finished, and forgets the
// partitions that have nothing more to write.
func (w *Writer) report() (err error) {
	fresh := w.finished.fresh
	if fresh == nil {
		return nil
	}
	w.finished.fresh = nil
	slices.SortFunc(fresh, func(a, b freshFile) int { return cmp.Compare(a.firstRow, b.firstRow) })
	w.finished.durable = w.oldestUnfinished().row
	for i, f := range fresh {
		f.DurableRows = w.finished.durable
		if i+1 < len(fresh) {
			f.DurableRows = min(f.DurableRows, fresh[i+1].firstRow)
		}
		if w.opts.OnFinished != nil && err == nil {
			if err = w.opts.OnFinished(f.FinishedFile); err != nil {
				err = fmt.Errorf("reporting %s: %w", f.Name, err)
			}
		}
		if !w.opts.KeepSummaries {
			f.Summary = nil
		}
		w.finished.reported = append(w.finished.reported, f.FinishedFile)
	}
	w.open = slices.DeleteFunc(w.open, (*output).isIdle)
	w.outputs = slices.DeleteFunc(w.outputs, (*output).isIdle)
	maps.DeleteFunc(w.byName, func(_ string, o *output) bool { return o.isIdle() })
	return err
}

// rememberedFiles bounds the list of a Writer that runs for months.
var rememberedFiles = 10_000

// forgetOldFiles is not called by Roll and Close, so that all their files are listed.
func (w *Writer) forgetOldFiles() {
	if extra := len(w.finished.reported) - rememberedFiles; extra > 0 && w.opts.KeepFinished {
		w.finished.reported = slices.Delete(w.finished.reported, 0, extra)
	}
}

// Finished returns the files that are finished, in the order of their names. They have
// a Summary only with KeepSummaries.
//
// With KeepFinished, each Write forgets all but the last 10,000. OnFinished hears of all.
func (w *Writer) Finished() []FinishedFile {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(slices.Values(w.finished.reported), func(a, b FinishedFile) int { return strings.Compare(a.Name, b.Name) })
}

// Files returns the names and sizes of [Writer.Finished].
func (w *Writer) Files() []store.Entry {
	var files []store.Entry
	for _, f := range w.Finished() {
		files = append(files, f.Entry)
	}
	return files
}
