package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/pages"
)

// FuzzJournal takes its input as a journal, and as checkpoints too, since few changes
// would get past a record's checksums.
func FuzzJournal(f *testing.F) {
	paths, _ := filepath.Glob("../../../../testdata/golden/.*.journal")
	if len(paths) == 0 {
		f.Fatal("there are no stored journals")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		j, err := Parse(data)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, []byte{})
		f.Add(j.Records[0].Checkpoint, j.Records[1].Checkpoint)
	}
	keys := &pages.Decryption{Keys: pages.KeyMap{
		"k128": bytes.Repeat([]byte("k128"), 4), "k192": bytes.Repeat([]byte("k192"), 6), "k256": bytes.Repeat([]byte("k256"), 8),
	}}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		if j, err := Parse(first); err == nil {
			again := append([]byte(magic), version)
			for _, r := range j.Records {
				again = r.appendTo(again)
			}
			if !bytes.HasPrefix(first, again) {
				t.Error("the records are not those of the input")
			}
			_ = j.Match(t.Context(), bytes.NewReader(second))
		}
		file := bytes.NewBufferString("PAR1")
		footer, err := pages.Complete(file, int64(file.Len()), [][]byte{first, second}, keys)
		if err != nil {
			return
		}
		opened, err := pages.Open(bytes.NewReader(file.Bytes()), int64(file.Len()), &pages.Options{Decryption: keys, Limits: pages.Limits{SchemaDepth: 1 << 15}})
		if err != nil || opened.NumRows() != footer.NumRows {
			t.Errorf("the footer of %d rows does not open as that: %v", footer.NumRows, err)
		}
	})
}
