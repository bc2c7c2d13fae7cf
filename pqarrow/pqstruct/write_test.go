package pqstruct_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqstruct"
	"github.com/chevron/chevron/thriftlite/format"
)

// A recorder is a sink that notes what is done to it.
type recorder struct {
	rows            []int64
	closed, aborted bool
}

func (r *recorder) Write(batch arrow.RecordBatch) error {
	r.rows = append(r.rows, batch.NumRows())
	return nil
}

func (r *recorder) Close() error {
	r.closed = true
	return nil
}

func (r *recorder) Abort() { r.aborted = true }

func TestARowMayBeUsedAgainOnceWritten(t *testing.T) {
	var file bytes.Buffer
	w, err := pqstruct.NewFileWriter[order](t.Context(), &file, nil)
	check(t, err)
	want, items := orders(500), make([]item, 4)
	for _, row := range want {
		row.Items = append(items[:0], row.Items...)
		check(t, w.Write(row))
	}
	check(t, errors.Join(w.Flush(), w.Sink().(*pqarrow.Writer).Flush(), w.Write(want[0]), w.Close(), w.Close()))
	fails(t, w.Write(want[0]), "closed")

	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), nil)
	check(t, err)
	got, err := pqstruct.Read[order](t.Context(), f, nil)
	check(t, err)
	sameRows(t, append(want, want[0]), got)
	same(t, 2, f.NumRowGroups())
}

func TestAnErrorSticksAndAbortsTheSink(t *testing.T) {
	var sink recorder
	w, err := pqstruct.NewWriter[one[string]](t.Context(), &sink)
	check(t, err)
	check(t, errors.Join(w.Write(one[string]{"a"}), w.Flush(), w.Flush()))
	for _, err := range []error{w.Write(one[string]{"\xff"}), w.Write(one[string]{"b"}), w.Close()} {
		fails(t, err, "row 1, field V")
	}
	same(t, recorder{rows: []int64{1}, aborted: true}, sink)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	same(t, true, errors.Is(pqstruct.WriteFile(ctx, filepath.Join(t.TempDir(), "f"), orders(1), nil), context.Canceled))
}

func TestBatchesStaySmallWhenRowsGrow(t *testing.T) {
	var sink recorder
	w, err := pqstruct.NewWriter[one[string]](t.Context(), &sink)
	check(t, err)
	const small, large, size = 1000, 2000, 20_000
	rows, text := make([]one[string], small+large), strings.Repeat("x", size)
	for i := range large {
		rows[small+i].V = text
	}
	check(t, errors.Join(w.Write(rows...), w.Close()))
	var done int64
	for _, n := range sink.rows {
		if bytes := (done + n - max(done, small)) * size; bytes > 16<<20 {
			t.Errorf("a batch has %d bytes", bytes)
		}
		done += n
	}
	same(t, int64(len(rows)), done)
}

func TestThreadsChangeNoByte(t *testing.T) {
	rows := orders(70_000)
	var files [][]byte
	for _, threads := range []int{1, 4} {
		file, err := os.ReadFile(written(t, rows, &pqarrow.WriteOptions{Threads: threads}))
		check(t, err)
		files = append(files, file)
	}
	same(t, true, bytes.Equal(files[0], files[1]))

	budget, err := pqarrow.NewBudget(&pqarrow.BudgetOptions{Threads: 3, Memory: 8 << 20})
	check(t, err)
	got, err := pqstruct.ReadFile[order](t.Context(), written(t, rows, &pqarrow.WriteOptions{Budget: budget}), &pqarrow.ReadOptions{Threads: 4})
	check(t, err)
	sameRows(t, rows, got)
	same(t, int64(0), budget.InUse())
}

func TestTagsChooseCodecsAndEncodings(t *testing.T) {
	type row struct {
		Plain int32            `parquet:"plain,plain"`
		Items []item           `parquet:"items,list,zstd,delta"`
		Map   map[string]int64 `parquet:"map" parquet-key:",dict" parquet-value:",split,gzip"`
	}
	given := &pqarrow.WriteOptions{Columns: map[string]pqarrow.ColumnOptions{"map.value": {Codec: codecs.Brotli}}}
	f := opened(t, written(t, slices.Repeat([]row{{1, []item{{"a", 1}}, map[string]int64{"k": 1}}}, 1000), given))
	for leaf, want := range []struct {
		codec    format.Codec
		encoding format.Encoding
	}{
		{format.Snappy, format.Plain},
		{format.Zstd, format.DeltaByteArray}, {format.Zstd, format.DeltaBinaryPacked},
		{format.Snappy, format.RLEDictionary}, {format.Brotli, format.ByteStreamSplit},
	} {
		chunk, err := f.Pages().Chunk(0, leaf)
		check(t, err)
		same(t, want.codec, chunk.Codec)
		same(t, want.encoding, slices.Max(slices.DeleteFunc(slices.Clone(chunk.Encodings), func(e format.Encoding) bool { return e == format.RLE })))
	}
	same(t, 1, len(given.Columns))
	same(t, int64(0), opened(t, written[row](t, nil, given)).NumRows())
}
