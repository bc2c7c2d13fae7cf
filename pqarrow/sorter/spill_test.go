package sorter_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/pqarrow/sorter"
)

// spillsIn returns the bytes of the files that this process has open in a folder, with
// names or without.
func spillsIn(t *testing.T, folder string) (contents [][]byte) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	links, err := filepath.Glob("/proc/self/fd/*")
	check(t, err)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, folder) {
			content, err := os.ReadFile(link)
			check(t, err)
			contents = append(contents, content)
		}
	}
	return contents
}

func TestSpillsAreEncryptedAndNeverOutlastTheSort(t *testing.T) {
	broken := errors.New("broken input")
	for name, want := range map[string]error{"end": nil, "release": nil, "input": broken, "cancel": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			folder := t.TempDir()
			input := array.ReaderFromIter(numbered, func(yield func(arrow.RecordBatch, error) bool) {
				for _, batch := range numberedBatches(5000, scrambled) {
					yield(batch, nil)
				}
				spills := bytes.Join(spillsIn(t, folder), nil)
				if len(spills) < 50_000 || bytes.Contains(spills, []byte("confidential")) {
					t.Errorf("the %d bytes that were spilled are too few, or plain", len(spills))
				}
				if name == "input" {
					yield(nil, broken)
				}
			})
			defer input.Release()
			r, err := sorter.Sort(ctx, input, byN, &sorter.Options{Budget: budgetOf(t, 1), TempDir: folder, Allocator: checkedAllocator(t)})
			check(t, err)
			for r.Next() {
				switch name {
				case "release":
					r.Release()
				case "cancel":
					cancel()
				}
			}
			if !errors.Is(r.Err(), want) {
				t.Errorf("got %v, want %v", r.Err(), want)
			}
			if names, _ := os.ReadDir(folder); len(names) > 0 || spillsIn(t, folder) != nil {
				t.Errorf("files are left: %v", names)
			}
		})
	}
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	options := &sorter.Options{Budget: budgetOf(t, 1), TempDir: filepath.Join(t.TempDir(), "absent"), Allocator: checkedAllocator(t)}
	r, err := sorter.Sort(t.Context(), readerOf(t, numbered, numberedBatches(5000, scrambled)...), byN, options)
	check(t, err)
	if _, err := drain(t, r); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "temporary file of the sort") {
		t.Errorf("got %v", err)
	}
}
