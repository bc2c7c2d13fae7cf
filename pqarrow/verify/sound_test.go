package verify_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

func TestOurFilesHaveNoFaults(t *testing.T) {
	key := pages.Key{Secret: []byte("sixteen bytes ok"), Metadata: []byte("k")}
	keys := &pqarrow.OpenOptions{Decryption: &pages.Decryption{Keys: pages.KeyMap{"k": key.Secret}}}
	for seed := range uint64(150) {
		g := arrowtest.New(seed, memory.DefaultAllocator)
		batch := g.Batch(g.Schema(), g.IntN(200))
		expect(t, write(t, &pqarrow.WriteOptions{
			RowGroupRows: 70, PageRows: 1 + g.IntN(50), PageVersion: 1 + g.IntN(2), BoundBytes: g.IntN(5),
			Dictionary: pqarrow.Switch(g.IntN(3)), DictionaryBytes: g.IntN(2) * 40, TotalOrder: g.IntN(2) == 0,
			Columns:    map[string]pqarrow.ColumnOptions{"c0": {Bloom: pqarrow.On}},
			Encryption: arrowtest.Pick(g, nil, nil, &pages.Encryption{Footer: key}),
		}, batch), keys)
		if t.Failed() {
			t.Fatalf("seed %d: %s", seed, batch.Schema())
		}
	}
}

func TestStoredFilesHaveOnlyTheirKnownFaults(t *testing.T) {
	expectInEach(t, "../../testdata", map[string][]string{"xitongsys_nulls": {`"a", offset index: its pages end`, `"d", offset index: its pages end`}})
}

func TestParquetTestingFilesHaveOnlyTheirKnownFaults(t *testing.T) {
	root := os.Getenv("PARQUET_TEST_DATA")
	if root == "" {
		t.Skip("PARQUET_TEST_DATA is not set")
	}
	expectInEach(t, filepath.Join(root, "data"), map[string][]string{
		"datapage_v1-corrupt-checksum":           {`"a", page 0: checksum mismatch`, `"b", page 1: checksum mismatch`},
		"rle-dict-uncompressed-corrupt-checksum": {`"long_field", dictionary page: checksum`, `"binary_field", dictionary page: checksum`},
		"nation.dict-malformed":                  {"it claims 322 bytes in its pages, but there are 337", "it claims 2002 bytes"},
		"repeated_no_annotation":                 {"footer: it claims 0 rows, but there are 6"},
	})
}

func expectInEach(t *testing.T, folder string, faults map[string][]string) {
	t.Helper()
	top, _ := filepath.Glob(filepath.Join(folder, "*.parquet"))
	below, _ := filepath.Glob(filepath.Join(folder, "*", "*.parquet"))
	if len(top) == 0 {
		t.Fatalf("no files in %s", folder)
	}
	for _, path := range append(top, below...) {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), nil)
			if errors.Is(err, pages.ErrNoKey) || err == nil && f.Pages().Encrypted() || name == "large_string_map.brotli" {
				t.Skip("it needs a key, or gigabytes")
			}
			expect(t, data, nil, faults[name]...)
		})
	}
}
