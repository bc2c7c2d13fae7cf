package dataset_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func TestPathsFindVisibleFilesInOrder(t *testing.T) {
	files := numbered(t, 1, strings.Fields(`d/b.parquet d/a.parquet d/sub/c.parquet d/sub/deep/000000_0 d/_k=1/e.parquet
		d/_SUCCESS d/_metadata d/_common_metadata d/.a.parquet.crc d/a.crc d/.hidden d/sub_$folder$
		d/_temporary/0/f.parquet d/.staging/g.parquet d2/h.parquet odd[1]/i.parquet`)...)
	const all = "d/_k=1/e.parquet d/a.parquet d/b.parquet d/sub/c.parquet d/sub/deep/000000_0"
	for name, want := range map[string]string{
		"d":              all,
		"d/":             all,
		"d/*":            all,
		"d/**":           all,
		".":              all + " d2/h.parquet odd[1]/i.parquet",
		"d/*.parquet":    "d/a.parquet d/b.parquet",
		"d/**/*.parquet": "d/_k=1/e.parquet d/a.parquet d/b.parquet d/sub/c.parquet",
		"d*/[ah].*":      "d/a.parquet d2/h.parquet",
		"d/s?b":          "d/sub/c.parquet d/sub/deep/000000_0",
		"d/_temporary":   "d/_temporary/0/f.parquet",
		"d/.st*":         "d/.staging/g.parquet",
		"d/_metadata":    "d/_metadata",
		"odd[1]":         "odd[1]/i.parquet",
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := open(t, files, name, dataset.Options{})
			same(t, strings.Fields(want), namesOf(d.Files()))
		})
	}
}

func TestAPathThatLeadsNowhereIsAnError(t *testing.T) {
	opts := &dataset.Options{Store: store.FS(numbered(t, 1, "d/_SUCCESS"))}
	for name, want := range map[string]error{"d": fs.ErrNotExist, "other": fs.ErrNotExist, "d/*.parquet": fs.ErrNotExist, "d/[": path.ErrBadPattern} {
		if _, err := dataset.Open(t.Context(), name, opts); !errors.Is(err, want) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLocalPathsAndListsOfFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "above=1")
	check(t, os.CopyFS(dir, numbered(t, 1, "k=a/f", "k=b/f")))
	t.Chdir(dir)
	for _, name := range []string{dir, filepath.Join(dir, "*", "f"), ".", "./*/f", "../above=1"} {
		d, err := dataset.Open(t.Context(), name, nil)
		check(t, err)
		same(t, []string{"0|a", "1|b"}, rowsOf(t, d, read{}))
		check(t, d.Close())
	}
	d, err := dataset.OpenFiles(t.Context(), []string{"k=b/f", "k=a/f", "k=b/f"}, nil)
	check(t, err)
	defer d.Close()
	same(t, []string{"1|b", "0|a", "1|b"}, rowsOf(t, d, read{}))
}

// marked has an empty object under the name of the folder d.
type marked struct{ store.Store }

func (m marked) Open(ctx context.Context, name string) (store.Object, error) {
	if name == "d" {
		name = "d/empty.parquet"
	}
	return m.Store.Open(ctx, name)
}

func TestEmptyFilesAndFolderMarkersArePassedOver(t *testing.T) {
	files := numbered(t, 1, "d/k=1/a.parquet", "d/k=2/b.parquet")
	files["d/empty.parquet"], files["d/k=3"], files["d/k=4/empty.parquet"] = new(fstest.MapFile), new(fstest.MapFile), new(fstest.MapFile)
	opts := &dataset.Options{Store: marked{store.FS(files)}}
	for _, name := range []string{"d", "d/", "d/**/*.parquet"} {
		d, err := dataset.Open(t.Context(), name, opts)
		check(t, err)
		same(t, []string{"0|1", "1|2"}, rowsOf(t, d, read{}))
		check(t, d.Close())
	}
	_, err := dataset.Open(t.Context(), "d/empty.parquet", opts)
	same(t, true, errors.Is(err, pqarrow.ErrFormat))
}

func TestABrokenLinkIsNoEmptyFile(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, numbered(t, 1, "a.parquet")))
	if err := os.Symlink("nowhere", filepath.Join(dir, "b.parquet")); err != nil {
		t.Skip(err)
	}
	d, err := dataset.Open(t.Context(), dir, nil)
	check(t, err)
	defer d.Close()
	failsWith(t, readError(t, d, read{}), "b.parquet")
}

func TestPartitionKeysThatAreNotUTF8AreEscaped(t *testing.T) {
	same(t, []string{"k%E9"}, openAll(t, numbered(t, 1, "k%E9=1/a", "k%e9=2/a")).Partitions())
	_, err := dataset.Open(t.Context(), "", &dataset.Options{Store: store.FS(numbered(t, 1, "k%E9=1/a", "k%25E9=2/a"))})
	failsWith(t, err, "k%25E9", "not UTF-8")
}
