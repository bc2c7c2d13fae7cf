package dataset

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/chevron/chevron/internal/fault"
)

// Existing says what a [Writer] does about the files that [Open] would find in its
// folder. Those that it replaces go only once all the new ones are in place, and
// with them go empty files and the temporary ones of writers that were killed.
type Existing uint8

const (
	// Refuse fails with an error that matches [fs.ErrExist].
	Refuse Existing = iota
	// Append keeps them.
	Append
	// ReplacePartitions replaces those in the partitions that get new rows.
	ReplacePartitions
	// ReplaceAll replaces them all.
	ReplaceAll
)

func (w *Writer) findOld() error {
	if w.opts.Existing == Append {
		return nil
	}
	found, err := list(w.caller, w.opts.Store, w.root, nil)
	if err != nil {
		return err
	}
	if len(found.files) == 0 && w.opts.Existing == Refuse {
		return nil
	}
	w.old = slices.Concat(found.files, found.empty, found.unfinished)
	w.replaced = map[string]bool{}
	for _, f := range w.old {
		if partition, ok := w.partitionOf(f); ok {
			w.replaced[partition] = false
		}
	}
	var t *table
	if !w.opts.RawTableFiles {
		t, err = found.findTable(w.caller, w.opts.Store)
	}
	if t != nil {
		err = t.refusal("replacing them would destroy it", "WriteOptions.RawTableFiles")
	}
	switch {
	case w.opts.Existing != Refuse:
		return err
	case t != nil:
		return fmt.Errorf("%w: %w", fs.ErrExist, err)
	}
	return fault.Errorf("%s: %w; %v can append to or replace a dataset", w.old[0].Name, fs.ErrExist, fault.Option("WriteOptions.Existing"))
}

func (w *Writer) partitionOf(old *file) (partition string, ok bool) {
	return w.divider.respell(parentOf(old.Name[old.base:]))
}

// replacedFiles returns the old files that the rows so far replace.
func (w *Writer) replacedFiles() (names []string) {
	for _, f := range w.old {
		if partition, ok := w.partitionOf(f); w.opts.Existing == ReplaceAll || ok && w.replaced[partition] {
			names = append(names, f.Name)
		}
	}
	return names
}

func (w *Writer) removeOld() error {
	if err := w.remove(w.replacedFiles()); err != nil {
		return fmt.Errorf("the new files are in place, but old ones are left beside them: %w", err)
	}
	return nil
}
