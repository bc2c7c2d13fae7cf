package pqarrow_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A failure here is the reader's to mend: the files are never written again.
func TestFilesOfEarlierVersionsStayReadable(t *testing.T) {
	paths, err := filepath.Glob("../testdata/golden/*.parquet")
	if succeed(t, err); len(paths) == 0 {
		t.Fatal("there are no stored files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			decryption := &pages.Decryption{Keys: pages.KeyMap{
				"k128": bytes.Repeat([]byte("k128"), 4), "k192": bytes.Repeat([]byte("k192"), 6), "k256": bytes.Repeat([]byte("k256"), 8),
			}}
			if strings.Contains(path, "withheld") {
				decryption.AADPrefix = []byte("golden")
			}
			data, err := os.ReadFile(path)
			succeed(t, err)
			s, rows := streamContents(t, path[:strings.LastIndex(path, "-")]+".arrows")
			options := pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Open: &pqarrow.OpenOptions{Decryption: decryption}}
			newTrip(t, 0).expectContents(data, options, s, rows)
		})
	}
}

func streamContents(t *testing.T, path string) (*arrow.Schema, [][]any) {
	data, err := os.ReadFile(path)
	succeed(t, err)
	stream, err := ipcfile.NewStreamReader(bytes.NewReader(data), ipcfile.Limits{})
	succeed(t, err)
	var rows [][]any
	for {
		batch, err := stream.Read()
		if errors.Is(err, io.EOF) {
			return schema.FromArrow(stream.Schema()).ResolveExtensions().Schema(), rows
		}
		succeed(t, err)
		rows = append(rows, arrowtest.Rows(batch)...)
	}
}
