package pqarrow_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// A logged file notes where it is read.
type logged struct {
	data  []byte
	mu    sync.Mutex
	reads []pages.Range
}

func (l *logged) ReadAt(p []byte, offset int64) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads = append(l.reads, pages.Range{Offset: offset, Length: int64(len(p))})
	return bytes.NewReader(l.data).ReadAt(p, offset)
}

type loggedRemote struct{ *logged }

func (l loggedRemote) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return l.ReadAt(p, offset)
}

func (l *logged) open(t *testing.T, remote bool, options *pqarrow.OpenOptions) *pqarrow.File {
	var src io.ReaderAt = l
	if remote {
		src = loggedRemote{l}
	}
	f, err := pqarrow.NewFile(t.Context(), src, int64(len(l.data)), options)
	succeed(t, err)
	return f
}

// readsIndexes reports whether a read since the last call went past the last chunk.
func (l *logged) readsIndexes(t *testing.T, f *pqarrow.File) bool {
	last, err := f.Pages().Chunk(f.NumRowGroups()-1, len(f.Pages().Schema().Leaves)-1)
	succeed(t, err)
	defer func() { l.reads = nil }()
	return slices.ContainsFunc(l.reads, func(r pages.Range) bool { return r.Offset+r.Length > last.Range().Offset+last.Range().Length })
}

func TestARepeatedLookupReadsNoIndexOrBloomFilter(t *testing.T) {
	for _, remote := range []bool{false, true} {
		for _, noCache := range []bool{false, true} {
			src := &logged{data: prunableBytes(t)}
			f := src.open(t, remote, &pqarrow.OpenOptions{NoCache: noCache})
			lookUp := func(row int64) {
				expectEqual(t, "taken", any(row), takenRows(t, f, pqarrow.ReadOptions{}, row)[0][0])
				key := 2 * (row%100*4 + row/100)
				expectEqual(t, "found", any(row), filteredRows(t, f, pqarrow.ReadOptions{Filter: pqarrow.Col("b").Eq(key)})[0][0])
			}
			src.reads = nil
			lookUp(123)
			expectEqual(t, "the first reads indexes", true, src.readsIndexes(t, f))
			lookUp(177)
			expectEqual(t, fmt.Sprint("remote ", remote, ": the second reads indexes"), noCache, src.readsIndexes(t, f))
		}
	}
}

func TestATestedColumnThatIsReturnedIsLoadedOnce(t *testing.T) {
	for _, remote := range []bool{false, true} {
		var counters pqarrow.Counters
		data := encoded(t, &pqarrow.WriteOptions{PageRows: 100, Dictionary: pqarrow.Off, Statistics: pqarrow.Off},
			batchOfArrays(int64sBy(1000, func(i int) int64 { return int64(i % 7) })))
		f := (&logged{data: data}).open(t, remote, nil)
		rows := filteredRows(t, f, pqarrow.ReadOptions{Filter: pqarrow.Col("a").Eq(6), Counters: &counters})
		expectEqual(t, "rows", 142, len(rows))
		expectEqual(t, "pages", 10, counters.PagesRead())
		if counters.BytesRead() > int64(len(data)) {
			t.Errorf("%d bytes were read of %d", counters.BytesRead(), len(data))
		}
	}
}

func TestASharedCacheStaysInsideItsSizeAndKeepsFilesApart(t *testing.T) {
	const size = 16 << 10
	cache := pqarrow.NewCache(size)
	var lookups sync.WaitGroup
	for n := range 4 {
		name := func(i int) string { return fmt.Sprint(n, "/", i%50) }
		data := encoded(t, &pqarrow.WriteOptions{RowGroupRows: 200, PageRows: 20, Dictionary: pqarrow.On}, batchOfArrays(stringsBy(2000, name)))
		f := (&logged{data: data}).open(t, false, &pqarrow.OpenOptions{Cache: cache})
		for range 2 {
			lookups.Go(func() {
				for row := 0; row < 2000; row += 37 {
					expectEqual(t, "row", [][]any{{name(row)}}, takenRows(t, f, pqarrow.ReadOptions{}, int64(row)))
					if used := cache.InUse(); used == 0 || used > size {
						t.Errorf("the cache holds %d bytes", used)
					}
				}
			})
		}
	}
	lookups.Wait()
}

func TestAFooterSparesTheNextOpenItsReads(t *testing.T) {
	src := &logged{data: prunableBytes(t)}
	first := src.open(t, true, nil)
	takenRows(t, first, pqarrow.ReadOptions{}, 5)
	src.reads = nil
	second := src.open(t, true, &pqarrow.OpenOptions{Footer: first.Footer()})
	expectEqual(t, "reads to open", 0, len(src.reads))
	expectEqual(t, "row", any(int64(77)), takenRows(t, second, pqarrow.ReadOptions{}, 77)[0][0])
	expectEqual(t, "reads indexes", false, src.readsIndexes(t, second))

	asBinary := src.open(t, true, &pqarrow.OpenOptions{Footer: first.Footer(), TextAsBinary: true})
	expectEqual(t, "reads to open in another way", 0, len(src.reads))
	schema, err := asBinary.Schema(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
	succeed(t, err)
	expectEqual(t, "type", "binary", schema.Field(2).Type.String())
}

func TestAFooterOfAnotherVersionIsRefused(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "f.parquet"), prunableBytes(t)
	for name, change := range map[string]func() error{
		"longer":    func() error { return os.WriteFile(path, append([]byte("PAR1"), data...), 0o666) },
		"rewritten": func() error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
	} {
		succeed(t, os.WriteFile(path, data, 0o666))
		f, err := pqarrow.Open(t.Context(), path, nil)
		succeed(t, err)
		succeed(t, errors.Join(f.Close(), change()))
		_, err = pqarrow.Open(t.Context(), path, &pqarrow.OpenOptions{Footer: f.Footer()})
		expectEqual(t, name+": is ErrChanged", true, errors.Is(err, store.ErrChanged))
	}
}

func TestAFooterLendsNobodyItsKeys(t *testing.T) {
	for _, how := range []*pages.Encryption{{}, {PlaintextFooter: true}} {
		src := &logged{data: lockedFile(t, how)}
		owner := src.open(t, false, &pqarrow.OpenOptions{Decryption: &pages.Decryption{Keys: lockerKeys}})
		takenRows(t, owner, pqarrow.ReadOptions{}, 7)
		for _, with := range []*pages.Decryption{nil, {Keys: lockerKeysWith("b", nil)}} {
			other, err := pqarrow.NewFile(t.Context(), src, int64(len(src.data)), &pqarrow.OpenOptions{Footer: owner.Footer(), Decryption: with})
			if err == nil {
				_, err = other.Take(t.Context(), []int64{7}, &pqarrow.ReadOptions{Columns: []string{"b"}})
			}
			expectEqual(t, fmt.Sprint(err, " is ErrNoKey"), true, errors.Is(err, pages.ErrNoKey))
		}
	}
}
