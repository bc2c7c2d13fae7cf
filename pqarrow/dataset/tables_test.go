package dataset_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func lake(t *testing.T) fstest.MapFS {
	t.Helper()
	return numbered(t, 1, strings.Fields(`
		delta/_delta_log/00000000000000000000.json delta/a.parquet delta/k=1/j=2/b.parquet delta/Xq/c.parquet delta/_change_data/d.parquet
		ice/metadata/00001-6b7c1d2e-0f3a-4b5c-8d9e-0a1b2c3d4e5f.metadata.json ice/data/k=1/a.parquet ice/data/0101/1100/b.parquet
		hadoop/metadata/v2.gz.metadata.json hadoop/data/a.parquet
		hudi/.hoodie/hoodie.properties hudi/k=1/a.parquet hudi/2020/01/a.parquet hudi/2020/01/.hoodie_partition_metadata
		plain/data/k=1/a.parquet plain/metadata/b.parquet plain/metadata/_notes.metadata.json`)...)
}

var tableFolders = map[string]string{
	"delta": "Delta", "delta/k=1": "Delta", "delta/k=1/j=2/": "Delta", "delta/Xq": "Delta", "delta/_change_data": "Delta",
	"ice": "Iceberg", "ice/data": "Iceberg", "ice/data/k=1": "Iceberg", "ice/data/0101/1100": "Iceberg", "hadoop/data": "Iceberg",
	"hudi": "Hudi", "hudi/k=1": "Hudi", "hudi/2020": "Hudi", "hudi/2020/01": "Hudi", ".": "Delta",
	"delta/*.parquet": "Delta", "delta/k=1/*/*.parquet": "Delta", "i*/data/**/*.parquet": "Iceberg", "hadoop/data/*": "Iceberg",
}

// bucket lists as S3 does, with no regard for folders, and counts its listings.
type bucket struct {
	store.Store
	listings *int
	closed   string // the prefix of what cannot be listed, if set
}

func (b bucket) List(ctx context.Context, folder string, _ func(string) bool) ([]store.Entry, error) {
	if *b.listings++; b.closed != "" && strings.HasPrefix(folder, b.closed) {
		return nil, fs.ErrPermission
	}
	return b.Store.List(ctx, folder, nil)
}

func TestTablesAreNotReadAsFolders(t *testing.T) {
	files := store.FS(lake(t))
	for _, s := range []store.Store{files, bucket{Store: files, listings: new(int)}} {
		for name, format := range tableFolders {
			_, err := dataset.Open(t.Context(), name, &dataset.Options{Store: s})
			failsWith(t, err, format+" table", "Options.RawTableFiles")
			same(t, true, errors.Is(err, pqarrow.ErrUnsupported))
			d, err := dataset.Open(t.Context(), name, &dataset.Options{Store: s, RawTableFiles: true})
			check(t, err)
			check(t, d.Close())
		}
		for _, name := range []string{"delta/a.parquet", "ice/data/k=1/a.parquet", "plain", "plain/data", "plain/data/k=1", "plain/metadata", "p*/data"} {
			d, err := dataset.Open(t.Context(), name, &dataset.Options{Store: s})
			check(t, err)
			check(t, d.Close())
		}
	}
}

func TestTablesAreNotWrittenOver(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, lake(t)))
	schema := schemaOf(col("id", int64s))
	for name, format := range tableFolders {
		if strings.Contains(name, "*") {
			continue
		}
		for _, existing := range []dataset.Existing{dataset.Refuse, dataset.ReplacePartitions, dataset.ReplaceAll} {
			_, err := dataset.NewWriter(t.Context(), filepath.Join(dir, name), schema, &dataset.WriteOptions{Existing: existing})
			failsWith(t, err, format+" table", "WriteOptions.RawTableFiles")
			same(t, existing == dataset.Refuse, errors.Is(err, fs.ErrExist))
		}
	}
	w, err := dataset.NewWriter(t.Context(), filepath.Join(dir, "delta"), schema, &dataset.WriteOptions{Existing: dataset.ReplaceAll, RawTableFiles: true})
	check(t, err)
	check(t, w.Close())
	_, err = os.Stat(filepath.Join(dir, "delta", "a.parquet"))
	same(t, true, errors.Is(err, fs.ErrNotExist))
}

func TestATableAboveIsSeenUnlessTheStoreEndsBelowIt(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, lake(t)))
	t.Chdir(filepath.Join(dir, "ice", "data"))
	_, err := dataset.Open(t.Context(), ".", nil)
	failsWith(t, err, "Iceberg table")
	d, err := dataset.Open(t.Context(), ".", &dataset.Options{Store: store.Dir(".")})
	check(t, err)
	check(t, d.Close())
}

func TestALinkDoesNotHideATable(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, lake(t)))
	t.Chdir(dir)
	for _, c := range []struct{ link, target, opened, format string }{
		{"a", "delta/k=1", "a", "Delta"},
		{"b/k=1", "delta/k=1", "b", "Delta"},
		{"c/deep/er", "delta/k=1/j=2", "c/*/*/*.parquet", "Delta"},
		{"d/x", "ice/data/0101", "./d/", "Iceberg"},
		{"e/x", "hudi/k=1", filepath.Join(dir, "e"), "Hudi"},
		{"f/x", "delta", "f", "Delta"},
		{"delta/k=2", "plain/data", "delta/k=2", "Delta"},
	} {
		check(t, os.MkdirAll(filepath.Dir(c.link), 0o700))
		check(t, os.Symlink(filepath.Join(dir, c.target), c.link))
		_, err := dataset.Open(t.Context(), c.opened, nil)
		failsWith(t, err, c.format+" table")
		if !strings.Contains(c.opened, "*") {
			_, err = dataset.NewWriter(t.Context(), c.opened, schemaOf(col("id", int64s)), &dataset.WriteOptions{Existing: dataset.ReplaceAll})
			failsWith(t, err, c.format+" table")
		}
	}
	check(t, os.Symlink(filepath.Join(dir, "plain", "metadata"), "plain/data/k=2"))
	d, err := dataset.Open(t.Context(), "plain/data", nil)
	check(t, err)
	check(t, d.Close())
}

func TestLookingForTablesTakesFewListingsAndNoPermission(t *testing.T) {
	for name, want := range map[string]int{"plain": 1, "plain/data": 2, "plain/data/k=1": 4} {
		s := bucket{store.FS(lake(t)), new(int), "plain/metadata"}
		d, err := dataset.Open(t.Context(), name, &dataset.Options{Store: s})
		check(t, err)
		check(t, d.Close())
		same(t, want, *s.listings)
	}
}
