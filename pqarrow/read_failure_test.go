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
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
	"github.com/chevron/chevron/thriftlite/format"
)

// A hookedSource lets a function change the outcome of its n-th read.
type hookedSource struct {
	data  []byte
	n     int64
	hook  func(size int) (int, error)
	reads atomic.Int64
}

func (s *hookedSource) ReadAt(p []byte, offset int64) (int, error) {
	size, err := bytes.NewReader(s.data).ReadAt(p, offset)
	if s.reads.Add(1) == s.n {
		size, err = s.hook(size)
		clear(p[size:])
	}
	return size, err
}

// A hookedRemote is fetched from as a remote file is.
type hookedRemote struct{ *hookedSource }

func (s hookedRemote) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return s.ReadAt(p, offset)
}

func (s *hookedSource) open(ctx context.Context, remote bool) (*pqarrow.File, error) {
	if remote {
		return pqarrow.NewFile(ctx, hookedRemote{s}, int64(len(s.data)), nil)
	}
	return pqarrow.NewFile(ctx, s, int64(len(s.data)), nil)
}

const ledgerRows = 400

// ledger has numbers from 0, labels and lists, in two row groups of four pages.
// Its pages of labels are too large to be read along with another.
func ledger(t *testing.T, skipChecksums bool) (data []byte, rows [][]any) {
	t.Helper()
	lists := arrowtest.New(1, memory.DefaultAllocator).Array(arrow.Field{Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true}, ledgerRows)
	batch := batchOfArrays(int64sBy(ledgerRows, counting), stringsBy(ledgerRows, func(i int) string { return fmt.Sprintf("%0100d", i) }), lists)
	return encoded(t, &pqarrow.WriteOptions{
		Codec: codecs.Uncompressed, RowGroupRows: ledgerRows / 2, PageRows: ledgerRows / 8, SkipChecksums: skipChecksums,
		Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On}, "b": {Dictionary: pqarrow.Off}, "c": {Dictionary: pqarrow.On}},
	}, batch), arrowtest.Rows(batch)
}

// rowsUntilError also checks that the read frees all that it took.
func rowsUntilError(ctx context.Context, t *testing.T, f *pqarrow.File, o pqarrow.ReadOptions) ([][]any, error) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	o.Allocator = mem
	r, err := f.NewReader(ctx, &o)
	if err != nil {
		return nil, err
	}
	defer r.Release()
	rows, err := validRows(t, r), r.Err()
	if r.Next() || !errors.Is(r.Err(), err) {
		t.Errorf("the reader ended with %v, and then went on with %v", err, r.Err())
	}
	return rows, err
}

func TestEveryReadOfTheSourceCanFail(t *testing.T) {
	data, all := ledger(t, true) // no checksum must be needed to notice
	errDisk := errors.New("the disk is gone")
	failures := []struct {
		hook func(size int) (int, error)
		want error
	}{
		{func(int) (int, error) { return 0, errDisk }, errDisk},
		{func(size int) (int, error) { return size / 2, io.EOF }, io.ErrUnexpectedEOF},
		{func(size int) (int, error) { return size - 1, nil }, io.ErrUnexpectedEOF},
	}
	for _, read := range []struct {
		options pqarrow.ReadOptions
		want    [][]any
	}{
		{pqarrow.ReadOptions{Threads: 1}, all},
		{pqarrow.ReadOptions{Threads: 4, BatchRows: 30, Offset: 120}, all[120:]},
		{pqarrow.ReadOptions{Threads: 2, Filter: pqarrow.Col("a").In(60, 310)}, [][]any{all[60], all[310]}},
	} {
		for i := range 2 * len(failures) {
			failure, remote := failures[i/2], i%2 == 1
			for n, failed := int64(1), true; failed; n++ {
				src := &hookedSource{data: data, n: n, hook: failure.hook}
				var got [][]any
				f, err := src.open(t.Context(), remote)
				if err == nil {
					got, err = rowsUntilError(t.Context(), t, f, read.options)
				}
				want, wantErr := read.want, error(nil)
				if failed = src.reads.Load() >= n; failed {
					want, wantErr = want[:len(got)], failure.want
				}
				if diff := arrowtest.Diff(want, got); diff != "" || !errors.Is(err, wantErr) || errors.Is(err, io.EOF) {
					t.Fatalf("failure %d of read %d under %+v gives %v, want %v\n%s", i, n, read.options, err, wantErr, diff)
				}
			}
		}
	}
}

func TestAFileThatShrinksOrIsClosedFailsTheRead(t *testing.T) {
	data, _ := ledger(t, true)
	path := filepath.Join(t.TempDir(), "ledger.parquet")
	succeed(t, os.WriteFile(path, data, 0o600))
	f, err := pqarrow.Open(t.Context(), path, nil)
	succeed(t, err)
	succeed(t, os.Truncate(path, int64(len(data)*2/3)))
	_, err = f.ReadTable(t.Context(), nil)
	expectEqual(t, "an unexpected end", true, errors.Is(err, io.ErrUnexpectedEOF))
	expectEqual(t, "a change", true, errors.Is(err, store.ErrChanged))
	expectError(t, err, "ledger.parquet: row group 0, column")

	succeed(t, errors.Join(f.Close(), f.Close()))
	_, err = f.ReadTable(t.Context(), nil)
	expectEqual(t, "a closed file", true, errors.Is(err, os.ErrClosed))
}

func TestEveryFlippedPageIsAChecksumError(t *testing.T) {
	data, _ := ledger(t, false)
	f := forge.Parse(t, data)
	for g, group := range f.Groups {
		for _, chunk := range group.Chunks {
			for i, page := range chunk.Pages {
				at := (i * 131) % len(page.Body)
				page.Body[at] ^= 1 << (i % 8)
				_, err := countRows(t.Context(), f.Bytes(), pqarrow.ReadOptions{})
				page.Body[at] ^= 1 << (i % 8)
				expectEqual(t, "a checksum error", true, errors.Is(err, pqarrow.ErrChecksum))
				expectError(t, err, fmt.Sprintf(`row group %d, column "%s`, g, chunk.PathInSchema[0]))
			}
		}
	}
}

func TestCancellingStopsAReadWithinAPage(t *testing.T) {
	data, all := ledger(t, false)
	for _, filter := range []pqarrow.Filter{{}, pqarrow.Col("b").Like("%0%")} {
		for n := int64(2); ; n++ {
			ctx, cancel := context.WithCancel(t.Context())
			var counters pqarrow.Counters
			var pagesBefore int64
			src := &hookedSource{data: data, n: n, hook: func(size int) (int, error) {
				cancel()
				pagesBefore = counters.PagesRead()
				return size, nil
			}}
			f, err := src.open(ctx, false)
			succeed(t, err)
			got, err := rowsUntilError(ctx, t, f, pqarrow.ReadOptions{Columns: []string{"b"}, Filter: filter, Threads: 1, Counters: &counters})
			if cancel(); src.reads.Load() < n {
				expectEqual(t, "rows without cancelling", len(all), len(got))
				break
			}
			if more := counters.PagesRead() - pagesBefore; !errors.Is(err, context.Canceled) || src.reads.Load() > n || more > 1 {
				t.Errorf("cancelled in read %d: it ended after read %d and %d more pages, with %v", n, src.reads.Load(), more, err)
			}
		}
	}
}

func TestCancellingStopsASkipThroughPagesAtHand(t *testing.T) {
	const rows = 1 << 20
	emptyLists := forge.DataPage(rows, format.Plain, forge.Prefixed(forge.Run(rows, 0)), forge.Prefixed(forge.Run(rows, 0)))
	data := forge.New(50*rows, forgedLeaf(format.Repeated, format.Int32, 0), slices.Repeat([]*forge.Page{emptyLists}, 50)...).Bytes()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f, err := (&hookedSource{data: data, n: 2, hook: func(size int) (int, error) { cancel(); return size, nil }}).open(ctx, false)
	succeed(t, err)
	var counters pqarrow.Counters
	_, err = rowsUntilError(ctx, t, f, pqarrow.ReadOptions{Offset: 50*rows - 1, Threads: 1, Counters: &counters})
	if !errors.Is(err, context.Canceled) || counters.PagesRead() > 1 {
		t.Errorf("got %v after %d pages", err, counters.PagesRead())
	}
}

// A bubble fails if it ends with a goroutine that waits.
func TestReleasingEarlyLeavesNothingBehind(t *testing.T) {
	data, all := ledger(t, false)
	for i := range 16 {
		synctest.Test(t, func(t *testing.T) {
			mem, src := memory.NewCheckedAllocator(memory.DefaultAllocator), &hookedSource{data: data}
			defer mem.AssertSize(t, 0)
			f, err := src.open(context.Background(), i&1 != 0)
			succeed(t, err)
			o := &pqarrow.ReadOptions{Allocator: mem, Threads: 4, BatchRows: 40, ReadAhead: 10_000}
			if i&2 != 0 {
				o.Filter = pqarrow.Col("b").Like("%0%")
			}
			r, err := f.NewReader(context.Background(), o)
			succeed(t, err)
			var kept []arrow.RecordBatch
			for len(kept) < i/4*2 && r.Next() {
				r.RecordBatch().Retain()
				defer r.RecordBatch().Release()
				kept = append(kept, r.RecordBatch())
			}
			r.Release()
			reads := src.reads.Load()
			synctest.Wait()
			expectEqual(t, "reads, long after the release", reads, src.reads.Load())
			expectEqual(t, "retained rows", "", arrowtest.Diff(all[:i/4*2*40], arrowtest.Rows(kept...)))
		})
	}
}

func TestManyReadersShareAFile(t *testing.T) {
	data, all := ledger(t, false)
	for _, remote := range []bool{false, true} {
		f, err := (&hookedSource{data: data}).open(t.Context(), remote)
		succeed(t, err)
		mem := pqarrow.NewRecyclingAllocator()
		var readers sync.WaitGroup
		for i := range 12 {
			readers.Go(func() {
				table, err := f.ReadTable(t.Context(), &pqarrow.ReadOptions{
					Filter: pqarrow.Col("a").Ge(i * 30), Dictionaries: pqarrow.DictionaryMode(i % 3), Threads: 1 + i%4, Allocator: mem,
				})
				if err != nil {
					t.Error(err)
					return
				}
				defer table.Release()
				expectEqual(t, "rows", "", arrowtest.Diff(all[i*30:], arrowtest.TableRows(table)))
			})
		}
		readers.Wait()
	}
}

func TestAnEmptyListOfRowGroupsReadsNone(t *testing.T) {
	data, _ := ledger(t, false)
	rows, err := countRows(t.Context(), data, pqarrow.ReadOptions{RowGroups: []int{}})
	succeed(t, err)
	expectEqual(t, "rows", 0, rows)
}

func TestAStaleArrowSchemaChangesNoDecimal(t *testing.T) {
	data := encoded(t, nil, batchOfArrays(parsedArray(t, &arrow.Decimal128Type{Precision: 9, Scale: 2}, `["1.23"]`)))
	for _, stale := range []arrow.DataType{&arrow.Decimal128Type{Precision: 9, Scale: 5}, arrow.BinaryTypes.String, arrow.ListOf(arrow.Null)} {
		got, err := rowsUntilError(t.Context(), t, openData(t, hinting(t, forge.Parse(t, data), stale).Bytes(), nil), pqarrow.ReadOptions{})
		succeed(t, err)
		expectEqual(t, stale.String(), [][]any{{"1.23"}}, got)
	}
}

func TestTextThatIsNotUTF8NamesTheWayToReadIt(t *testing.T) {
	// Together the two halves would be a character.
	halves := []string{"caf\xc3", "\xa9"}
	for _, options := range []pqarrow.ColumnOptions{{Dictionary: pqarrow.On}, {Dictionary: pqarrow.Off}, {Encoding: format.DeltaLengthByteArray}, {Encoding: format.DeltaByteArray}} {
		b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
		b.AppendStringValues(halves, nil)
		f := forge.Parse(t, encoded(t, &pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"a": options}}, batchOfArrays(b.NewArray())))
		f.Footer.Schema[1].LogicalType.Kind = format.LogicalString

		_, err := countRows(t.Context(), f.Bytes(), pqarrow.ReadOptions{})
		expectError(t, err, "not UTF-8", "OpenOptions.TextAsBinary")
		got, err := rowsUntilError(t.Context(), t, openData(t, f.Bytes(), &pqarrow.OpenOptions{TextAsBinary: true}), pqarrow.ReadOptions{})
		succeed(t, err)
		expectEqual(t, "bytes", [][]any{{[]byte(halves[0])}, {[]byte(halves[1])}}, got)
	}
}
