package pqarrow_test

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// A specimen is a field, and the encoding to write it in. Zero leaves that open.
type specimen struct {
	dt       arrow.DataType
	encoding format.Encoding
}

// specimens have every type, every container and every encoding.
func specimens() (all []specimen) {
	for _, dt := range arrowtest.Types {
		all = append(all, specimen{dt: dt})
	}
	numbers, text, fixed := arrow.PrimitiveTypes, arrow.BinaryTypes, &arrow.FixedSizeBinaryType{ByteWidth: 5}
	for _, c := range arrowtest.Containers {
		for _, item := range []arrow.DataType{text.String, arrow.ListOf(numbers.Int16)} {
			all = append(all, specimen{dt: c.Of(arrow.Field{Name: "item", Type: item, Nullable: true})})
		}
	}
	encode := func(e format.Encoding, types ...arrow.DataType) {
		for _, dt := range types {
			all = append(all, specimen{dt, e}, specimen{arrow.ListOf(dt), e})
		}
	}
	encode(format.RLE, arrow.FixedWidthTypes.Boolean)
	encode(format.DeltaBinaryPacked, numbers.Int32, numbers.Int64)
	encode(format.DeltaLengthByteArray, text.String, text.BinaryView)
	encode(format.DeltaByteArray, text.LargeString, text.StringView, fixed)
	encode(format.ByteStreamSplit, numbers.Int32, numbers.Float64, fixed)
	encode(format.ALP, numbers.Float32, numbers.Float64)
	return all
}

// write returns a file without checksums or compression, so that damage reaches
// the decoders. It also returns the rows.
func (s specimen) write(t testing.TB, g *arrowtest.Generator, rows int) ([]byte, [][]any) {
	t.Helper()
	field := arrow.Field{Name: "x", Type: s.dt, Nullable: s.dt == arrow.Null || g.IntN(4) > 0}
	batch := g.Batch(arrow.NewSchema([]arrow.Field{field}, nil), rows)
	defer batch.Release()
	options := &pqarrow.WriteOptions{
		Codec: codecs.Uncompressed, SkipChecksums: true, SkipPageIndex: g.IntN(3) == 0,
		RowGroupRows: int64(rows - g.IntN(2)*rows/4), PageRows: rows/3 + 1, PageVersion: 1 + g.IntN(2),
		Dictionary: arrowtest.Pick(g, pqarrow.On, pqarrow.On, pqarrow.Off), DictionaryBytes: g.IntN(2) * rows,
		Columns: map[string]pqarrow.ColumnOptions{"x": {Encoding: s.encoding, Bloom: pqarrow.Switch(g.IntN(3))}},
	}
	if stamp, ok := s.dt.(*arrow.TimestampType); ok {
		options.Int96 = stamp.TimeZone == "" && stamp.Unit == arrow.Nanosecond
	}
	return encoded(t, options, batch), arrowtest.Rows(batch)
}

func seedFiles(t testing.TB) (files [][]byte) {
	t.Helper()
	g := arrowtest.New(1, memory.DefaultAllocator)
	for _, s := range specimens() {
		data, _ := s.write(t, g, 24)
		files = append(files, data)
	}
	return files
}

func openData(t testing.TB, data []byte, options *pqarrow.OpenOptions) *pqarrow.File {
	t.Helper()
	f, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		t.Fatal(err)
	}
	return f
}
