package pqarrow_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

func cutInto(batch arrow.RecordBatch, rows int64) (batches []arrow.RecordBatch) {
	for from := int64(0); from < batch.NumRows(); from += rows {
		batches = append(batches, batch.NewSlice(from, min(from+rows, batch.NumRows())))
	}
	return batches
}

func TestRowGroupsAndPagesIgnoreBatchSizes(t *testing.T) {
	batch := batchOfArrays(int64sBy(250, counting))
	for _, c := range []struct {
		options pqarrow.WriteOptions
		groups  []int64
		pages   []int
	}{
		{pqarrow.WriteOptions{}, []int64{250}, []int{250}},
		{pqarrow.WriteOptions{RowGroupRows: 100, PageRows: 40}, []int64{100, 100, 50}, []int{40, 40, 20}},
		{pqarrow.WriteOptions{RowGroupRows: 125}, []int64{125, 125}, []int{125}},
		{pqarrow.WriteOptions{RowGroupBytes: 8*90 + 7}, []int64{90, 90, 70}, []int{90}},
		{pqarrow.WriteOptions{RowGroupBytes: 1}, slices.Repeat([]int64{1}, 250), []int{1}},
	} {
		c.options.Dictionary = pqarrow.Off
		for _, rows := range []int64{1, 7, 100, 250} {
			file := storeBatches(t, &c.options, cutInto(batch, rows)...)
			var pages []int
			for _, page := range file.pages(0, 0) {
				pages = append(pages, page.NumValues)
			}
			expectEqual(t, fmt.Sprintf("row groups from batches of %d", rows), c.groups, file.groupRows())
			expectEqual(t, fmt.Sprintf("pages from batches of %d", rows), c.pages, pages)
		}
	}
}

func TestOnlyASingleRowPassesPageBytes(t *testing.T) {
	values := stringsBy(3000, func(i int) string {
		if i%1000 == 500 {
			return strings.Repeat("x", 50_000)
		}
		return fmt.Sprint(i)
	})
	file := storeBatches(t, &pqarrow.WriteOptions{PageBytes: 4096, Dictionary: pqarrow.Off}, batchOfArrays(values))
	var large []int
	all := file.pages(0, 0)
	for _, page := range all {
		if len(page.Values) > 4096 {
			large = append(large, page.NumValues)
		}
	}
	expectEqual(t, "rows in the large pages", []int{1, 1, 1}, large)
	if len(all) > 15 {
		t.Errorf("23 kB of short values and 3 long ones take %d pages of 4 kB", len(all))
	}
}

func TestManyLargeValuesMakeManyPages(t *testing.T) {
	const values, size = 32, 300 << 10
	heap, views := make([]byte, values+size), make([]arrow.ViewHeader, values)
	for i := range views {
		heap[i] = byte(i)
	}
	for i := range views {
		views[i].SetBytes(heap[i:][:size])
		views[i].SetIndexOffset(0, int32(i))
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(views)), memory.NewBufferBytes(heap)}
	data := encoded(t, nil, batchOfArrays(array.MakeFromData(array.NewData(arrow.BinaryTypes.BinaryView, values, buffers, nil, 0, 0))))
	index, err := openStored(t, data).chunk(0, 0).OffsetIndex(bytes.NewReader(data))
	succeed(t, err)
	expectEqual(t, "rows of the first page", 3, index.PageLocations[1].FirstRowIndex)

	_, last := newTrip(t, 0).readBack(data, pqarrow.ReadOptions{Offset: values - 1})
	expectEqual(t, "the last value", "", arrowtest.Diff([][]any{{heap[values-1:][:size]}}, arrowtest.Rows(last...)))
}

func TestFinishedRowGroupsCostOnlyTheirEncodedMetadata(t *testing.T) {
	const groups = 500
	batch := batchOfArrays(int64sBy(50, counting), stringsBy(50, func(i int) string { return fmt.Sprint(i % 3) }))
	w, err := pqarrow.NewWriter(t.Context(), io.Discard, batch.Schema(), &pqarrow.WriteOptions{RowGroupRows: 50})
	succeed(t, err)
	heapAfterWriting := func() int64 {
		for range groups {
			succeed(t, w.Write(batch))
		}
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := heapAfterWriting()
	grown, data := heapAfterWriting()-before, w.Written()
	succeed(t, w.Close())
	if metadata := (w.Written() - data) / 2; grown > 3*metadata {
		t.Errorf("%d row groups take %d bytes of the heap, and %d of the footer and index", groups, grown, metadata)
	}
}

func TestFlushEndsARowGroupAndReachesTheSink(t *testing.T) {
	var sink bytes.Buffer
	batch := batchOfArrays(int64sBy(1000, counting))
	w, err := pqarrow.NewWriter(t.Context(), &sink, batch.Schema(), &pqarrow.WriteOptions{Dictionary: pqarrow.Off})
	succeed(t, err)
	for range 2 {
		succeed(t, w.Write(batch))
		expectEqual(t, "buffered", 8000, w.Buffered())
		succeed(t, w.Flush())
		succeed(t, w.Flush())
		expectEqual(t, "buffered and written", [2]int64{0, int64(sink.Len())}, [2]int64{w.Buffered(), w.Written()})
	}
	succeed(t, w.Close())
	expectEqual(t, "written", int64(sink.Len()), w.Written())
	expectEqual(t, "row groups", []int64{1000, 1000}, openStored(t, sink.Bytes()).groupRows())
}

func TestRowGroupsStayInsideBlocks(t *testing.T) {
	const block = 4096
	options := &pqarrow.WriteOptions{BlockBytes: block, RowGroupRows: 170, Codec: codecs.Uncompressed}
	file := storeBatches(t, options, batchOfArrays(int64sBy(1700, counting)))
	var blocks []int64
	for group := range file.groupRows() {
		r := file.chunk(group, 0).Range()
		if r.Offset/block != (r.Offset+r.Length-1)/block {
			t.Errorf("row group %d lies at %v", group, r)
		}
		blocks = append(blocks, r.Offset/block)
	}
	expectEqual(t, "blocks", []int64{0, 0, 1, 1, 2, 2, 3, 3, 4, 4}, blocks)
}

func TestBytesDoNotDependOnThreads(t *testing.T) {
	const rows = 40_000
	few, many := int64sBy(rows, func(i int) int64 { return int64(i * i % 977) }), stringsBy(rows, func(i int) string { return fmt.Sprint(i * 7919) })
	for _, batch := range []arrow.RecordBatch{batchOfArrays(many), batchOfArrays(few, many, few)} {
		options := pqarrow.WriteOptions{RowGroupRows: 25_000, PageRows: 500, DictionaryBytes: 1 << 16, Threads: 1}
		want := encoded(t, &options, batch)
		for _, options.Threads = range []int{2, 3, 16} {
			if !bytes.Equal(want, encoded(t, &options, batch)) {
				t.Errorf("%d columns on %d threads give other bytes than on one", batch.NumCols(), options.Threads)
			}
		}
	}
}

func TestFilesWithoutRowsOrColumns(t *testing.T) {
	expectEqual(t, "no rows", nil, storeBatches(t, nil, batchOfArrays(int64sBy(0, counting))).groupRows())
	noColumns := array.NewRecordBatch(arrow.NewSchema(nil, nil), nil, 5)
	expectEqual(t, "no columns", []int64{3, 2}, storeBatches(t, &pqarrow.WriteOptions{RowGroupRows: 3}, noColumns).groupRows())
}

func TestAHeavyColumnIsWrittenWhileItIsEncoded(t *testing.T) {
	const rows = 4000
	text := func(i int) string { return strings.Repeat(fmt.Sprint(max(i, 500)), 400) }
	good, errFull := batchOfArrays(int64sBy(rows, counting), stringsBy(rows, text)), errors.New("the disk is full")
	write := func(batch arrow.RecordBatch, threads int, hook func(int) error) ([]byte, error) {
		sink := &hookedSink{hook: hook}
		w, err := pqarrow.NewWriter(t.Context(), sink, batch.Schema(), &pqarrow.WriteOptions{RowGroupRows: rows, Codec: codecs.Uncompressed, Threads: threads})
		succeed(t, err)
		err = errors.Join(w.Write(batch), w.Close())
		return sink.Bytes(), err
	}
	never := func(int) error { return nil }
	// A row group that stays open until Close is written only then.
	want := encoded(t, &pqarrow.WriteOptions{Codec: codecs.Uncompressed}, good)
	for _, threads := range []int{1, 2, 8} {
		got, err := write(good, threads, never)
		succeed(t, err)
		expectEqual(t, "the same bytes", true, bytes.Equal(want, got))
		_, err = write(good, threads, func(n int) error { return map[int]error{2: errFull}[n] })
		expectEqual(t, "the sink's error", true, errors.Is(err, errFull))
	}
	got, err := write(batchOfArrays(stringsBy(rows, func(i int) string { return text(i) + map[int]string{rows - 1: "\xff"}[i] })), 1, never)
	expectError(t, err, "not UTF-8")
	if len(got) < len(want)/2 {
		t.Errorf("only %d of about %d bytes were written before the last row was met", len(got), len(want))
	}
}
