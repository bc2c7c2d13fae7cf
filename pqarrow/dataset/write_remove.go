package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

const (
	// removalsAtOnce is how many requests to remove a file are under way at a time.
	removalsAtOnce = 16
	// removalPatience is how long removing goes on while no file goes.
	removalPatience = 5 * time.Minute
)

// remove removes files, and then the folders below the root that they leave empty.
// Stopping halfway would leave rows twice, so it outlasts the Writer's context and
// goes on past a failure. Its error names every file that may be left.
func (w *Writer) remove(names []string) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(w.ctx))
	defer cancel()
	patience := time.AfterFunc(removalPatience, cancel)
	defer patience.Stop()

	failures, gone := make([]error, len(names)), make([]bool, len(names))
	stopped := budget.Each(ctx, len(names), removalsAtOnce, func(i int) error {
		if err := w.opts.Store.Remove(ctx, names[i]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			failures[i] = err
			return nil
		}
		gone[i] = true
		patience.Reset(removalPatience)
		return nil
	})
	var left []string
	folders := map[string]bool{}
	for i, name := range names {
		if !gone[i] {
			left = append(left, name)
			continue
		}
		for folder := parentOf(name[len(w.root):]); folder != ""; folder = parentOf(folder) {
			folders[folder] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		if ctx.Err() == nil && w.opts.Store.Remove(ctx, w.root+folder) == nil { // fails for one that is still in use
			patience.Reset(removalPatience)
		}
	}
	if left != nil {
		return fmt.Errorf("%q: %w", left, cmp.Or(cmp.Or(failures...), stopped))
	}
	return nil
}

func parentOf(name string) string {
	parent, _ := path.Split(strings.TrimSuffix(name, "/"))
	return parent
}
