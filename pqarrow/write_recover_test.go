package pqarrow_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

// An unclosed is a file with its journal, and their sizes at the start and after each batch.
type unclosed struct {
	path, journalPath, out  string
	file, journal           []byte
	fileSizes, journalSizes []int
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	succeed(t, err)
	return data
}

// leaveUnclosed flushes each batch, and then aborts.
func leaveUnclosed(t *testing.T, options pqarrow.WriteOptions, batches ...arrow.RecordBatch) *unclosed {
	t.Helper()
	dir := t.TempDir()
	u := &unclosed{path: filepath.Join(dir, "a.parquet"), journalPath: filepath.Join(dir, ".a.parquet.journal"), out: filepath.Join(dir, "out.parquet")}
	file, err := os.Create(u.path)
	succeed(t, err)
	defer file.Close()
	options.Journal = true
	w, err := pqarrow.NewWriter(t.Context(), file, batches[0].Schema(), &options)
	succeed(t, err)
	defer w.Abort()
	for i := 0; ; i++ {
		u.file, u.journal = contents(t, u.path), contents(t, u.journalPath)
		u.fileSizes, u.journalSizes = append(u.fileSizes, len(u.file)), append(u.journalSizes, len(u.journal))
		if i == len(batches) {
			return u
		}
		succeed(t, errors.Join(w.Write(batches[i]), w.Flush()))
	}
}

// recoverFrom puts other bytes in the place of the file and the journal.
func (u *unclosed) recoverFrom(t *testing.T, file, journal []byte, keys pages.KeyMap) (*pqarrow.Recovery, error) {
	t.Helper()
	succeed(t, errors.Join(os.WriteFile(u.path, file, 0o600), os.WriteFile(u.journalPath, journal, 0o600)))
	return pqarrow.Recover(t.Context(), u.path, u.out, &pqarrow.RecoverOptions{Decryption: &pages.Decryption{Keys: keys}})
}

func TestARecoveredFileIsTheOneThatCloseWouldHaveMade(t *testing.T) {
	for seed := range uint64(25) {
		p := newTrip(t, seed)
		s := p.Schema()
		batches, options := p.batches(s, 1+p.IntN(20)), p.writeOptions(s)
		u := leaveUnclosed(t, *options, batches...)
		found, err := u.recoverFrom(t, append(u.file, "an unfinished row group"...), u.journal, pages.KeyMap{"trip": tripKey.Secret})
		succeed(t, err)
		expectEqual(t, "rows, dropped bytes and damage", []any{batches[0].NumRows(), int64(23), nil}, []any{found.Rows, found.DroppedBytes, found.Damage})
		p.expectBack(contents(t, u.out), pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Open: tripKeyring}, batches...)
		if options.Encryption == nil && !bytes.Equal(encoded(t, options, batches...), contents(t, u.out)) {
			t.Errorf("seed %d: the bytes differ", seed)
		}
	}
}

// threeGroups has a NaN in the last, which costs all of them their bounds.
func threeGroups() (batches []arrow.RecordBatch) {
	for _, value := range []float64{1, 2, math.NaN()} {
		b := array.NewFloat64Builder(memory.DefaultAllocator)
		b.AppendValues([]float64{value, 5}, nil)
		batches = append(batches, batchOfArrays(b.NewArray(), stringsBy(2, func(int) string { return "a secret value" })))
	}
	return batches
}

func TestRecoveryStopsAtWhatIsTornOrDamaged(t *testing.T) {
	batches, options := threeGroups(), pqarrow.WriteOptions{RowGroupRows: 2}
	u := leaveUnclosed(t, options, batches...)
	flipped := func(data []byte, at int) []byte {
		data = slices.Clone(data)
		data[at] ^= 4
		return data
	}
	for _, c := range []struct {
		name          string
		file, journal []byte
		groups        int
		damage        string
	}{
		{"whole", u.file, u.journal, 3, ""},
		{"no record yet", u.file, u.journal[:u.journalSizes[2]], 2, ""},
		{"a torn head", u.file, u.journal[:u.journalSizes[2]+9], 2, ""},
		{"a torn body", u.file, u.journal[:len(u.journal)-1], 2, ""},
		{"zeros in place of a record", u.file, slices.Concat(u.journal[:u.journalSizes[1]], make([]byte, 300)), 1, ""},
		{"only the schema", u.file[:10], u.journal[:u.journalSizes[0]], 0, ""},
		{"a changed length", u.file, flipped(u.journal, u.journalSizes[1]+3), 1, "record of row group 1 is damaged"},
		{"a changed body", u.file, flipped(u.journal, u.journalSizes[1]+40), 1, "record of row group 1 is damaged"},
		{"a short file", u.file[:len(u.file)-1], u.journal, 2, "has row group 2 end at byte"},
		{"a changed page", flipped(u.file, u.fileSizes[1]+5), u.journal, 1, "the bytes of row group 1"},
	} {
		found, err := u.recoverFrom(t, c.file, c.journal, nil)
		succeed(t, err)
		expectEqual(t, c.name, []int{c.groups, 2 * c.groups}, []int{found.RowGroups, int(found.Rows)})
		want := encoded(t, &options, append([]arrow.RecordBatch{batches[0].NewSlice(0, 0)}, batches[:c.groups]...)...)
		expectEqual(t, c.name, want, contents(t, u.out))
		if c.damage == "" {
			succeed(t, found.Damage)
		} else {
			expectError(t, found.Damage, c.damage)
		}
	}
	succeed(t, os.Remove(u.out))
	for want, c := range map[string][2][]byte{
		"lacks its first record":     {u.file, u.journal[:u.journalSizes[0]-1]},
		"does not begin as a journ":  {u.file, nil},
		"has version 5":              {u.file, flipped(u.journal, 7)},
		"does not begin as its jour": {[]byte("other"), u.journal},
	} {
		_, err := u.recoverFrom(t, c[0], c[1], nil)
		expectError(t, err, want)
	}
	_, err := pqarrow.Recover(t.Context(), u.path, u.journalPath, nil)
	expectError(t, err, "choose another output")
	succeed(t, os.Remove(u.journalPath))
	_, err = pqarrow.Recover(t.Context(), u.path, u.out, nil)
	expectError(t, err, "no footer", ".a.parquet.journal does not exist")
	entries, _ := os.ReadDir(filepath.Dir(u.path))
	expectEqual(t, "files after failures", 1, len(entries))
}

func TestAValueThatEndsAsParquetDoesIsNoFooter(t *testing.T) {
	b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	b.Append(encoded(t, nil, threeGroups()...))
	u := leaveUnclosed(t, pqarrow.WriteOptions{Codec: codecs.Uncompressed, Dictionary: pqarrow.Off}, batchOfArrays(b.NewArray()))
	expectEqual(t, "rows that it seems to have", 6, openStored(t, u.file).NumRows())
	for rows, size := range u.journalSizes {
		found, err := u.recoverFrom(t, u.file, u.journal[:size], nil)
		succeed(t, err)
		expectEqual(t, "rows", int64(rows), found.Rows)
	}
}

func TestTheJournalOfAnEncryptedFileNeedsItsKeys(t *testing.T) {
	own, batches := pages.Key{Secret: bytes.Repeat([]byte{9}, 24), Metadata: []byte("own")}, threeGroups()
	keys := pages.KeyMap{"trip": tripKey.Secret, "own": own.Secret}
	for _, signed := range []bool{false, true} {
		encryption := &pages.Encryption{Footer: tripKey, Columns: map[string]pages.Key{"a": own, "b": {}}, PlaintextFooter: signed}
		u := leaveUnclosed(t, pqarrow.WriteOptions{Encryption: encryption}, batches...)
		for _, text := range []string{"secret", "schema", "chevron"} {
			expectEqual(t, text+" is in the clear", false, bytes.Contains(u.journal, []byte(text)))
		}
		for name := range keys {
			if _, err := u.recoverFrom(t, u.file, u.journal, pages.KeyMap{name: keys[name]}); !errors.Is(err, pages.ErrNoKey) {
				t.Errorf("with only the key %s: %v", name, err)
			}
		}
		_, err := u.recoverFrom(t, u.file, u.journal, keys)
		succeed(t, err)
		data, decryption := contents(t, u.out), &pages.Decryption{Keys: keys, Required: true}
		newTrip(t, 0).expectBack(data, pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Open: &pqarrow.OpenOptions{Decryption: decryption}}, batches...)
		expectEqual(t, "values are in the clear", false, bytes.Contains(data, []byte("secret value")))
		file, err := pages.Open(bytes.NewReader(data), int64(len(data)), &pages.Options{Decryption: decryption})
		succeed(t, err)
		expectEqual(t, "a bound beside a NaN", nil, stored{File: file, t: t}.chunk(0, 0).Statistics.Value.MinValue)
	}
}

// A watchedFile notes what is done to it, and the journal's size at the time.
type watchedFile struct {
	*os.File
	journal string
	events  []string
	last    int64
}

func (f *watchedFile) note(event string) {
	if info, err := os.Stat(f.journal); err == nil && info.Size() > f.last {
		f.events, f.last = append(f.events, "record"), info.Size()
	} else if err != nil && f.last > 0 {
		f.events = append(f.events, "removed")
	}
	f.events = append(f.events, event)
}

func (f *watchedFile) Write(p []byte) (int, error) { f.note("write"); return f.File.Write(p) }
func (f *watchedFile) Sync() error                 { f.note("sync"); return f.File.Sync() }

func TestTheFileIsSyncedBeforeItsJournalChanges(t *testing.T) {
	dir, batch := t.TempDir(), threeGroups()[0]
	file, err := os.Create(filepath.Join(dir, "a"))
	succeed(t, err)
	defer file.Close()
	sink := &watchedFile{File: file, journal: filepath.Join(dir, ".a.journal")}
	options := &pqarrow.WriteOptions{Journal: true}
	w, err := pqarrow.NewWriter(t.Context(), sink, batch.Schema(), options)
	succeed(t, err)
	succeed(t, errors.Join(w.Write(batch), w.Close()))
	sink.note("closed")
	expectEqual(t, "events", "write sync record write sync record write sync removed closed", strings.Join(sink.events, " "))
	expectEqual(t, "the file", encoded(t, nil, batch), contents(t, file.Name()))

	_, err = pqarrow.NewWriter(t.Context(), file, batch.Schema(), options)
	expectError(t, err, "WriteOptions.Journal", "not an empty regular file")
	_, err = pqarrow.NewWriter(t.Context(), io.Discard, batch.Schema(), options)
	expectError(t, err, "WriteOptions.Journal needs a local file")
}

func TestWriteFileWithAJournalLeavesWhatWasFlushed(t *testing.T) {
	path, batch := filepath.Join(t.TempDir(), "a.parquet"), batchOfArrays(textsWithBadRows(9, 8))
	table, options := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch}), &pqarrow.WriteOptions{Journal: true, RowGroupRows: 4, Threads: 1}
	expectError(t, pqarrow.WriteFile(t.Context(), path, table, &pqarrow.WriteOptions{Journal: true, PageVersion: 3}), "PageVersion")
	expectError(t, pqarrow.WriteFile(t.Context(), path, table, options), "not UTF-8")
	expectError(t, pqarrow.WriteFile(t.Context(), path, table, options), "exists")
	found, err := pqarrow.Recover(t.Context(), path, path+".out", nil)
	succeed(t, err)
	expectEqual(t, "rows", 8, found.Rows)
}

// A failure here is Recover's to mend: the files are never written again.
func TestJournalsOfEarlierVersionsStayRecoverable(t *testing.T) {
	s, rows := streamContents(t, "../testdata/golden/common.arrows")
	decryption := &pages.Decryption{Keys: pages.KeyMap{
		"k128": bytes.Repeat([]byte("k128"), 4), "k192": bytes.Repeat([]byte("k192"), 6), "k256": bytes.Repeat([]byte("k256"), 8),
	}}
	for _, variant := range []string{"bloom", "encrypted_columns"} {
		out := filepath.Join(t.TempDir(), "out.parquet")
		_, err := pqarrow.Recover(t.Context(), "../testdata/golden/common-"+variant+".unclosed", out, &pqarrow.RecoverOptions{Decryption: decryption})
		succeed(t, err)
		options := pqarrow.ReadOptions{Dictionaries: pqarrow.Declared, Open: &pqarrow.OpenOptions{Decryption: decryption}}
		newTrip(t, 0).expectContents(contents(t, out), options, s, rows)
	}
}
