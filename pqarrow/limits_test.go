package pqarrow_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/thriftlite/format"
)

// What a small file may cost, unless it really holds more.
const (
	smallFileBytes  = 8 << 10
	smallFileMemory = 256 << 20
	smallFileTime   = 5 * time.Second
)

// countRows reads a file in batches, to its end or its first error.
func countRows(ctx context.Context, data []byte, o pqarrow.ReadOptions) (rows int64, err error) {
	f, err := pqarrow.NewFile(ctx, bytes.NewReader(data), int64(len(data)), o.Open)
	if err != nil {
		return 0, err
	}
	for batch, err := range f.Batches(ctx, &o) {
		if err != nil {
			return rows, err
		}
		rows += batch.NumRows()
	}
	return rows, nil
}

func TestEachLimitNamesItselfAndCanBeRaised(t *testing.T) {
	lists := parsedArray(t, arrow.ListOf(arrow.PrimitiveTypes.Int64), "[["+strings.Repeat("7,", 999)+"7]]")
	key := arrow.PrimitiveTypes.Int8
	maps := parsedArray(t, arrow.MapOf(key, arrow.MapOf(key, key)), "[null]")
	data := encoded(t, &pqarrow.WriteOptions{Dictionary: pqarrow.Off}, batchOfArrays(lists, int64sBy(1, counting), maps))
	filter, err := pqarrow.ParseFilter("b < 1 and (b in (0, 2, 3) or not (b > 5 and b < 9))")
	succeed(t, err)
	for name, limits := range map[string]func(n int) pqarrow.Limits{
		"FooterBytes":       func(n int) pqarrow.Limits { return pqarrow.Limits{FooterBytes: n} },
		"SchemaDepth":       func(n int) pqarrow.Limits { return pqarrow.Limits{SchemaDepth: n} },
		"MapDepth":          func(n int) pqarrow.Limits { return pqarrow.Limits{MapDepth: n} },
		"Columns":           func(n int) pqarrow.Limits { return pqarrow.Limits{Columns: n} },
		"PageBytes":         func(n int) pqarrow.Limits { return pqarrow.Limits{PageBytes: n} },
		"DecompressedBytes": func(n int) pqarrow.Limits { return pqarrow.Limits{DecompressedBytes: n} },
		"FixedRowBytes":     func(n int) pqarrow.Limits { return pqarrow.Limits{FixedRowBytes: n} },
		"ReadMemory":        func(n int) pqarrow.Limits { return pqarrow.Limits{ReadMemory: n} },
		"FilterTerms":       func(n int) pqarrow.Limits { return pqarrow.Limits{FilterTerms: n} },
		"FilterDepth":       func(n int) pqarrow.Limits { return pqarrow.Limits{FilterDepth: n} },
	} {
		read := func(limit int) (int64, error) {
			return countRows(t.Context(), data, pqarrow.ReadOptions{Filter: filter, Open: &pqarrow.OpenOptions{Limits: limits(limit)}})
		}
		if _, err := read(1); !errors.Is(err, pqarrow.ErrLimit) || !strings.Contains(err.Error(), "Limits."+name) {
			t.Errorf("with %s at 1, the error is %v", name, err)
		}
		for _, enough := range []int{0, 10_000, math.MaxInt} {
			if rows, err := read(enough); rows != 1 || err != nil {
				t.Errorf("with %s at %d, got %d rows and %v", name, enough, rows, err)
			}
		}
	}
}

func TestATableMustFitReadMemoryAndItsBatchesNeedNot(t *testing.T) {
	data := encoded(t, nil, batchOfArrays(int64sBy(10_000, counting)))
	o := pqarrow.ReadOptions{BatchRows: 1000, Open: &pqarrow.OpenOptions{Limits: pqarrow.Limits{ReadMemory: 20_000}}}
	rows, err := countRows(t.Context(), data, o)
	succeed(t, err)
	expectEqual(t, "rows", 10_000, rows)

	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	o.Allocator = mem
	_, err = openData(t, data, o.Open).ReadTable(t.Context(), &o)
	expectError(t, err, "Limits.ReadMemory", "read in batches")
}

func forgedLeaf(repetition format.Repetition, physical format.Type, width int32) []format.SchemaElement {
	return []format.SchemaElement{{Name: "x", RepetitionType: format.Some(repetition), Type: format.Some(physical), TypeLength: format.Some(width)}}
}

func forgedNulls(n int32) *forge.Page {
	return forge.DataPage(n, format.Plain, forge.Prefixed(forge.Run(int(n), 0)))
}

func uvarints(numbers ...uint64) (data []byte) {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

func compressed(t *testing.T, f *forge.File, codec codecs.Codec) *forge.File {
	t.Helper()
	chunk := f.Groups[0].Chunks[0]
	chunk.Codec = codec.ID()
	for _, page := range chunk.Pages {
		var err error
		page.Body, err = codec.Compress(nil, page.Body, 0)
		succeed(t, err)
	}
	return f
}

func hinting(t *testing.T, f *forge.File, dt arrow.DataType) *forge.File {
	t.Helper()
	hint, err := arrowschema.Encode(arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt, Nullable: true}}, nil))
	succeed(t, err)
	f.Footer.KeyValueMetadata = []format.KeyValue{{Key: "ARROW:schema", Value: format.Some(hint)}}
	return f
}

// nullFixedLists returns null lists, which ARROW:schema gives a fixed size.
func nullFixedLists(t *testing.T, rows int, dt, hinted arrow.DataType) *forge.File {
	t.Helper()
	f := forge.Parse(t, encoded(t, nil, batchOfArrays(parsedArray(t, dt, "["+strings.Repeat("null,", rows-1)+"null]"))))
	return hinting(t, f, hinted)
}

func manyGroups(f *forge.File) *forge.File {
	f.Groups = slices.Repeat(f.Groups, 20)
	return f
}

// hollowFiles claim far more than they hold.
func hollowFiles(t *testing.T) map[string]*forge.File {
	const most = math.MaxInt32
	junk, deltas := bytes.Repeat([]byte{1}, 40), uvarints(128, 4, most, 0, 0, 0, 0, 0, 0)
	required := func(physical format.Type, width int32, pages ...*forge.Page) *forge.File {
		return forge.New(most, forgedLeaf(format.Required, physical, width), pages...)
	}
	group := format.SchemaElement{Name: "g", RepetitionType: format.Some(format.Required), NumChildren: format.Some[int32](1)}
	number := arrow.PrimitiveTypes.Int64
	files := map[string]*forge.File{
		"numbers":             required(format.Int64, 0, forge.DataPage(most, format.Plain, junk)),
		"booleans":            required(format.Boolean, 0, forge.DataPage(most, format.Plain, junk)),
		"a long string":       required(format.ByteArray, 0, forge.DataPage(most, format.Plain, []byte{0xff, 0xff, 0xff, 0x7f})),
		"split floats":        required(format.Double, 0, forge.DataPage(most, format.ByteStreamSplit, junk)),
		"ALP":                 required(format.Double, 0, forge.DataPage(most, format.ALP, []byte{0, 0, 15, 0xff, 0xff, 0xff, 0x7f}, junk)),
		"deltas":              required(format.Int64, 0, forge.DataPage(most, format.DeltaBinaryPacked, deltas)),
		"a block of deltas":   required(format.Int64, 0, forge.DataPage(most, format.DeltaBinaryPacked, uvarints(1<<30, 1<<25, most, 0), junk)),
		"lengths":             required(format.ByteArray, 0, forge.DataPage(most, format.DeltaLengthByteArray, deltas)),
		"prefixes":            required(format.ByteArray, 0, forge.DataPage(most, format.DeltaByteArray, deltas, deltas)),
		"dictionary entries":  required(format.ByteArray, 0, forge.DictionaryPage(most, junk), forge.DataPage(most, format.RLEDictionary, junk)),
		"packed indices":      required(format.Int32, 0, forge.DictionaryPage(10, junk), forge.DataPage(most, format.RLEDictionary, []byte{1}, uvarints(most))),
		"a wide value":        required(format.FixedLenByteArray, most, forge.DataPage(most, format.Plain, junk)),
		"wide values":         manyGroups(required(format.FixedLenByteArray, 60<<20, forge.DataPage(most, format.Plain, junk))),
		"a wide null":         forge.New(1, forgedLeaf(format.Nullable, format.FixedLenByteArray, most), forgedNulls(1)),
		"wide nulls in a row": forge.New(1, slices.Repeat(forgedLeaf(format.Nullable, format.FixedLenByteArray, 60<<20), 50), forgedNulls(1)),
		"rows":                forge.New(1<<62, forgedLeaf(format.Nullable, format.Int32, 0), forgedNulls(1)),
		"no rows":             forge.New(0, forgedLeaf(format.Nullable, format.Int32, 0), forgedNulls(1)),
		"an unknown type":     forge.New(1, forgedLeaf(format.Required, 8, 0), forge.DataPage(1, format.Plain, forge.Prefixed(junk))),
		"list items": forge.New(1, forgedLeaf(format.Repeated, format.Int64, 0), forge.DataPage(most, format.Plain,
			forge.Prefixed(forge.Run(1, 0), forge.Run(most-1, 1)), forge.Prefixed(forge.Run(most, 1)), junk)),
		"depth": forge.New(1, append(slices.Repeat([]format.SchemaElement{group}, 500), forgedLeaf(format.Nullable, format.Int32, 0)...), forgedNulls(1)),

		"a fixed-size list": nullFixedLists(t, 1, arrow.ListOf(number), arrow.FixedSizeListOf(most, number)),
		"fixed-size lists of them": nullFixedLists(t, 1, arrow.ListOf(arrow.ListOf(number)),
			arrow.FixedSizeListOf(1<<16, arrow.FixedSizeListOf(1<<16, number))),
	}
	for _, codec := range []codecs.Codec{codecs.Snappy, codecs.Gzip, codecs.Brotli, codecs.Zstd, codecs.LZ4Raw} {
		page := forge.DataPage(most, format.Plain, junk)
		page.UncompressedPageSize = most
		files["a page of "+codec.String()] = manyGroups(compressed(t, required(format.Int32, 0, page), codec))
	}
	return files
}

func TestSmallFilesThatClaimMuchAreRefusedCheaply(t *testing.T) {
	for name, f := range hollowFiles(t) {
		t.Run(name, func(t *testing.T) {
			data := f.Bytes()
			ctx, cancel := context.WithTimeout(t.Context(), smallFileTime)
			defer cancel()
			var err error
			taken := bytesTaken(func() { _, err = countRows(ctx, data, pqarrow.ReadOptions{Threads: 16}) })
			if !isOfAKind(err) || len(data) > smallFileBytes || taken > smallFileMemory {
				t.Errorf("%d bytes took %d MiB, and gave the error %v", len(data), taken>>20, err)
			}
			if file, err := pqarrow.NewFile(ctx, bytes.NewReader(data), int64(len(data)), nil); err == nil {
				faults := 0
				succeed(t, verify.File(t.Context(), file, bytes.NewReader(data), func(error) { faults++ }))
				expectEqual(t, "verifying finds a fault", true, faults > 0)
			}
		})
	}
}

func TestRowsWithoutColumnsCostNothing(t *testing.T) {
	const many = math.MaxInt / 2
	rows, err := countRows(t.Context(), forge.New(many, nil).Bytes(), pqarrow.ReadOptions{})
	succeed(t, err)
	expectEqual(t, "rows", many, rows)
}

// A peakAllocator notes the most bytes that were in use at once.
type peakAllocator struct {
	memory.Allocator
	sync.Mutex
	used, peak int
}

func (a *peakAllocator) add(n int) {
	a.Lock()
	defer a.Unlock()
	a.used += n
	a.peak = max(a.peak, a.used)
}

func (a *peakAllocator) Allocate(size int) []byte {
	a.add(size)
	return a.Allocator.Allocate(size)
}

func (a *peakAllocator) Reallocate(size int, b []byte) []byte {
	a.add(size - len(b))
	return a.Allocator.Reallocate(size, b)
}

func (a *peakAllocator) Free(b []byte) {
	a.add(-len(b))
	a.Allocator.Free(b)
}

func TestSmallFilesThatHoldMuchAreStreamed(t *testing.T) {
	const most = math.MaxInt32
	long, number := make([]byte, 1<<20), arrow.PrimitiveTypes.Int64
	for name, f := range map[string]*forge.File{
		"nulls":      forge.New(most, slices.Repeat(forgedLeaf(format.Nullable, format.Int64, 0), 50), forgedNulls(most)),
		"wide nulls": forge.New(most, forgedLeaf(format.Nullable, format.FixedLenByteArray, 60<<20), forgedNulls(most)),
		"a long entry": compressed(t, forge.New(most, forgedLeaf(format.Required, format.ByteArray, 0),
			forge.DictionaryPage(1, forge.Prefixed(long)), forge.DataPage(most, format.RLEDictionary, []byte{1}, forge.Run(most, 0))), codecs.Zstd),
		"fixed-size lists": nullFixedLists(t, 1000, arrow.ListOf(number), arrow.FixedSizeListOf(1<<20, number)),
	} {
		t.Run(name, func(t *testing.T) {
			data, mem := manyGroups(f).Bytes(), &peakAllocator{Allocator: pqarrow.NewRecyclingAllocator()}
			r, err := openData(t, data, nil).NewReader(t.Context(), &pqarrow.ReadOptions{Allocator: mem, Threads: 16, Dictionaries: pqarrow.Declared})
			succeed(t, err)
			for i := range 3 {
				expectEqual(t, fmt.Sprint("batch ", i), true, r.Next())
			}
			succeed(t, r.Err())
			if r.Release(); mem.peak > smallFileMemory {
				t.Errorf("%d bytes took %d MiB at once", len(data), mem.peak>>20)
			}
		})
	}
}

func TestARowThatHoldsTooMuchEndsAtReadMemory(t *testing.T) {
	const most = math.MaxInt32
	data := forge.New(1, forgedLeaf(format.Repeated, format.Int64, 0), forge.DictionaryPage(1, make([]byte, 8)), forge.DataPage(most, format.RLEDictionary,
		forge.Prefixed(forge.Run(1, 0), forge.Run(most-1, 1)), forge.Prefixed(forge.Run(most, 1)), []byte{1}, forge.Run(most, 0))).Bytes()
	const limit = 4 << 20
	mem := &peakAllocator{Allocator: memory.DefaultAllocator}
	_, err := countRows(t.Context(), data, pqarrow.ReadOptions{Allocator: mem, Open: &pqarrow.OpenOptions{Limits: pqarrow.Limits{ReadMemory: limit}}})
	expectError(t, err, `row group 0, column "x"`, "Limits.ReadMemory")
	if mem.peak > 3*limit {
		t.Errorf("it took %d bytes under a limit of %d", mem.peak, limit)
	}
}

// arrow-go makes a map's children twice, so nested maps cost 2ⁿ.
func TestDeepNestingIsReadOrRefused(t *testing.T) {
	for _, c := range arrowtest.Containers {
		field := arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int8, Nullable: true}
		for range 18 {
			field.Type = arrow.ListOf(c.Of(field))
		}
		var empty bytes.Buffer
		w, err := pqarrow.NewWriter(t.Context(), &empty, arrow.NewSchema([]arrow.Field{field}, nil), nil)
		succeed(t, err)
		succeed(t, w.Close())
		footer, zero := forge.Parse(t, empty.Bytes()).Footer, forge.Prefixed(forge.Run(1, 0))
		f := forge.New(1, footer.Schema[1:], forge.DataPage(1, format.Plain, zero, zero))
		f.Footer.KeyValueMetadata = footer.KeyValueMetadata
		taken := bytesTaken(func() { _, err = countRows(t.Context(), f.Bytes(), pqarrow.ReadOptions{}) })
		if isMap := strings.Contains(c.Name, "map"); taken > smallFileMemory || isMap != errors.Is(err, pqarrow.ErrLimit) || !isMap && err != nil {
			t.Errorf("%s took %d MiB, and gave the error %v", c.Name, taken>>20, err)
		}
	}
}

func bytesTaken(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
