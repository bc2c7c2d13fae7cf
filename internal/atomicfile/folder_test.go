//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A notingTree notes renames and removals, and the folders that are opened to be synced.
type notingTree struct {
	Tree
	steps *[]string
}

func (t notingTree) Rename(from, to string) error {
	*t.steps = append(*t.steps, "rename "+to)
	return t.Tree.Rename(from, to)
}

func (t notingTree) Remove(name string) error {
	*t.steps = append(*t.steps, "remove "+name)
	return t.Tree.Remove(name)
}

func (t notingTree) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag == os.O_RDONLY {
		*t.steps = append(*t.steps, "sync "+name)
	}
	return t.Tree.OpenFile(name, flag, perm)
}

func TestEachChangeOfAFolderIsSynced(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer root.Close()
	var steps []string
	tree := notingTree{root, &steps}
	check(t, MkdirAll(tree, "a/b/"))
	check(t, MkdirAll(tree, "a/b/"))
	f, err := create(tree, "a/b/c")
	check(t, err)
	check(t, f.Commit())
	check(t, Remove(tree, "a/b/c"))
	if diff := cmp.Diff([]string{"sync a/", "sync .", "rename a/b/c", "sync a/b/", "remove a/b/c", "sync a/b/"}, steps); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
