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
	found, err := list(w.ctx, w.opts.Store, w.root, nil)
	if err != nil {
		return err
	}
	if len(found.files) == 0 && w.opts.Existing == Refuse {
		return nil
	}
	w.old = slices.Concat(found.files, found.empty, found.unfinished)
	var t *table
	if !w.opts.RawTableFiles {
		t, err = found.findTable(w.ctx, w.opts.Store)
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

func (w *Writer) removeOld() error {
	var names []string
	for _, f := range w.old {
		if partition, ok := w.divider.respell(parentOf(f.Name[f.base:])); w.opts.Existing == ReplaceAll || ok && w.byName[partition] != nil {
			names = append(names, f.Name)
		}
	}
	if err := w.remove(names); err != nil {
		return fmt.Errorf("the new files are in place, but old ones are left beside them: %w", err)
	}
	return nil
}
