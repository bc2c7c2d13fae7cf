package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// Existing says what a [Writer] does about the files that [Open] would find in its
// folder. Those that it replaces go only once all the new ones are in place, and
// empty files go with them.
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
	w.old = slices.Concat(found.files, found.empty)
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
	var names, folders []string
	for _, f := range w.old {
		folder, _ := path.Split(f.Name[f.base:])
		if partition, ok := w.divider.respell(folder); w.opts.Existing == ReplaceAll || ok && w.byName[partition] != nil {
			names, folders = append(names, f.Name), append(folders, folder)
		}
	}
	if err := w.remove(w.ctx, names, folders); err != nil {
		return fmt.Errorf("the new files are in place, but old ones are left beside them: %w", err)
	}
	return nil
}

// removalsAtOnce is how many requests to remove a file are under way at a time.
const removalsAtOnce = 16

// remove removes files, and then those of some folders below the root that are empty.
func (w *Writer) remove(ctx context.Context, names, folders []string) error {
	err := budget.Each(ctx, len(names), removalsAtOnce, func(i int) error {
		if err := w.opts.Store.Remove(ctx, names[i]); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	levels := map[string]bool{}
	for _, folder := range folders {
		for ; folder != ""; folder, _ = path.Split(strings.TrimSuffix(folder, "/")) {
			levels[folder] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(levels))) {
		_ = w.opts.Store.Remove(ctx, w.root+folder) // fails for one that is still in use
	}
	return nil
}
